package marker

import (
	"maps"
	"slices"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/provider"
)

// Implied returns the parents that change when the numbered boxes do, each with the
// sub-step that causes the change. Ticking a parent's last required sub-step ticks
// the parent, and reopening a required sub-step reopens the parent.
func (v *Version) Implied(becomes provider.State, numbers []int) (causes map[int]int) {
	causes = map[int]int{}
	changing := map[int]bool{}
	for _, n := range numbers {
		changing[n] = v.StateOf(n) != "" && v.StateOf(n) != becomes
	}
	isNeeded := func(n int) bool { return !v.Box(n).Optional || v.Box(v.Book.Parent(n)).Optional }
	var staysOpen func(n int) bool
	staysOpen = func(n int) bool {
		return isNeeded(n) && (!changing[n] && progress.IsOpen(&v.Box(n).Item) || slices.ContainsFunc(v.Book.Children(n), staysOpen))
	}
	// A child has a higher number than its parent, so descending order settles each child first.
	causeOf, ancestors := map[int]int{}, map[int]bool{}
	for _, n := range numbers {
		if changing[n] && v.Book.Parent(n) > 0 && isNeeded(n) {
			causeOf[v.Book.Parent(n)] = n
			for up := v.Book.Parent(n); up > 0; up = v.Book.Parent(up) {
				ancestors[up] = true
			}
		}
	}
	for _, parent := range slices.Backward(slices.Sorted(maps.Keys(ancestors))) {
		cause, isOpen := causeOf[parent], progress.IsOpen(&v.Box(parent).Item)
		switch {
		case cause == 0:
			continue
		case changing[parent]:
		case becomes == provider.Open && v.IsDone(parent),
			becomes == provider.Done && isOpen && !slices.ContainsFunc(v.Book.Children(parent), staysOpen):
			changing[parent], causes[parent] = true, cause
		}
		if up := v.Book.Parent(parent); up > 0 && isNeeded(parent) {
			causeOf[up] = cause
		}
	}
	return causes
}
