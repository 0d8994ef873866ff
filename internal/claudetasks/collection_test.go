package claudetasks

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/provider"
)

// finished returns a list that Claude Code has deleted, while the plan's steps A and B are still unticked.
func finished(t *testing.T) *world {
	w := newWorld(t)
	w.sync("A", "B")
	w.complete("1", "2")
	w.must(w.claude.Collect())
	return w
}

func TestACollectedListBringsNothingBack(t *testing.T) {
	w := finished(t)
	if got := w.sync("A", "B").Todos[1]; got != (provider.Todo{ID: "2", Status: "done", Closed: true, Diverged: true}) {
		t.Errorf("got %+v", got)
	}
	w.expect()
	w.sync("New", "B", "x A")
	w.expect("#3 1. New pending")
	w.sync("New", "B", "A")
	w.expect("#3 1. New pending", "#4 3. A pending")
}

func TestLaterTasksDoNotHideACollection(t *testing.T) {
	w := finished(t)
	w.create("Mine")
	other := plan("C")
	other.ID = "b.md"
	w.syncList(other)
	w.sync("A", "B")
	w.expect("#3 Mine pending", "#4 1. C pending")
}

func TestAFailedSyncDoesNotHideACollection(t *testing.T) {
	w := finished(t)
	failHistory := disk.WithFaults(t.Context(), func(op, path string) error {
		if op == "rename" && filepath.Dir(path) != w.Dir {
			return syscall.ENOSPC
		}
		return nil
	})
	if _, err := w.try(failHistory, provider.Options{}, plan("A", "B", "New")); err == nil {
		t.Fatal("the history was saved")
	}
	w.sync("A", "B", "New")
	w.expect("#3 3. New pending")
}

func TestACollectionDuringASyncBringsNothingBack(t *testing.T) {
	w := newWorld(t)
	w.sync("A", "B")
	_, err := w.try(w.before(1, w.claude.LockPath("2"), func() {
		w.complete("1", "2")
		w.must(w.claude.Collect())
	}), provider.Options{}, plan("B", "A"))
	w.must(err)
	w.expect()
	w.sync("B", "A")
	w.expect()
}

func TestADeletedOpenTaskComesBack(t *testing.T) {
	t.Run("beside a later open step", func(t *testing.T) {
		w := newWorld(t)
		w.sync("A", "B")
		w.must(w.claude.Delete("1"))
		w.sync("A", "B")
		w.expect("#2 2. B pending", "#3 1. A pending")
	})
	t.Run("beside an earlier open task of the model's", func(t *testing.T) {
		w := newWorld(t)
		w.sync()
		w.create("Mine")
		w.sync("A")
		w.must(w.claude.Delete("2"))
		w.sync("A")
		w.expect("#1 Mine pending", "#3 1. A pending")
	})
	t.Run("if Claude Code did not delete it", func(t *testing.T) {
		w := newWorld(t)
		w.sync("A")
		w.must(os.Remove(w.claude.Path("1")))
		w.sync("A")
		w.expect("#1 1. A pending")
	})
}

func TestAFinishedPlanGetsNoTasks(t *testing.T) {
	w := newWorld(t)
	w.sync("x A", "x B")
	w.expect()
	w.sync("x A", "B")
	w.expect("#1 2. B pending")
}
