// Package view holds the [Snapshot] that every output renders: text, JSON, the
// terminal and web panels, and pi's widget.
package view

import (
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Snapshot is the sources as a call found or left them. If the call failed, it
// holds what was done until then.
type Snapshot struct {
	Dir      string
	Provider string
	// Notice says why nothing is mirrored, if that is so.
	Notice string
	// Providers lists every provider that is named, if there is one beside pi-todos.
	Providers []Provider
	DryRun    bool
	Sources   []*Source
	Warnings  []provider.Warning
	// Unchanged holds the files of the plans that a hook left out of Sources, unread.
	Unchanged []string
	// Remarks are messages for the user that do not count as warnings.
	Remarks []string
	// Amending holds the ids of the plans whose ticks the git hook tried to put into the
	// commit. Remarks say whether that worked.
	Amending []string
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
	// Result has the source's todos in pi-todos, and Secondaries those in the other providers.
	provider.Result
	Secondaries []Secondary
	// Path is its file, if it has one.
	Path string
	// Plan is set for a plan.
	Plan *plan.Plan
	// Marked holds the steps that the call was asked to tick, reopen or skip.
	Marked []Marked
	// Wrote is set if the call changed or saved the plan's file.
	Wrote bool
	// Claims says where and since when items are claimed, by item number. The todo's assignee says by whom.
	Claims map[int]Claim
	// Reader is the name under which the caller claims steps.
	Reader string

	// IsCurrent is set for the current plan among several sources, in a snapshot that is to be drawn.
	IsCurrent bool
	// Name is the plan's name, for the command that settles a diverged todo. It is set only in
	// a snapshot that is to be drawn, if a todo has diverged and the project has other plans.
	Name string
	// UsedAt is when a session or a list was last used, if the call looked that up.
	UsedAt time.Time
	// IsStale is set if UsedAt is so long ago that the source counts as unused.
	IsStale bool
	// Agent is the format of a session's transcript, if that has been read.
	Agent string
	// ActiveSince holds, in a Board, when the items and sub-steps in flight began, by their texts.
	ActiveSince map[string]time.Time
}

const (
	// StaleAfter is how long a session or a list goes unused before status folds it.
	StaleAfter = 30 * 24 * time.Hour
	// FewSources is the most finished sources that status names. If there are more, it only counts them.
	FewSources = 3
)

// A Marked is a step that a call was asked to change. Already is set if it needed no change.
type Marked struct {
	provider.Item
	Becomes provider.State
	Already bool
}

// Add lists a source and its warnings. If the call mirrors a source again, Add merges the two results.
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
		s.Secondaries = earlier.Secondaries
		s.Wrote = s.Wrote || earlier.Wrote
		s.Marked = slices.Concat(earlier.Marked, s.Marked)
		snapshot.Sources[at] = s
		warnings = slices.DeleteFunc(slices.Clone(warnings), func(w provider.Warning) bool { return slices.Contains(snapshot.Warnings, w) })
	} else {
		snapshot.Sources = append(snapshot.Sources, s)
	}
	snapshot.Warnings = append(snapshot.Warnings, warnings...)
}

// Warn adds, once, a warning for an error that did not stop the call. file may be empty.
func (snapshot *Snapshot) Warn(file string, err error) {
	snapshot.AddWarnings(provider.Warning{File: file, Message: err.Error(), Hint: problem.HintOf(err)})
}

// AddWarnings adds the warnings that the snapshot does not hold yet.
func (snapshot *Snapshot) AddWarnings(warnings ...provider.Warning) {
	for _, w := range warnings {
		if !slices.Contains(snapshot.Warnings, w) {
			snapshot.Warnings = append(snapshot.Warnings, w)
		}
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

// Title returns itemText with the address from Lead before it.
func (s *Source) Title(number int, itemText string) string {
	return address.Title(s.Lead(number), itemText)
}
