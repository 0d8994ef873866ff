package mirror

import (
	"slices"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// A job is the work on one todo, done under its lock.
type job struct {
	id     string // empty for a todo that is to be created
	number int
	text   string
	// found is the todo as scanned. A dry run uses it instead of reading the todo again.
	found *reconcile.Todo
	// decide is given the todo as it is now, or nil if there is none. It reports
	// false to leave the file alone. A job without decide only reads.
	decide func(id string, t *reconcile.Todo) (reconcile.Write, bool)
	// onSkip, if set, is called if the todo stays locked or is unreadable.
	onSkip func()
	// then holds the jobs that may run only after this one.
	then []*job
}

// jobs returns the work on the todos that differ, and fills in the result for
// those that do not. The order of the jobs keeps an interrupted run easy to
// finish: a todo is dropped before another takes its number, and none is
// created while the numbers are mixed.
func (r *run) jobs() []*job {
	ops := r.matching.Operations()
	r.reportUntouched(ops)
	for _, skip := range ops.Skips {
		if skip.Unreadable == nil {
			r.result.Changes = append(r.result.Changes, skipped(skip.Record.Number, skip.Record.Text, "", provider.ReasonUnreadable))
			continue
		}
		if skip.Update == nil {
			r.pendingDrops = append(r.pendingDrops, reconcile.PendingDrop(*skip.Record, skip.Unreadable.ID))
		}
		r.skipUnreadable(skip.Record.Number, skip.Record.Text, skip.Unreadable)
	}
	var drops, resets, updates, creates []*job
	for i := range ops.Drops {
		drops = append(drops, r.dropJob(&ops.Drops[i]))
	}
	for _, u := range ops.Updates {
		w := u.Merge(u.Found())
		r.report(w)
		switch draft := r.driver.Render(w); {
		case draft.Save == nil && len(u.Duplicates()) == 0:
		case u.Resets() && draft.OldTitle == "":
			// Resets go first: the wrong titles are the only sign that another mirror has
			// overwritten the statuses, and the updates are about to restore those titles.
			resets = append(resets, r.updateJob(u))
		default:
			updates = append(updates, r.updateJob(u))
		}
	}
	for _, u := range ops.Creates {
		creates = append(creates, r.createJob(u))
	}
	return slices.Concat(resets, drops, updates, creates)
}

func (r *run) createJob(u *reconcile.Update) *job {
	return &job{number: u.Number, text: u.Text, decide: func(id string, _ *reconcile.Todo) (reconcile.Write, bool) {
		w := u.Create(id)
		r.report(w)
		return w, true
	}}
}

func (r *run) updateJob(u *reconcile.Update) *job {
	j := &job{id: u.Found().ID, number: u.Number, text: u.Text, found: u.Found()}
	j.decide = func(id string, t *reconcile.Todo) (w reconcile.Write, writes bool) {
		switch {
		case t != nil:
			w = u.Merge(t)
			u.Note = "" // the job runs again if a duplicate has changed
		case u.State == provider.Done && u.Note == "":
			r.result.Todos[u.Index] = provider.Todo{} // collected since the scan
			return w, false
		case reconcile.IsClosed(u.Status(u.Found())) && u.Note == "":
			return w, false // the next run can tell whether it was collected
		default:
			w = u.Create(id) // deleted since the scan
		}
		r.report(w)
		return w, true
	}
	for _, duplicate := range u.Duplicates() {
		j.then = append(j.then, r.duplicateJob(duplicate, u, j))
	}
	return j
}

// duplicateJob drops a duplicate once the todo that is kept has its notes. If the duplicate's
// notes or claim have changed since the scan, the keeper's job runs again first.
func (r *run) duplicateJob(duplicate *reconcile.Todo, u *reconcile.Update, keeper *job) *job {
	j := &job{id: duplicate.ID, number: u.Number, text: u.Text, found: duplicate}
	j.decide = func(_ string, t *reconcile.Todo) (w reconcile.Write, writes bool) {
		if t == nil {
			return w, false
		}
		if t.File.Notes() != duplicate.File.Notes() || t.Assignee != duplicate.Assignee {
			u.Absorbs = []*reconcile.Todo{t}
			again := *keeper
			again.then = []*job{r.duplicateJob(t, u, keeper)}
			j.then = []*job{&again}
			return w, false
		}
		drop := u.DropDuplicate(t)
		return drop.Write(t), true
	}
	return j
}

func (r *run) dropJob(d *reconcile.Drop) *job {
	return &job{
		id: d.Todo.ID, number: d.Last.Number, text: d.Last.Text, found: d.Todo,
		onSkip: func() { r.pendingDrops = append(r.pendingDrops, reconcile.PendingDrop(d.Last, d.Todo.ID)) },
		decide: func(_ string, t *reconcile.Todo) (w reconcile.Write, writes bool) {
			if t == nil {
				return w, false
			}
			return d.Write(t), true
		},
	}
}
