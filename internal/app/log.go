package app

import (
	"context"
	"slices"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/view"
)

// Log returns the journal, newest first: all of it or the markers that wait, of
// every plan or of the one that is named.
func (a *App) Log(ctx context.Context, name string, onlyWaiting bool) (entries []view.Entry, err error) {
	_, err = a.do(ctx, showing, func(r *run) error {
		all := r.waitingEntries()
		if !onlyWaiting {
			all = append(r.delayed(), r.journal.Entries()...)
		}
		if name != "" {
			p, err := r.find(name)
			if err != nil {
				return err
			}
			isOfPlan := func(step journal.Step) bool { return r.catalog.NewestID(step.Plan) == r.catalog.NewestID(p.ID) }
			all = entriesAbout(all, isOfPlan)
		}
		entries = r.entries(all)
		return nil
	})
	return entries, err
}

// entriesAbout returns the entries that change, or wait for, a step that fits.
func entriesAbout(all []journal.Entry, fits func(journal.Step) bool) []journal.Entry {
	return slices.DeleteFunc(slices.Clone(all), func(e journal.Entry) bool {
		return !fits(e.Step) && !slices.ContainsFunc(slices.Concat(e.Options...), fits)
	})
}

// waitingEntries returns the markers that are delayed, and then those that wait, newest first.
func (r *run) waitingEntries() []journal.Entry {
	all := r.delayed()
	for _, w := range slices.Backward(r.waiting()) {
		all = append(all, w.Entry)
	}
	return all
}

// entries returns entries of the journal as they are shown.
func (r *run) entries(all []journal.Entry) (entries []view.Entry) {
	if len(all) == 0 {
		return nil
	}
	named, waiting := r.writerNames(), r.waiting()
	for _, e := range all {
		if e.Action == journal.Reworded {
			continue
		}
		shown := view.Entry{
			ID: e.ID, Time: e.Time, Action: e.Action, Plan: r.catalog.NewestID(e.Plan), Step: e.Number, Address: e.Address, Text: e.Text, By: named(e.By), Reason: e.Reason, Marker: e.Marker,
		}
		if slices.ContainsFunc(waiting, func(w journal.Wait) bool { return w.ID == e.ID }) {
			shown.Remedies = r.remedies(e)
		}
		entries = append(entries, shown)
	}
	return entries
}

func (r *run) waiting() []journal.Wait { return r.journal.Waiting(r.now, r.isTicked) }

// delayed returns the reports that are still queued, newest first, as entries that wait.
func (r *run) delayed() (entries []journal.Entry) {
	for _, m := range r.queued() {
		for _, rep := range m.reports() {
			if _, handled := r.journal.Handled(rep.keys...); rep.NoReport == "" && (!handled || m.Decision != nil) {
				e := rep.entry(m.At, journal.Waiting, "it was delayed, and the next hook that can will apply it")
				if m.Commits == nil && !r.isDue(m) {
					e.Reason = "it was delayed, and the next hook on the branch " + m.Branch + " will apply it"
				}
				e.ID, e.Plan = rep.keys[0][8:], m.Current
				if rep.Plan != "" {
					p, _ := r.catalog.FindExactly(rep.Plan)
					e.Plan = p.ID
				}
				entries = append(entries, e)
			}
		}
	}
	slices.Reverse(entries)
	return entries
}
