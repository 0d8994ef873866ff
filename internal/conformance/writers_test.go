package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func (w *world) expectWarning(result provider.Result, id string) {
	w.t.Helper()
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].File, strings.TrimSuffix(w.path(id), filepath.Ext(w.path(id)))) || result.Warnings[0].Hint == "" {
		w.t.Fatalf("want one warning with a hint about %s, got %+v", id, result.Warnings)
	}
}

func TestOtherWriters(t *testing.T) {
	forEachProvider(t, map[string]func(*world){
		"the tool's own todos are never touched": func(w *world) {
			w.must(w.addForeign("1. A"))
			w.annotate()
			w.must(w.addForeign("D"))
			w.sync(plan("x A", "D"))
			w.expect("1. A done", "2. D open", "B dropped «b»", "C dropped")
			w.loseHistory()
			w.sync(with(plan(), forgetting))
			w.expect("A dropped", "B dropped «b»", "C dropped", "D dropped")
		},
		"the tool's edits cause no write": func(w *world) {
			w.annotate()
			w.edit(3, edit{status: active, assignee: "bob"})
			if todos := w.expectActions(w.last, "").Todos; todos[1].Diverged || !todos[2].Diverged || todos[2].Assignee != "bob" {
				w.t.Errorf("got %+v", todos)
			}
		},
		"a status holds until the step's state changes": func(w *world) {
			w.annotate()
			w.edit(1, edit{status: done})
			w.expect("1. A done", "2. B open @ann «b»", "3. C open")
			w.sync(plan("~ A", "B", "C"))
			w.expect("1. A active", "2. B open @ann «b»", "3. C open")
		},
		"a ticked step's todo cannot be reopened": func(w *world) {
			w.sync(plan("x A", "B"))
			w.edit(1, edit{status: open, assignee: "ann"})
			w.expectActions(w.last, "completed A")
			w.expect("1. A done", "2. B open")
		},
		"a deleted open todo comes back, and a done one does not": func(w *world) {
			w.sync(plan("A", "x B", "C"))
			w.must(w.remove(w.idOf(1)))
			w.must(w.remove(w.idOf(2)))
			w.expectActions(w.last, "created A")
			w.expect("1. A open", "3. C open")
		},
		"collected work stays away until it is unticked": func(w *world) {
			w.sync(plan("A", "B", "C"))
			w.sync(plan("x A", "x B"))
			w.must(w.collect())
			w.sync(plan("New", "x B", "x A"))
			w.expect("1. New open")
			w.expectSources("PLAN.md 3 items 1 todos")
			w.sync(plan("New", "B", "x A"))
			w.expect("1. New open", "2. B open")
		},
		"a held lock delays only its own todo": func(w *world) {
			w.annotate()
			id := w.idOf(2)
			release := w.hold(id)
			result := w.run(plan("x B", "A", "C", "D"))
			if got := actions(result); got != "skipped B (locked), updated A, created D" {
				w.t.Errorf("got %q", got)
			}
			w.expectWarning(result, id)
			w.expectNow("2. A open", "2. B open @ann «b»", "3. C open", "4. D open")
			release()
			w.expectActions(w.last, "completed B")
			w.expect("1. B done «b»", "2. A open", "3. C open", "4. D open")
		},
		"a held lock is waited for": func(w *world) {
			w.annotate()
			release := w.hold(w.idOf(1))
			w.last = plan("x A", "x B", "C")
			_, err := w.try(w.t.Context(), provider.Options{LockWait: time.Minute, Progress: func(written, _ int) {
				if written == 1 {
					release()
				}
			}}, w.last)
			w.must(err)
			w.expect("1. A done", "2. B done «b»", "3. C open")
		},
		"a todo that was locked when its step left is not given to another": func(w *world) {
			w.sync(plan("A", "Add a token bucket to the router"))
			w.edit(2, edit{note: "«bucket»"})
			release := w.hold(w.idOf(2))
			w.run(plan("A"))
			release()
			w.sync(plan("A", "Add a leaky bucket to the router"))
			w.expect("1. A open", "2. Add a leaky bucket to the router open", "Add a token bucket to the router dropped «bucket»")
		},
		"todos that were skipped during a rename follow later": func(w *world) {
			w.annotate()
			releaseA, releaseB, mendC := w.hold(w.idOf(1)), w.hold(w.idOf(2)), w.tear(w.idOf(3), 0)
			w.run(renamed("B", "C"))
			w.run(planAt("NEW.md", "B", "C"))
			releaseA()
			releaseB()
			mendC()
			w.sync(w.last)
			w.expect("NEW.md:1. B open @ann «b»", "NEW.md:2. C open", "A dropped")
			w.expectSources("NEW.md 2 items 2 todos")
		},
		"the rest of a rename spares a new plan of the old name": func(w *world) {
			w.annotate()
			release := w.hold(w.idOf(2))
			w.run(renamed("A", "B", "C"))
			w.run(plan("Other"))
			release()
			w.sync(planAt("NEW.md", "A", "B", "C"))
			w.expect("NEW.md:1. A open", "NEW.md:2. B open @ann «b»", "NEW.md:3. C open", "1. Other open")
			w.expectActions(plan("Other", "x Done"), "created Done") // which it does only if it still has its history
		},
		"a torn todo is neither replaced nor written": func(w *world) {
			w.annotate()
			for _, part := range []float64{0, 0.01, 0.2} {
				for _, hasHistory := range []bool{true, false} {
					w := w.clone(w.t)
					id := w.idOf(2)
					mend := w.tear(id, part)
					torn := testkit.Read(w.t, w.path(id))
					if !hasHistory {
						w.loseHistory()
					}
					for range 2 {
						w.expectWarning(w.sync(plan("B", "A", "C")), id)
						w.expectNow("2. A open", "3. C open")
					}
					if got := testkit.Read(w.t, w.path(id)); got != torn {
						w.t.Fatalf("%q has become %q", torn, got)
					}
					mend()
					w.sync(w.last)
					w.expect("1. B open @ann «b»", "2. A open", "3. C open")
				}
			}
		},
		"a torn todo is dropped once it is whole": func(w *world) {
			w.annotate()
			mend := w.tear(w.idOf(2), 0)
			w.expectActions(plan("A", "C"), "skipped B (unreadable), updated C")
			mend()
			w.expectActions(w.last, "dropped B")
			w.expect("1. A open", "2. C open", "B dropped «b»")
		},
		"a torn todo of the tool's own stops nothing": func(w *world) {
			w.annotate()
			id, err := w.create("Mine")
			w.must(err)
			w.tear(id, 0)
			w.expectActions(plan("A", "B", "C", "D"), "created D")
			if got := testkit.Read(w.t, w.path(id)); got != "" {
				w.t.Errorf("the torn file now holds %q", got)
			}
		},
		"a torn todo is found by an examination": func(w *world) {
			w.annotate()
			id := w.idOf(2)
			w.tear(id, 0.2)
			store, err := w.provider().Open(w.t.Context(), provider.Options{DryRun: true})
			w.must(err)
			findings, err := store.Examine(w.t.Context(), false)
			if err != nil || len(findings) != 1 || findings[0].File != w.path(id) || findings[0].Code != "unreadable-todo" {
				w.t.Errorf("got %+v, %v", findings, err)
			}
			w.must(store.Close())
		},
		"a copy of a todo's file loses no note": func(w *world) {
			w.annotate()
			id, err := w.create("Mine")
			w.must(err)
			testkit.Write(w.t, w.path(id), testkit.Read(w.t, w.path(w.idOf(2))))
			w.sync(plan("B", "A", "C"))
			w.expectLive("1. B open @ann «b»", "2. A open", "3. C open")
		},
		"duplicates give their notes and claims to one todo": func(w *world) {
			w.annotate()
			w.addDuplicate(2, edit{note: "«copy»"})
			w.addDuplicate(3, edit{assignee: "bob"})
			if got := actions(w.sync(w.last)); strings.Count(got, "(duplicate)") != 2 {
				w.t.Errorf("got %q", got)
			}
			w.expectLive("1. A open", "2. B open @ann «b» «copy»", "3. C open @bob")
		},
	})
}

// expectLive is expect without the dropped todos, for when either of two duplicates may be the one that is kept.
func (w *world) expectLive(lines ...string) {
	w.t.Helper()
	w.expect(slices.Concat(lines, slices.DeleteFunc(w.lines(), func(line string) bool { return !strings.Contains(line, " "+dropped) }))...)
}
