//go:build unix

package safety

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
)

const (
	indexFile = ".pi/todos/.todosync/index"
	factsFile = ".pi/todosync/state/plan-facts-1"
	oldPlans  = 12
	oldSteps  = 20
	// ownTodo is a person's own, and mirrors nothing.
	ownTodo = "0000cafe"
)

func oldPlan(n int) string { return fmt.Sprintf("docs/plans/old%d.md", n) }

// An agedWorld has enough finished plans beside PLAN.md to get an index. It tracks its todos in git.
type agedWorld struct {
	*world
	calls int
}

func newAgedWorld(t *testing.T) *agedWorld {
	w := &agedWorld{world: newWorld(t, numbered(6)...)}
	w.Run("git", "init", "-q")
	for n := range oldPlans {
		var text strings.Builder
		text.WriteString("## Release\n")
		for step := range oldSteps {
			fmt.Fprintf(&text, "- [x] Ship piece%d of old%d\n", step, n)
		}
		testkit.Write(t, w.Path(oldPlan(n)), text.String())
		w.do(mirrorOf(app.MirrorRequest{}, oldPlan(n)))
	}
	w.mirror()
	w.must(w.todos.Write(peer.Todo{ID: ownTodo, Title: "My own", Status: "open", CreatedAt: peer.Stamp(time.Now())}))
	w.commit()
	w.warmUp()
	return w
}

func (w *agedWorld) commit() {
	w.Run("git", "add", "-A")
	w.Run("git", "commit", "-q", "--allow-empty", "-m", "Save")
}

// awaitStamps returns once the file system's clock has moved on, so that every file has a stamp.
func (w *agedWorld) awaitStamps() {
	probe := filepath.Join(w.Home, "probe")
	testkit.Write(w.t, probe, "")
	w.must(disk.Retry(w.t.Context(), time.Now().Add(time.Minute), func() (bool, error) { return disk.StatusOf(probe).StampSince(time.Now()) != 0, nil }))
}

// warmUp has a hook write, so that it saves all that it knows. A new session does that to the state, and a new step to the todos.
func (w *agedWorld) warmUp() {
	w.awaitStamps()
	w.addStep()
	w.stop(w.Dir, "")
	w.awaitStamps()
}

func (w *agedWorld) addStep() {
	w.calls++
	testkit.Write(w.t, w.Path("PLAN.md"), testkit.Read(w.t, w.Path("PLAN.md"))+fmt.Sprintf("- [ ] Add extra%d\n", w.calls))
}

// stop runs Claude Code's hook in dir, at the end of a new session's turn.
func (w *agedWorld) stop(dir, message string) {
	w.t.Helper()
	cmd := w.Command("todosync", "hook", "claude")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"s%d","last_assistant_message":%q}`, w.calls, message))
	w.must(cmd.Run())
}

// outcome lists a project's plans, and its todos without their random ids and their dates.
func (w *agedWorld) outcome(dir string) (lines []string) {
	for _, t := range peer.Dir(filepath.Join(dir, ".pi/todos")).List() {
		lines = append(lines, fmt.Sprint(t.Title, t.Status, t.Tags, t.Assignee, slices.Sorted(slices.Values(notesOf(t)))))
	}
	plans, _ := filepath.Glob(filepath.Join(dir, "docs/plans/*.md"))
	for _, plan := range append(plans, filepath.Join(dir, "PLAN.md")) {
		lines = append(lines, filepath.Base(plan)+testkit.Read(w.t, plan))
	}
	slices.Sort(lines)
	return lines
}

// stopLikeATwin runs the hook here and in a copy that has no hints, and expects the same outcome.
func (w *agedWorld) stopLikeATwin(message, after string) {
	w.t.Helper()
	twin := filepath.Join(w.Home, "twin")
	w.must(os.RemoveAll(twin))
	w.must(os.Mkdir(twin, 0o777))
	w.Run("cp", "-R", ".pi", "docs", "PLAN.md", twin)
	w.must(os.RemoveAll(filepath.Join(twin, indexFile)))
	w.must(os.RemoveAll(filepath.Join(twin, factsFile)))
	w.calls++
	w.stop(w.Dir, message)
	w.stop(twin, message)
	if got, want := w.outcome(w.Dir), w.outcome(twin); !slices.Equal(got, want) {
		only := func(a, b []string) []string {
			return slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
		}
		w.t.Fatalf("after %s, the hints give %d lines, with\n%q\nand no hints give %d, with\n%q", after, len(got), only(got, want), len(want), only(want, got))
	}
}

// editInPlace takes no lock, and keeps the file's size and modification time if the texts are of one length.
func (w *agedWorld) editInPlace(path, old, text string) {
	info, err := os.Stat(path)
	w.must(err)
	w.must(os.WriteFile(path, []byte(strings.Replace(testkit.Read(w.t, path), old, text, 1)), 0))
	w.must(os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func (w *agedWorld) todoOf(plan string, r *rand.Rand) peer.Todo {
	todos := slices.DeleteFunc(w.todos.List(), func(t peer.Todo) bool { return t.Step(plan) == 0 })
	slices.SortFunc(todos, func(a, b peer.Todo) int { return a.Step(plan) - b.Step(plan) })
	return todos[r.IntN(len(todos))]
}

// otherWriters are what pi, plannotator, git, editors and commands do between two hooks.
var otherWriters = map[string]func(w *agedWorld, r *rand.Rand){
	"nothing": func(*agedWorld, *rand.Rand) {},
	"pi retitles an old todo and adds a note": func(w *agedWorld, r *rand.Rand) {
		w.must(w.todos.Update(w.todoOf(oldPlan(r.IntN(oldPlans)), r).ID, func(t *peer.Todo) { t.Title = "Mine"; t.Append("«pi»") }))
	},
	"pi deletes a todo": func(w *agedWorld, r *rand.Rand) { w.must(os.Remove(w.todos.Path(w.todoOf("PLAN.md", r).ID))) },
	"an editor adds a note in place": func(w *agedWorld, r *rand.Rand) {
		w.editInPlace(w.todos.Path(w.todoOf(oldPlan(r.IntN(oldPlans)), r).ID), "<!-- /todosync -->", "<!-- /todosync -->\n\n«editor»")
	},
	"an editor gives a person's todo to a step, in place": func(w *agedWorld, r *rand.Rand) {
		t := w.todoOf(oldPlan(r.IntN(oldPlans)), r)
		t.ID, t.Body, t.CreatedAt = ownTodo, "«retagged»", "2100-01-01T00:00:00.000Z"
		if !strings.Contains(testkit.Read(w.t, w.todos.Path(ownTodo)), "<!-- todosync") {
			w.must(w.todos.Write(t))
		}
	},
	"an editor saves the todo of a step to come over an old one": func(w *agedWorld, r *rand.Rand) {
		w.addStep()
		number := len(w.steps())
		w.must(w.todos.Write(peer.Todo{
			ID: w.todoOf(oldPlan(r.IntN(oldPlans)), r).ID, Title: fmt.Sprintf("%d. Add extra%d", number, w.calls), Status: "open", Body: "«early»",
			Tags: []string{"plannotator", "plannotator:plan:PLAN.md", fmt.Sprint("plannotator:step:", number)}, CreatedAt: peer.Stamp(time.Now()),
		}))
	},
	"an editor reopens an old step, and keeps the plan's size and time": func(w *agedWorld, r *rand.Rand) {
		w.editInPlace(w.Path(oldPlan(r.IntN(oldPlans))), "- [x]", "- [ ]")
	},
	"a merge brings a duplicate": func(w *agedWorld, r *rand.Rand) {
		t, id := w.todoOf(oldPlan(r.IntN(oldPlans)), r), fmt.Sprintf("%08x", r.Uint32())
		t.ID, t.Body = id, strings.ReplaceAll(t.Body, t.ID, id)+"\n\n«merged»"
		w.must(w.todos.Write(t))
	},
	"git puts back a todo as it was committed": func(w *agedWorld, r *rand.Rand) {
		id := w.todoOf(oldPlan(r.IntN(oldPlans)), r).ID
		w.must(w.todos.Update(id, func(t *peer.Todo) { t.Title = "Committed" }))
		w.commit()
		w.warmUp()
		w.Run("git", "checkout", "HEAD", "--", w.todos.Path(id))
	},
	"plannotator mirrors another plan": func(w *agedWorld, _ *rand.Rand) {
		plan := fmt.Sprintf("docs/plans/new%d.md", w.calls)
		testkit.Write(w.t, w.Path(plan), "- [ ] Begin anew\n- [x] Think\n")
		w.must(w.todos.Plannotator(plan, []peer.Step{{Text: "Begin anew"}}))
	},
	"an old plan is forgotten, edited and mirrored again": func(w *agedWorld, r *rand.Rand) {
		plan := oldPlan(r.IntN(oldPlans))
		w.Run("todosync", "forget", plan)
		w.editInPlace(w.Path(plan), "Ship", "Send")
		w.stopLikeATwin("", "forget")
		w.Run("todosync", "mirror", plan)
	},
	"the titles become short": func(w *agedWorld, _ *rand.Rand) {
		testkit.Write(w.t, w.Path(".pi/todosync.json"), `{"titles": "short"}`)
	},
}

func TestAHookSeesWhatOtherWritersDo(t *testing.T) {
	t.Parallel()
	for name, write := range otherWriters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newAgedWorld(t)
			write(w, rand.New(rand.NewPCG(1, 1)))
			w.awaitStamps()
			w.stopLikeATwin("Build part0 is in. [DONE:1]", name)
			if isAmbiguous := strings.Contains(name, "another plan") || strings.Contains(name, "reopens") || strings.Contains(name, "forgotten"); !isAmbiguous && !w.steps()[0].Done {
				t.Error("the step was not ticked")
			}
		})
	}
}

// spoil damages a hint, or puts an earlier one in its place.
func spoil(path string, earlier [][]byte, r *rand.Rand) error {
	data, _ := os.ReadFile(path)
	if err := os.RemoveAll(path); err != nil || len(data) == 0 {
		return err
	}
	switch r.IntN(6) {
	case 0:
		return nil
	case 1:
		return os.Mkdir(path, 0o777)
	case 2:
		data = data[:r.IntN(len(data))]
	case 3:
		for range 1 + r.IntN(len(data)/8) {
			data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		}
	case 4:
		data = []byte(strings.ReplaceAll(string(data), "old1", "old2"))
	default:
		data = earlier[r.IntN(len(earlier))]
	}
	return os.WriteFile(path, data, 0o666)
}

func TestSpoiledHintsChangeNoOutcome(t *testing.T) {
	t.Parallel()
	var names []string
	for name := range otherWriters {
		names = append(names, name)
	}
	slices.Sort(names)
	for seed := range max(*seeds/10, 2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w, r := newAgedWorld(t), rand.New(rand.NewPCG(seed, 2))
			earlier := map[string][][]byte{}
			for range 12 {
				name := names[r.IntN(len(names))]
				otherWriters[name](w, r)
				for _, hint := range []string{indexFile, factsFile} {
					data, _ := os.ReadFile(w.Path(hint))
					if earlier[hint] = append(earlier[hint], data); r.IntN(2) == 0 {
						w.must(spoil(w.Path(hint), earlier[hint], r))
					}
				}
				w.awaitStamps()
				w.stopLikeATwin(fmt.Sprintf("That is in. [DONE:%d]", 1+r.IntN(6)), name)
				w.warmUp()
			}
		})
	}
}

// opened returns the files that a command opens.
func (w *agedWorld) opened(c command) (paths []string) {
	var mu sync.Mutex
	_, err := w.try(disk.WithFaults(w.t.Context(), func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if info, err := os.Stat(path); op == "open" && err == nil && info.Mode()&fs.ModeType == 0 {
			paths = append(paths, path)
		}
		return nil
	}), c)
	w.must(err)
	return paths
}

func TestAHookReadsOnlyWhatHasChanged(t *testing.T) {
	t.Parallel()
	w := newAgedWorld(t)
	moment := app.AtTurnEnd
	hook := func(ctx context.Context, a *app.App) (*view.Snapshot, error) {
		session := &app.SessionEvent{Read: &transcript.Session{ID: "s"}, Moment: moment, CanTell: moment == app.AtStart}
		return a.Handle(ctx, app.Event{Unattended: true, Session: session, Plans: app.PlansInUse})
	}
	ofOldPlans := func(paths []string) []string {
		return slices.DeleteFunc(paths, func(path string) bool {
			return path == w.Path(indexFile) || strings.Contains(path, "/state/") || !strings.Contains(testkit.Read(t, path), "Ship piece")
		})
	}
	// What one program has learned of the plans, another does not rely on.
	if read := ofOldPlans(w.opened(hook)); len(read) < oldPlans*oldSteps {
		t.Errorf("another program's first hook read only %d files", len(read))
	}
	w.awaitStamps()
	before := testkit.Snapshot(t, w.Path(".pi"))
	w.Run("todosync", "mirror")
	w.opened(hook)
	if testkit.Snapshot(t, w.Path(".pi")) != before {
		t.Error("a run that changed nothing wrote a file")
	}
	if read := ofOldPlans(w.opened(hook)); len(read) > 0 {
		t.Errorf("a hook read %q", read)
	}
	moment = app.AtStart // which briefs
	w.must(w.todos.Update(w.todoOf(oldPlan(3), rand.New(rand.NewPCG(1, 1))).ID, func(t *peer.Todo) { t.Append("«pi»") }))
	if read := ofOldPlans(w.opened(hook)); len(read) > oldSteps+2 {
		t.Errorf("after a note on one plan's todo, a hook read %d files", len(read))
	}
}

func TestOneRunReadsEachTodoOnce(t *testing.T) {
	t.Parallel()
	w := newAgedWorld(t)
	for name, c := range map[string]command{
		"mirror": mirrorOf(app.MirrorRequest{}),
		"status": func(ctx context.Context, a *app.App) (*view.Snapshot, error) { return a.Status(ctx, app.Selection{}) },
		"doctor": func(ctx context.Context, a *app.App) (*view.Snapshot, error) {
			snapshot, _, err := a.Doctor(ctx, false)
			return snapshot, err
		},
	} {
		todos := slices.DeleteFunc(w.opened(c), func(path string) bool {
			return filepath.Dir(path) != string(w.todos) || strings.Contains(path, ownTodo)
		})
		if want := len(w.todos.List()) - 1; len(todos) != want {
			t.Errorf("%s opened %d todos, of %d", name, len(todos), want)
		}
	}
}

// A hook may pass over an edit in place of a closed todo. A command does not.
func TestACommandComparesEveryStamp(t *testing.T) {
	t.Parallel()
	w := newAgedWorld(t)
	old := w.todoOf(oldPlan(0), rand.New(rand.NewPCG(1, 1)))
	live := w.todo(1)
	w.must(w.todos.Write(peer.Todo{ID: old.ID, Title: live.Title, Tags: live.Tags, Status: "open", CreatedAt: "2100-01-01T00:00:00.000Z", Body: "«moved»"}))
	w.mirror()
	if notes := notesOf(w.todo(1)); len(w.faults()) > 0 || len(notes) != 1 {
		t.Errorf("the notes are %q, and the faults %q", notes, w.faults())
	}
}

func TestHooksFindAnEditInPlaceInTime(t *testing.T) {
	t.Parallel()
	w := newAgedWorld(t)
	old := w.todoOf(oldPlan(0), rand.New(rand.NewPCG(1, 1)))
	path := filepath.Join(string(w.todos), old.ID+".md")
	w.editInPlace(path, `"status": "done"`, `"status": "open"`)
	for range 500 {
		if w.stop(w.Dir, ""); strings.Contains(testkit.Read(t, path), `"status": "done"`) {
			return
		}
	}
	t.Error("no hook closed the todo of a finished step again")
}

func TestAMovedPlanIsFollowedAmongManyThatAreGone(t *testing.T) {
	t.Parallel()
	w := newAgedWorld(t)
	const moved = 9 // the last by name, and so the last to be searched for
	w.Run("git", "mv", oldPlan(moved), "docs/moved.md")
	w.Run("git", "rm", "-rq", "docs/plans")
	w.stop(w.Dir, "")
	todos := slices.DeleteFunc(w.todos.List(), func(t peer.Todo) bool { return t.Step("docs/moved.md") == 0 })
	if len(todos) != oldSteps || !strings.HasSuffix(todos[0].Title, fmt.Sprint("of old", moved)) {
		t.Errorf("the moved plan has the todos %v", todos)
	}
}
