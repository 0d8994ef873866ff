// Package progress decides what is left of a list, and what to do next. It is pure.
package progress

import (
	"fmt"
	"slices"

	"github.com/todosync/todosync/provider"
)

// IsOpen reports whether an item or a sub-step is still to be done.
func IsOpen(item *provider.Item) bool {
	return item.State != provider.Done && item.State != provider.Dropped
}

// IsDue reports whether an item or a sub-step is open and required.
func IsDue(item *provider.Item) bool { return IsOpen(item) && !item.Optional }

// HasWork reports whether an item, or any of its sub-steps, is open and required.
func HasWork(item *provider.Item) bool { return IsDue(item) || firstOf(item.Substeps, IsDue) != nil }

// IsFinished reports whether nothing that is required is open.
func IsFinished(items []provider.Item) bool {
	for i := range items {
		if HasWork(&items[i]) {
			return false
		}
	}
	return true
}

// OfSubsteps returns an item's own progress, as "(3/8)", or "" if it has no sub-steps.
func OfSubsteps(item *provider.Item) string {
	done, total := provider.List{Items: item.Substeps}.Progress()
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("(%d/%d)", done, total)
}

// Work returns what to do next within an item: its first required sub-step that
// is open, else the item itself, else an optional sub-step. It returns nil if all are done.
func Work(item *provider.Item) *provider.Item {
	switch sub := firstOf(item.Substeps, IsDue); {
	case sub != nil:
		return sub
	case IsDue(item):
		return item
	}
	if sub := firstOf(item.Substeps, IsOpen); sub != nil || !IsOpen(item) {
		return sub
	}
	return item
}

// firstOf returns the first sub-step that fits, or nil. If a sub-step nested under that one
// fits too, it returns the nested one, and so on downwards.
func firstOf(substeps []provider.Item, fits func(*provider.Item) bool) (found *provider.Item) {
	for i := range substeps {
		switch sub := &substeps[i]; {
		case found != nil && sub.Depth <= found.Depth:
			return found
		case fits(sub):
			found = sub
		}
	}
	return found
}

// Blockers returns a function that gives the unfinished blockers of any of the items.
func Blockers(items []provider.Item) func(*provider.Item) []int {
	var unfinished map[int]bool
	return func(item *provider.Item) []int {
		if unfinished == nil && len(item.BlockedBy) > 0 {
			unfinished = map[int]bool{}
			for i := range items {
				unfinished[items[i].Number] = IsOpen(&items[i]) || HasWork(&items[i])
			}
		}
		return slices.DeleteFunc(slices.Clone(item.BlockedBy), func(number int) bool { return !unfinished[number] })
	}
}

// Next returns the index of the item to work on, or -1. Of those that are free and
// unblocked, required work comes first, then criteria, then optional work.
func Next(items []provider.Item, isFree func(index int) bool) int {
	blockers, criterion, optional := Blockers(items), -1, -1
	for i := range items {
		switch item := &items[i]; {
		case Work(item) == nil || !isFree(i) || len(blockers(item)) > 0:
		case HasWork(item) && !item.Criterion:
			return i
		case HasWork(item) && criterion < 0:
			criterion = i
		case !HasWork(item) && optional < 0:
			optional = i
		}
	}
	if criterion >= 0 {
		return criterion
	}
	return optional
}
