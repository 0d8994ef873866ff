package claudetasks

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

// A world is one list. It looks at tasks only as Claude Code does.
type world struct {
	Provider
	t      *testing.T
	claude claudepeer.Dir
}

func newWorld(t *testing.T) *world {
	dir := filepath.Join(t.TempDir(), "todosync-app")
	return &world{Provider{Dir: dir, Root: "/app"}, t, claudepeer.Dir(dir)}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// plan returns a list. "x A" is a ticked step, "A<2" is blocked by step 2, and "A@ann" is claimed.
func plan(steps ...string) provider.List {
	list := provider.List{Kind: provider.Plan, ID: "PLAN.md"}
	for i, step := range steps {
		item := provider.Item{Number: i + 1, State: provider.Open}
		if rest, ok := strings.CutPrefix(step, "x "); ok {
			step, item.State = rest, provider.Done
		}
		step, item.Owner, _ = strings.Cut(step, "@")
		step, blockers, _ := strings.Cut(step, "<")
		for _, digit := range blockers {
			item.BlockedBy = append(item.BlockedBy, int(digit-'0'))
		}
		item.Text = step
		list.Items = append(list.Items, item)
	}
	return list
}

func (w *world) try(ctx context.Context, opts provider.Options, list provider.List) (provider.Result, error) {
	s, err := w.Open(ctx, opts)
	if err != nil {
		return provider.Result{}, err
	}
	result, err := s.Sync(ctx, provider.Request{List: list})
	return result, cmp.Or(err, s.Close())
}

func (w *world) syncList(list provider.List) provider.Result {
	w.t.Helper()
	result, err := w.try(w.t.Context(), provider.Options{}, list)
	w.must(err)
	return result
}

// sync also checks that a dry run predicts the changes, and that a second sync makes none.
func (w *world) sync(steps ...string) provider.Result {
	w.t.Helper()
	predicted, err := w.try(w.t.Context(), provider.Options{DryRun: true}, plan(steps...))
	w.must(err)
	result := w.syncList(plan(steps...))
	if actions(predicted) != actions(result) {
		w.t.Fatalf("a dry run predicts %q, and the sync gives %q", actions(predicted), actions(result))
	}
	if again := actions(w.syncList(plan(steps...))); again != "" {
		w.t.Fatalf("a second sync gives %q", again)
	}
	return result
}

func actions(result provider.Result) string {
	var all []string
	for _, change := range result.Changes {
		all = append(all, fmt.Sprint(change.Action, " ", change.Text))
	}
	return strings.Join(all, ", ")
}

func (w *world) get(id string) claudepeer.Task {
	w.t.Helper()
	task, err := w.claude.Get(id)
	w.must(err)
	return task
}

func (w *world) update(id string, change func(*claudepeer.Task)) {
	w.t.Helper()
	w.must(w.claude.Update(id, change))
}

func (w *world) complete(ids ...string) {
	for _, id := range ids {
		w.update(id, func(t *claudepeer.Task) { t.Status = "completed" })
	}
}

func (w *world) create(subject string) string {
	w.t.Helper()
	id, err := w.claude.Create(subject)
	w.must(err)
	return id
}

func (w *world) read(id string) string { return testkit.Read(w.t, w.claude.Path(id)) }

func (w *world) write(name, content string) { testkit.Write(w.t, filepath.Join(w.Dir, name), content) }

// expect checks each task in order, as in "#3 2. B pending @ann <1,2 hidden".
func (w *world) expect(want ...string) {
	w.t.Helper()
	var got []string
	for _, t := range w.claude.List() {
		line := fmt.Sprintf("#%s %s %s", t.ID, t.Subject, t.Status)
		if t.Owner != "" {
			line += " @" + t.Owner
		}
		if len(t.BlockedBy) > 0 {
			line += " <" + strings.Join(t.BlockedBy, ",")
		}
		if t.IsHidden() {
			line += " hidden"
		}
		got = append(got, line)
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		w.t.Fatalf("got\n%s\n\nwant\n%s", got, want)
	}
}
