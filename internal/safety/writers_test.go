package safety

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
)

// race runs one todosync process for each command line, all at once.
func (w *world) race(lines ...string) {
	var all sync.WaitGroup
	for _, line := range lines {
		cmd := w.Command("todosync", strings.Fields(line)...)
		all.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				w.t.Errorf("todosync %s: %v\n%s", line, err, out)
			}
		})
	}
	all.Wait()
}

func TestRacingFirstMirrorsMakeNoDuplicate(t *testing.T) {
	for range 20 {
		w := newWorld(t, "A", "B", "C", "D", "E")
		w.race(slices.Repeat([]string{"mirror PLAN.md"}, 8)...)
		w.expect("1. A open", "2. B open", "3. C open", "4. D open", "5. E open")
	}
}

func TestRacingDonesLoseNoTick(t *testing.T) {
	w := newWorld(t, numbered(24)...)
	var lines, want []string
	for i, step := range numbered(24) {
		lines, want = append(lines, fmt.Sprint("done ", i+1), "mirror"), append(want, fmt.Sprintf("%d. %s done", i+1, step))
	}
	w.race(lines...)
	w.expect(want...)
}

func TestNotesAppendedDuringMirrorsAreKept(t *testing.T) {
	const notes = 1500
	steps := numbered(10)
	w := newWorld(t, steps...)
	w.mirror()
	stepOf := map[string]string{}
	var ids []string
	for i, step := range steps {
		ids = append(ids, w.todo(i+1).ID)
		stepOf[ids[i]] = step
	}

	var mirrors, refused atomic.Int32
	var writers sync.WaitGroup
	for writer := range 3 {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(writer)))
			for n := writer; n < notes; time.Sleep(time.Millisecond) {
				if n > 40*int(mirrors.Load()+1) && !t.Failed() {
					continue // the notes are spread over the mirrors, however slow those are
				}
				id := ids[random.IntN(len(ids))]
				switch err := w.todos.Update(id, func(t *peer.Todo) { t.Append(fmt.Sprintf("«%s %d»", stepOf[id], n)) }); {
				case errors.Is(err, fs.ErrExist):
					refused.Add(1)
				case err != nil:
					t.Error(err)
					return
				default:
					n += 3
				}
			}
		})
	}
	var finished atomic.Bool
	go func() { writers.Wait(); finished.Store(true) }()
	for ; !finished.Load(); mirrors.Add(1) {
		steps = append(steps[1:], steps[0]) // every todo gets a new number
		w.plan(steps...)
		w.race("mirror", "mirror")
	}
	w.mirror()
	w.checkSettled()

	kept := map[string]bool{}
	for _, todo := range w.todos.List() {
		_, text, _ := strings.Cut(todo.Title, ". ")
		for _, note := range notesOf(todo) {
			if kept[note] = true; !strings.HasPrefix(note, "«"+text+" ") {
				t.Errorf("%s is on %q", note, todo.Title)
			}
		}
	}
	if len(kept) != notes || len(w.todos.List()) != len(steps) {
		t.Errorf("%d of %d notes are left, on %d todos", len(kept), notes, len(w.todos.List()))
	}
	t.Logf("%d notes over %d rounds of two mirrors; a writer met a lock %d times", len(kept), mirrors.Load(), refused.Load())
}

func TestAWriterPausedAfterTruncating(t *testing.T) {
	for _, fresh := range []bool{false, true} {
		w := annotated(t)
		if fresh {
			w.loseMemory()
		}
		todo := w.todo(2)
		unlock, err := w.todos.Lock(todo.ID)
		w.must(err)
		w.must(os.Truncate(w.todos.Path(todo.ID), 0))
		w.plan("B", "A", "C")
		if out := w.Try("todosync", "mirror", "--wait", "10ms"); out.ExitCode != 0 || !strings.Contains(out.Stderr, todo.ID) || len(w.todos.List()) != 3 {
			t.Fatalf("%+v\n%s", out, w.view())
		}

		// This one outwaits the writer.
		cmd := w.Command("todosync", "done", "1", "--wait", "1m")
		w.must(cmd.Start())
		time.Sleep(50 * time.Millisecond)
		todo.Append("«late»")
		w.must(errors.Join(w.todos.Write(todo), unlock(), cmd.Wait()))
		w.expect("1. B done «b» «late»", "2. A open", "3. C open")
	}
}

func TestPlannotatorsTodosAreAdopted(t *testing.T) {
	w := newWorld(t, "x A", "B", "C")
	w.must(w.todos.Plannotator("PLAN.md", w.steps()))
	w.note(2, "b")
	w.plan("x A", "New", "B", "C")
	w.Run("todosync", "mirror")
	w.expect("1. A done", "2. New open", "3. B open «b»", "4. C open")
	before := testkit.Snapshot(t, w.Dir)
	if w.must(w.todos.Plannotator("PLAN.md", w.steps())); testkit.Snapshot(t, w.Dir) != before {
		t.Error("plannotator does not take the todos as they are")
	}
}

func TestPlannotatorWritesByOldNumbers(t *testing.T) {
	for name, c := range map[string]struct{ plan, want []string }{
		"an insertion":            {[]string{"New", "x A", "B", "C"}, []string{"1. New open", "2. A done", "3. B open «b»", "4. C open «c»"}},
		"a removal":               {[]string{"x A", "C"}, []string{"1. A done", "2. C open «c»", "B closed «b»"}},
		"a ticked step's removal": {[]string{"B", "C"}, []string{"1. B open «b»", "2. C open «c»"}},
		"a swap":                  {[]string{"C", "B", "x A"}, []string{"1. C open «c»", "2. B open «b»", "3. A done"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "x A", "B", "C")
			approved := w.steps()
			w.must(w.todos.Plannotator("PLAN.md", approved))
			w.note(2, "b")
			w.note(3, "c")
			w.plan(c.plan...)
			for range 3 {
				w.Run("todosync", "mirror")
				w.must(w.todos.Plannotator("PLAN.md", approved))
			}
			w.Run("todosync", "mirror")
			w.removeBareDropped()
			w.expect(c.want...)
		})
	}
}

func TestAStepReturnsAfterPlannotatorMadeItAnotherTodo(t *testing.T) {
	for _, mirrorBetween := range []bool{false, true} {
		w := newWorld(t, "A", "B")
		approved := w.steps()
		w.mirror()
		w.note(2, "b")
		w.plan("A")
		w.mirror()
		w.must(w.todos.Plannotator("PLAN.md", approved))
		w.note(2, "later")
		if mirrorBetween {
			w.mirror()
		}
		w.plan("A", "B")
		w.mirror()
		w.checkSettled()
		if !strings.Contains(w.view(), "2. B open «b» «later»") {
			t.Errorf("got\n%s", w.view())
		}
	}
}

func TestAStepIsUntickedAfterPlannotatorRemadeItsTodo(t *testing.T) {
	w := newWorld(t, "x A", "B")
	w.mirror()
	w.age()
	w.collect()
	w.must(w.todos.Plannotator("PLAN.md", w.steps()))
	w.plan("A", "B")
	w.mirror()
	w.expect("1. A open", "2. B open")
}

// removeBareDropped deletes the dropped todos that hold no note.
func (w *world) removeBareDropped() {
	for _, t := range w.todos.List() {
		if t.Step(w.planName) == 0 && t.Closed() && len(notesOf(t)) == 0 {
			w.must(os.Remove(w.todos.Path(t.ID)))
		}
	}
}

func (w *world) commit() {
	w.Run("git", "add", "-A")
	w.Run("git", "commit", "-qm", "work")
}

func TestMergedBranchesThatBothMirrored(t *testing.T) {
	w := newWorld(t, "A", "Test", "B", "Test", "C")
	w.Run("git", "init", "-qb", "base")
	w.commit()
	for _, branch := range []string{"left", "right"} {
		w.Run("git", "checkout", "-qb", branch, "base")
		w.Run("todosync", "init")
		w.Run("todosync", "mirror")
		w.note(2, "first "+branch)
		w.note(4, "second "+branch)
		if branch == "left" {
			w.Run("todosync", "done", "1")
		}
		w.commit()
	}
	w.Run("git", "merge", "-q", "--no-edit", "left")

	clone := newWorld(t)
	clone.must(os.RemoveAll(clone.Dir))
	w.Run("git", "clone", "-q", w.Dir, clone.Dir)
	for _, machine := range []*world{w, clone} {
		machine.Run("todosync", "mirror")
		for _, todo := range machine.todos.List() {
			if todo.Step("PLAN.md") == 0 && todo.Status == "closed" {
				w.must(os.Remove(machine.todos.Path(todo.ID))) // as the collector will, in a week
			}
		}
		machine.expect("1. A done", "2. Test open «first left» «first right»", "3. B open", "4. Test open «second left» «second right»", "5. C open")
	}
	for step := 1; step <= 5; step++ {
		if w.todo(step).ID != clone.todo(step).ID {
			t.Errorf("the two machines keep different todos for step %d", step)
		}
	}
	if status := w.Run("git", "status", "--porcelain"); strings.Contains(status, ".todosync") {
		t.Errorf("git sees the memories:\n%s", status)
	}
}

func TestSwitchingBranchesKeepsEachOnesNotes(t *testing.T) {
	w := newWorld(t, "A", "B")
	w.Run("git", "init", "-qb", "base")
	w.mirror()
	w.note(2, "b")
	w.commit()
	w.Run("git", "checkout", "-qb", "work")
	w.plan("New", "x B")
	w.mirror()
	w.note(1, "new")
	w.commit()
	for branch, want := range map[string][]string{"base": {"1. A open", "2. B open «b»"}, "work": {"1. New open «new»", "2. B done «b»", "A closed"}} {
		w.Run("git", "checkout", "-q", branch)
		w.Run("todosync", "mirror")
		w.expect(want...)
		if status := w.Run("git", "status", "--porcelain"); status != "" {
			t.Errorf("a mirror of %s changes:\n%s", branch, status)
		}
	}
}

func TestTheCollectorBesideMirrors(t *testing.T) {
	steps := numbered(30)
	w := newWorld(t, steps...)
	w.mirror()
	var want []string
	for step := 3; step <= len(steps); step += 3 {
		w.note(step, "keep")
		want = append(want, fmt.Sprintf("%d. %s done «keep»", step, steps[step-1]))
	}
	w.age()
	var finished atomic.Bool
	var collector sync.WaitGroup
	collector.Go(func() {
		for !finished.Load() {
			w.collect()
			time.Sleep(time.Millisecond)
		}
	})
	for first := 1; first < len(steps); first += 6 {
		w.race(fmt.Sprintf("done %d-%d", first, first+2), "mirror", fmt.Sprintf("done %d-%d", first+3, first+5))
	}
	finished.Store(true)
	collector.Wait()
	w.collect()
	w.mirror()
	w.expect(want...)
}
