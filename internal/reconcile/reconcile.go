// Package reconcile decides what a list's todos are to become. It is pure, and
// knows no provider's files or ids: [Match] pairs items with todos, and
// [Matching.Operations] says what to create, update and drop.
//
// It promises that a todo follows its item through edits, that a status which a
// person has set stays until the item's own state changes, and that the notes of
// a duplicate reach the todo that is kept.
package reconcile

import (
	"slices"

	"github.com/todosync/todosync/provider"
)

// An Input is one source: as it is, as it was last mirrored, and its todos.
type Input struct {
	Request *provider.Request
	// Root names the project where several share the provider's place.
	Root    string
	Items   []Item
	History *History // nil if there is none
	Todos   []*Todo
	// Unreadable holds, by id, the files that may or may not be the source's.
	Unreadable map[string]*Unreadable
}

// IsForgotten reports whether the source is to be left alone unless it is revived.
func (in *Input) IsForgotten() bool {
	if in.History != nil {
		return in.History.Forgotten
	}
	return HistoryFromTodos(in.Todos).Forgotten
}

// A Matching says which todo is which item's.
type Matching struct {
	Input
	Candidates []*Candidate
	// Updates has one entry for each item, in order.
	Updates []Update
	// LeavesOutDone, which a provider may set, gives no new todo to an item that is done.
	LeavesOutDone bool
	// KeepsCollectedIDs, which a provider may set if it never reuses an id, keeps the id of a
	// collected todo in the result and the history.
	KeepsCollectedIDs bool
	// left holds the candidates whose items have left the source.
	left []*Candidate
	// holdsBackCreation is set while a file that may be a todo of this source is unreadable
	// and the history cannot say for which item.
	holdsBackCreation bool
}

// Match pairs a source's items with its todos.
func Match(in Input) *Matching {
	m := &Matching{Input: in, Updates: make([]Update, len(in.Items))}
	numberRepeats(in.Items, in.History.rows())
	m.Candidates = foldDuplicates(candidatesOf(in.Todos, in.History.rows(), in.Unreadable), in.Items)
	paired, left := pair(m.Candidates, in.Items)
	if len(in.Unreadable) > 0 {
		left = pairWithUnreadable(paired, left)
	}
	attachEarlierTodos(paired, left, in.Items)
	m.left = left

	req := in.Request
	reset, closing := setOf(req.Reset), setOf(req.Close)
	for i := range in.Items {
		number := in.Items[i].Number
		m.Updates[i] = Update{
			Item: &in.Items[i], Candidate: paired[i], Reset: reset[number], Close: closing[number],
			Assign: req.Assign, Reassign: req.Reassign[number], Note: req.AddNotes[number],
		}
		if c := paired[i]; c != nil && c.Todo != nil {
			m.Updates[i].Absorbs = slices.Concat(c.duplicates, c.earlier)
		}
	}
	return m
}

func setOf(numbers []int) map[int]bool {
	set := make(map[int]bool, len(numbers))
	for _, n := range numbers {
		set[n] = true
	}
	return set
}

// NeedsTodo reports whether an item that has no todo is to get one. Finished
// work whose todo was collected stays without.
func (m *Matching) NeedsTodo(u *Update) bool {
	c := u.Candidate
	switch {
	case u.State == provider.Dropped, c != nil && (c.Todo != nil || c.Unreadable != nil):
		return false
	case u.Note != "":
		return true
	case u.State == provider.Done:
		return c == nil && (m.History != nil || len(m.Todos) == 0) && !m.LeavesOutDone
	}
	return !u.staysCollected()
}

// LacksTodos reports whether any todo is to be created.
func (m *Matching) LacksTodos() bool {
	for i := range m.Updates {
		if m.NeedsTodo(&m.Updates[i]) {
			return true
		}
	}
	return false
}
