package pitodos

import (
	"slices"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/provider"
)

// reasonOverwritten marks the history's row of an overwritten todo that had to be
// skipped. The titles that gave plannotator away are restored by the next run.
const reasonOverwritten = "overwritten"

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
		if c.entry.hasBlock && identity == match.Identity(c.last.alias) {
			continue
		}
		// A person who keeps the number rewords the title; plannotator puts another step's there.
		forced := c.entry.status == statusOpen || c.entry.status == statusDone
		if known[identity] || forced && match.Pair([]match.Item{{Text: c.last.text}}, []match.Item{{Text: text}})[0] == match.None {
			overwritten[c], highest = true, max(highest, c.entry.tagNumber)
		}
	}
	markRemade(candidates, overwritten)
	for _, c := range candidates {
		number, closed := c.last.number, c.damaged != nil
		if c.entry != nil {
			number, closed = c.entry.tagNumber, c.entry.status == statusDropped
		}
		if closed && !c.dropped() && (c.suspect || highest > 0 && number > highest) {
			overwritten[c] = true
		}
	}
	return overwritten
}

// markRemade adds the todos that plannotator made in place of collected ones.
// They are done because their steps were, which may have been unticked since.
func markRemade(candidates []*candidate, overwritten map[*candidate]bool) {
	collected := map[int]bool{}
	for _, c := range candidates {
		if c.entry == nil && c.damaged == nil && c.last.state == provider.Done {
			collected[c.last.number] = true
		}
	}
	for _, c := range candidates {
		if e := c.entry; e != nil && !e.hasBlock && !c.remembered && e.status == statusDone && collected[e.tagNumber] {
			overwritten[c] = true
		}
	}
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
