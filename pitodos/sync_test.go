package pitodos

import (
	"context"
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
func actions(ctx context.Context, t *testing.T, p Provider, opts provider.Options, req provider.Request) string {
	t.Helper()
	store, err := p.Open(ctx, opts)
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

func TestADryRunPredictsAndWritesNothing(t *testing.T) {
	top := t.TempDir()
	p := Provider{Dir: top + "/todos"}
	for _, c := range []struct {
		req  provider.Request
		want string
	}{
		{planOf(step(1, "A", provider.Open), step(2, "B", provider.Open)), "created A, created B"},
		{planOf(step(1, "B", provider.Done), step(2, "C", provider.Open)), "dropped A, completed B, created C"},
		{provider.Request{List: planOf().List, Forget: true}, "dropped B, dropped C"},
		{planOf(step(1, "C", provider.Open)), ""},
		{provider.Request{List: planOf(step(1, "C", provider.Open)).List, Revive: true}, "reopened C"},
	} {
		before := testkit.Snapshot(t, top)
		if got := actions(t.Context(), t, p, provider.Options{DryRun: true}, c.req); got != c.want || testkit.Snapshot(t, top) != before {
			t.Errorf("a dry run writes, or gives %q, want %q", got, c.want)
		}
		if got := actions(t.Context(), t, p, provider.Options{}, c.req); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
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
		if got := actions(t.Context(), t, c.project, provider.Options{}, c.req); got != c.want {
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
		if actions(ctx, t, Provider{Dir: dir}, provider.Options{}, planOf(step(2, "A", provider.Open))); synced == (name == "nothing") {
			t.Errorf("with %s: synced is %v", name, synced)
		}
	}
}

// A note that arrives after the scan is found by the read under the lock.
func TestANoteArrivesAtTheLastMoment(t *testing.T) {
	for _, late := range []string{"00000000", "ffffffff"} { // the keeper, and its duplicate
		dir := peer.Dir(t.TempDir())
		for _, id := range []string{"00000000", "ffffffff"} {
			created, _ := updateFor(step(1, "A", provider.Open)).create(id)
			testkit.Write(t, dir.Path(id), string(created.encode()))
		}
		noted := false
		ctx := disk.WithFaults(t.Context(), func(op, path string) error {
			if op != "create" || path != dir.LockPath(late) || noted {
				return nil
			}
			noted = true
			return dir.Update(late, func(t *peer.Todo) { t.Append("late note") })
		})
		actions(ctx, t, Provider{Dir: string(dir)}, provider.Options{}, planOf(step(2, "A", provider.Open)))
		if todos := dir.List(); !strings.HasSuffix(todos[0].Body, "late note\n") || !todos[1].Closed() {
			t.Errorf("a note on %s: got %+v", late, todos)
		}
	}
}
