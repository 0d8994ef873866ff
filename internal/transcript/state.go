package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/provider"
)

// A state is what the entries replayed so far amount to. It is stored as JSON
// in checkpoints, so nothing in it may grow with the number of entries, and a
// change to it or to a reader needs a new checkpointVersion.
type state struct {
	Format          string
	Origin          string `json:",omitzero"` // a digest of the first entry
	ID              string `json:",omitzero"`
	Cwd, ParentPath string `json:",omitzero"`

	Offset int64 // where the next entry starts
	Lines  int   // line breaks before Offset
	Tip    int64 // where the last entry that was replayed starts
	// TipIsLast is false if an entry after Tip was passed over.
	TipIsLast bool

	Damaged, FirstDamaged int  `json:",omitzero"` // lines that are not JSON
	Orphaned              bool `json:",omitzero"` // the branch starts at a missing parent

	List    snapshot    `json:",omitzero"`
	Marks   marks       `json:",omitzero"`
	Plan    *Approval   `json:",omitzero"`
	Run     run         `json:",omitzero"`
	Calls   calls       `json:",omitzero"`
	Pi      piState     `json:",omitzero"`
	Claude  claudeState `json:",omitzero"`
	Gemini  geminiState `json:",omitzero"`
	Rewound int64       `json:",omitzero"` // where the last rewind starts
}

// prompt begins a run.
func (s *state) prompt(text string) {
	s.Run.begin(isCheck(text))
}

// approve makes a plan the one that later markers refer to.
func (s *state) approve(plan Approval) {
	s.Plan = &plan
	s.Marks.beginPlan()
}

func (s *state) session(f format, name string) *Session {
	out := &Session{Format: s.Format, ID: s.ID, Cwd: s.Cwd, ParentPath: s.ParentPath, Activity: s.Run.activity()}
	warn := func(line int, hint, message string, args ...any) {
		out.Warnings = append(out.Warnings, provider.Warning{File: name, Line: line, Message: fmt.Sprintf(message, args...), Hint: hint})
	}
	const repair = "restore the transcript from a backup if the list looks wrong"
	if s.Damaged > 0 {
		warn(s.FirstDamaged, repair, "skipped a line that is not JSON (%d in all)", s.Damaged)
	}
	if s.Orphaned {
		warn(0, repair, "the active branch starts at an entry whose parent is missing; what came before it is not read")
	}

	var unreadable int
	out.ListTool = s.List.Tool
	out.Items, unreadable, out.HasList = s.List.items()
	switch {
	case s.List.Shape == shapeScript:
		warn(0, "install the Codex hook, which is given each list as it is set", "the newest list was set by a script, and cannot be read")
	case s.List.Shape != shapeNone && !out.HasList:
		warn(0, "check for a newer todosync", "the newest list from %s is of an unknown shape", s.List.Tool)
	case unreadable > 0:
		warn(0, "give each task a title", "skipped a task that has no title (%d in all)", unreadable)
	}
	if s.Pi.OwnList != "" {
		out.OwnList, out.ListTool = []byte(s.Pi.OwnList), cmp.Or(out.ListTool, ownTool)
	}

	scope := s.ID
	if f.portable {
		scope = ""
	}
	out.Markers = s.Marks.markers(scope)
	if s.Plan != nil {
		out.Plan = s.Plan
		out.Plan.Key = digest(scope, s.Plan.Key)
	}
	return out
}

// digest returns a short name for a sequence of values.
func digest(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprint(hash, part, "\x00")
	}
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

func isCheck(text string) bool { return strings.HasPrefix(text, "[todo check]") }

// A run is the activity since the last prompt, and the tools known so far.
type run struct {
	Number   int             `json:",omitzero"`
	IsCheck  bool            `json:",omitzero"`
	Rounds   int             `json:",omitzero"`
	Message  string          `json:",omitzero"` // the id of the last round's message
	LastCall map[string]int  `json:",omitzero"` // the round of each tool's last call
	Called   map[string]bool `json:",omitzero"`
	Offered  map[string]bool `json:",omitzero"` // nil if no tool set is recorded
}

func (r *run) begin(isCheck bool) {
	*r = run{Number: r.Number + 1, IsCheck: isCheck, Called: r.Called, Offered: r.Offered}
}

// call records a call. Consecutive calls from one message are one round.
func (r *run) call(message, tool string) {
	if message != r.Message || r.Rounds == 0 {
		r.Rounds++
		r.Message = message
	}
	r.touch(tool)
}

// touch records that the current round called tool.
func (r *run) touch(tool string) {
	put(&r.LastCall, tool, r.Rounds)
	put(&r.Called, tool, true)
}

func (r *run) activity() Activity {
	tools := r.Offered
	if tools == nil {
		tools = r.Called
	}
	a := Activity{Rounds: r.Rounds, IsCheck: r.IsCheck}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		if tools[tool] {
			a.Offered = append(a.Offered, tool)
		}
	}
	for tool, round := range r.LastCall {
		put(&a.SinceCall, tool, r.Rounds-round)
	}
	return a
}

// put sets a key in a map that may not exist yet.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
