package pitodos

import (
	"cmp"
	"slices"
	"time"

	"github.com/todosync/todosync/provider"
)

// jobs works out from the scan which todos differ, and fills in the result for
// those that do not. The order of the jobs keeps an interrupted run easy to
// finish: a todo is dropped before another takes its number, and none is
// created while the numbers are mixed.
func (y *syncing) jobs() []*job {
	var drops, resets, updates, creates []*job
	for _, c := range y.left {
		drops = append(drops, y.dropJobs(c, !y.req.Forget && !y.overwritten[c])...)
	}
	all := y.updates()
	for i := range all {
		u, c := &all[i], y.paired[i]
		switch {
		case u.state == provider.Dropped:
			drops = append(drops, y.dropJobs(c, false)...)
		case c != nil && c.damaged != nil:
			y.result.Todos[i] = provider.Todo{ID: c.damaged.id}
			y.skipUnreadable(u.number, u.text, c.damaged)
		case y.needsTodo(i) && y.unsure != nil:
			y.result.Changes = append(y.result.Changes, skipped(u.number, u.text, "", provider.ReasonUnreadable))
		case y.needsTodo(i):
			creates = append(creates, y.createJob(i, u))
		case c != nil && c.entry != nil:
			t, change := u.merge(c.entry)
			y.report(i, &t, c.entry)
			switch {
			case change.Action == "" && len(c.duplicates) == 0:
			case u.reset && change.OldTitle == "":
				// First, because the titles that show it was overwritten are about to be restored.
				resets = append(resets, y.updateJob(i, u, c))
			default:
				updates = append(updates, y.updateJob(i, u, c))
			}
		}
	}
	return slices.Concat(resets, drops, updates, creates)
}

// updates returns what is to be done for each item.
func (y *syncing) updates() []update {
	reset, closing := setOf(y.req.Reset), setOf(y.req.Close)
	all := make([]update, len(y.items))
	open, stamps := make([]*update, 0, len(all)), make([]time.Time, 0, len(all))
	for i := range all {
		u, c := &all[i], y.paired[i]
		*u = update{
			desired: &y.items[i], verbatim: y.req.List.Verbatim, assign: y.req.Assign,
			now: y.start.Add(time.Duration(i) * time.Millisecond),
		}
		u.reset, u.close = reset[u.number] || y.overwritten[c], closing[u.number]
		u.reassign, u.note = y.req.Reassign[u.number], y.req.AddNotes[u.number]
		switch {
		case u.state == provider.Dropped:
		case c != nil && c.entry != nil:
			u.last, u.duplicates = c.last, c.absorbed()
			if !isClosed(u.status(c.entry)) {
				open, stamps = append(open, u), append(stamps, parseStamp(c.entry.createdAt))
			}
		case y.needsTodo(i) && len(y.entries) == 0:
			u.notBefore = u.now
		case y.needsTodo(i) && u.state != provider.Done && !u.close:
			open, stamps = append(open, u), append(stamps, time.Time{})
		}
	}
	for i, stamp := range risingStamps(stamps, y.start) {
		open[i].notBefore = stamp
	}
	return all
}

func setOf(numbers []int) map[int]bool {
	set := make(map[int]bool, len(numbers))
	for _, n := range numbers {
		set[n] = true
	}
	return set
}

// report records an item's todo in the result. Its notes are e's, which no merge changes.
func (y *syncing) report(i int, t *todo, e *entry) {
	y.result.Todos[i] = provider.Todo{
		ID: t.id, Status: t.status, Closed: isClosed(t.status), Assignee: t.assignee,
		Diverged: t.status != statusOf(y.items[i].state),
	}
	if e != nil {
		line, _ := cutPlannotatorLine(e.block.after)
		y.result.Todos[i].Notes, y.result.Todos[i].IsAdopted = e.notes(), line != ""
	}
}

func (y *syncing) createJob(i int, u *update) *job {
	j := &job{number: u.number, text: u.text, isNew: true, addsNote: u.note != ""}
	if !y.opts.DryRun {
		j.id = y.newID()
	}
	j.rewrite = func(*entry) (todo, provider.Change) {
		t, change := u.create(j.id)
		y.report(i, &t, nil)
		return t, change
	}
	return j
}

func (y *syncing) updateJob(i int, u *update, c *candidate) *job {
	j := &job{id: c.entry.id, number: u.number, text: u.text, scanned: c.entry, addsNote: u.note != ""}
	j.rewrite = func(e *entry) (todo, provider.Change) {
		if e == nil && u.state == provider.Done && u.note == "" {
			y.result.Todos[i] = provider.Todo{}
			return todo{}, provider.Change{}
		}
		if e == nil { // deleted since the scan
			u.notBefore = cmp.Or(u.notBefore, u.now)
			t, change := u.create(j.id)
			y.report(i, &t, nil)
			return t, change
		}
		t, change := u.merge(e)
		y.report(i, &t, e)
		u.note = "" // the job runs again if a duplicate has changed
		return t, change
	}
	for _, duplicate := range c.duplicates {
		j.then = append(j.then, y.duplicateJob(duplicate, u, j))
	}
	return j
}

// duplicateJob drops a duplicate once the keeper has its notes. If more have
// come since the scan it is left for the next run, which will copy those too.
func (y *syncing) duplicateJob(duplicate *entry, u *update, keeper *job) *job {
	j := &job{id: duplicate.id, number: u.number, text: u.text, scanned: duplicate}
	j.rewrite = func(e *entry) (todo, provider.Change) {
		if e == nil {
			return todo{}, provider.Change{}
		}
		if e.notes() != duplicate.notes() || e.assignee != duplicate.assignee {
			u.duplicates = []*entry{e}
			again := *keeper
			again.then = []*job{y.duplicateJob(e, u, keeper)}
			j.then = []*job{&again}
			return todo{}, provider.Change{}
		}
		return drop(e, u.record, provider.ReasonDuplicate, y.start)
	}
	return j
}

// dropJobs drops the todos of a candidate whose item has left the source or was
// cancelled. With keepClosure, a todo that someone had closed remembers that.
func (y *syncing) dropJobs(c *candidate, keepClosure bool) []*job {
	switch {
	case c == nil:
		return nil
	case c.damaged != nil:
		y.owe(*c.last, c.damaged.id)
		y.skipUnreadable(c.last.number, c.last.text, c.damaged)
		return nil
	case c.entry == nil || c.entry.dropped():
		return nil
	case y.root != "" && !c.entry.hasBlock && !c.remembered:
		return nil // in a shared directory it may be another project's
	}
	last := *c.last
	last.kind, last.source, last.root = y.req.List.Kind, y.req.List.ID, y.root
	reason := ""
	if y.req.Forget {
		reason = provider.ReasonForgotten
	}
	var jobs []*job
	for _, scanned := range append([]*entry{c.entry}, c.duplicates...) {
		jobs = append(jobs, &job{
			id: scanned.id, number: last.number, text: last.text, scanned: scanned,
			onSkip: func() { y.owe(last, scanned.id) },
			rewrite: func(e *entry) (todo, provider.Change) {
				if e == nil {
					return todo{}, provider.Change{}
				}
				if keepClosure {
					return drop(e, withClosure(last, e), reason, y.start)
				}
				return drop(e, last, reason, y.start)
			},
		})
	}
	return jobs
}

func (y *syncing) owe(last record, id string) {
	last.todo, last.state, last.reason = id, provider.Dropped, ""
	last.text, last.alias = oneLine(last.text, maxText), oneLine(last.alias, maxText)
	last.heading, last.key, last.sum = oneLine(last.heading, maxHeading), oneLine(last.key, maxHeading), ""
	y.owed = append(y.owed, last)
}
