package conformance

import (
	"strings"
	"testing"

	"github.com/todosync/todosync/provider"
)

// renamed is the request for the plan once it is NEW.md.
func renamed(steps ...string) provider.Request {
	return with(planAt("NEW.md", steps...), func(r *provider.Request) { r.RenamedFrom = planName })
}

// planEdits hold with or without the history, which lose may delete.
var planEdits = map[string]func(w *world, lose func()){
	"a first mirror": func(w *world, lose func()) {
		w.expectActions(plan("x A", "~ B", "C", "- D"), "created A, created B, created C")
		lose()
		w.expectActions(w.last, "")
		w.expect("1. A done", "2. B active", "3. C open")
	},
	"a tick and its undoing": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.expectActions(plan("A", "x B", "C"), "completed B")
		w.expect("1. A open", "2. B done «b»", "3. C open")
		lose()
		w.sync(plan("A", "B", "C"))
		w.expect("1. A open", "2. B open «b»", "3. C open")
	},
	"a rewording": func(w *world, lose func()) {
		w.sync(plan("A", "Add a token bucket to the router"))
		w.edit(2, edit{note: "«bucket»", status: active, assignee: "ann"})
		lose()
		w.sync(plan("Add a shared token bucket to the router", "A"))
		w.expect("1. Add a shared token bucket to the router active @ann «bucket»", "2. A open")
	},
	"an insertion": func(w *world, lose func()) {
		w.annotate()
		w.edit(1, edit{status: done})
		lose()
		w.expectActions(plan("New", "A", "B", "C"), "created New, updated A, updated B, updated C")
		w.expect("1. New open", "2. A done", "3. B open @ann «b»", "4. C open")
	},
	"a move": func(w *world, lose func()) {
		w.annotate()
		w.edit(3, edit{status: active})
		id := w.idOf(2)
		lose()
		if result := w.sync(plan("C", "A", "B")); result.Todos[2].ID != id || w.idOf(3) != id {
			w.t.Errorf("B had the todo %s: %+v", id, result.Todos)
		}
		w.expect("1. C active", "2. A open", "3. B open @ann «b»")
	},
	"another step in a step's place": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.sync(plan("A", "Something else", "C"))
		w.expect("1. A open", "2. Something else open", "3. C open", "B dropped «b»")
	},
	"a removal and a return": func(w *world, lose func()) {
		w.annotate()
		lose()
		if result := w.expectActions(plan("A", "C"), "dropped B, updated C"); !result.Changes[0].HasNotes {
			w.t.Error("the dropped todo's notes are not reported")
		}
		w.expect("1. A open", "2. C open", "B dropped «b»")
		lose()
		w.expectActions(plan("B", "A", "C"), "reopened B, updated A, updated C")
		w.expect("1. B open «b»", "2. A open", "3. C open")
	},
	"a closed todo's step leaves and returns": func(w *world, lose func()) {
		w.annotate()
		w.edit(1, edit{status: done})
		w.sync(plan("B", "C"))
		lose()
		w.sync(plan("A", "B", "C"))
		w.expect("1. A done", "2. B open @ann «b»", "3. C open")
	},
	"repeated texts": func(w *world, lose func()) {
		w.sync(plan("A", "Test", "B", "Test"))
		w.edit(2, edit{note: "«after A»", status: done})
		w.edit(4, edit{note: "«after B»"})
		lose()
		w.sync(plan("New", "A", "Test", "B", "Test"))
		w.expect("1. New open", "2. A open", "3. Test done «after A»", "4. B open", "5. Test open «after B»")
		lose()
		w.sync(plan("New", "A", "B", "Test"))
		w.expect("1. New open", "2. A open", "3. B open", "4. Test open «after B»", "Test dropped «after A»")
	},
	"a skip and its undoing": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.expectActions(plan("A", "- B", "C"), "dropped B")
		w.expect("1. A open", "3. C open", "B dropped «b»")
		lose()
		w.sync(plan("A", "B", "C"))
		w.expect("1. A open", "2. B open «b»", "3. C open")
	},
	"an emptied plan": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.sync(plan())
		w.expect("A dropped", "B dropped «b»", "C dropped")
	},
	"a rename": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.sync(renamed("B", "C", "D"))
		w.expect("NEW.md:1. B open @ann «b»", "NEW.md:2. C open", "NEW.md:3. D open", "A dropped")
		w.expectSources("NEW.md 3 items 3 todos")
	},
	"forget and revive": func(w *world, lose func()) {
		w.annotate()
		w.expectActions(with(plan(), forgetting), "dropped A (forgotten), dropped B (forgotten), dropped C (forgotten)")
		lose()
		if !w.sync(plan("B", "D")).Forgotten {
			w.t.Error("the plan is not reported as forgotten")
		}
		w.expect("A dropped", "B dropped «b»", "C dropped")
		w.expectSources("PLAN.md 0 items 0 todos forgotten")
		w.expectActions(with(plan("B", "D"), reviving), "reopened B, created D")
		w.expect("1. B open «b»", "2. D open", "A dropped", "C dropped")
		w.expectSources("PLAN.md 2 items 2 todos")
	},
	"two sources": func(w *world, lose func()) {
		w.annotate()
		w.sync(planAt("b/PLAN.md", "x B", "A"))
		lose()
		w.sync(plan("B", "C"))
		w.expect("1. B open @ann «b»", "2. C open", "A dropped", "b/PLAN.md:1. B done", "b/PLAN.md:2. A open")
		w.expectSources("PLAN.md 2 items 2 todos", "b/PLAN.md 2 items 2 todos")
		w.sync(with(planAt("b/PLAN.md"), forgetting))
		w.expect("1. B open @ann «b»", "2. C open", "A dropped", "A dropped", "B dropped")
	},
	"a blocker is added further down": func(w *world, lose func()) {
		w.annotate()
		lose()
		w.sync(with(plan("A", "B", "C", "D"), func(r *provider.Request) { r.List.Items[1].BlockedBy = []int{4} }))
		w.expect("1. A open", "2. B open @ann «b»", "3. C open", "4. D open")
	},
	"odd texts": func(w *world, lose func()) {
		for _, id := range []string{"plans/é \"q\" <&>\\.md", "a\u2028\tb.md"} {
			req := planAt(id, `"quoted" \ <b> & é 日本 🙂`, "line\nbreak\x1b[0m\u2028", "caf\xe9", " ", strings.Repeat("long ", 3000))
			req.List.Items[0].Details, req.List.Items[0].Heading = "\r\n```\n{\xff\x00\n```\n ", "caf\xe9\t"
			w.sync(req)
			lose()
			w.expectActions(req, "")
			w.expect(w.lines()...)
		}
		if got := len(w.list()); got != 10 {
			w.t.Errorf("the tool reads %d of 10 todos", got)
		}
	},
}

func TestPlanEdits(t *testing.T) {
	scenarios := map[string]func(*world){}
	for name, play := range planEdits {
		scenarios[name] = func(w *world) { play(w, func() {}) }
		scenarios[name+" without a history"] = func(w *world) { play(w, w.loseHistory) }
	}
	forEachProvider(t, scenarios)
}
