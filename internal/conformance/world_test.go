package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

const planName = "PLAN.md"

// A world is one provider's directory. It looks at todos only through the adapter.
type world struct {
	adapter
	t          *testing.T
	dir        string
	newAdapter func(dir string) adapter
	// last is the request of the latest sync.
	last provider.Request
	// foreign holds the bytes of each todo that is the tool's own, by id.
	foreign map[string]string
}

func newWorld(t *testing.T, newAdapter func(string) adapter) *world {
	dir := t.TempDir()
	return &world{adapter: newAdapter(dir), t: t, dir: dir, newAdapter: newAdapter, foreign: map[string]string{}}
}

// forEachProvider plays every scenario in a new world of every provider.
func forEachProvider(t *testing.T, scenarios map[string]func(*world)) {
	t.Parallel()
	for providerName, newAdapter := range adapters {
		for name, play := range scenarios {
			t.Run(providerName+"/"+name, func(t *testing.T) {
				t.Parallel()
				play(newWorld(t, newAdapter))
			})
		}
	}
}

func (w *world) clone(t *testing.T) *world {
	clone := newWorld(t, w.newAdapter)
	clone.must(os.CopyFS(clone.dir, os.DirFS(w.dir)))
	clone.foreign = maps.Clone(w.foreign)
	return clone
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// plan returns the request for a plan. "x A" is a ticked step, "~ A" an active one,
// and "- A" a skipped one.
func plan(steps ...string) provider.Request { return planAt(planName, steps...) }

func planAt(id string, steps ...string) provider.Request {
	list := provider.List{Kind: provider.Plan, ID: id}
	for i, step := range steps {
		item := provider.Item{Number: i + 1, Text: step, State: provider.Open}
		for prefix, state := range map[string]provider.State{"x ": provider.Done, "~ ": provider.Active, "- ": provider.Dropped} {
			if rest, ok := strings.CutPrefix(step, prefix); ok {
				item.Text, item.State = rest, state
			}
		}
		list.Items = append(list.Items, item)
	}
	return provider.Request{List: list}
}

func with(req provider.Request, change func(*provider.Request)) provider.Request {
	change(&req)
	return req
}

func forgetting(req *provider.Request) { req.Forget = true }
func reviving(req *provider.Request)   { req.Revive = true }

// try is one run of todosync.
func (w *world) try(ctx context.Context, opts provider.Options, req provider.Request) (provider.Result, error) {
	store, err := w.provider().Open(ctx, opts)
	if err != nil {
		return provider.Result{}, err
	}
	result, err := store.Sync(ctx, req)
	return result, errors.Join(err, store.Close())
}

// run syncs, with no dry run first.
func (w *world) run(req provider.Request) provider.Result {
	w.t.Helper()
	result, err := w.try(w.t.Context(), provider.Options{}, req)
	w.must(err)
	w.last = req
	return result
}

// sync also checks that a dry run writes nothing, and predicts the real one.
func (w *world) sync(req provider.Request) provider.Result {
	w.t.Helper()
	before := testkit.Snapshot(w.t, w.dir)
	predicted, err := w.try(w.t.Context(), provider.Options{DryRun: true}, req)
	w.must(err)
	if testkit.Snapshot(w.t, w.dir) != before {
		w.t.Fatal("a dry run writes")
	}
	result := w.run(req)
	if got, want := outcome(predicted), outcome(result); got != want {
		w.t.Fatalf("a dry run predicts\n%s\nand the sync gives\n%s", got, want)
	}
	return result
}

// outcome leaves out the ids, which a dry run cannot know.
func outcome(result provider.Result) string {
	out := fmt.Sprintln(actions(result), result.Warnings, result.Forgotten)
	for _, t := range result.Todos {
		out += fmt.Sprintln(t.Status, t.Closed, t.Assignee, t.Diverged)
	}
	return out
}

// actions gives a sync's changes as in "created A, skipped B (locked)".
func actions(result provider.Result) string {
	var all []string
	for _, change := range result.Changes {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", change.Action, change.Text, change.Reason), " ()"))
	}
	return strings.Join(all, ", ")
}

func (w *world) expectActions(req provider.Request, want string) provider.Result {
	w.t.Helper()
	result := w.sync(req)
	if got := actions(result); got != want {
		w.t.Fatalf("the changes are %q, want %q", got, want)
	}
	return result
}

// idOf returns the todo of a step of the plan.
func (w *world) idOf(step int) string {
	w.t.Helper()
	for _, t := range w.list() {
		if t.source == planName && strings.HasPrefix(t.title, fmt.Sprint(step, ". ")) {
			return t.id
		}
	}
	w.t.Fatalf("step %d has no todo:\n%s", step, w.view())
	return ""
}

func (w *world) edit(step int, e edit) {
	w.t.Helper()
	w.must(w.update(w.idOf(step), e))
}

// annotate mirrors A, B and C. The tool claims B and gives it a note.
func (w *world) annotate() {
	w.t.Helper()
	w.run(plan("A", "B", "C"))
	w.edit(2, edit{note: "«b»", assignee: "ann"})
}

func (w *world) addForeign(title string) error {
	id, err := w.create(title)
	if err != nil {
		return err
	}
	if _, isTaken := w.foreign[id]; isTaken {
		return fmt.Errorf("the id %s was given twice", id)
	}
	content, err := os.ReadFile(w.path(id))
	w.foreign[id] = string(content)
	return err
}

func (w *world) addDuplicate(step int, e edit) {
	w.t.Helper()
	id, err := w.duplicate(w.idOf(step))
	w.must(err)
	w.must(w.update(id, e))
}

func (w *world) hold(id string) (release func()) {
	w.t.Helper()
	unlock, err := w.lock(id)
	w.must(err)
	return func() { w.must(unlock()) }
}

// tear leaves the first part of a todo's file, as a writer that rewrites it in place does.
func (w *world) tear(id string, part float64) (mend func()) {
	whole := testkit.Read(w.t, w.path(id))
	w.must(os.Truncate(w.path(id), int64(part*float64(len(whole)))))
	return func() { testkit.Write(w.t, w.path(id), whole) }
}

func (w *world) loseHistory() { w.must(os.RemoveAll(filepath.Join(w.dir, ".todosync"))) }

// ageLocks lets a minute pass for the locks that a failed run has left.
func (w *world) ageLocks() {
	// The guard knows a dead run's empty lock by its having the age of that run's last record.
	records, _ := filepath.Glob(filepath.Join(w.dir, ".todosync", "intent"))
	for _, path := range append(w.locks(), records...) {
		w.must(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	}
}

var (
	notePattern   = regexp.MustCompile(`«[^»]*»`)
	numberPattern = regexp.MustCompile(`^\d+\. `)
)

func (t todo) notes() []string {
	return slices.Sorted(slices.Values(notePattern.FindAllString(t.body, -1)))
}

func (t todo) text() string { return numberPattern.ReplaceAllString(t.title, "") }

// line shows a todo as in "2. B open @ann «b»". A source other than the plan stands in front.
func (t todo) line() string {
	words := []string{t.title, t.status}
	if t.status == dropped {
		words[0] = t.text()
	} else if t.source != planName {
		words[0] = t.source + ":" + t.title
	}
	if t.assignee != "" {
		words = append(words, "@"+t.assignee)
	}
	return strings.Join(append(words, t.notes()...), " ")
}

// mirrored returns the todos that are not the tool's own.
func (w *world) mirrored() []todo {
	return slices.DeleteFunc(w.list(), func(t todo) bool { return w.foreign[t.id] != "" })
}

func (w *world) lines() (lines []string) {
	for _, t := range w.mirrored() {
		lines = append(lines, t.line())
	}
	slices.Sort(lines)
	return lines
}

func (w *world) view() string { return strings.Join(w.lines(), "\n") }

// expectNow checks the mirrored todos, and that the tool's own are as it wrote them.
func (w *world) expectNow(lines ...string) {
	w.t.Helper()
	if got, want := w.view(), strings.Join(slices.Sorted(slices.Values(lines)), "\n"); got != want {
		w.t.Fatalf("got\n%s\n\nwant\n%s", got, want)
	}
	for id, want := range w.foreign {
		if got := testkit.Read(w.t, w.path(id)); got != want {
			w.t.Fatalf("the tool wrote\n%s\nwhich has become\n%s", want, got)
		}
	}
}

// expect also checks that a second sync has nothing to say or write.
func (w *world) expect(lines ...string) {
	w.t.Helper()
	w.expectNow(lines...)
	before := testkit.Snapshot(w.t, w.dir)
	result := w.run(provider.Request{List: w.last.List})
	if len(result.Changes)+len(result.Warnings) > 0 || testkit.Snapshot(w.t, w.dir) != before {
		w.t.Fatalf("a second sync writes or warns: %s\n%s", outcome(result), w.view())
	}
}

// expectSources checks the plans that the provider lists, each as in "PLAN.md 2 items 2 todos".
func (w *world) expectSources(want ...string) {
	w.t.Helper()
	store, err := w.provider().Open(w.t.Context(), provider.Options{DryRun: true})
	w.must(err)
	sources, err := store.Sources(w.t.Context(), provider.Plan)
	w.must(errors.Join(err, store.Close()))
	var got []string
	for _, s := range sources {
		line := fmt.Sprintf("%s %d items %d todos", s.List.ID, len(s.List.Items), s.Todos)
		if s.Forgotten {
			line += " forgotten"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("the sources are %q, want %q", got, want)
	}
}
