package reconcile

import "github.com/todosync/todosync/provider"

// A Write is what one todo is to become. The provider renders it.
type Write struct {
	// Old is the todo as it is, or nil for a new one. Last is its item as last mirrored.
	Old  *Todo
	Last *Record
	// Record is what the todo is to store, and has the todo's id. Item is nil if the todo is dropped.
	Record Record
	Item   *Item

	Status, Assignee string
	// Note is to be appended to the todo, and so are the notes of the todos in Absorbs.
	Note    string
	Absorbs []*Todo
	// IsTick is set if this write is the one that finishes the item.
	IsTick bool
	// Change describes the write, if the todo turns out to differ.
	Change provider.Change
}

// Result returns the todo as a sync reports it. Its notes are those from before the write.
func (w *Write) Result() provider.Todo {
	t := provider.Todo{
		ID: w.Record.Todo, Status: w.Status, Closed: IsClosed(w.Status), Assignee: w.Assignee,
		Diverged: w.Status != StatusOf(w.Record.State),
	}
	if w.Old != nil {
		t.Notes, t.IsAdopted = w.Old.File.Notes(), w.Old.IsAdopted
	}
	return t
}

// An Update brings one todo in line with its item. Its methods are pure, so the
// same rules serve a dry run, the first scan of a sync and the fresh read under a lock.
type Update struct {
	*Item
	// Candidate is nil for an item that is new.
	Candidate *Candidate
	// Reset gives the todo its item's status, even if a person has set another.
	// Close closes the todo as a person would, whatever the item's state.
	Reset, Close bool
	Assign       string
	Reassign     provider.Reassignment
	Note         string
	// Absorbs holds the item's other todos, whose notes and claims move to the todo that is kept.
	Absorbs []*Todo
}

// Found returns the item's todo as it was matched, or nil.
func (u *Update) Found() *Todo {
	if u.Candidate == nil {
		return nil
	}
	return u.Candidate.Todo
}

// Duplicates returns the todos to drop once the todo that is kept has their notes.
func (u *Update) Duplicates() []*Todo { return u.Candidate.duplicates }

// Resets reports whether the todo gets its item's status, whatever status it has now.
func (u *Update) Resets() bool { return u.Reset || u.Candidate != nil && u.Candidate.IsOverwritten }

// staysCollected reports whether an unfinished item's todo was closed and then collected. As for
// any status that a person has set, that holds until the item's state changes.
func (u *Update) staysCollected() bool {
	c := u.Candidate
	return c != nil && c.IsCollected && c.Last.State == u.State && u.State != provider.Done && !u.Reset && u.Note == ""
}

// Create returns the write of a new todo.
func (u *Update) Create(id string) Write {
	w := u.Merge(&Todo{ID: id, Status: StatusOf(u.State), Assignee: u.Assign, Record: &Record{}})
	w.Old, w.Change.Action = nil, provider.ActionCreated
	return w
}

// Merge returns the write of a todo that exists.
func (u *Update) Merge(t *Todo) Write {
	w := Write{Old: t, Last: u.lastOf(t), Record: u.Record, Item: u.Item, Status: u.Status(t), Assignee: t.Assignee, Note: u.Note, Absorbs: u.Absorbs}
	w.Record.Todo = t.ID
	w.Change = provider.Change{Action: provider.ActionUpdated, Number: u.Number, Todo: t.ID, Text: u.Text}
	wasClosed, isClosed := IsClosed(t.Status), IsClosed(w.Status)
	for _, other := range u.Absorbs {
		if w.Assignee == "" && !wasClosed {
			w.Assignee = other.Assignee
		}
	}
	if w.Assignee == u.Reassign.From {
		w.Assignee = u.Reassign.To
	}
	if u.State == provider.Done || u.Close {
		w.Assignee = ""
	}
	w.IsTick = u.State == provider.Done && w.Last.State != provider.Done || u.Close && !wasClosed
	switch {
	case w.IsTick && (w.Last.State != "" || !wasClosed), isClosed && !wasClosed:
		w.Change.Action = provider.ActionCompleted
	case wasClosed && !isClosed:
		w.Change.Action = provider.ActionReopened
	}
	return w
}

// lastOf returns the item as it was last mirrored into t. For a todo that has lost its
// record, the history's row is better than what its title shows.
func (u *Update) lastOf(t *Todo) *Record {
	if t.IsGuessed && u.Found() != nil {
		return u.Candidate.Last
	}
	return t.Record
}

// Status returns the status that t is to have. A status that a person has set stays until the
// item's own state changes. A todo that was closed before it was dropped is closed again if
// its item returns unchanged.
func (u *Update) Status(t *Todo) string {
	last := u.lastOf(t).State
	switch {
	case u.Close:
		return StatusDone
	case u.State == provider.Done, u.Resets():
		return StatusOf(u.State)
	case t.Record.ClosedIn == u.State && IsClosed(t.Record.ClosedAs) && IsClosed(t.Status):
		return t.Record.ClosedAs
	case last != "" && last != u.State, last == "" && t.Status == StatusOpen:
		return StatusOf(u.State)
	}
	return t.Status
}

// DropDuplicate returns the drop of one of the item's other todos.
func (u *Update) DropDuplicate(t *Todo) Drop {
	return Drop{Todo: t, Last: u.Record, reason: provider.ReasonDuplicate}
}

// A Drop closes a todo whose item has left its source, or has another todo.
type Drop struct {
	// Todo is as it was matched.
	Todo   *Todo
	Last   Record
	reason string
	// remembersClosed has the record say so if someone had closed the todo before its item was done.
	remembersClosed bool
}

// Write returns the write that drops the todo. t is the todo as it is now.
func (d *Drop) Write(t *Todo) Write {
	w := Write{Old: t, Last: &d.Last, Record: d.Last, Status: StatusDropped}
	state := d.Last.State
	if !t.IsGuessed {
		state = t.Record.State // Last says dropped if an earlier run found the todo locked
	}
	if d.remembersClosed && IsClosed(t.Status) && (state == provider.Open || state == provider.Active) {
		w.Record.ClosedAs, w.Record.ClosedIn = t.Status, state
	}
	w.Record.Todo, w.Record.Title = t.ID, ""
	w.Record.State, w.Record.Reason = provider.Dropped, d.reason
	w.Change = provider.Change{
		Action: provider.ActionDropped, Number: d.Last.Number, Todo: t.ID, Text: d.Last.Text, Reason: d.reason,
		HasNotes: d.reason != provider.ReasonDuplicate && t.File.Notes() != "",
	}
	return w
}
