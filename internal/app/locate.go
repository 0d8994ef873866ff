package app

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// locate returns the number of a recorded step or sub-step in today's plan, or 0.
func (r *run) locate(step journal.Step, today *marker.Version) int {
	if then, err := r.catalog.History(r.catalog.NewestID(step.Plan)).Version(step.Version); err == nil {
		return then.Follow(today)[cmp.Or(step.Substep, step.Number)]
	}
	// That version has been collected, so only a text that stands once is sure.
	items := today.Items()
	if step.Substep > 0 {
		items = nil
		for i := range today.Steps {
			items = append(items, today.Steps[i].Substeps...)
		}
	}
	same := slices.DeleteFunc(items, func(item provider.Item) bool { return match.Identity(item.Text) != match.Identity(step.Text) })
	if len(same) != 1 {
		return 0
	}
	return same[0].Number
}

// locateAll gives 0 for a marker's step that is gone or cancelled. For a command, a step that is gone is an error.
func (r *run) locateAll(entries []journal.Entry, today *marker.Version) (numbers []int, err error) {
	for _, e := range entries {
		number := r.locate(e.Step, today)
		hint := today.Book.StepsHint()
		if e.Action == journal.Undone {
			hint = `to take back another change, give undo its id from "todosync log"`
		}
		switch {
		case e.Marker != "" && !today.CanTick(number):
			number = 0
		case today.Box(number) == nil:
			return nil, problem.New("%s no longer has the step %q", today.Name, e.Text).Hint("%s", hint)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// isTicked reports whether a recorded step is done today.
func (r *run) isTicked(step journal.Step) bool { return r.stateOf(step) == provider.Done }

// stateOf returns a recorded step's state today, or "" if it is gone.
func (r *run) stateOf(step journal.Step) provider.State {
	today, err := r.load(r.planOf(step))
	if err != nil {
		return ""
	}
	return today.StateOf(r.locate(step, today))
}

// planOf returns the plan that holds a recorded step today. A saved plan's file
// stays where it is when a revision takes over from it.
func (r *run) planOf(step journal.Step) catalog.Plan {
	if newest := r.catalog.NewestID(step.Plan); newest != step.Plan {
		if today, err := r.load(r.planByID(newest)); err == nil && r.locate(step, today) > 0 {
			return r.planByID(newest)
		}
	}
	return r.planByID(step.Plan)
}
