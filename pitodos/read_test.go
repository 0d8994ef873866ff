package pitodos

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

type reader interface {
	Read(context.Context, provider.List) (provider.Result, error)
}

func openDry(t *testing.T, dir peer.Dir, lockWait time.Duration) provider.Store {
	t.Helper()
	store, err := Provider{Dir: string(dir)}.Open(t.Context(), provider.Options{DryRun: true, LockWait: lockWait})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestReadGivesTheTodosThatASyncWould(t *testing.T) {
	edit := func(change func(*peer.Todo)) func(peer.Dir, string) error {
		return func(dir peer.Dir, id string) error { return dir.Update(id, change) }
	}
	for name, prepare := range map[string]func(dir peer.Dir, id string) error{
		"untouched":   edit(func(*peer.Todo) {}),
		"noted":       edit(func(t *peer.Todo) { t.Append("note"); t.Assignee = "pi" }),
		"closed":      edit(func(t *peer.Todo) { t.Status = "done" }),
		"overwritten": edit(func(t *peer.Todo) { t.Title, t.Status = "1. Quite another step", "done" }),
		"collected":   func(dir peer.Dir, id string) error { return os.Remove(dir.Path(id)) },
		"duplicated": func(dir peer.Dir, _ string) error {
			duplicate := updateFor(step(1, "A", provider.Open)).create("ffffffff")
			duplicate.assignee = "pi"
			return os.WriteFile(dir.Path(duplicate.id), duplicate.encode(), 0o666)
		},
		"being written": func(dir peer.Dir, id string) error {
			testkit.Write(t, dir.LockPath(id), "{}")
			return os.Truncate(dir.Path(id), 0)
		},
		"beside a damaged todo": func(dir peer.Dir, _ string) error {
			return os.WriteFile(dir.Path("ffffffff"), []byte(`{"tags": ["plannotator:plan:PLAN.md"`), 0o666)
		},
		"forgotten": func(dir peer.Dir, _ string) error {
			actions(t.Context(), t, Provider{Dir: string(dir)}, provider.Request{List: planOf().List, Forget: true})
			return nil
		},
	} {
		dir := peer.Dir(t.TempDir())
		if err := prepare(dir, syncOneStep(t, string(dir)).Todos[0].ID); err != nil {
			t.Fatal(err)
		}
		before := testkit.Snapshot(t, string(dir))
		for _, req := range []provider.Request{
			planOf(),
			planOf(step(1, "A", provider.Open)),
			planOf(step(1, "A", provider.Dropped)),
			planOf(step(1, "B", provider.Done), step(2, "A", provider.Active)),
			planOf(step(1, "A", provider.Done), step(2, "B", provider.Open)),
		} {
			want, _ := openDry(t, dir, 0).Sync(t.Context(), req)
			want.Changes = nil
			// A Read that waited for the lock would outlast the test.
			got, err := openDry(t, dir, time.Hour).(reader).Read(t.Context(), req.List)
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %+v:\n got %+v, %v\nwant %+v", name, req.List.Items, got, err, want)
			}
		}
		if testkit.Snapshot(t, string(dir)) != before {
			t.Errorf("%s: Read wrote", name)
		}
	}
}
