package app

import (
	"fmt"
	"maps"
	"slices"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// droppedNotes speaks up because a collector deletes a dropped todo, notes and all.
func (r *run) droppedNotes(store provider.Store, changes []provider.Change, collector string) (warnings []provider.Warning) {
	verb := "is"
	if r.mode != writing {
		verb = "would be"
	}
	for _, change := range changes {
		if change.Action == provider.ActionDropped && change.HasNotes && !r.isChecking {
			warnings = append(warnings, provider.Warning{
				File: fileOf(store, change.Todo), Topic: view.TopicDroppedNotes,
				Message: fmt.Sprintf("the todo of %q %s dropped with its notes, and %s will collect it", text.Shorten(change.Text, 60), verb, collector),
				Hint:    "copy the notes that you want to keep; until it is collected, the todo comes back if its item does",
			})
		}
	}
	return warnings
}

// dropNumberingWarnings leaves plannotator's numbers unmentioned where it is not in use.
func (r *run) dropNumberingWarnings() {
	isOfNumbering := func(w provider.Warning) bool { return w.Topic == plan.TopicNumbering }
	if slices.ContainsFunc(r.snapshot.Warnings, isOfNumbering) && !r.usesPlannotator() {
		r.snapshot.Warnings = slices.DeleteFunc(r.snapshot.Warnings, isOfNumbering)
	}
}

// usesPlannotator reports whether plannotator executes a plan here, has written a todo, or is set up in pi.
func (r *run) usesPlannotator() bool {
	r.plannotatorExecutes("") // this reads the session that the command runs in
	hasItsTodo := func(s *view.Source) bool {
		return slices.ContainsFunc(s.Todos, func(todo provider.Todo) bool { return todo.IsAdopted })
	}
	return len(r.executingFiles()) > 0 || slices.Contains(slices.Collect(maps.Values(r.executing)), true) ||
		slices.ContainsFunc(r.snapshot.Sources, hasItsTodo) || pi.HasPlannotator(r.Root, r.config.Getenv)
}

// damagedState describes the records that a run found damaged, in this work tree or another.
func (r *run) damagedState(of *run) (warnings []provider.Warning) {
	for _, file := range of.state.Damaged() {
		warnings = append(warnings, provider.Warning{
			File: r.Show(file), Message: "this record is damaged, and counts as empty",
			Hint: "make its claims or its choice of plan again, or delete it",
		})
	}
	return warnings
}

func (r *run) warnOfDamagedState(of *run) { r.snapshot.AddWarnings(r.damagedState(of)...) }
