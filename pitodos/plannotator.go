package pitodos

import (
	"slices"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// withoutExamples leaves out the todos that plannotator made for a list's examples.
func withoutExamples(entries []*entry, list *provider.List, items []desired) []*entry {
	if len(list.Examples) == 0 || !slices.ContainsFunc(entries, func(e *entry) bool { return !e.hasBlock }) {
		return entries
	}
	isExample, isStep := map[string]bool{}, map[string]bool{}
	for _, example := range list.Examples {
		text := oneLine(example.Text, maxText)
		isExample[text], isExample[titleOf(example.Number, text, true)] = true, true
	}
	for i := range items {
		isStep[items[i].text], isStep[items[i].alias] = true, true
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		text := e.block.text
		return !e.hasBlock && (isExample[titleOf(e.tagNumber, text, true)] || isExample[text] && !isStep[text])
	})
}

// overwrittenByNumber finds the todos that a plannotator running an older
// version of the plan has taken for other steps. It gave each the title and
// status of the step that once had its number, and closed those past its last.
// Those statuses are nobody's decision, and keeping them would strand open steps.
func overwrittenByNumber(candidates []*candidate, items []desired) map[*candidate]bool {
	var known map[string]bool
	overwritten := map[*candidate]bool{}
	highest := 0
	for _, c := range candidates {
		if c.entry == nil || c.dropped() || c.last.kind != provider.Plan || c.entry.hasBlock && retitled(c.entry, c.last) == "" {
			continue
		}
		text, numbered := cutNumber(c.entry.title, c.entry.tagNumber)
		identity := match.Identity(text)
		if !numbered || identity == match.Identity(c.last.text) {
			continue
		}
		if known == nil {
			known = knownTexts(candidates, items)
		}
		if known[identity] && (!c.entry.hasBlock || identity != match.Identity(c.last.alias)) {
			overwritten[c], highest = true, max(highest, c.entry.tagNumber)
		}
	}
	for _, c := range candidates {
		if highest > 0 && c.entry != nil && !c.dropped() && c.entry.tagNumber > highest && c.entry.status == statusDropped {
			overwritten[c] = true
		}
	}
	return overwritten
}

func knownTexts(candidates []*candidate, items []desired) map[string]bool {
	known := map[string]bool{}
	for _, c := range candidates {
		known[match.Identity(c.last.text)] = true
		if c.entry != nil && c.entry.hasBlock {
			known[match.Identity(c.last.alias)] = true
		}
	}
	for i := range items {
		known[match.Identity(items[i].text)], known[match.Identity(items[i].alias)] = true, true
	}
	return known
}
