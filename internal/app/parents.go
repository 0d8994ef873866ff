package app

import (
	"maps"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// withParents adds an entry and a number for each parent step that changes with the given
// sub-steps. The parents come first. An undo already has entries for its parents.
func withParents(today *marker.Version, entries []journal.Entry, numbers []int) ([]journal.Entry, []int) {
	if entries[0].Action == journal.Undone {
		return entries, numbers
	}
	entryOf := map[int]journal.Entry{}
	for i, n := range numbers {
		if n > len(today.Steps) && entries[i].Action != journal.Ignored {
			entryOf[n] = entries[i]
		}
	}
	causes := today.Implied(entries[0].Becomes, slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n > len(today.Steps) && entryOf[n].ID == "" }))
	parents := slices.Sorted(maps.Keys(causes))
	added := make([]journal.Entry, len(parents))
	for i, parent := range parents {
		cause := entryOf[causes[parent]]
		// The entry has no keys: in another work tree, the parent may have other sub-steps open.
		added[i] = journal.Entry{
			ID: journal.NewID(), Time: cause.Time, Action: cause.Action, By: cause.By, Marker: cause.Marker, Was: today.StateOf(parent), Becomes: cause.Becomes,
			Reason: "it changed with its sub-step " + today.Book.Address(causes[parent]), CausedBy: cause.ID,
		}
	}
	return append(added, entries...), append(parents, numbers...)
}

// mentionOpenSubsteps tells of --all when a step was ticked without its sub-steps.
func (r *run) mentionOpenSubsteps(today *marker.Version, ticked []int) {
	var parents []string
	open := map[int]bool{}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(ticked))) {
		if n == 0 {
			continue
		}
		due := slices.DeleteFunc(today.Book.Descendants(n), func(sub int) bool { return !progress.IsDue(&today.Box(sub).Item) })
		for _, sub := range due {
			open[sub] = true
		}
		if len(due) > 0 {
			parents = append(parents, today.Book.Lead(n))
		}
	}
	if len(parents) == 0 {
		return
	}
	count := strconv.Itoa(len(open)) + " sub-steps stay"
	if len(open) == 1 {
		count = "1 sub-step stays"
	}
	r.snapshot.Remarks = append(r.snapshot.Remarks, count+` open; to tick a step with its sub-steps, run "`+today.Book.Command("done --all", parents...)+`"`)
	r.snapshot.Warnings = slices.DeleteFunc(r.snapshot.Warnings, func(w provider.Warning) bool { return w.Topic == plan.TopicOpenSubsteps && w.File == today.Name })
}
