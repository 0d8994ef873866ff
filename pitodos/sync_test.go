package pitodos

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func planOf(items ...provider.Item) provider.Request {
	return provider.Request{List: provider.List{Kind: provider.Plan, ID: "PLAN.md", Items: items}}
}

// actions syncs, and returns what was done as in "created A, dropped B".
func actions(ctx context.Context, t *testing.T, p Provider, req provider.Request) string {
	t.Helper()
	store, err := p.Open(ctx, provider.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := store.Sync(ctx, req)
	if err != nil || store.Close() != nil {
		t.Fatal(err)
	}
	var done []string
	for _, change := range result.Changes {
		done = append(done, string(change.Action)+" "+change.Text)
	}
	return strings.Join(done, ", ")
}

func TestAClosedTodoIsClosedWhenItsItemReturns(t *testing.T) {
	open, active, done := step(1, "A", provider.Open), step(1, "A", provider.Active), step(1, "A", provider.Done)
	with := func(req provider.Request, change func(*provider.Request)) provider.Request { change(&req); return req }
	closing := with(planOf(open), func(r *provider.Request) { r.Close = []int{1} })
	setStatus := func(status string) func(*peer.Todo) { return func(t *peer.Todo) { t.Status = status } }
	overwrite := func(t *peer.Todo) { t.Title, t.Status = "1. Quite another step", "done" }
	const lock, unlock = "lock", "unlock"
	gone := planOf()
	// An event is a request to sync, an edit of the todo, or a change of its lock.
	for name, c := range map[string]struct {
		events []any
		want   string
	}{
		"closed by a request":   {[]any{closing, gone, planOf(open)}, "done"},
		"closed by a person":    {[]any{setStatus("closed"), gone, planOf(open)}, "closed"},
		"gone twice":            {[]any{closing, gone, gone, planOf(open), gone, planOf(open), planOf(open)}, "done"},
		"closed while active":   {[]any{planOf(active), setStatus("done"), gone, planOf(active)}, "done"},
		"locked when it left":   {[]any{closing, lock, gone, unlock, gone, planOf(open)}, "done"},
		"never closed":          {[]any{setStatus("blocked"), gone, planOf(open)}, "open"},
		"ticked, then unticked": {[]any{planOf(done), gone, planOf(open)}, "open"},
		"returns active":        {[]any{closing, gone, planOf(active)}, "in_progress"},
		"reopened while gone":   {[]any{closing, gone, setStatus("open"), planOf(open)}, "open"},
		"reopened once back":    {[]any{closing, gone, planOf(open), setStatus("open"), gone, planOf(open)}, "open"},
		"reset as it returns":   {[]any{closing, gone, with(planOf(open), func(r *provider.Request) { r.Reset = []int{1} })}, "open"},
		"cancelled":             {[]any{closing, planOf(step(1, "A", provider.Dropped)), planOf(open)}, "open"},
		"closed by plannotator": {[]any{overwrite, gone, planOf(open)}, "open"},
		"forgotten": {[]any{
			closing, provider.Request{List: gone.List, Forget: true}, provider.Request{List: planOf(open).List, Revive: true},
		}, "open"},
	} {
		dir := peer.Dir(t.TempDir())
		id := syncOneStep(t, string(dir)).Todos[0].ID
		for _, event := range c.events {
			var err error
			switch event := event.(type) {
			case provider.Request:
				actions(t.Context(), t, Provider{Dir: string(dir)}, event)
			case func(*peer.Todo):
				err = dir.Update(id, event)
			case string:
				if event == lock {
					testkit.Write(t, dir.LockPath(id), "{}")
				} else {
					err = os.Remove(dir.LockPath(id))
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			if body := testkit.Read(t, dir.Path(id)); strings.Contains(body, "closedAs") && (name == "never closed" || name == "ticked, then unticked") {
				t.Errorf("%s: the todo has a key that it does not need:\n%s", name, body)
			}
		}
		if todos := dir.List(); len(todos) != 1 || todos[0].Status != c.want || strings.Contains(todos[0].Body, "closedAs") {
			t.Errorf("%s: got %+v, want the status %s", name, todos, c.want)
		}
	}
}

func TestProjectsThatShareADirectory(t *testing.T) {
	dir := t.TempDir()
	one, two := Provider{Dir: dir, Root: "/one"}, Provider{Dir: dir, Root: "/two"}
	for _, c := range []struct {
		project Provider
		req     provider.Request
		want    string
	}{
		{one, planOf(step(1, "A", provider.Open)), "created A"},
		{two, planOf(step(1, "A", provider.Done)), "created A"},
		{two, planOf(), "dropped A"},
		{one, planOf(step(1, "A", provider.Open)), ""},
	} {
		if got := actions(t.Context(), t, c.project, c.req); got != c.want {
			t.Errorf("%s: got %q, want %q", c.project.Root, got, c.want)
		}
	}
}

func TestWhatCannotBeRebuiltIsSyncedToDisk(t *testing.T) {
	for name, edit := range map[string]func(*peer.Todo){
		"nothing":  func(*peer.Todo) {},
		"a note":   func(t *peer.Todo) { t.Append("note") },
		"a claim":  func(t *peer.Todo) { t.Assignee = "pi" },
		"a tag":    func(t *peer.Todo) { t.Tags = append(t.Tags, "urgent") },
		"a status": func(t *peer.Todo) { t.Status = "blocked" },
	} {
		dir := t.TempDir()
		if err := peer.Dir(dir).Update(syncOneStep(t, dir).Todos[0].ID, edit); err != nil {
			t.Fatal(err)
		}
		synced := false
		ctx := disk.WithFaults(t.Context(), func(op, _ string) error { synced = synced || op == "sync"; return nil })
		if actions(ctx, t, Provider{Dir: dir}, planOf(step(2, "A", provider.Open))); synced == (name == "nothing") {
			t.Errorf("with %s: synced is %v", name, synced)
		}
	}
}
