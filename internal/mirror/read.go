package mirror

import (
	"context"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// Read finds the todo of each item of a list, with the status and assignee that
// it will have once the list is mirrored. It fills in no Changes, writes nothing
// and never waits for a lock, so it suits a store that was opened with DryRun.
func (s *Store) Read(_ context.Context, list provider.List) (provider.Result, error) {
	r, err := s.begin(provider.Request{List: list})
	if err != nil || r.result.Forgotten {
		return r.result, err
	}
	err = r.rereadUnreadable(func(files []*reconcile.Unreadable) error {
		for _, u := range files {
			_, _ = s.driver.Read(u.ID) // a todo that was being written during the scan is usually whole by now
		}
		return nil
	})
	if err != nil {
		return r.result, err
	}
	ops := r.matching.Operations()
	r.reportUntouched(ops)
	for _, skip := range ops.Skips {
		if skip.Unreadable != nil {
			r.warnUnreadable(skip.Unreadable)
		}
	}
	for _, u := range ops.Updates {
		r.report(u.Merge(u.Found()))
	}
	for _, u := range ops.Creates {
		r.report(u.Create(""))
	}
	return r.result, nil
}

// report records an item's todo in the result.
func (r *run) report(w reconcile.Write) { r.result.Todos[w.Item.Index] = w.Result() }

// reportUntouched records the todos that are unreadable or collected.
func (r *run) reportUntouched(ops reconcile.Operations) {
	for _, skip := range ops.Skips {
		if skip.Update != nil && skip.Unreadable != nil {
			r.result.Todos[skip.Update.Index] = provider.Todo{ID: skip.Unreadable.ID}
		}
	}
	for _, u := range ops.Collected {
		r.result.Todos[u.Index] = provider.Todo{Status: reconcile.StatusDone, Closed: true, Diverged: true}
		if r.matching.KeepsCollectedIDs {
			r.result.Todos[u.Index].ID = u.Candidate.Last.Todo
		}
	}
}
