package reconcile

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/provider"
)

// HistoryFromTodos stands in for a history that is not there.
func HistoryFromTodos(todos []*Todo) *History {
	h := &History{}
	for _, t := range todos {
		r := *t.Record
		if t.IsDropped() {
			h.Forgotten = h.Forgotten || r.Reason == provider.ReasonForgotten
			continue
		}
		if r.State == "" {
			if r.State = provider.Open; IsClosed(t.Status) {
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
// dies, the next can then tell the done items that it never reached from collected ones.
func (m *Matching) FirstHistory() *History {
	if m.History != nil || len(m.Todos) > 0 || !slices.ContainsFunc(m.Items, func(item Item) bool { return item.State == provider.Done }) {
		return nil
	}
	return &History{Kind: m.Request.List.Kind, Source: m.Request.List.ID, Root: m.Root}
}

// NextHistory returns what to save after a sync, or nil. owed holds the todos that it could not drop.
func (m *Matching) NextHistory(result *provider.Result, owed []Record) *History {
	// Without a history the unreadable file stays suspect; with one it would pass for another's.
	if m.History == nil && (m.unsure || len(m.Todos)+len(m.Items) == 0 && !m.Request.Forget) {
		return nil
	}
	h := &History{Kind: m.Request.List.Kind, Source: m.Request.List.ID, Root: m.Root, Forgotten: m.Request.Forget}
	h.Rows = make([]Record, 0, len(m.Items)+len(owed))
	skipped := map[string]bool{}
	for _, change := range result.Changes {
		if change.Action == provider.ActionSkipped {
			skipped[change.Todo] = true
		}
	}
	for i := range m.Updates {
		u := &m.Updates[i]
		row, c := u.Record, u.Candidate
		if row.Todo = result.Todos[i].ID; u.staysCollected() {
			row.Reason = reasonCollected
		}
		if skipped[row.Todo] && c != nil && c.IsOverwritten {
			row.Reason = reasonOverwritten
		}
		// A skipped todo still has its old status. If it has lost its record too, only this row says why.
		if skipped[row.Todo] && c != nil && c.IsRemembered && !c.IsDropped() && row.State != provider.Dropped {
			row.State = c.Last.State
		}
		if row.State != provider.Dropped && (row.Todo != "" || !m.NeedsTodo(u)) {
			h.Rows = append(h.Rows, row)
		}
	}
	h.Rows = append(h.Rows, owed...)
	return h
}

// Owed returns the history's row for a todo that is to be dropped and could not be yet.
func Owed(last Record, id string) Record {
	last.Todo, last.State, last.Reason = id, provider.Dropped, ""
	last.Text, last.Alias = OneLine(last.Text, MaxText), OneLine(last.Alias, MaxText)
	last.Heading, last.Key, last.Sum = OneLine(last.Heading, maxHeading), OneLine(last.Key, maxHeading), ""
	return last
}
