package engine

import (
	"slices"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Report is what a command found and did. After a failure it holds what was
// done before it.
type Report struct {
	Root, Dir string
	Provider  string
	// Notice says why nothing is mirrored, if that is so.
	Notice   string
	DryRun   bool
	Sources  []*Source
	Warnings []provider.Warning
}

// A Source is a list, and the result of mirroring it.
type Source struct {
	List provider.List
	provider.Result
	// Path is its file, if it has one.
	Path string
	// Plan is set for a plan.
	Plan *plan.Plan
	// Marked holds the steps that the command was asked to tick or untick.
	Marked []Marked
	// Wrote reports that the command changed or saved the plan's file.
	Wrote bool

	// Approved reports that this run was the first to see the plan's approval.
	Approved bool

	implied  bool // a session named it, not the user
	warnings []provider.Warning
}

// add lists a source once, however often the run mirrors it.
func (report *Report) add(s *Source) {
	if at := slices.IndexFunc(report.Sources, s.isSame); at >= 0 {
		earlier := report.Sources[at]
		if !report.DryRun {
			s.Changes = slices.Concat(earlier.Changes, s.Changes)
		}
		s.Wrote, s.Approved, report.Sources[at] = s.Wrote || earlier.Wrote, earlier.Approved, s
		s.warnings = slices.DeleteFunc(slices.Clone(s.warnings), func(w provider.Warning) bool { return slices.Contains(earlier.warnings, w) })
	} else {
		report.Sources = append(report.Sources, s)
	}
	report.Warnings = slices.Concat(report.Warnings, s.warnings, s.Warnings)
}

// A Marked is a step that a command set, or found already set.
type Marked struct {
	provider.Item
	Reopened, Already bool
}

// Next returns the index of the first unfinished item whose todo nobody has
// closed, and nobody but session has claimed, or -1.
func (s *Source) Next(session string) int {
	for i, item := range s.List.Items {
		todo := s.Todos[i]
		if IsOpen(item) && !todo.Closed && (todo.Assignee == "" || todo.Assignee == session) {
			return i
		}
	}
	return -1
}

// IsOpen reports whether an item is still to be done.
func IsOpen(item provider.Item) bool {
	return item.State != provider.Done && item.State != provider.Dropped
}

// Line returns the line of the plan that holds an item, or 0.
func (s *Source) Line(number int) int {
	if s.Plan == nil || number < 1 || number > len(s.Plan.Steps) {
		return 0
	}
	return s.Plan.Steps[number-1].Line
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

func (r *run) warn(file string, err error) {
	r.report.Warnings = append(r.report.Warnings, provider.Warning{File: file, Message: err.Error(), Hint: problem.HintOf(err)})
}
