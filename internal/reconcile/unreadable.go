package reconcile

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/todosync/todosync/provider"
)

// An Unreadable is a file that could not be read as a todo. It must not count as missing:
// other writers truncate a todo before they write it.
type Unreadable struct {
	ID    string
	Cause error
	// NamesSource is set if the file's content names the source being mirrored.
	// MayBeAnyones is set if too little content is left to tell which source it belongs to.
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
// If there are any, no todo is created. lackedTodos is what LacksTodos said before the files were read again.
func (m *Matching) HoldBackCreation(lackedTodos bool) (doubtful []*Unreadable) {
	remembered := m.rememberedIDs()
	// Without a history, a file that names no source may be the todo that seems to be missing.
	suspectsAnyFile := lackedTodos && m.History == nil && len(m.Todos) > 0
	for _, id := range slices.Sorted(maps.Keys(m.Unreadable)) {
		u := m.Unreadable[id]
		if !remembered[id] && (u.NamesSource || suspectsAnyFile && u.MayBeAnyones) {
			doubtful = append(doubtful, u)
		}
	}
	m.holdsBackCreation = len(doubtful) > 0
	return doubtful
}

func (m *Matching) rememberedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, row := range m.History.rows() {
		ids[row.Todo] = true
	}
	return ids
}
