package pitodos

import (
	"slices"

	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// Find implements [mirror.Driver].
func (d *driver) Find(q mirror.Query) (found mirror.Found, err error) {
	dir, err := d.scan()
	if err == nil && q.IsThorough {
		err = d.checkAll()
	}
	if err != nil {
		return found, err
	}
	tags := []string{sourceTag(q.List.Kind, q.List.ID)}
	if q.FormerID != "" {
		tags = append(tags, sourceTag(q.List.Kind, q.FormerID))
	}
	if err := d.readOwned(tags, q.Rows); err != nil {
		return found, err
	}
	if found.FormerID = d.restoredOwner(q, tags); found.FormerID != "" {
		tags = append(tags, sourceTag(q.List.Kind, found.FormerID))
		err = d.readOwned(tags, nil)
	}
	found.Todos = asTodos(withoutExamples(d.gather(q, tags), q.List, q.Items))
	found.IsPartial = !dir.isChecked
	found.Unreadable = make(map[string]*reconcile.Unreadable, len(dir.damaged))
	for id, u := range dir.damaged {
		u.NamesSource = slices.ContainsFunc(tags, u.hasTag)
		u.MayBeAnyones = u.mayBeAnyones()
		found.Unreadable[id] = &u.Unreadable
	}
	return found, err
}

// restoredOwner returns the session or list that a source took its todos from, if an undo
// or git has since given the todo files back to that former source. Otherwise it returns "".
// The caller deals with a plan, since git puts back the plan's own file too.
func (d *driver) restoredOwner(q mirror.Query, tags []string) string {
	if q.List.Kind == provider.Plan || q.FormerID != "" {
		return ""
	}
	for _, row := range q.Rows {
		if e := d.scanned.mirrors[row.Todo]; e != nil && e.block.Kind == q.List.Kind && e.owner != tags[0] && d.isOurs(e) {
			return e.block.Source
		}
	}
	return ""
}

// gather collects the todos that have one of a source's tags.
func (d *driver) gather(q mirror.Query, tags []string) []*entry {
	dir, entries := d.scanned, make([]*entry, 0, len(q.Items))
	for _, tag := range slices.Compact(slices.Clone(tags)) {
		for _, e := range dir.owned[tag] {
			if d.isOurs(e) {
				entries = append(entries, e)
			}
		}
	}
	// A todo that has lost both its tags and its block is still known by its id.
	for _, row := range q.Rows {
		if dir.isUnparsed(row.Todo) {
			_, _ = d.Read(row.Todo) // Read records its result in dir
		}
		if e := dir.mirrors[row.Todo]; e != nil && e.owner == "" {
			dir.setOwner(e, tags[0])
			entries = append(entries, e)
		}
	}
	return entries
}
