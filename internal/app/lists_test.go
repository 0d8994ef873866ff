package app_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/lock"
)

func listApp(t *testing.T, temp string) *app.App {
	t.Helper()
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, project.DefaultDir), 0o777); err != nil {
		t.Fatal(err)
	}
	getenv := func(name string) string {
		return map[string]string{"TMPDIR": temp, "PI_SUBAGENT_PARENT_SESSION": "s1"}[name]
	}
	e, err := app.New(t.Context(), app.Config{Options: project.Options{Cwd: dir, Getenv: getenv}, GuardWait: 20 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func newTaskCall(subject string) tasklist.Call {
	return tasklist.Call{Action: tasklist.Create, Fields: tasklist.Fields{Subject: &subject}}
}

func TestBusyGuardFailsNoChangeToAList(t *testing.T) {
	temp := t.TempDir()
	parent, child := listApp(t, temp), listApp(t, temp)
	guard, err := lock.Acquire(t.Context(), parent.Dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, snapshot, err := parent.ApplyTask(t.Context(), "s1", newTaskCall("by the parent"))
	if err != nil || len(snapshot.Warnings) != 1 || !strings.Contains(snapshot.Warnings[0].Message, "saved, but not mirrored") {
		t.Fatalf("got %+v, %v", snapshot, err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served, mirrored := make(chan error), make(chan int, 10)
	go func() {
		served <- parent.ServeList(ctx, "s1", func(snapshot *view.Snapshot, err error) {
			if err != nil {
				t.Error(err)
			}
			for _, s := range snapshot.Sources {
				mirrored <- len(s.Changes)
			}
		})
	}()
	if result, _, err := child.ApplyParentTask(t.Context(), "", newTaskCall("by the child")); err != nil || len(result.Tasks) != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
	if err := guard.Release(); err != nil {
		t.Error(err)
	}
	if created := <-mirrored; created != 2 || child.Lists().Exists("s1") {
		t.Errorf("%d todos were created once the guard was free, or the child has the list", created)
	}
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}
