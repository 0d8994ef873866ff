// Package view holds the [Snapshot] that every output renders: text, JSON, the
// panel and pi's widget.
package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Snapshot is the sources as a call found or left them. After a failure it
// holds what was done before it.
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
	// Remarks are for the user, and are no warnings.
	Remarks []string
	// Amending holds the plans of which Remarks say whether their ticks went into the commit.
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
	// Result is that of pi-todos.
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
	// Claims has what a todo's assignee does not say, by item number.
	Claims map[int]Claim
	// Reader is the name under which the caller claims steps.
	Reader string

	// IsCurrent is set for the current plan among several sources, in a snapshot that is to be drawn.
	IsCurrent bool
	// Name is set there for a plan with a diverged todo, unless the project has no other plan.
	Name string
	// UsedAt is the newest sign that anyone uses a session or a list, if the call looked for one.
	UsedAt time.Time
	// IsStale is set if that was long ago.
	IsStale bool
	// Agent is the format of a session's transcript, if that has been read.
	Agent string
	// ActiveSince holds, in a Board, when the items and sub-steps in flight began, by their texts.
	ActiveSince map[string]time.Time
}

const (
	// StaleAfter is how long a session or a list goes unused before status folds it.
	StaleAfter = 30 * 24 * time.Hour
	// FewSources is how many folded sources of one sort status names. It counts more.
	FewSources = 3
)

// A Claim says where and since when a step is being worked on, or that it is finished elsewhere.
type Claim struct {
	// WorkTree is the path of another work tree, or empty for this one.
	WorkTree string `json:"workTree,omitempty"`
	// Since is zero for a claim that was made in the todo, as pi makes them.
	Since time.Time     `json:"since,omitzero"`
	Age   time.Duration `json:"-"`
	// IsFinished is set if the step is done or skipped in WorkTree, and open here.
	IsFinished bool `json:"finished,omitempty"`
}

// ClaimOf gives an item's claim as in "claimed by kim 5m ago in ../b", or "".
func (s *Source) ClaimOf(index int) string {
	claim, by := s.Claims[s.List.Items[index].Number], s.Todos[index].Assignee
	words := "claimed by " + text.Shorten(by, 19)
	switch {
	case claim.IsFinished:
		words = "finished"
	case by == "":
		return ""
	case !claim.Since.IsZero():
		words += " " + text.Age(claim.Age) + " ago"
	}
	if claim.WorkTree != "" {
		words += " in " + claim.WorkTree
	}
	return words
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
		s.Secondaries = earlier.Secondaries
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

// NextOwn is Next for someone who holds one step at a time: the Reader's own claim comes first.
func (s *Source) NextOwn() int {
	if own := progress.Next(s.List.Items, func(i int) bool { return s.Todos[i].Assignee != "" && s.IsFree(i, "") }); own >= 0 {
		return own
	}
	return s.Next("")
}

// IsFree is false for an item that is closed early, finished in another work tree, or claimed
// by anyone but session and the Reader.
func (s *Source) IsFree(index int, session string) bool {
	item, todo := &s.List.Items[index], &s.Todos[index]
	isStruck := s.Plan != nil && s.Plan.Box(item.Number).Struck
	isOver := isStruck || (todo.Closed || s.ClosedIn(index) != "") && progress.IsOpen(item) || s.Claims[item.Number].IsFinished
	holder := cmp.Or(todo.Assignee, s.OwnerElsewhere(index))
	return !isOver && (holder == "" || holder == session || holder == s.Reader)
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

// Details returns an item's Markdown, without details that are only its sub-steps' own lines.
func Details(item *provider.Item) string {
	details := item.Details
	if lines := strings.FieldsFunc(details, func(r rune) bool { return r == '\n' }); len(lines) == len(item.Substeps) {
		details = ""
	}
	return strings.Trim(item.SectionText+"\n\n"+details, "\n")
}
