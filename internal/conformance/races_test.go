package conformance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/todosync/todosync/provider"
)

var patient = provider.Options{GuardWait: time.Minute, LockWait: time.Minute}

// interject has the tool act before each file operation of a sync in turn. Where the
// tool meets todosync's lock, it tries again before the next, and after the last.
func (w *world) interject(req provider.Request, act, check func(*world) error) {
	var mutex sync.Mutex
	hasActed := map[*world]bool{}
	attempt := func(w *world, _ bool) error {
		mutex.Lock()
		defer mutex.Unlock()
		if !hasActed[w] {
			err := act(w)
			if hasActed[w] = !errors.Is(err, fs.ErrExist); hasActed[w] && err != nil {
				w.t.Error(err)
			}
		}
		return nil
	}
	w.atEachOperation("the tool acts", attempt, func(ctx context.Context, w *world) {
		_, err := w.try(ctx, provider.Options{}, req)
		w.must(errors.Join(err, attempt(w, false)))
		w.run(req)
		w.must(check(w))
	})
}

func live(lines ...string) func(*world) error {
	return func(w *world) error {
		w.expectLive(lines...)
		if left := w.locks(); len(left) > 0 {
			return fmt.Errorf("locks are left: %q", left)
		}
		return nil
	}
}

func TestTheToolActsBetweenAnyTwoOperations(t *testing.T) {
	forEachProvider(t, map[string]func(*world){
		"a note, a status and a claim": func(w *world) {
			w.annotate()
			id := w.idOf(3)
			w.interject(plan("C", "New", "B"), func(w *world) error { return w.update(id, edit{note: "«c»", status: active, assignee: "bob"}) },
				live("1. C active @bob «c»", "2. New open", "3. B open @ann «b»"))
		},
		"a note on a todo that is being dropped": func(w *world) {
			w.annotate()
			id := w.idOf(2)
			w.interject(plan("A", "C"), func(w *world) error { return w.update(id, edit{note: "«late»"}) }, func(w *world) error {
				w.sync(plan("A", "B", "C"))
				return live("1. A open", "2. B open «b» «late»", "3. C open")(w)
			})
		},
		"a note on either of two duplicates":  func(w *world) { editEachDuplicate(w, edit{note: "«late»"}, "2. A open «late»") },
		"a claim on either of two duplicates": func(w *world) { editEachDuplicate(w, edit{assignee: "bob"}, "2. A open @bob") },
		"tearing either of two duplicates": func(w *world) {
			w.run(plan("A"))
			w.edit(1, edit{note: "«a»"})
			w.addDuplicate(1, edit{note: "«copy»"})
			for _, torn := range w.list() {
				var mend func()
				w.interject(plan("New", "A"), func(w *world) error {
					unlock, err := w.lock(torn.id)
					if err != nil {
						return err
					}
					mend = w.tear(torn.id, 0)
					return unlock()
				}, func(w *world) error {
					mend()
					w.run(w.last)
					return live("1. New open", "2. A open «a» «copy»")(w)
				})
			}
		},
		"a creation": func(w *world) {
			w.interject(plan("A", "B"), func(w *world) error { return w.addForeign("Mine") }, live("1. A open", "2. B open"))
		},
		"a deletion": func(w *world) {
			w.annotate()
			id := w.idOf(3)
			w.interject(plan("C", "A", "B"), func(w *world) error { return w.remove(id) }, live("1. C open", "2. A open", "3. B open @ann «b»"))
		},
		"a collection": func(w *world) {
			w.run(plan("A", "B"))
			w.run(plan("x A", "x B"))
			w.interject(plan("x B", "x A"), (*world).collect, func(w *world) error {
				// A collector takes no todo's lock, so a write that is under way may put its todo back.
				if view := w.view(); !slices.Contains([]string{"", "1. B done", "2. A done"}, view) {
					return fmt.Errorf("finished work is back:\n%s", view)
				}
				return nil
			})
		},
	})
}

func editEachDuplicate(w *world, e edit, want string) {
	w.run(plan("A"))
	w.addDuplicate(1, edit{})
	for _, edited := range w.list() {
		w.interject(plan("New", "A"), func(w *world) error {
			if slices.ContainsFunc(w.list(), func(t todo) bool { return t.id == edited.id && t.status == dropped }) {
				return w.update(w.idOf(2), e) // the tool writes to the todo that it shows
			}
			return w.update(edited.id, e)
		}, live("1. New open", want))
	}
}

// insist repeats a call of the tool's until it gets its lock.
func insist(call func() error) error {
	for {
		if err := call(); !errors.Is(err, fs.ErrExist) {
			return err
		}
		runtime.Gosched()
	}
}

func TestRaces(t *testing.T) {
	forEachProvider(t, map[string]func(*world){
		"first mirrors": func(w *world) {
			w.last = plan("A", "x B", "C")
			var all sync.WaitGroup
			for range 8 {
				all.Go(func() {
					if _, err := w.try(w.t.Context(), patient, w.last); err != nil {
						w.t.Error(err)
					}
				})
			}
			all.Wait()
			w.expect("1. A open", "2. B done", "3. C open")
		},
		"notes and creations beside two syncs": raceWithWriters,
	})
}

// In each round every step gets a new number and a step is added, while the tool
// adds a note to every todo and makes todos of its own.
func raceWithWriters(w *world) {
	steps, notes := []string{"A", "B", "C"}, map[string][]string{}
	w.run(plan(steps...))
	for round := range 15 {
		steps = slices.Concat(steps[1:], steps[:1], []string{fmt.Sprint("Part", round)})
		w.last = plan(steps...)
		var calls []func() error
		for _, t := range w.mirrored() {
			note := fmt.Sprintf("«%s %02d»", t.text(), round)
			notes[t.text()] = append(notes[t.text()], note)
			calls = append(calls, func() error { return w.update(t.id, edit{note: note}) })
		}
		syncing := func() error { _, err := w.try(w.t.Context(), patient, w.last); return err }
		var all sync.WaitGroup
		for _, sequence := range [][]func() error{{syncing}, {syncing}, calls, slices.Repeat([]func() error{func() error { return w.addForeign("Mine") }}, 4)} {
			all.Go(func() {
				for _, call := range sequence {
					if err := insist(call); err != nil {
						w.t.Error(err)
					}
				}
			})
		}
		all.Wait()
		var want []string
		for i, step := range steps {
			want = append(want, strings.TrimSpace(fmt.Sprintf("%d. %s open %s", i+1, step, strings.Join(notes[step], " "))))
		}
		w.expectNow(want...)
	}
}
