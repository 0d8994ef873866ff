package mirror

import (
	"slices"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// noteLeftBehind records the former source of each todo that a rename has skipped.
// Only the renaming request names that source. Without this record, the next sync would
// miss the skipped todo and create a second one.
func (r *run) noteLeftBehind(h *reconcile.History) {
	for _, change := range r.result.Changes {
		if r.query.FormerID == "" || change.Action != provider.ActionSkipped || change.Todo == "" {
			continue
		}
		if at := slices.IndexFunc(h.Rows, func(row reconcile.Record) bool { return row.Todo == change.Todo }); at >= 0 {
			h.Rows[at].Source = r.query.FormerID
		}
	}
}

// resumeRename has the driver look for the todos that the history says were left behind.
func (r *run) resumeRename() {
	for i := range r.query.Rows {
		if row := &r.query.Rows[i]; row.Source != r.query.List.ID {
			if r.leftBehind == nil {
				r.leftBehind = map[string]bool{}
			}
			r.query.FormerID = row.Source
			r.leftBehind[row.Todo] = true
		}
	}
}

// withoutNewSourceTodos leaves out the todos of a new source that has taken the former name.
func (r *run) withoutNewSourceTodos(todos []*reconcile.Todo) []*reconcile.Todo {
	if r.leftBehind == nil {
		return todos
	}
	return slices.DeleteFunc(todos, func(t *reconcile.Todo) bool { return t.Record.Source == r.query.FormerID && !r.leftBehind[t.ID] })
}
