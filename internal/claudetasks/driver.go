package claudetasks

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"sync"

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
	found.Todos, err = d.todos(func(from source) bool {
		return from.Kind == q.List.Kind && (from.ID == q.List.ID || from.ID == q.FormerID)
	})
	found.Unreadable = make(map[string]*reconcile.Unreadable, len(d.unreadable))
	for id, u := range d.unreadable {
		u.NamesSource = strings.Contains(u.content, `"source": `+string(compact(q.List.ID)))
		u.MayBeAnyones = !strings.Contains(u.content, `"source": `)
		found.Unreadable[id] = &u.Unreadable
	}
	return found, err
}

// All implements [mirror.Driver].
func (d *driver) All(kind provider.Kind) ([]*reconcile.Todo, error) {
	return d.todosIfKnownShape(func(from source) bool { return from.Kind == kind })
}

// todosIfKnownShape finds none in a list of another shape, whose histories still say what was mirrored.
func (d *driver) todosIfKnownShape(fits func(source) bool) (todos []*reconcile.Todo, err error) {
	if err = d.scan(); err == nil {
		todos, err = d.todos(fits)
	}
	if errors.Is(err, errUnknownShape) {
		return nil, nil
	}
	return todos, err
}

func (d *driver) todos(fits func(source) bool) (todos []*reconcile.Todo, err error) {
	for _, from := range d.sources() {
		if !fits(from) {
			continue
		}
		tasks, err := d.tasksOf(from)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			todos = append(todos, t.asTodo())
		}
	}
	return todos, nil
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
	oldestOpen := sync.OnceValue(d.oldestOpen)
	hasOpenSibling := false
	for _, c := range candidates {
		hasOpenSibling = hasOpenSibling || c.IsRemembered && c.Todo != nil && !reconcile.IsClosed(c.Todo.Status)
	}
	for _, c := range candidates {
		id := c.Last.Todo
		isDeleted := number(id) > 0 && number(id) <= d.deletedUpTo && !d.has(id)
		c.IsCollected = isDeleted && (c.IsCollected || !hasOpenSibling && number(id) < oldestOpen())
	}
}

// oldestOpen is past every id if no task is open.
func (d *driver) oldestOpen() int {
	oldest := math.MaxInt
	for id, t := range d.tasks {
		if t.Status != completed {
			oldest = min(oldest, number(id))
		}
	}
	for _, summaries := range d.unread {
		for _, s := range summaries {
			oldest = min(oldest, cmp.Or(s.OldestOpen, oldest))
		}
	}
	return oldest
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
