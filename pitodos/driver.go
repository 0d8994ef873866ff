package pitodos

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/lock"
)

// A driver is the store as [mirror.Driver], with what it knows of the sync that is under way.
type driver struct {
	*store
	isVerbatim bool
	start      time.Time
	notBefore  []time.Time // by item index: the earliest created_at that keeps the todos in order
}

// Review implements [mirror.Driver].
func (d *driver) Review(m *reconcile.Matching) {
	list := &m.Request.List
	d.isVerbatim, d.start = list.Verbatim, d.now().Truncate(time.Millisecond)
	markOverwritten(m.Candidates, m.Items)
	for i := range m.Updates {
		if e := entryOf(m.Updates[i].Candidate); e != nil {
			keepFormerContent(&m.Items[i], list, &list.Items[i], &e.block)
		}
	}
	d.order(m)
}

// entryOf returns nil for a candidate that is nil or has no todo.
func entryOf(c *reconcile.Candidate) *entry {
	if c == nil || c.Todo == nil {
		return nil
	}
	return c.Todo.File.(*entry)
}

// Read implements [mirror.Driver].
func (d *driver) Read(id string) (*reconcile.Todo, *reconcile.Unreadable) {
	e, damaged := d.read(id)
	d.scanned.note(id, e, damaged)
	switch {
	case e != nil:
		return new(e.asTodo()), nil
	case damaged != nil:
		return nil, &damaged.Unreadable
	}
	return nil, nil
}

// WithTodo implements [mirror.Driver].
func (d *driver) WithTodo(id string, work func() error) error {
	err := d.withTodo(id, work)
	if err != nil && !errors.Is(err, lock.ErrHeld) {
		return problem.File("write", d.path(id), err)
	}
	return err
}

// WithNewTodo implements [mirror.Driver]. It draws a random id: ids made from the text
// would make every todo conflict when two branches that both mirrored are merged.
func (d *driver) WithNewTodo(work func(id string) error) error {
	for {
		if id := fmt.Sprintf("%08x", rand.Uint32()); !d.scanned.has(id) {
			d.scanned.taken[id] = true
			return d.WithTodo(id, func() error { return work(id) })
		}
	}
}

// Paths implements [mirror.Driver].
func (d *driver) Paths(id string) (todo, lock string) { return d.path(id), d.lockPath(id) }

func (d *driver) save(t *todo, like fs.FileInfo, isDurable bool) error {
	data := t.encode()
	if len(data) > maxTodoSize {
		return &reconcile.Unreadable{ID: t.id, Cause: errTooLarge}
	}
	err := d.files.Replace(disk.Replacement{Path: d.path(t.id), Data: data, Temp: d.memory.Temp(), Like: like, Durable: isDurable})
	if err == nil {
		d.scanned.written[t.id] = data
	}
	return err
}
