package web

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
)

// A content is one Board as the page gets it. It never changes. page.d.ts has the same shapes.
type content struct {
	overview []byte
	sources  map[string]*source
	ordered  []*source
}

type overview struct {
	Project  string             `json:"project"`
	Branch   string             `json:"branch,omitempty"`
	Notice   string             `json:"notice,omitempty"`
	Failure  *view.WarningJSON  `json:"failure,omitempty"`
	Warnings []view.WarningJSON `json:"warnings"`
	Sources  []summary          `json:"sources"`
	Waits    []entry            `json:"waits"`
	Found    []foundPlan        `json:"found"`
	Moved    map[string]string  `json:"moved,omitempty"`
	Journal  string             `json:"journal"`
}

type foundPlan struct {
	view.Plan
	Command string `json:"command"`
}

type entry struct {
	ID       string         `json:"id"`
	Time     time.Time      `json:"time,omitzero"`
	Action   journal.Action `json:"action"`
	Plan     string         `json:"plan,omitempty"`
	Address  string         `json:"address,omitempty"`
	By       journal.Writer `json:"by"`
	Reason   string         `json:"reason,omitempty"`
	Marker   string         `json:"marker,omitempty"`
	Remedies []remedy       `json:"remedies,omitempty"`
}

// A remedy is a command, and when to run it.
type remedy struct {
	When    string `json:"when"`
	Command string `json:"command"`
	Plan    string `json:"plan,omitempty"`
}

// newContent takes over the sources of earlier that have not changed. earlier may be nil.
func newContent(board *view.Board, earlier *content) *content {
	c := &content{sources: make(map[string]*source, len(board.Sources))}
	out := overview{
		Project: board.Project, Branch: board.Branch, Notice: board.Notice, Moved: board.Moved, Journal: strconv.FormatUint(board.Journal, 36),
		Warnings: view.NewWarningsJSON(view.FoldWarnings(board.Warnings)), Sources: []summary{}, Waits: entriesOf(board.Waits), Found: []foundPlan{},
	}
	if err := board.Failure; err != nil {
		out.Failure = &view.WarningJSON{Message: err.Error(), Hint: problem.HintOf(err)}
	}
	for _, p := range board.Found {
		out.Found = append(out.Found, foundPlan{p, address.Command("use", p.Name)})
	}
	for _, from := range board.Sources {
		var s *source
		if earlier != nil {
			s = earlier.sources[keyOf(from)]
		}
		if s == nil || s.from != from || s.Name != nameOf(from) {
			s = newSource(from, board.Provider == "pi-todos")
		}
		c.sources[s.Key], c.ordered = s, append(c.ordered, s)
		summary := s.summary
		summary.IsCurrent = from.IsCurrent
		out.Sources = append(out.Sources, summary)
	}
	slices.SortFunc(c.ordered, func(a, b *source) int {
		return cmp.Or(cmp.Compare(finishedLast(a), finishedLast(b)), b.At.Compare(a.At), cmp.Compare(a.Key, b.Key))
	})
	slices.SortFunc(out.Sources, func(a, b summary) int { return cmp.Compare(a.Key, b.Key) })
	c.overview, _ = json.Marshal(out) // only strings, numbers and known times
	return c
}

// knownTime returns zero for a time that cannot be true. A file can have any, even one that JSON cannot hold.
func knownTime(t time.Time) time.Time {
	if t.Year() <= 1970 || t.After(time.Now().AddDate(0, 0, 1)) {
		return time.Time{}
	}
	return t.UTC()
}

func finishedLast(s *source) int {
	if s.IsFinished {
		return 1
	}
	return 0
}

func entriesOf(all []view.Entry) []entry {
	entries := []entry{}
	for _, e := range all {
		out := entry{ID: e.ID, Time: knownTime(e.Time), Action: e.Action, Plan: e.Plan, Address: e.Address, By: e.By, Reason: text.Line(e.Reason), Marker: text.Line(e.Marker)}
		for _, r := range e.Remedies {
			out.Remedies = append(out.Remedies, remedy{"if it means “" + text.WithoutMarkdown(text.Line(r.Text)) + "”", r.Command, r.Plan})
		}
		if len(e.Remedies) > 0 {
			out.Remedies = append(out.Remedies, remedy{When: "to dismiss it", Command: "todosync undo " + text.ShellWord(e.ID)})
		}
		entries = append(entries, out)
	}
	return entries
}
