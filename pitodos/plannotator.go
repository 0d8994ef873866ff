package pitodos

import (
	"slices"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// withoutExamples leaves out the todos that plannotator made for a list's examples.
func withoutExamples(entries []*entry, list *provider.List, items []reconcile.Item) []*entry {
	if len(list.Examples) == 0 || !slices.ContainsFunc(entries, func(e *entry) bool { return !e.hasBlock }) {
		return entries
	}
	isExample, isStep := map[string]bool{}, map[string]bool{}
	for _, example := range list.Examples {
		text := reconcile.OneLine(example.Text, reconcile.MaxText)
		isExample[text] = true
		isExample[titleOf(example.Number, text, true)] = true
	}
	for i := range items {
		isStep[items[i].Text], isStep[items[i].Alias] = true, true
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		text := e.block.Text
		return !e.hasBlock && (isExample[titleOf(e.tagNumber, text, true)] || isExample[text] && !isStep[text])
	})
}

// markOverwritten finds the todos that plannotator overwrote while it ran an older
// version of the plan. plannotator gives each todo the title and status of the step that
// had its number in that version, and closes the todos beyond that version's last step.
// No person chose those statuses, and keeping them would leave open steps with closed todos.
func markOverwritten(candidates []*reconcile.Candidate, items []reconcile.Item) {
	var known map[string]bool
	highest := 0
	for _, c := range candidates {
		e := entryOf(c)
		if e == nil || c.IsDropped() || c.Last.Kind != provider.Plan {
			continue
		}
		if e.hasBlock && retitled(e, c.Last) == "" {
			continue
		}
		text, numbered := cutNumber(e.title, e.tagNumber)
		identity := match.Identity(text)
		if !numbered || identity == match.Identity(c.Last.Text) {
			continue
		}
		if known == nil {
			known = knownTexts(candidates, items)
		}
		if e.hasBlock && identity == match.Identity(c.Last.Alias) {
			continue
		}
		// A person who keeps the number rewords the title; plannotator puts another step's there.
		isPlannotatorStatus := e.status == reconcile.StatusOpen || e.status == reconcile.StatusDone
		if known[identity] || isPlannotatorStatus && !isRewording(c.Last.Text, text) {
			c.IsOverwritten, highest = true, max(highest, e.tagNumber)
		}
	}
	markRemade(candidates)
	for _, c := range candidates {
		number, closed := c.Last.Number, c.Unreadable != nil
		if e := entryOf(c); e != nil {
			number, closed = e.tagNumber, e.status == reconcile.StatusDropped
		}
		if closed && !c.IsDropped() && (c.WasOverwritten || highest > 0 && number > highest) {
			c.IsOverwritten = true
		}
	}
}

func isRewording(before, after string) bool {
	return match.Pair([]match.Item{{Text: before}}, []match.Item{{Text: after}})[0] != match.None
}

// markRemade marks as overwritten the todos that plannotator made again after pi-todos had
// deleted them. They are done only because their steps were, which may have been reopened since.
func markRemade(candidates []*reconcile.Candidate) {
	deleted := map[int]bool{}
	for _, c := range candidates {
		if c.Todo == nil && c.Unreadable == nil && c.Last.State == provider.Done {
			deleted[c.Last.Number] = true
		}
	}
	for _, c := range candidates {
		if e := entryOf(c); e != nil && !e.hasBlock && !c.IsRemembered && e.status == reconcile.StatusDone && deleted[e.tagNumber] {
			c.IsOverwritten = true
		}
	}
}

func knownTexts(candidates []*reconcile.Candidate, items []reconcile.Item) map[string]bool {
	known := map[string]bool{}
	for _, c := range candidates {
		known[match.Identity(c.Last.Text)] = true
		if e := entryOf(c); e != nil && e.hasBlock {
			known[match.Identity(c.Last.Alias)] = true
		}
	}
	for i := range items {
		known[match.Identity(items[i].Text)] = true
		known[match.Identity(items[i].Alias)] = true
	}
	return known
}
