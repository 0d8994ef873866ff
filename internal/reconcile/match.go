package reconcile

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// A Candidate is an item as it was last mirrored, with whatever is left of its todo.
type Candidate struct {
	Last       *Record
	Todo       *Todo // nil if it is gone or unreadable
	Unreadable *Unreadable
	// IsRemembered is set if the history lists it.
	IsRemembered bool
	// IsOverwritten is for the provider to set, if another mirror has given the todo another
	// item's status. WasOverwritten is set if the last run found that and could not undo it.
	IsOverwritten, WasOverwritten bool
	// IsCollected is for the provider to set, if the todo is gone because it was closed.
	IsCollected bool

	position   int
	duplicates []*Todo
	// earlier holds dropped todos of the same item, whose notes it takes over.
	earlier []*Todo
}

// IsDropped reports whether the item had left its source when last mirrored.
func (c *Candidate) IsDropped() bool { return c.Last.State == provider.Dropped }

// candidatesOf lines up a source's todos and the rows of its history. Rows whose
// todo is gone take part, or a collected step could be taken for the rewording
// of a removed one.
func candidatesOf(todos []*Todo, rows []Record, damaged map[string]*Unreadable) []*Candidate {
	storage := make([]Candidate, 0, len(todos)+len(rows)/8)
	index := make(map[string]int, len(todos))
	for i, e := range todos {
		index[e.ID] = i
		storage = append(storage, Candidate{Last: e.Record, Todo: e, position: e.Record.Number})
	}
	positions := make([]int, len(todos))
	for i := range rows {
		row := &rows[i]
		at, exists := index[row.Todo]
		if !exists {
			if u := damaged[row.Todo]; u != nil || row.State != provider.Dropped {
				storage = append(storage, Candidate{
					Last: row, Unreadable: u, position: row.Number, IsRemembered: true,
					IsCollected: row.Reason == reasonCollected, WasOverwritten: row.Reason == reasonOverwritten,
				})
			}
			continue
		}
		c := &storage[at]
		c.IsRemembered, c.WasOverwritten, positions[at] = true, row.Reason == reasonOverwritten, row.Number
		if c.Todo.IsGuessed {
			last := *row
			last.Alias = c.Last.Text
			c.Last = &last
		} else if row.State == provider.Dropped {
			last := *c.Last
			last.State, c.Last = provider.Dropped, &last
		}
	}

	// An interrupted run leaves old and new numbers mixed, while the history's are
	// all of one time. But todos that came from elsewhere are newer than the history.
	if !slices.ContainsFunc(storage, func(c Candidate) bool { return !c.IsRemembered && !c.Todo.IsGuessed && !c.IsDropped() }) {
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

// compareCandidates puts live ones first, in order, and then the last dropped.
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

// compareKeepers ranks the todos of one item alike on every machine.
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

// foldDuplicates leaves one candidate for each item that has several todos.
// Todos of equal text are duplicates only if they were made for the same one of
// those texts: otherwise one's step was removed, and its notes are not the other's.
func foldDuplicates(candidates []*Candidate, items []Item) []*Candidate {
	var todos []*Candidate
	for _, c := range candidates {
		if c.Todo != nil && !c.IsDropped() {
			todos = append(todos, c)
		}
	}
	if !slices.ContainsFunc(todos, func(c *Candidate) bool { return !c.IsRemembered }) {
		return candidates
	}
	surplus := map[string]int{}
	for _, c := range todos {
		surplus[match.Identity(c.Last.Text)]++
	}
	for i := range items {
		if items[i].State != provider.Dropped {
			surplus[match.Identity(items[i].Text)]--
		}
	}

	slices.SortStableFunc(todos, func(a, b *Candidate) int { return compareKeepers(a.Todo, b.Todo) })
	keepers, folded := map[string]*Candidate{}, map[*Candidate]bool{}
	for _, c := range todos {
		identity := match.Identity(c.Last.Text)
		own, offered := duplicateKeys(c, identity)
		at := slices.IndexFunc(own, func(key string) bool { return keepers[key] != nil })
		if at >= 0 && surplus[identity] > 0 {
			keeper := keepers[own[at]]
			keeper.duplicates, folded[c] = append(keeper.duplicates, c.Todo), true
			surplus[identity]--
			continue
		}
		for _, key := range offered {
			if keepers[key] == nil {
				keepers[key] = c
			}
		}
	}
	return slices.DeleteFunc(candidates, func(c *Candidate) bool { return folded[c] })
}

// duplicateKeys returns the keys under which c looks for a todo of the same
// item, and those under which later ones can find it.
func duplicateKeys(c *Candidate, identity string) (own, offered []string) {
	numbered := "\x00number " + strconv.Itoa(c.Last.Number)
	if c.Todo.IsGuessed && !c.IsRemembered {
		// Its title does not say whether the text was unique.
		return []string{identity + numbered, identity}, []string{identity + numbered}
	}
	which := ""
	if c.Last.Nth > 0 {
		which = "\x00" + strconv.Itoa(c.Last.Nth) + match.Identity(c.Last.Heading)
	}
	offered = []string{identity + which, identity + numbered}
	if c.Last.Alias != "" {
		alias := match.Identity(c.Last.Alias)
		offered = append(offered, alias+which, alias+numbered)
	}
	return offered[:1], offered
}

// pair returns the candidate of each item, or nil, and the candidates left over.
func pair(candidates []*Candidate, items []Item) (paired, left []*Candidate) {
	paired, left = pairOnce(candidates, items)
	// After a checkout the history may list todos that others have replaced.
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

// awaitUnreadable gives an item that has an unreadable todo and duplicates of it the unreadable one,
// and takes them all out of left. To drop either now would leave its notes out of the other.
func awaitUnreadable(paired, left []*Candidate) []*Candidate {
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

// reunite gives an item that has returned the notes of all its dropped todos.
// It has several if another mirror made it a new one while it was away.
func reunite(paired, left []*Candidate, items []Item) {
	var earlier map[string][]*Todo
	for i, c := range paired {
		if c == nil || c.Todo == nil || items[i].Nth > 0 || !c.IsDropped() && (!c.Todo.IsGuessed || c.IsRemembered) {
			continue
		}
		if earlier == nil {
			earlier = map[string][]*Todo{}
			for _, d := range left {
				if e := d.Todo; e != nil && e.IsDropped() && e.Record.Nth == 0 && e.Record.Reason != provider.ReasonDuplicate && e.File.Notes() != "" {
					identity := match.Identity(e.Record.Text)
					earlier[identity] = append(earlier[identity], e)
				}
			}
		}
		c.earlier = earlier[match.Identity(items[i].Text)]
	}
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
