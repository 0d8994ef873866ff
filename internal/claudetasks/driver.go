package claudetasks

import (
	"cmp"
	"errors"
	"strings"

	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A driver is a list as [mirror.Driver], with what it knows of the sync that is under way.
type driver struct {
	*list
	isDryRun bool

	items []provider.Item
	// ids holds the task of each item, by number, and newID the one that is being created.
	ids   map[int]string
	newID string
	// awaited holds the blockers that had no task when one was rendered. hasLateBlocker is set once one gets it.
	awaited        map[int]bool
	hasLateBlocker bool
}

// predictedID stands, in a dry run, for the id of a task that would be created.
const predictedID = "new"

// Find implements [mirror.Driver].
func (d *driver) Find(q mirror.Query) (found mirror.Found, err error) {
	if err := d.scan(); err != nil {
		return found, err
	}
	found.Todos = d.todos(func(t *task) bool { return t.isOf(q.List.Kind, q.List.ID) || t.isOf(q.List.Kind, q.FormerID) })
	found.Unreadable = make(map[string]*reconcile.Unreadable, len(d.unreadable))
	for id, u := range d.unreadable {
		u.NamesSource = strings.Contains(u.content, `"source": `+string(compact(q.List.ID)))
		u.MayBeAnyones = !strings.Contains(u.content, `"source": `)
		found.Unreadable[id] = &u.Unreadable
	}
	return found, nil
}

// All implements [mirror.Driver]. In a list of another shape, the histories still say what was mirrored.
func (d *driver) All(kind provider.Kind) ([]*reconcile.Todo, error) {
	err := d.scan()
	if errors.Is(err, errUnknownShape) {
		return nil, nil
	}
	return d.todos(func(t *task) bool { return t.mark != nil && t.mark.Kind == kind }), err
}

func (d *driver) todos(fits func(*task) bool) (todos []*reconcile.Todo) {
	for _, t := range d.tasks {
		if fits(t) {
			todos = append(todos, t.asTodo())
		}
	}
	return todos
}

// Review implements [mirror.Driver].
func (d *driver) Review(m *reconcile.Matching) {
	d.items, d.ids, d.awaited, d.hasLateBlocker = m.Request.List.Items, map[int]string{}, map[int]bool{}, false
	for i := range m.Updates {
		if c := m.Updates[i].Candidate; c != nil && (c.Todo != nil || c.Unreadable != nil) {
			d.ids[m.Items[i].Number] = c.Last.Todo
		}
		followOwner(&m.Updates[i], ownerOf(&d.items[i]))
	}
	// A plan that was finished before it came here would only fill the panel.
	m.LeavesOutDone, m.KeepsCollectedIDs = len(m.Todos) == 0 && progress.IsFinished(d.items), true
	d.markCollected(m.Candidates)
	for i := range m.Updates {
		if d.isDryRun && m.NeedsTodo(&m.Updates[i]) {
			d.ids[m.Items[i].Number] = predictedID
		}
	}
}

func ownerOf(item *provider.Item) string {
	if !progress.IsOpen(item) {
		return ""
	}
	return text.Line(item.Owner)
}

// followOwner passes on a change of an item's owner. Until then, one that the model has set stays.
func followOwner(u *reconcile.Update, owner string) {
	t := u.Found()
	if t == nil {
		u.Assign = cmp.Or(owner, u.Assign)
		return
	}
	switch last := t.File.(*task).mark.Owner; owner {
	case last:
	case "":
		u.Reassign = provider.Reassignment{From: last}
	default:
		u.Reassign = provider.Reassignment{From: t.Assignee, To: owner}
	}
}

// markCollected tells the tasks that went with a finished list from those that the model deleted.
// Claude Code deletes a list once no task is open, so one that was open beside them rules that out.
func (d *driver) markCollected(candidates []*reconcile.Candidate) {
	oldestOpen := d.highest + d.deletedUpTo + 1
	for id, t := range d.tasks {
		if t.Status != completed {
			oldestOpen = min(oldestOpen, number(id))
		}
	}
	hasOpenSibling := false
	for _, c := range candidates {
		hasOpenSibling = hasOpenSibling || c.IsRemembered && c.Todo != nil && !reconcile.IsClosed(c.Todo.Status)
	}
	for _, c := range candidates {
		id := c.Last.Todo
		isDeleted := number(id) > 0 && number(id) <= d.deletedUpTo && d.tasks[id] == nil && d.unreadable[id] == nil
		c.IsCollected = isDeleted && (c.IsCollected || !hasOpenSibling && number(id) < oldestOpen)
	}
}

// Read implements [mirror.Driver].
func (d *driver) Read(id string) (*reconcile.Todo, *reconcile.Unreadable) {
	_ = d.read(id) // it is noted as unreadable
	if u := d.unreadable[id]; u != nil {
		return nil, &u.Unreadable
	}
	if t := d.tasks[id]; t != nil && t.mark != nil {
		return t.asTodo(), nil
	}
	return nil, nil
}

// WithNewTodo implements [mirror.Driver].
func (d *driver) WithNewTodo(work func(id string) error) error {
	return d.WithTodo("", func() (err error) {
		if d.newID, err = d.nextID(); err != nil {
			return err
		}
		return work(d.newID)
	})
}
