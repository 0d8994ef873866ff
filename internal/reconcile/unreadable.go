package reconcile

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/todosync/todosync/provider"
)

// An Unreadable is a file that could not be read as a todo. It is not absent:
// other writers truncate a todo before they write it.
type Unreadable struct {
	ID    string
	Cause error
	// NamesSource is set if what is left of it names the source, and MayBeAnyones if too little is left to tell.
	NamesSource, MayBeAnyones bool
	// WasReread is set once it has been read again under its lock.
	WasReread bool
}

func (u *Unreadable) Error() string {
	if pathErr := new(fs.PathError); errors.As(u.Cause, &pathErr) {
		return pathErr.Err.Error()
	}
	return u.Cause.Error()
}

// ToReread returns the unreadable files that may be this source's todos and have
// not been read a second time.
func (m *Matching) ToReread() (relevant []*Unreadable) {
	unmatched := false
	for i := range m.Updates {
		u := &m.Updates[i]
		unmatched = unmatched || m.NeedsTodo(u) || u.Candidate == nil && u.State != provider.Dropped
	}
	remembered := m.rememberedIDs()
	for id, u := range m.Unreadable {
		if !u.WasReread && (remembered[id] || u.NamesSource || unmatched && u.MayBeAnyones) {
			relevant = append(relevant, u)
		}
	}
	return relevant
}

// HoldBackCreation returns the unreadable files that cannot be told apart from a missing todo.
// If there are any, no todo is created. lackedTodos is from before they were read again.
func (m *Matching) HoldBackCreation(lackedTodos bool) (doubtful []*Unreadable) {
	remembered := m.rememberedIDs()
	for _, id := range slices.Sorted(maps.Keys(m.Unreadable)) {
		u := m.Unreadable[id]
		if !remembered[id] && (u.NamesSource || lackedTodos && u.MayBeAnyones && m.History == nil && len(m.Todos) > 0) {
			doubtful = append(doubtful, u)
		}
	}
	m.unsure = len(doubtful) > 0
	return doubtful
}

func (m *Matching) rememberedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, row := range m.History.rows() {
		ids[row.Todo] = true
	}
	return ids
}
