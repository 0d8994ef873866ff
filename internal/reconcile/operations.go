package reconcile

import "github.com/todosync/todosync/provider"

// Operations are all that is to be done to a source's todos.
type Operations struct {
	Drops []Drop
	// Updates holds the items that have a todo, whether or not it differs.
	Updates, Creates []*Update
	// Collected holds the unfinished items whose todos were closed and have been collected.
	Collected []*Update
	Skips     []Skip
}

// A Skip is a todo that cannot be touched because of an unreadable file.
type Skip struct {
	// Update is nil if the todo was to be dropped.
	Update *Update
	Record *Record
	// Unreadable is nil for a todo that is not created, because an unreadable file may be that todo.
	Unreadable *Unreadable
}

// Operations sorts the items, and the todos that are left over, by what they need.
func (m *Matching) Operations() (ops Operations) {
	ops.Updates = make([]*Update, 0, len(m.Todos))
	for _, c := range m.left {
		m.drop(&ops, c, !m.Request.Forget && !c.IsOverwritten)
	}
	for i := range m.Updates {
		u := &m.Updates[i]
		switch c := u.Candidate; {
		case u.State == provider.Dropped:
			m.drop(&ops, c, false)
		case c != nil && c.Unreadable != nil:
			ops.Skips = append(ops.Skips, Skip{u, &u.Record, c.Unreadable})
		case m.NeedsTodo(u) && m.holdsBackCreation:
			ops.Skips = append(ops.Skips, Skip{u, &u.Record, nil})
		case m.NeedsTodo(u):
			ops.Creates = append(ops.Creates, u)
		case c != nil && c.Todo != nil:
			ops.Updates = append(ops.Updates, u)
		case u.staysCollected():
			ops.Collected = append(ops.Collected, u)
		}
	}
	return ops
}

// drop adds the todos of a candidate whose item has left the source or was cancelled.
func (m *Matching) drop(ops *Operations, c *Candidate, remembersClosed bool) {
	switch {
	case c == nil:
		return
	case c.Unreadable != nil:
		ops.Skips = append(ops.Skips, Skip{nil, c.Last, c.Unreadable})
		return
	case c.Todo == nil || c.Todo.IsDropped():
		return
	case m.Root != "" && c.Todo.IsGuessed && !c.IsRemembered:
		return // in a shared place, a todo without a record may be another project's
	}
	d := Drop{Last: *c.Last, remembersClosed: remembersClosed}
	d.Last.Kind, d.Last.Source, d.Last.Root = m.Request.List.Kind, m.Request.List.ID, m.Root
	if m.Request.Forget {
		d.reason = provider.ReasonForgotten
	}
	for _, t := range append([]*Todo{c.Todo}, c.duplicates...) {
		d.Todo = t
		ops.Drops = append(ops.Drops, d)
	}
}
