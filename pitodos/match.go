package pitodos

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// A candidate is an item as it was last mirrored, with whatever is left of its todo.
type candidate struct {
	last       *record
	entry      *entry      // nil if the todo is gone or unreadable
	damaged    *unreadable // set if it is unreadable
	remembered bool        // the history lists it
	suspect    bool        // the history says that plannotator may have closed it
	position   int
	duplicates []*entry
	// earlier holds dropped todos of the same item, whose notes it takes over.
	earlier []*entry
}

func (c *candidate) dropped() bool { return c.last.state == provider.Dropped }

// absorbed returns the other todos of the item, whose notes its own todo takes over.
func (c *candidate) absorbed() []*entry { return slices.Concat(c.duplicates, c.earlier) }

// candidatesOf lines up a source's todos and the rows of its history. Rows whose
// todo is gone take part, or a collected step could be taken for the rewording
// of a removed one.
func candidatesOf(entries []*entry, rows []record, damaged map[string]*unreadable) []*candidate {
	storage := make([]candidate, 0, len(entries)+len(rows)/8)
	index := make(map[string]int, len(entries))
	for i, e := range entries {
		index[e.id] = i
		storage = append(storage, candidate{last: &e.block.record, entry: e, position: e.block.number})
	}
	positions := make([]int, len(entries))
	for i := range rows {
		row := &rows[i]
		at, exists := index[row.todo]
		if !exists {
			if u := damaged[row.todo]; u != nil || row.state != provider.Dropped {
				storage = append(storage, candidate{last: row, damaged: u, remembered: true, suspect: row.reason == reasonOverwritten, position: row.number})
			}
			continue
		}
		c := &storage[at]
		c.remembered, c.suspect, positions[at] = true, row.reason == reasonOverwritten, row.number
		if !c.entry.hasBlock {
			last := *row
			last.alias = c.last.text
			c.last = &last
		} else if row.state == provider.Dropped {
			last := *c.last
			last.state, c.last = provider.Dropped, &last
		}
	}

	// An interrupted run leaves old and new numbers mixed, while the history's are
	// all of one time. But todos that came from elsewhere are newer than the history.
	if !slices.ContainsFunc(storage, func(c candidate) bool { return !c.remembered && c.entry.hasBlock && !c.dropped() }) {
		for at, position := range positions {
			if storage[at].remembered {
				storage[at].position = position
			}
		}
	}
	candidates := make([]*candidate, len(storage))
	for i := range storage {
		candidates[i] = &storage[i]
	}
	slices.SortFunc(candidates, compareCandidates)
	return candidates
}

// compareCandidates puts live ones first, in order, and then the last dropped.
func compareCandidates(a, b *candidate) int {
	switch {
	case a.dropped() != b.dropped():
		return compareFalseFirst(a.dropped(), b.dropped())
	case !a.dropped() && a.position != b.position:
		return cmp.Compare(a.position, b.position)
	case a.entry == nil || b.entry == nil:
		return cmp.Or(compareFalseFirst(a.entry == nil, b.entry == nil), cmp.Compare(a.last.todo, b.last.todo))
	case a.dropped():
		return cmp.Or(cmp.Compare(b.entry.createdAt, a.entry.createdAt), cmp.Compare(a.position, b.position), cmp.Compare(a.entry.id, b.entry.id))
	}
	return compareKeepers(a.entry, b.entry)
}

// compareKeepers ranks the todos of one item alike on every machine.
func compareKeepers(a, b *entry) int {
	return cmp.Or(compareFalseFirst(!isID(a.id), !isID(b.id)), compareFalseFirst(!a.hasBlock, !b.hasBlock), cmp.Compare(a.id, b.id))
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
func foldDuplicates(candidates []*candidate, items []desired) []*candidate {
	var todos []*candidate
	for _, c := range candidates {
		if c.entry != nil && !c.dropped() {
			todos = append(todos, c)
		}
	}
	if !slices.ContainsFunc(todos, func(c *candidate) bool { return !c.remembered }) {
		return candidates
	}
	surplus := map[string]int{}
	for _, c := range todos {
		surplus[match.Identity(c.last.text)]++
	}
	for i := range items {
		if items[i].state != provider.Dropped {
			surplus[match.Identity(items[i].text)]--
		}
	}

	slices.SortStableFunc(todos, func(a, b *candidate) int { return compareKeepers(a.entry, b.entry) })
	keepers, folded := map[string]*candidate{}, map[*candidate]bool{}
	for _, c := range todos {
		identity := match.Identity(c.last.text)
		own, offered := duplicateKeys(c, identity)
		at := slices.IndexFunc(own, func(key string) bool { return keepers[key] != nil })
		if at >= 0 && surplus[identity] > 0 {
			keeper := keepers[own[at]]
			keeper.duplicates, folded[c] = append(keeper.duplicates, c.entry), true
			surplus[identity]--
			continue
		}
		for _, key := range offered {
			if keepers[key] == nil {
				keepers[key] = c
			}
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return folded[c] })
}

// duplicateKeys returns the keys under which c looks for a todo of the same
// item, and those under which later ones can find it.
func duplicateKeys(c *candidate, identity string) (own, offered []string) {
	numbered := "\x00number " + strconv.Itoa(c.last.number)
	if !c.entry.hasBlock && !c.remembered {
		// Its title does not say whether the text was unique.
		return []string{identity + numbered, identity}, []string{identity + numbered}
	}
	which := ""
	if c.last.nth > 0 {
		which = "\x00" + strconv.Itoa(c.last.nth) + match.Identity(c.last.heading)
	}
	offered = []string{identity + which, identity + numbered}
	if c.last.alias != "" {
		alias := match.Identity(c.last.alias)
		offered = append(offered, alias+which, alias+numbered)
	}
	return offered[:1], offered
}

// pair returns the candidate of each item, or nil, and the candidates left over.
func pair(candidates []*candidate, items []desired) (paired, left []*candidate) {
	paired, left = pairOnce(candidates, items)
	// After a checkout the history may list todos that others have replaced.
	if !slices.ContainsFunc(left, func(c *candidate) bool { return c.entry != nil && !c.remembered && !c.dropped() }) {
		return paired, left
	}
	gone := func(c *candidate) bool { return c != nil && c.entry == nil && c.damaged == nil }
	if !slices.ContainsFunc(paired, gone) {
		return paired, left
	}
	settled := map[*candidate]bool{}
	for _, c := range left {
		settled[c] = c.remembered
	}
	again, left := pairOnce(slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return gone(c) || settled[c] }), items)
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

// reunite gives an item that has returned the notes of all its dropped todos.
// It has several if plannotator made it a new one while it was away.
func reunite(paired, left []*candidate, items []desired) {
	var earlier map[string][]*entry
	for i, c := range paired {
		if c == nil || c.entry == nil || items[i].nth > 0 || !c.dropped() && (c.entry.hasBlock || c.remembered) {
			continue
		}
		if earlier == nil {
			earlier = map[string][]*entry{}
			for _, d := range left {
				if e := d.entry; e != nil && e.dropped() && e.block.nth == 0 && e.block.reason != provider.ReasonDuplicate && e.notes() != "" {
					identity := match.Identity(e.block.text)
					earlier[identity] = append(earlier[identity], e)
				}
			}
		}
		c.earlier = earlier[match.Identity(items[i].text)]
	}
}

func pairOnce(candidates []*candidate, items []desired) (paired, left []*candidate) {
	before, after := make([]match.Item, len(candidates)), make([]match.Item, len(items))
	for i, c := range candidates {
		before[i] = matchItem(c.last)
		before[i].Dropped = c.dropped()
	}
	for i := range items {
		after[i] = matchItem(&items[i].record)
	}
	paired = make([]*candidate, len(items))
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

func matchItem(r *record) match.Item {
	return match.Item{
		Text: r.text, Alias: r.alias, Heading: r.heading, Key: r.key, Details: r.detailsSum(),
		Done: r.state == provider.Done, Repeated: r.nth > 0,
	}
}
