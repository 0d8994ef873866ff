package reconcile

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/provider"
)

// A Candidate is an item as it was last mirrored, with whatever is left of its todo.
type Candidate struct {
	Last       *Record
	Todo       *Todo // nil if it is gone or unreadable
	Unreadable *Unreadable
	// IsRemembered is set if the history has a row for the todo.
	IsRemembered bool
	// IsOverwritten is for the provider to set, if another mirror has given the todo another
	// item's status. WasOverwritten is set if the last run found that and could not undo it.
	IsOverwritten, WasOverwritten bool
	// IsCollected is for the provider to set, if the todo is gone because it was closed.
	IsCollected bool

	position   int // the number by which candidates are ordered
	duplicates []*Todo
	// earlier holds dropped todos of the same item, whose notes Todo takes over.
	earlier []*Todo
}

// IsDropped reports whether the item had left its source when last mirrored.
func (c *Candidate) IsDropped() bool { return c.Last.State == provider.Dropped }

// candidatesOf lines up a source's todos and the rows of its history. Rows whose
// todo is gone take part, or a collected step could be taken for the rewording
// of a removed one.
func candidatesOf(todos []*Todo, rows []Record, unreadable map[string]*Unreadable) []*Candidate {
	storage := make([]Candidate, 0, len(todos)+len(rows)/8)
	index := make(map[string]int, len(todos))
	for i, t := range todos {
		index[t.ID] = i
		storage = append(storage, Candidate{Last: t.Record, Todo: t, position: t.Record.Number})
	}
	positions := make([]int, len(todos))
	for i := range rows {
		row := &rows[i]
		at, exists := index[row.Todo]
		if !exists {
			if u := unreadable[row.Todo]; u != nil || row.State != provider.Dropped {
				storage = append(storage, Candidate{
					Last: row, Unreadable: u, position: row.Number, IsRemembered: true,
					IsCollected: row.Reason == reasonCollected, WasOverwritten: row.Reason == reasonOverwritten,
				})
			}
			continue
		}
		c := &storage[at]
		c.IsRemembered = true
		c.WasOverwritten = row.Reason == reasonOverwritten
		positions[at] = row.Number
		if c.Todo.IsGuessed {
			last := *row
			last.Alias = c.Last.Text
			c.Last = &last
		} else if row.State == provider.Dropped {
			last := *c.Last
			last.State = provider.Dropped
			c.Last = &last
		}
	}

	// Order by the history's numbers, because an interrupted run leaves old and new numbers
	// mixed in the todos. But a todo that the history lacks, as after a pull, shows that
	// the history is out of date.
	isNewerThanHistory := func(c Candidate) bool { return !c.IsRemembered && !c.Todo.IsGuessed && !c.IsDropped() }
	if !slices.ContainsFunc(storage, isNewerThanHistory) {
		for at, position := range positions {
			if storage[at].IsRemembered {
				storage[at].position = position
			}
		}
	}
	candidates := make([]*Candidate, len(storage))
	for i := range storage {
		candidates[i] = &storage[i]
	}
	slices.SortFunc(candidates, compareCandidates)
	return candidates
}

// compareCandidates puts the live candidates first, by position, and then the dropped ones, newest todo first.
func compareCandidates(a, b *Candidate) int {
	switch {
	case a.IsDropped() != b.IsDropped():
		return compareFalseFirst(a.IsDropped(), b.IsDropped())
	case !a.IsDropped() && a.position != b.position:
		return cmp.Compare(a.position, b.position)
	case a.Todo == nil || b.Todo == nil:
		return cmp.Or(compareFalseFirst(a.Todo == nil, b.Todo == nil), cmp.Compare(a.Last.Todo, b.Last.Todo))
	case a.IsDropped():
		return cmp.Or(cmp.Compare(b.Todo.Created, a.Todo.Created), cmp.Compare(a.position, b.position), cmp.Compare(a.Todo.ID, b.Todo.ID))
	}
	return compareKeepers(a.Todo, b.Todo)
}

// compareKeepers puts first the todo to keep of an item's duplicates. Every clone chooses the same one.
func compareKeepers(a, b *Todo) int {
	return cmp.Or(compareFalseFirst(a.IsMisnamed, b.IsMisnamed), compareFalseFirst(a.IsGuessed, b.IsGuessed), cmp.Compare(a.ID, b.ID))
}

func compareFalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
