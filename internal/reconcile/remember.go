package reconcile

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/provider"
)

// HistoryFromTodos rebuilds a missing history, as far as the todos' records allow.
func HistoryFromTodos(todos []*Todo) *History {
	h := &History{}
	for _, t := range todos {
		r := *t.Record
		if t.IsDropped() {
			h.Forgotten = h.Forgotten || r.Reason == provider.ReasonForgotten
			continue
		}
		if r.State == "" {
			r.State = provider.Open
			if IsClosed(t.Status) {
				r.State = provider.Done
			}
		}
		h.Rows = append(h.Rows, r)
	}
	h.Forgotten = h.Forgotten && len(h.Rows) == 0
	slices.SortFunc(h.Rows, func(a, b Record) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Text, b.Text)) })
	return h
}

// FirstHistory returns what to save before a source's first todo, or nil. If the run
// dies, the next run can then tell done items that never got a todo from those whose todo was collected.
func (m *Matching) FirstHistory() *History {
	if m.History != nil || len(m.Todos) > 0 || !slices.ContainsFunc(m.Items, func(item Item) bool { return item.State == provider.Done }) {
		return nil
	}
	return &History{Kind: m.Request.List.Kind, Source: m.Request.List.ID, Root: m.Root}
}

// NextHistory returns what to save after a sync, or nil.
// pendingDrops holds the todos that the sync could not drop.
func (m *Matching) NextHistory(result *provider.Result, pendingDrops []Record) *History {
	// Start no history while an unreadable file may be one of this source's todos. The history
	// would have no row for the file, and the next run would take it for another source's.
	if m.History == nil && m.holdsBackCreation {
		return nil
	}
	if m.History == nil && len(m.Todos)+len(m.Items) == 0 && !m.Request.Forget {
		return nil
	}
	h := &History{Kind: m.Request.List.Kind, Source: m.Request.List.ID, Root: m.Root, Forgotten: m.Request.Forget}
	h.Rows = make([]Record, 0, len(m.Items)+len(pendingDrops))
	skipped := map[string]bool{}
	for _, change := range result.Changes {
		if change.Action == provider.ActionSkipped {
			skipped[change.Todo] = true
		}
	}
	for i := range m.Updates {
		u := &m.Updates[i]
		row, c := u.Record, u.Candidate
		row.Todo = result.Todos[i].ID
		if u.staysCollected() {
			row.Reason = reasonCollected
		}
		if skipped[row.Todo] && c != nil && c.IsOverwritten {
			row.Reason = reasonOverwritten
		}
		// A skipped todo still has its old status, so its row keeps the old state. If the todo
		// has lost its record, the next run learns only from this row that the state has changed.
		if skipped[row.Todo] && c != nil && c.IsRemembered && !c.IsDropped() && row.State != provider.Dropped {
			row.State = c.Last.State
		}
		if row.State != provider.Dropped && (row.Todo != "" || !m.NeedsTodo(u)) {
			h.Rows = append(h.Rows, row)
		}
	}
	h.Rows = append(h.Rows, pendingDrops...)
	return h
}

// PendingDrop returns the history's row for a todo that is to be dropped and could not be yet.
func PendingDrop(last Record, id string) Record {
	last.Todo, last.State, last.Reason = id, provider.Dropped, ""
	last.Text, last.Alias = OneLine(last.Text, MaxText), OneLine(last.Alias, MaxText)
	last.Heading, last.Key, last.Sum = OneLine(last.Heading, maxHeading), OneLine(last.Key, maxHeading), ""
	return last
}
