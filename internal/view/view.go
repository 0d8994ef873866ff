// Package view holds the [Snapshot] that every output renders: text, JSON, the
// panel and pi's widget.
package view

import (
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Snapshot is the sources as a call found or left them. After a failure it
// holds what was done before it.
type Snapshot struct {
	Dir      string
	Provider string
	// Notice says why nothing is mirrored, if that is so.
	Notice   string
	DryRun   bool
	Sources  []*Source
	Warnings []provider.Warning
	// Remarks are for the user, and are no warnings.
	Remarks []string
	// ForAgent is what the session's model is to be told.
	ForAgent string
	// Waiting counts the markers that wait.
	Waiting int
	// IsDelayed is set if git or an unreadable plan kept the call from finishing its work.
	IsDelayed bool
}

// A Source is a list, and its todos.
type Source struct {
	List provider.List
	provider.Result
	// Path is its file, if it has one.
	Path string
	// Plan is set for a plan.
	Plan *plan.Plan
	// Marked holds the steps that the call was asked to tick, reopen or skip.
	Marked []Marked
	// Wrote is set if the call changed or saved the plan's file.
	Wrote bool
}

// A Marked is a step that a call set, or found already set.
type Marked struct {
	provider.Item
	Becomes provider.State
	Already bool
}

// Add lists a source once, however often the call mirrors it.
func (snapshot *Snapshot) Add(s *Source) {
	warnings := s.Warnings
	if s.Plan != nil {
		warnings = slices.Concat(s.Plan.Warnings, warnings)
	}
	if at := slices.IndexFunc(snapshot.Sources, s.IsSame); at >= 0 {
		earlier := snapshot.Sources[at]
		if !snapshot.DryRun {
			s.Changes = slices.Concat(earlier.Changes, s.Changes)
		}
		s.Wrote, s.Marked, snapshot.Sources[at] = s.Wrote || earlier.Wrote, slices.Concat(earlier.Marked, s.Marked), s
		warnings = slices.DeleteFunc(slices.Clone(warnings), func(w provider.Warning) bool { return slices.Contains(snapshot.Warnings, w) })
	} else {
		snapshot.Sources = append(snapshot.Sources, s)
	}
	snapshot.Warnings = append(snapshot.Warnings, warnings...)
}

// Warn adds an error that stopped nothing. file may be empty.
func (snapshot *Snapshot) Warn(file string, err error) {
	if w := (provider.Warning{File: file, Message: err.Error(), Hint: problem.HintOf(err)}); !slices.Contains(snapshot.Warnings, w) {
		snapshot.Warnings = append(snapshot.Warnings, w)
	}
}

// HasPlan reports whether a plan is listed; for an empty id, any plan.
func (snapshot *Snapshot) HasPlan(id string) bool {
	return slices.ContainsFunc(snapshot.Sources, func(s *Source) bool { return s.Plan != nil && (id == "" || s.List.ID == id) })
}

// IsSame reports whether two are the same source.
func (s *Source) IsSame(other *Source) bool {
	return s.List.Kind == other.List.Kind && s.List.ID == other.List.ID
}

// Next returns the index of the item for a session to work on, or -1.
func (s *Source) Next(session string) int {
	return progress.Next(s.List.Items, func(i int) bool { return s.IsFree(i, session) })
}

// IsFree is false for an item whose todo someone has closed early, or anyone but session has claimed.
func (s *Source) IsFree(index int, session string) bool {
	item, todo := &s.List.Items[index], &s.Todos[index]
	isStruck := s.Plan != nil && s.Plan.Box(item.Number).Struck
	return !isStruck && (!todo.Closed || !progress.IsOpen(item)) && (todo.Assignee == "" || todo.Assignee == session)
}

func (s *Source) hasBox(number int) bool { return s.Plan != nil && s.Plan.Box(number) != nil }

// Line returns the line of the plan that holds a step or a sub-step, or 0.
func (s *Source) Line(number int) int {
	if !s.hasBox(number) {
		return 0
	}
	return s.Plan.Box(number).Line
}

// Lead returns the address with which output shows an item or a sub-step.
func (s *Source) Lead(number int) string {
	if !s.hasBox(number) {
		return strconv.Itoa(number)
	}
	return address.Of(s.Plan).Lead(number)
}

// Title returns that address and a text.
func (s *Source) Title(number int, itemText string) string {
	return address.Title(s.Lead(number), itemText)
}

// Drift returns the changes that show the todos to be out of date. Creating the
// todo of a done item is not one: it may have been collected.
func (s *Source) Drift() []provider.Change {
	done := map[int]bool{}
	for _, item := range s.List.Items {
		done[item.Number] = item.State == provider.Done
	}
	return slices.DeleteFunc(slices.Clone(s.Changes), func(c provider.Change) bool { return c.Todo == "" && done[c.Number] })
}
