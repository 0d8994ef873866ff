package app

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// apply changes the steps that entries name, writes the journal, and mirrors the
// plans. It is the only code that ticks, reopens or skips. isSettled is false while a
// part of the work must be tried again.
func (r *run) apply(entries []journal.Entry) (isSettled bool, err error) {
	type change struct {
		plan    string
		becomes provider.State
	}
	var changes []change
	var others []journal.Entry
	byChange := map[change][]journal.Entry{}
	for _, e := range entries {
		if e.Becomes == "" {
			others = append(others, e)
			continue
		}
		c := change{e.Plan, e.Becomes}
		if byChange[c] == nil {
			changes = append(changes, c)
		}
		byChange[c] = append(byChange[c], e)
	}
	if err := cmp.Or(r.state.Err(), r.journal.Add(others...)); err != nil {
		return false, err
	}
	isSettled = true
	for _, c := range changes {
		settled, failure := r.applyToPlan(c.plan, byChange[c])
		isSettled, err = isSettled && settled, cmp.Or(err, failure)
	}
	if r.stateErr != nil && len(changes) > 0 {
		r.snapshot.Remarks = append(r.snapshot.Remarks, "this is not in the journal: "+r.stateErr.Error())
	}
	// A step that is reopened later must not bring a settled marker back.
	if len(entries) > 0 && r.mode == writing {
		err = cmp.Or(err, r.journal.SetWaiting(r.waiting()))
	}
	return isSettled, err
}

// applyToPlan takes entries that all set their steps to the same state.
func (r *run) applyToPlan(id string, given []journal.Entry) (isSettled bool, err error) {
	becomes, noTick := given[0].Becomes, given[0].NoTick
	p, entries, numbers := r.planByID(id), given, []int(nil)
	var before *marker.Version
	s, err := r.editPlan(p, func(today *marker.Version) (_ []byte, err error) {
		before = today
		if numbers, err = r.locateAll(given, today); err != nil || noTick {
			return today.Data, err
		}
		entries, numbers = withParents(today, given, numbers)
		return today.Set(becomes, given[0].Why, slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n == 0 })...)
	})
	switch isMarker := given[0].Marker != ""; {
	case isMarker && errors.Is(err, fs.ErrNotExist):
		return true, r.journal.Add(asIgnored(p.ID+" is missing", given...)...)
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
			now = append(now, asIgnored("its step is cancelled, or no longer in the plan", e)...)
			continue
		}
		e.Step, e.Branch = stepOf(p.ID, before, numbers[i]), r.catalog.Branch()
		switch {
		case e.Substep > 0 && noTick && e.Action != journal.Ignored:
			e, numbers[i] = asIgnored("a sub-step has no todo for --no-tick to close", e)[0], 0
			r.snapshot.Warn(p.ID, problem.New("skipped %s: %s", e.Marker, e.Reason).Hint(`to tick it, run "%s"`, before.Book.Command("done", e.Address)))
		case e.Substep > 0:
		case becomes == provider.Open:
			req.Reset = append(req.Reset, e.Number)
		case noTick:
			req.Close, e.Reason = append(req.Close, e.Number), cmp.Or(e.Reason, "only its todo was closed, as --no-tick asks")
		}
		if !noTick && e.Was != becomes || e.Action == journal.Ignored || e.Action == journal.Undone {
			now = append(now, e)
		} else if e.Substep == 0 {
			afterSync = append(afterSync, e)
		}
	}
	if err := r.journal.Add(now...); err != nil {
		return false, err
	}
	if err := r.syncPlan(s, req); err != nil {
		return !noTick, err
	}
	if becomes == provider.Done && !noTick {
		r.mentionOpenSubsteps(r.loaded[p.ID], numbers)
	}
	if noTick && !r.mirrors() && becomes == provider.Done {
		r.snapshot.Warn(p.ID, problem.New("nothing was closed: --no-tick needs todos, and there are none").Hint(`leave out --no-tick, or run "todosync init"`))
		return true, r.journal.Add(asIgnored("--no-tick needs todos, and there are none", afterSync...)...)
	}
	return r.recordTodos(s, before, numbers, becomes, noTick, afterSync)
}

// recordTodos adds the steps to the snapshot, and the changes of todos to the journal.
func (r *run) recordTodos(s *view.Source, before *marker.Version, numbers []int, becomes provider.State, noTick bool, entries []journal.Entry) (isSettled bool, err error) {
	actions := map[int]provider.Action{}
	changes := s.Changes
	if r.store == nil {
		changes = s.AllChanges()
	}
	for _, change := range changes {
		if change.Action != provider.ActionDropped && change.Action != provider.ActionUpdated {
			actions[change.Number] = change.Action
		}
	}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		if n > 0 {
			s.Marked = append(s.Marked, view.Marked{Item: before.Box(n).Item, Becomes: becomes, Already: (noTick || before.StateOf(n) == becomes) && actions[n] == ""})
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
