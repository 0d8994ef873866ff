package safety

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

// annotated returns three mirrored steps, two weeks old. B is claimed and has a note.
func annotated(t *testing.T) *world {
	w := newWorld(t, "A", "B", "C")
	w.mirror()
	w.note(2, "b")
	w.edit(2, func(t *peer.Todo) { t.Assignee = "pi" })
	w.age()
	return w
}

// copyTodo makes a second todo for a step, as another branch would have.
func (w *world) copyTodo(t peer.Todo, id, note string) {
	t.Body = strings.ReplaceAll(notePattern.ReplaceAllString(t.Body, ""), t.ID, id)
	t.ID, t.Assignee = id, ""
	t.Append(note)
	w.must(w.todos.Write(t))
}

var events = map[string]func(*world){
	"a step is ticked": func(w *world) {
		w.edit(2, func(t *peer.Todo) { t.Status = "blocked" })
		w.plan("x A", "x B", "C")
		w.mirror()
		w.collect()
		w.mirror()
		w.expect("2. B done «b»", "3. C open")
		w.age() // created_at is renewed only once
		w.mirror()
		w.collect()
		w.mirror()
		w.expect("3. C open")
	},
	"a step is unticked": func(w *world) {
		w.do(markOf(app.StepRequest{Becomes: provider.Done}, "2"))
		w.plan("A", "B", "C")
		w.mirror()
		w.expect("1. A open", "2. B open «b»", "3. C open")
	},
	"a step becomes active": func(w *world) {
		testkit.Write(w.t, w.Path("PLAN.md"), "- [ ] A\n- [~] B\n- [ ] C\n")
		w.mirror()
		w.expect("1. A open", "2. B in_progress @pi «b»", "3. C open")
	},
	"steps move": func(w *world) {
		w.plan("New", "C", "A", "B")
		w.mirror()
		w.expect("1. New open", "2. C open", "3. A open", "4. B open @pi «b»")
	},
	"a step is relabelled": func(w *world) {
		w.plan("1.1 B", "1.2 A", "T003 C")
		w.mirror()
		w.expect("1. 1.1 B open @pi «b»", "2. 1.2 A open", "3. T003 C open")
	},
	"a step is reworded": func(w *world) {
		w.plan("A", "B", "C", "Add a token bucket to the router")
		w.mirror()
		w.note(4, "d")
		w.plan("A", "Add a shared token bucket to the router", "B", "C")
		w.mirror()
		w.expect("1. A open", "2. Add a shared token bucket to the router open «d»", "3. B open @pi «b»", "4. C open")
	},
	"another step takes a step's place": func(w *world) {
		w.plan("A", "Something else", "C")
		w.mirror()
		w.expect("1. A open", "2. Something else open", "3. C open", "B closed «b»")
	},
	"one of two equal steps is removed": func(w *world) {
		w.plan("# One", "A", "Test", "# Two", "B", "Test", "C")
		w.mirror()
		w.note(2, "one")
		w.note(4, "two")
		w.plan("# One", "A", "# Two", "B", "Test", "C")
		w.mirror()
		w.expect("1. A open", "2. B open @pi «b»", "3. Test open «two»", "4. C open", "Test closed «one»")
	},
	"a step is removed, and returns": func(w *world) {
		w.plan("A", "C")
		w.mirror()
		w.collect()
		w.must(w.todos.Plannotator("PLAN.md", w.steps()))
		w.expect("1. A open", "2. C open", "B closed «b»")
		w.plan("B", "A", "C")
		w.mirror()
		w.expect("1. B open «b»", "2. A open", "3. C open")
	},
	"the checklist is emptied": func(w *world) {
		w.plan()
		w.mirror()
		w.collect()
		w.expect("A closed", "B closed «b»", "C closed")
	},
	"someone sets a status": func(w *world) {
		w.edit(1, func(t *peer.Todo) { t.Status = "closed" })
		w.edit(3, func(t *peer.Todo) { t.Status = "complete" })
		w.plan("B", "A", "C")
		w.mirror()
		w.expect("1. B open @pi «b»", "2. A closed", "3. C complete")
		w.do(markOf(app.StepRequest{Becomes: provider.Open}, "2"))
		w.expect("1. B open @pi «b»", "2. A open", "3. C complete")
	},
	"someone retitles a todo": func(w *world) {
		w.edit(2, func(t *peer.Todo) { t.Title = "Mine" })
		if changes := w.mirror(); len(changes) != 1 || changes[0].OldTitle != "Mine" {
			w.t.Errorf("the old title is not reported: %+v", changes)
		}
		w.expect("1. A open", "2. B open @pi «b»", "3. C open")
	},
	"someone rewords a title, and closes todos": func(w *world) {
		w.plan("Add token buckets to the router", "B", "C")
		w.mirror()
		w.edit(1, func(t *peer.Todo) { t.Title, t.Status = t.Title+" first", "done" })
		w.edit(3, func(t *peer.Todo) { t.Status = "closed" })
		w.mirror()
		w.expect("1. Add token buckets to the router done", "2. B open @pi «b»", "3. C closed", "A closed")
	},
	"someone adds a tag and a header key": func(w *world) {
		w.edit(2, func(t *peer.Todo) { t.Tags = append(t.Tags, "urgent") })
		path := w.todos.Path(w.todo(2).ID)
		testkit.Write(w.t, path, strings.Replace(testkit.Read(w.t, path), "{", `{"priority": 2,`, 1))
		w.plan("x B", "C")
		w.mirror()
		w.expect("1. B done «b»", "2. C open", "A closed")
		if !slices.Contains(w.todo(1).Tags, "urgent") || !strings.Contains(testkit.Read(w.t, path), `"priority": 2`) {
			w.t.Errorf("got %s", testkit.Read(w.t, path))
		}
	},
	"someone replaces the body, or the tags": func(w *world) {
		w.edit(1, func(t *peer.Todo) { t.Body = "«a»" })
		w.edit(2, func(t *peer.Todo) { t.Tags = nil })
		w.plan("C", "A", "B")
		w.mirror()
		w.expect("1. C open", "2. A open «a»", "3. B open @pi «b»")
	},
	"an open step's todo is deleted": func(w *world) {
		w.must(os.Remove(w.todos.Path(w.todo(1).ID)))
		w.mirror()
		w.expect("1. A open", "2. B open @pi «b»", "3. C open")
	},
	"a done step's todo is collected": func(w *world) {
		w.do(markOf(app.StepRequest{Becomes: provider.Done}, "1"))
		w.collect()
		w.plan("B", "x A", "C")
		w.mirror()
		w.expect("1. B open @pi «b»", "3. C open")
	},
	"a step is ticked before its first mirror": func(w *world) {
		w.mirror()
		w.plan("A", "B", "C", "x D")
		w.mirror()
		w.expect("1. A open", "2. B open @pi «b»", "3. C open", "4. D done")
	},
	"a step has two todos": func(w *world) {
		w.copyTodo(w.todo(2), "00000000", "«other»")
		w.mirror()
		w.expect("1. A open", "2. B open @pi «b» «other»", "3. C open", "B closed «b»")
		if id := w.todo(2).ID; id != "00000000" {
			w.t.Errorf("kept %s, not the lowest id", id)
		}
	},
	"nothing changes": func(w *world) {
		_, err := w.todos.Lock(w.todo(1).ID)
		w.must(err)
		if changes := w.mirror(); len(changes) > 0 {
			w.t.Errorf("got %+v", changes)
		}
	},
	"the plan is renamed": func(w *world) {
		w.must(os.Remove(w.Path("PLAN.md")))
		w.planName = "NEW.md"
		w.plan("B", "C")
		w.do(mirrorOf(app.MirrorRequest{RenamedFrom: "PLAN.md"}, "NEW.md"))
		w.expect("1. B open @pi «b»", "2. C open", "A closed")
	},
	"the plan cannot be read": func(w *world) {
		w.mirror()
		before := testkit.Snapshot(w.t, string(w.todos))
		for _, content := range []string{"", "\x00\x01\x02", "<<<<<<< HEAD\n- [ ] A\n=======\n- [ ] Z\n>>>>>>> other\n", "missing"} {
			if testkit.Write(w.t, w.Path("PLAN.md"), content); content == "missing" {
				w.must(os.Remove(w.Path("PLAN.md")))
			}
			if _, err := w.try(w.t.Context(), mirrorOf(app.MirrorRequest{}, "PLAN.md")); err == nil || testkit.Snapshot(w.t, string(w.todos)) != before {
				w.t.Errorf("%q is no error, or changed the todos: %v", content, err)
			}
		}
	},
	"a todo is locked": func(w *world) {
		unlock, err := w.todos.Lock(w.todo(2).ID)
		w.must(err)
		w.plan("C", "x A")
		if !slices.ContainsFunc(w.mirror(), func(c provider.Change) bool { return c.Reason == provider.ReasonLocked }) {
			w.t.Error("the skip is not reported")
		}
		w.must(unlock())
		w.mirror()
		w.expect("1. C open", "2. A done", "B closed «b»")
	},
	"a todo is unreadable": func(w *world) {
		path := w.todos.Path(w.todo(2).ID)
		whole := testkit.Read(w.t, path)
		w.plan("B", "A", "C")
		for _, size := range []int{0, 1, 30, 150} {
			testkit.Write(w.t, path, whole[:size])
			report := w.do(mirrorOf(app.MirrorRequest{}))
			if len(w.todos.List()) != 3 || testkit.Read(w.t, path) != whole[:size] || len(report.Warnings) != 1 {
				w.t.Fatalf("cut to %d bytes: %+v\n%s", size, report.Warnings, w.view())
			}
		}
		testkit.Write(w.t, path, whole)
		w.mirror()
		w.expect("1. B open @pi «b»", "2. A open", "3. C open")
	},
	"another's todo is broken": func(w *world) {
		testkit.Write(w.t, w.todos.Path("eeeeeeee"), `{"title": "Theirs", "tags": [],}`)
		w.plan("A", "B", "C", "D")
		w.mirror()
		w.expect(" open", "1. A open", "2. B open @pi «b»", "3. C open", "4. D open")
	},
}

func TestEvents(t *testing.T) {
	for name, event := range events {
		t.Run(name, func(t *testing.T) { event(annotated(t)) })
		t.Run(name+", in a fresh clone", func(t *testing.T) {
			w := annotated(t)
			w.loseMemory()
			event(w)
		})
	}
}
