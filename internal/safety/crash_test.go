package safety

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A failure makes file operation number at fail. If it is fatal all later ones
// fail too, which leaves the disk as a kill would.
type failure struct {
	at    int
	err   error
	fatal bool
}

// tryWith runs a command that meets f. It returns the operation that failed
// first, which is empty if the command did not get that far.
func (w *world) tryWith(f failure, c command) (failed string, report *view.Snapshot, err error) {
	count := 0
	report, err = w.try(disk.WithFaults(w.t.Context(), func(op, path string) error {
		if count++; count == f.at {
			failed = op + " " + filepath.Base(path)
		} else if count < f.at || !f.fatal {
			return nil
		}
		return f.err
	}), c)
	// Time passes, so that the next run need not wait for an empty lock to fill.
	for _, path := range w.litter() {
		w.must(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	}
	return failed, report, err
}

var varying = regexp.MustCompile(`\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\dT[\d:.]+Z`)

// contents returns the plan and the todos by path, without ids and times.
func (w *world) contents() map[string]string {
	contents := map[string]string{w.planName: testkit.Read(w.t, w.Path(w.planName))}
	paths, _ := filepath.Glob(w.todos.Path("*"))
	for _, path := range paths {
		contents[filepath.Base(path)] = varying.ReplaceAllString(testkit.Read(w.t, path), "")
	}
	return contents
}

func (w *world) clone(t *testing.T) *world {
	clone := newWorld(t)
	clone.must(os.RemoveAll(clone.Dir))
	clone.must(os.CopyFS(clone.Dir, os.DirFS(w.Dir)))
	clone.planName = w.planName
	return clone
}

var mirrorAll = mirrorOf(app.MirrorRequest{})

var crashScenes = map[string]func(*testing.T) (*world, command){
	"a first mirror": func(t *testing.T) (*world, command) { return newWorld(t, "A", "x B", "x C"), mirrorAll },
	"an edit": func(t *testing.T) (*world, command) {
		w := annotated(t)
		w.note(1, "a")
		w.plan("x B", "New", "C", "x Old")
		return w, mirrorAll
	},
	"an edit among equal steps": func(t *testing.T) (*world, command) {
		w := newWorld(t, "A", "Test", "B", "Test")
		w.mirror()
		w.note(2, "after A")
		w.note(4, "after B")
		w.plan("New", "Test", "A", "Test", "B", "Test")
		return w, mirrorAll
	},
	"done": func(t *testing.T) (*world, command) {
		return annotated(t), markOf(app.StepRequest{Becomes: provider.Done}, "2")
	},
	"a rename": func(t *testing.T) (*world, command) {
		w := annotated(t)
		w.must(os.Remove(w.Path("PLAN.md")))
		w.planName = "NEW.md"
		w.plan("B", "C", "x D")
		return w, mirrorOf(app.MirrorRequest{RenamedFrom: "PLAN.md"}, "NEW.md")
	},
	"duplicates": func(t *testing.T) (*world, command) {
		w := annotated(t)
		w.copyTodo(w.todo(2), "00000000", "«low»")
		w.copyTodo(w.todo(3), "fffffffe", "«high»")
		w.plan("B", "C")
		return w, mirrorAll
	},
	"plannotator's overwrites": func(t *testing.T) (*world, command) {
		w := newWorld(t, "x A", "B")
		approved := w.steps()
		w.plan("New", "x A", "B")
		w.mirror()
		w.note(1, "new")
		w.must(w.todos.Plannotator("PLAN.md", approved))
		return w, mirrorAll
	},
	"a repair": func(t *testing.T) (*world, command) {
		w := annotated(t)
		path := w.todos.Path(w.todo(2).ID)
		testkit.Write(t, path, "\ufeff"+testkit.Read(t, path))
		return w, func(ctx context.Context, e *app.App) (*view.Snapshot, error) {
			report, findings, err := e.Doctor(ctx, true)
			if err == nil && !slices.ContainsFunc(findings, func(f provider.Finding) bool { return f.Fixed }) {
				report.Warnings = append(report.Warnings, provider.Warning{Message: "nothing was fixed"})
			}
			return report, err
		}
	},
}

func TestEveryFileOperationFails(t *testing.T) {
	for name, scene := range crashScenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start, c := scene(t)
			if name != "a repair" { // the doctor would watch the lock for a second
				testkit.Write(t, start.Path(".pi/todos/"+othersLock), "")
			}
			goal := start.clone(t)
			goal.do(c)
			failures := 0
			for _, f := range []failure{{err: fs.ErrPermission}, {err: syscall.ENOSPC, fatal: true}} {
				for reached := true; reached && !t.Failed(); failures++ {
					f.at++
					t.Run(fmt.Sprintf("%v at %d", f.err, f.at), func(t *testing.T) { reached = checkFailure(start.clone(t), goal, f, c) })
				}
			}
			t.Logf("%d failures", failures-2)
		})
	}
}

func checkFailure(w, goal *world, f failure, c command) bool {
	old, wanted := w.contents(), goal.contents()
	_, othersErr := os.Stat(w.Path(".pi/todos/" + othersLock))
	failed, report, err := w.tryWith(f, c)
	// A file that cannot be opened, and that no mirror here has seen, passes for another's.
	unknown := failed == "open 00000000.md" || failed == "open fffffffe.md"
	if err == nil && len(report.Warnings) == 0 && w.view() != goal.view() && !unknown {
		w.t.Fatalf("it claims success, and left\n%s", w.view())
	}
	now := w.contents()
	for name := range old {
		if now[name] != old[name] && now[name] != wanted[name] && !unknown {
			w.t.Fatalf("%s is neither old nor new:\n%s", name, now[name])
		}
	}
	for name, content := range now {
		if !slices.ContainsFunc(goal.todos.List(), func(t peer.Todo) bool { return wanted[t.ID+".md"] == content }) && old[name] == "" {
			w.t.Fatalf("%s is new, and wrong:\n%s", name, content)
		}
	}
	w.do(c)
	w.expect(strings.Split(goal.view(), "\n")...)
	if _, err := os.Stat(w.Path(".pi/todos/" + othersLock)); err != nil && othersErr == nil {
		w.t.Error("another's lock was removed")
	}
	return failed != ""
}
