package safety

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const week = 7 * 24 * time.Hour

// A world is a project with one plan. It looks at todos only as pi does.
type world struct {
	*testkit.Project
	t        *testing.T
	todos    peer.Dir
	planName string
}

// newWorld writes a plan, and mirrors nothing yet.
func newWorld(t *testing.T, steps ...string) *world {
	t.Helper()
	w := &world{Project: testkit.NewProject(t), t: t, planName: "PLAN.md"}
	w.todos = peer.Dir(w.Path(".pi/todos"))
	w.must(os.MkdirAll(string(w.todos), 0o777))
	w.plan(steps...)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// plan writes the plan. "x A" is a ticked step, and "# A" a heading.
func (w *world) plan(steps ...string) {
	w.t.Helper()
	lines := []string{"# Plan"}
	for _, step := range steps {
		if text, done := strings.CutPrefix(step, "x "); done {
			step = "- [x] " + text
		} else if !strings.HasPrefix(step, "#") {
			step = "- [ ] " + step
		}
		lines = append(lines, step)
	}
	testkit.Write(w.t, w.Path(w.planName), strings.Join(lines, "\n")+"\n")
}

// steps reads the plan back.
func (w *world) steps() (steps []peer.Step) {
	for line := range strings.Lines(testkit.Read(w.t, w.Path(w.planName))) {
		if box, ok := strings.CutPrefix(line, "- ["); ok {
			steps = append(steps, peer.Step{Text: strings.TrimSpace(box[2:]), Done: box[0] == 'x'})
		}
	}
	return steps
}

// A command is a call of the app, in this process.
type command func(context.Context, *app.App) (*view.Snapshot, error)

func mirrorOf(req app.MirrorRequest, names ...string) command {
	req.Names = names
	return func(ctx context.Context, e *app.App) (*view.Snapshot, error) {
		return e.Handle(ctx, app.Event{Mirror: &req})
	}
}

func markOf(req app.StepRequest, steps ...string) command {
	req.Steps = steps
	return func(ctx context.Context, e *app.App) (*view.Snapshot, error) {
		return e.Handle(ctx, app.Event{Steps: &req})
	}
}

func (w *world) try(ctx context.Context, c command) (*view.Snapshot, error) {
	e, err := app.New(ctx, app.Config{Options: project.Options{Cwd: w.Dir, Getenv: func(string) string { return "" }}})
	if err != nil {
		return nil, err
	}
	return c(ctx, e)
}

func (w *world) do(c command) *view.Snapshot {
	w.t.Helper()
	report, err := w.try(w.t.Context(), c)
	w.must(err)
	return report
}

func (w *world) mirror() []provider.Change {
	w.t.Helper()
	return w.do(mirrorOf(app.MirrorRequest{}, w.planName)).Sources[0].Changes
}

// todo returns the todo that carries a step's number.
func (w *world) todo(step int) peer.Todo {
	w.t.Helper()
	todos := w.todos.List()
	at := slices.IndexFunc(todos, func(t peer.Todo) bool { return t.Step(w.planName) == step })
	if at < 0 {
		w.t.Fatalf("step %d has no todo:\n%s", step, w.view())
	}
	return todos[at]
}

func (w *world) edit(step int, change func(*peer.Todo)) {
	w.t.Helper()
	w.must(w.todos.Update(w.todo(step).ID, change))
}

func (w *world) note(step int, note string) {
	w.t.Helper()
	w.edit(step, func(t *peer.Todo) { t.Append("«" + note + "»") })
}

// age makes every todo two weeks older.
func (w *world) age() {
	w.t.Helper()
	for _, t := range w.todos.List() {
		created, err := time.Parse(time.RFC3339, t.CreatedAt)
		w.must(err)
		t.CreatedAt = peer.Stamp(created.Add(-2 * week))
		w.must(w.todos.Write(t))
	}
}

func (w *world) collect() []peer.Todo { return w.todos.Collect(time.Now().Add(-week)) }

func (w *world) loseMemory() { w.must(os.RemoveAll(w.Path(".pi/todos/.todosync"))) }

var notePattern = regexp.MustCompile(`«[^»]*»`)

func notesOf(t peer.Todo) []string { return notePattern.FindAllString(t.Body, -1) }

// view shows each todo on a line, as in `2. B done @session «note»`.
func (w *world) view() string {
	var lines []string
	for _, t := range w.todos.List() {
		line := []string{t.Title, t.Status}
		if t.Assignee != "" {
			line = append(line, "@"+t.Assignee)
		}
		lines = append(lines, strings.Join(append(line, slices.Sorted(slices.Values(notesOf(t)))...), " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// expect checks the view, and that the todos have settled.
func (w *world) expect(lines ...string) {
	w.t.Helper()
	if got, want := w.view(), strings.Join(slices.Sorted(slices.Values(lines)), "\n"); got != want {
		w.t.Fatalf("got\n%s\n\nwant\n%s", got, want)
	}
	w.checkSettled()
}

// checkSettled checks what holds after every mirror: one todo a step, in order,
// nothing left lying about, and nothing for another mirror to write.
func (w *world) checkSettled() {
	w.t.Helper()
	if faults := w.faults(); len(faults) > 0 {
		w.t.Fatalf("%s\nin\n%s", strings.Join(faults, "\n"), w.view())
	}
	before := testkit.Snapshot(w.t, w.Dir)
	if changes := w.mirror(); len(changes) > 0 || testkit.Snapshot(w.t, w.Dir) != before {
		w.t.Fatalf("another mirror writes: %+v\n%s", changes, w.view())
	}
}

func (w *world) faults() (faults []string) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	steps, byStep := w.steps(), map[int][]peer.Todo{}
	for _, t := range w.todos.List() {
		switch n := t.Step(w.planName); {
		case n > len(steps), n == 0 && !t.Closed() && slices.Contains(t.Tags, "plannotator"):
			fault("%q belongs to no step", t.Title)
		case n > 0:
			byStep[n] = append(byStep[n], t)
		}
	}
	lastStamp := ""
	for i, step := range steps {
		todos := byStep[i+1]
		if len(todos) > 1 || len(todos) == 0 && !step.Done {
			fault("step %d has %d todos", i+1, len(todos))
		}
		for _, t := range todos {
			if t.Title != fmt.Sprintf("%d. %s", i+1, step.Text) || step.Done && (t.Status != "done" || t.Assignee != "") {
				fault("step %d, %+v, has the todo %q, %s", i+1, step, t.Title, t.Status)
			}
			if !t.Closed() {
				if t.CreatedAt <= lastStamp {
					fault("step %d is listed too early", i+1)
				}
				lastStamp = t.CreatedAt
			}
		}
	}
	for _, path := range w.litter() {
		fault("%s is left", path)
	}
	return faults
}

// othersLock is held by a pi that never finishes.
const othersLock = "ffffffff.lock"

// litter lists the locks and temp files that todosync has left.
func (w *world) litter() (paths []string) {
	for _, pattern := range []string{".pi/todos/*.lock", ".pi/todos/.todosync/*.tmp", ".pi/todos/.todosync/intent", "*.tmp"} {
		found, _ := filepath.Glob(w.Path(pattern))
		paths = append(paths, found...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == othersLock })
}

func numbered(count int) (steps []string) {
	for i := range count {
		steps = append(steps, fmt.Sprintf("Build part%d", i))
	}
	return steps
}
