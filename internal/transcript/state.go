package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/todosync/todosync/provider"
)

// A State is what the entries replayed so far amount to. It is stored as JSON
// in checkpoints, so nothing in it may grow with the number of entries, and a
// change to it or to a reader needs a new checkpointVersion.
type State struct {
	Format                  string
	Origin                  string `json:",omitzero"` // a digest of the first entry
	ID                      string `json:",omitzero"`
	Cwd, ParentPath         string `json:",omitzero"`
	ParentID                string `json:",omitzero"`
	IsSubagent, AwaitsModel bool   `json:",omitzero"`

	// Ancestor is the session whose file begins a chain of continuations. It
	// scopes the keys of approvals, so that a fork does not save its parent's plan again.
	Ancestor string `json:",omitzero"`

	Offset int64 // where the next entry starts
	Lines  int   // line breaks before Offset
	Tip    int64 // where the last entry that was replayed starts
	// TipIsLast is false if an entry after Tip was passed over.
	TipIsLast bool

	Damaged, FirstDamaged int  `json:",omitzero"` // how many lines are not JSON, and the first one's number
	Orphaned              bool `json:",omitzero"` // the branch starts at a missing parent

	List    RawList   `json:",omitzero"`
	OwnList string    `json:",omitzero"` // JSON
	Markers markerLog `json:",omitzero"`
	Plan    *Approval `json:",omitzero"`
	Turns   turnLog   `json:",omitzero"`
	Run     Run       `json:",omitzero"`
	Calls   Calls     `json:",omitzero"`
	Rewound int64     `json:",omitzero"` // where the last rewind starts; a part of later markers' keys

	Compactions int          `json:",omitzero"`
	Completed   []string     `json:",omitempty"`
	Completions []Completion `json:",omitempty"`
	Foreign     []string     `json:",omitempty"`

	// These are set after the checkpoint is taken. Path is the transcript's, unless it is a stream.
	Path                                     string `json:"-"`
	JustApproved, AwaitsSubagent, IsReloaded bool   `json:"-"`
	reportsScripted                          bool

	// Reader holds what only this format needs to remember.
	Reader Reader
}

// OwnTool is the name of the tool through which todosync keeps an agent's list.
const OwnTool = "tasks"

// Approve makes a plan the one that later markers refer to. The approval's Key
// need only be unique in this session.
func (s *State) Approve(approval Approval) {
	approval.Turn = s.Turns.Count
	s.Plan = &approval
	s.Markers.beginPlan(approval.Key)
}

// EndPlan records that the approved plan is no longer being carried out.
func (s *State) EndPlan() { s.Plan.Executing, s.Markers.Approval = false, "" }

func (s *State) session(f Format, name string) *Session {
	out := &Session{
		Format: s.Format, ID: s.ID, Cwd: s.Cwd, ParentPath: s.ParentPath, IsSubagent: s.IsSubagent, AwaitsModel: s.AwaitsModel,
		Turn: s.Turns.Count, Mentions: s.Turns.Mentions, Began: s.Turns.Began, Latest: s.Turns.Latest, Activity: s.Run.activity(),
		Compactions: s.Compactions, Completed: s.Completed, Completions: s.Completions, Foreign: s.Foreign,
		AwaitsSubagent: s.AwaitsSubagent, IsReloaded: s.IsReloaded,
	}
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
	case s.List.Shape == ShapeScript:
		warn(0, "install the "+strings.Join(f.Writers, " or ")+" hook, which is given each list as it is set", "the newest list was set by a script, and cannot be read")
	case s.List.Shape != ShapeNone && !out.HasList:
		warn(0, "check for a newer todosync", "the newest list from %s is of an unknown shape", s.List.Tool)
	case unreadable > 0:
		warn(0, "give each task a title", "skipped a task that has no title (%d in all)", unreadable)
	}
	if s.OwnList != "" {
		out.OwnList, out.ListTool = []byte(s.OwnList), cmp.Or(out.ListTool, OwnTool)
	}

	scope := s.ID
	if f.Portable {
		scope = ""
	}
	out.Markers = s.Markers.markers(scope, cmp.Or(s.Ancestor, scope))
	if s.Plan != nil {
		out.Plan = s.Plan
		out.Plan.Key = Digest(cmp.Or(s.Ancestor, scope), s.Plan.Key)
	}
	return out
}

// Digest returns a short name for a sequence of values.
func Digest(parts ...any) string {
	text := make([]byte, 0, 128)
	for _, part := range parts {
		switch part := part.(type) { // fmt gives the same text, but slowly
		case string:
			text = append(text, part...)
		case int:
			text = strconv.AppendInt(text, int64(part), 10)
		case int64:
			text = strconv.AppendInt(text, part, 10)
		default:
			text = fmt.Append(text, part)
		}
		text = append(text, 0)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:10])
}

// put sets a key in a map that may not exist yet.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
