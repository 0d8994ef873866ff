package reconcile

import (
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// foldDuplicates leaves one candidate for each item that has several todos.
// Todos of equal text are duplicates only if they were made for the same occurrence of
// that text. Otherwise a repeated step was removed, and its notes must not move to the other.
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
			keeper.duplicates = append(keeper.duplicates, c.Todo)
			folded[c] = true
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
// item, and the keys under which later candidates can find c.
func duplicateKeys(c *Candidate, identity string) (own, offered []string) {
	numbered := "\x00number " + strconv.Itoa(c.Last.Number)
	if c.Todo.IsGuessed && !c.IsRemembered {
		// A guessed todo's title does not say whether the text was unique.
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
