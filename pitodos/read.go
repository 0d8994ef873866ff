package pitodos

import (
	"context"

	"github.com/todosync/todosync/provider"
)

// Read finds the todo of each item of a list, with the status and assignee that
// it will have once the list is mirrored. It fills in no Changes, writes nothing
// and never waits for a lock, so it suits a store that was opened with DryRun.
func (s *store) Read(_ context.Context, list provider.List) (provider.Result, error) {
	y, err := s.begin(provider.Request{List: list})
	if err != nil || y.result.Forgotten {
		return y.result, err
	}
	if len(y.damaged) > 0 {
		// A todo that pi was writing during the scan is usually whole by now.
		for _, u := range y.relevantUnreadable() {
			e, _, damaged := y.read(u.id)
			y.note(u.id, e, damaged)
		}
		y.matchAroundUnreadable()
	}
	for _, c := range y.left {
		if c.damaged != nil {
			y.warnUnreadable(c.damaged)
		}
	}
	for i := range y.items {
		y.readTodo(i)
	}
	return y.result, nil
}

// readTodo records the todo of one item in the result.
func (y *syncing) readTodo(i int) {
	item, c := &y.items[i], y.paired[i]
	switch {
	case c != nil && c.damaged != nil:
		y.warnUnreadable(c.damaged)
		if item.state != provider.Dropped {
			y.result.Todos[i].ID = c.damaged.id
		}
	case item.state == provider.Dropped:
	case c != nil && c.entry != nil:
		u := update{desired: item, last: c.last, reset: y.overwritten[c]}
		t := c.entry.todo
		if duplicates := c.absorbed(); len(duplicates) > 0 {
			absorb(&t, duplicates)
		}
		t.status = u.status(c.entry)
		if item.state == provider.Done {
			t.assignee = ""
		}
		y.report(i, &t, c.entry)
	case y.needsTodo(i) && y.unsure == nil:
		y.report(i, &todo{status: statusOf(item.state)}, nil)
	}
}
