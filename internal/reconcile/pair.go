package reconcile

import (
	"slices"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// pair returns the candidate of each item, or nil, and the candidates left over.
func pair(candidates []*Candidate, items []Item) (paired, left []*Candidate) {
	paired, left = pairOnce(candidates, items)
	// After a checkout the history may list todos that others have replaced. If an item got
	// such a row while a new todo is left over, pair again without those rows.
	if !slices.ContainsFunc(left, func(c *Candidate) bool { return c.Todo != nil && !c.IsRemembered && !c.IsDropped() }) {
		return paired, left
	}
	gone := func(c *Candidate) bool { return c != nil && c.Todo == nil && c.Unreadable == nil }
	if !slices.ContainsFunc(paired, gone) {
		return paired, left
	}
	settled := map[*Candidate]bool{}
	for _, c := range left {
		settled[c] = c.IsRemembered
	}
	again, left := pairOnce(slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return gone(c) || settled[c] }), items)
	for i, c := range paired {
		if again[i] == nil && gone(c) {
			again[i] = c
		}
	}
	for _, c := range candidates {
		if settled[c] {
			left = append(left, c)
		}
	}
	return again, left
}

// pairWithUnreadable handles an item that has both an unreadable todo and duplicates of it. It pairs
// the item with the unreadable todo, so that the item is skipped, and returns left without any of them.
// The notes of these todos cannot be merged yet, so none of them may be dropped.
func pairWithUnreadable(paired, left []*Candidate) []*Candidate {
	isDuplicate := func(c, of *Candidate) bool {
		return of.Unreadable != nil && !of.IsDropped() && c.Todo != nil && !c.IsRemembered && !c.IsDropped() &&
			c.Last.Nth == of.Last.Nth && match.Identity(c.Last.Text) == match.Identity(of.Last.Text)
	}
	for i, c := range paired {
		if c == nil || c.IsRemembered && c.Unreadable == nil {
			continue
		}
		if at := slices.IndexFunc(left, func(other *Candidate) bool { return isDuplicate(c, other) }); at >= 0 {
			paired[i], left[at] = left[at], c
		}
		left = slices.DeleteFunc(left, func(other *Candidate) bool { return isDuplicate(other, paired[i]) })
	}
	return left
}

// attachEarlierTodos gives an item that has returned the notes of all its dropped todos.
// An item has several if another mirror made a new todo for it while the first was dropped.
func attachEarlierTodos(paired, left []*Candidate, items []Item) {
	var earlier map[string][]*Todo
	for i, c := range paired {
		if c == nil || c.Todo == nil || items[i].Nth > 0 {
			continue
		}
		isFromOtherMirror := c.Todo.IsGuessed && !c.IsRemembered
		if !c.IsDropped() && !isFromOtherMirror {
			continue
		}
		if earlier == nil {
			earlier = droppedWithNotes(left)
		}
		c.earlier = earlier[match.Identity(items[i].Text)]
	}
}

// droppedWithNotes returns the dropped todos of unique texts that have notes, by the identity of
// their text. It leaves out duplicates, whose notes the kept todo already has.
func droppedWithNotes(candidates []*Candidate) map[string][]*Todo {
	todos := map[string][]*Todo{}
	for _, c := range candidates {
		t := c.Todo
		if t == nil || !t.IsDropped() {
			continue
		}
		if t.Record.Nth == 0 && t.Record.Reason != provider.ReasonDuplicate && t.File.Notes() != "" {
			identity := match.Identity(t.Record.Text)
			todos[identity] = append(todos[identity], t)
		}
	}
	return todos
}

func pairOnce(candidates []*Candidate, items []Item) (paired, left []*Candidate) {
	before, after := make([]match.Item, len(candidates)), make([]match.Item, len(items))
	for i, c := range candidates {
		before[i] = c.Last.matchItem()
		before[i].Dropped = c.IsDropped()
	}
	for i := range items {
		after[i] = items[i].matchItem()
	}
	paired = make([]*Candidate, len(items))
	taken := make([]bool, len(candidates))
	for i, at := range match.Pair(before, after) {
		if at != match.None {
			paired[i], taken[at] = candidates[at], true
		}
	}
	for i, c := range candidates {
		if !taken[i] {
			left = append(left, c)
		}
	}
	return paired, left
}
