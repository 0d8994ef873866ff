package marker

import (
	"slices"
)

// TickedBetween returns the steps that an address names, if a change of a plan
// ticked any of them, and reports whether all are now done. before may be nil.
func TickedBetween(name string, before, after *Version) (steps []int, allDone bool) {
	wasDone, named := map[int]bool{}, [][]int{}
	for _, seen := range []*Version{before, after} {
		if seen == nil {
			continue
		}
		found, _ := seen.Book.Meanings(name, "")
		for _, m := range found {
			if target := (Candidate{Today: after}).follow(seen, seen.Book.Boxes(m), ""); m.Heading == "" || len(target.OpenSteps()) == 0 {
				named = append(named, target.Steps)
			}
		}
	}
	if before != nil {
		for from, to := range before.Follow(after) {
			wasDone[to] = before.IsDone(from)
		}
	}
	for _, numbers := range named {
		if slices.ContainsFunc(numbers, func(n int) bool { return after.IsDone(n) && !wasDone[n] }) && !allDone {
			steps, allDone = numbers, !slices.ContainsFunc(numbers, func(n int) bool { return !after.IsDone(n) })
		}
	}
	return steps, allDone
}
