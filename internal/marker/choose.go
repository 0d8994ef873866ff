package marker

import (
	"slices"

	"github.com/todosync/todosync/internal/match"
)

// A Reading is one thing that a report may mean.
type Reading struct {
	// Target is equal for readings that lead to the same steps today.
	Target string
	// Text is the text of the step, steps or heading as the writer saw it. It is
	// empty if that version of the plan could not be read.
	Text string
	// Weak is true for a reading that counts only when the words point to it.
	Weak bool
}

// Choose returns the index of the reading that a marker means, given the words
// beside the marker. It returns false if there is a doubt.
func Choose(words string, readings []Reading) (index int, ok bool) {
	said := match.Terms(words)
	fits := func(r Reading) bool {
		return slices.ContainsFunc(match.Terms(r.Text), func(t match.Term) bool { return !t.Generic && slices.Contains(said, t) })
	}
	only := func(counts func(Reading) bool) (int, bool) {
		first := slices.IndexFunc(readings, counts)
		if first < 0 || slices.ContainsFunc(readings, func(r Reading) bool { return counts(r) && r.Target != readings[first].Target }) {
			return 0, false
		}
		return first, true
	}
	if index, ok = only(func(r Reading) bool { return !r.Weak || fits(r) }); ok {
		return index, true
	}
	return only(fits)
}
