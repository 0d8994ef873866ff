package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Log returns the journal, newest first: all of it or the markers that wait, of
// every plan or of the one that is named.
func (a *App) Log(ctx context.Context, name string, onlyWaiting bool) (entries []view.Entry, err error) {
	_, err = a.do(ctx, showing, func(r *run) error {
		all, waiting := r.delayed(), map[string]bool{}
		for _, w := range slices.Backward(r.waiting()) {
			waiting[w.ID] = true
			if onlyWaiting {
				all = append(all, w.Entry)
			}
		}
		if !onlyWaiting {
			all = append(all, r.journal.Entries()...)
		}
		id := ""
		if name != "" {
			p, err := r.find(name)
			if err != nil {
				return err
			}
			id = r.catalog.NewestID(p.ID)
		}
		isOfPlan := func(step journal.Step) bool { return r.catalog.NewestID(step.Plan) == id }
		for _, e := range all {
			if id != "" && !isOfPlan(e.Step) && !slices.ContainsFunc(slices.Concat(e.Options...), isOfPlan) {
				continue
			}
			shown := view.Entry{
				ID: e.ID, Time: e.Time, Action: e.Action, Plan: r.catalog.NewestID(e.Plan), Step: e.Number, Text: e.Text, By: e.By, Reason: e.Reason, Marker: e.Marker,
			}
			if waiting[e.ID] {
				shown.Remedies = r.remedies(e)
			}
			entries = append(entries, shown)
		}
		return nil
	})
	return entries, err
}

func (r *run) waiting() []journal.Wait { return r.journal.Waiting(r.now, r.isTicked) }

// delayed returns the reports that are still queued, newest first, as entries that wait.
func (r *run) delayed() (entries []journal.Entry) {
	for _, m := range r.queued() {
		for _, rep := range m.reports() {
			if _, handled := r.journal.Handled(rep.keys...); rep.NoReport == "" && (!handled || m.Decision != nil) {
				e := rep.entry(m.At, journal.Waiting, "it was delayed, and the next hook that can will apply it")
				e.ID, e.Plan = rep.keys[0][8:], m.Current
				entries = append(entries, e)
			}
		}
	}
	slices.Reverse(entries)
	return entries
}

// Undo takes back the entry with an id, or if that is empty, the newest change.
func (a *App) Undo(ctx context.Context, id string) (snapshot *view.Snapshot, undone journal.Entry, err error) {
	snapshot, err = a.write(ctx, func(r *run) (err error) {
		if undone, err = r.findUndoable(strings.ToLower(id)); err != nil || r.stateErr != nil {
			return cmp.Or(err, r.stateErr)
		}
		e := journal.Entry{
			ID: journal.NewID(), Time: r.now, Action: journal.Undone, Step: undone.Step, By: journal.Writer{Kind: journal.Command, ID: "undo"},
			Reason: "it takes back " + undone.ID, Undoes: undone.ID, Was: undone.Becomes, NoTick: undone.NoTick,
		}
		switch {
		case undone.Action == journal.Waiting:
			err = r.journal.Remember(map[string]string{cmp.Or(append(undone.Keys, undone.ID)...): ""})
		case undone.Action == journal.Ticked:
			e.Becomes = provider.Open
		case undone.Was == provider.Active:
			err = problem.New("%q was in progress before it was reopened, which only an edit can restore", undone.Text).Hint("put its mark back in %s", undone.Plan)
		default: // if its step was open, only its todo had been closed
			e.Becomes, e.NoTick = provider.Done, undone.Was == provider.Open
		}
		if err == nil {
			_, err = r.apply([]journal.Entry{e})
		}
		return err
	})
	return snapshot, undone, err
}

func (r *run) findUndoable(id string) (journal.Entry, error) {
	const hint = `run "todosync log" to see the entries`
	undoable := r.journal.Standing()
	if id == "" && len(undoable) == 0 {
		return journal.Entry{}, problem.New("there is nothing to undo").Hint(hint)
	} else if id == "" {
		return undoable[0], nil
	}
	for _, w := range r.waiting() {
		undoable = append(undoable, w.Entry)
	}
	hasID := func(e journal.Entry) bool { return e.ID == id }
	undoable = append(undoable, r.delayed()...)
	if at := slices.IndexFunc(undoable, hasID); at >= 0 {
		return undoable[at], nil
	}
	if slices.ContainsFunc(r.journal.Entries(), hasID) {
		return journal.Entry{}, problem.New("entry %s changed nothing, or is already settled or undone", id).Hint(hint)
	}
	return journal.Entry{}, problem.New("the journal has no entry %q", id).Hint(hint)
}
