package app

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// apply changes the steps that entries name, writes the journal, and mirrors the
// plans. It is the only code that ticks or reopens. isSettled is false while a
// part of the work must be tried again.
func (r *run) apply(entries []journal.Entry) (isSettled bool, err error) {
	var plans []string
	var others []journal.Entry
	byPlan := map[string][]journal.Entry{}
	for _, e := range entries {
		if e.Becomes == "" {
			others = append(others, e)
			continue
		}
		if byPlan[e.Plan] == nil {
			plans = append(plans, e.Plan)
		}
		byPlan[e.Plan] = append(byPlan[e.Plan], e)
	}
	if err := cmp.Or(r.state.Err(), r.journal.Add(others...)); err != nil {
		return false, err
	}
	isSettled = true
	for _, id := range plans {
		settled, failure := r.applyToPlan(id, byPlan[id])
		isSettled, err = isSettled && settled, cmp.Or(err, failure)
	}
	if r.stateErr != nil && len(plans) > 0 {
		r.snapshot.Remarks = append(r.snapshot.Remarks, "this is not in the journal: "+r.stateErr.Error())
	}
	// A step that is reopened later must not bring a settled marker back.
	if len(entries) > 0 && r.mode == writing {
		err = cmp.Or(err, r.journal.SetWaiting(r.waiting()))
	}
	return isSettled, err
}

// applyToPlan takes entries that all set their steps to the same state.
func (r *run) applyToPlan(id string, entries []journal.Entry) (isSettled bool, err error) {
	becomes, noTick := entries[0].Becomes, entries[0].NoTick
	p, numbers := r.planByID(id), []int(nil)
	var before *marker.Version
	s, err := r.editPlan(p, func(today *marker.Version) ([]byte, error) {
		before, numbers = today, nil
		for _, e := range entries {
			number := r.locate(e.Step, today)
			switch {
			case number == 0 && e.Action == journal.Undone:
				return nil, problem.New("%s no longer has the step %q", p.ID, e.Text).Hint(`to take back another change, give undo its id from "todosync log"`)
			case number == 0 && e.Marker == "":
				return nil, problem.New("%s no longer has the step %q", p.ID, e.Text).Hint(marker.StepsHint)
			}
			numbers = append(numbers, number)
		}
		switch found := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n == 0 }); {
		case noTick:
			return today.Data, nil
		case becomes == provider.Open:
			return today.Untick(found...)
		default:
			return today.Tick(found...)
		}
	})
	switch isMarker := entries[0].Marker != ""; {
	case isMarker && errors.Is(err, fs.ErrNotExist):
		return true, r.journal.Add(asIgnored(p.ID+" is missing", entries...)...)
	case err != nil && isMarker && r.ctx.Err() == nil:
		return false, planError{err}
	case err != nil:
		return false, err
	}

	// A tick in the plan is recorded at once. What happens only in a todo is known after the sync.
	var now, afterSync []journal.Entry
	var req provider.Request
	for i, e := range entries {
		if numbers[i] == 0 {
			now = append(now, asIgnored("its step is no longer in the plan", e)...)
			continue
		}
		e.Step, e.Branch = stepOf(p.ID, before, numbers[i]), r.catalog.Branch()
		switch {
		case becomes == provider.Open:
			req.Reset = append(req.Reset, e.Number)
		case noTick:
			req.Close, e.Reason = append(req.Close, e.Number), cmp.Or(e.Reason, "only its todo was closed, as --no-tick asks")
		}
		if !noTick && e.Was != becomes || e.Action == journal.Ignored || e.Action == journal.Undone {
			now = append(now, e)
		} else {
			afterSync = append(afterSync, e)
		}
	}
	if err := r.journal.Add(now...); err != nil {
		return false, err
	}
	if err := r.syncPlan(s, req); err != nil {
		return !noTick, err
	}
	if noTick && r.store == nil && becomes == provider.Done {
		r.snapshot.Warn(p.ID, problem.New("nothing was closed: --no-tick needs todos, and there are none").Hint(`leave out --no-tick, or run "todosync init"`))
		return true, r.journal.Add(asIgnored("--no-tick needs todos, and there are none", afterSync...)...)
	}
	return r.recordTodos(s, before, numbers, becomes, noTick, afterSync)
}

// recordTodos adds the steps to the snapshot, and the changes of todos to the journal.
func (r *run) recordTodos(s *view.Source, before *marker.Version, numbers []int, becomes provider.State, noTick bool, entries []journal.Entry) (isSettled bool, err error) {
	actions := map[int]provider.Action{}
	for _, change := range s.Changes {
		if change.Action != provider.ActionDropped && change.Action != provider.ActionUpdated {
			actions[change.Number] = change.Action
		}
	}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		if n > 0 {
			step := before.Steps[n-1]
			s.Marked = append(s.Marked, view.Marked{Item: step.Item, Reopened: becomes == provider.Open, Already: (noTick || step.State == becomes) && actions[n] == ""})
		}
	}
	isSettled = true
	var written []journal.Entry
	for _, e := range entries {
		switch action := actions[e.Number]; {
		case action == provider.ActionSkipped:
			isSettled = !noTick && isSettled // nothing but the marker records this step, so it is tried again
		case action == provider.ActionReopened, noTick && action != "" && e.Was != becomes:
			written = append(written, e)
		default:
			written = append(written, asIgnored("its todo is already closed", e)...)
		}
	}
	return isSettled, r.journal.Add(written...)
}

// asIgnored returns the entries of markers as not applied, and leaves out those of commands.
func asIgnored(reason string, entries ...journal.Entry) (ignored []journal.Entry) {
	for _, e := range entries {
		if e.Marker != "" {
			e.Action, e.Reason, e.Becomes = journal.Ignored, reason, ""
			ignored = append(ignored, e)
		}
	}
	return ignored
}

// locate returns a recorded step's number in today's plan, or 0.
func (r *run) locate(step journal.Step, today *marker.Version) (number int) {
	if then, err := r.catalog.History(r.catalog.NewestID(step.Plan)).Version(step.Version); err == nil {
		number = then.Follow(today)[step.Number]
	} else {
		// That version has been collected, so only a text that stands once is sure.
		same := slices.DeleteFunc(today.Items(), func(item provider.Item) bool { return match.Identity(item.Text) != match.Identity(step.Text) })
		if len(same) == 1 {
			number = same[0].Number
		}
	}
	if _, err := today.Step(number); err != nil {
		return 0
	}
	return number
}

// isTicked reports whether a recorded step is done today.
func (r *run) isTicked(step journal.Step) bool {
	today, err := r.load(r.planByID(step.Plan))
	return err == nil && today.IsDone(r.locate(step, today))
}
