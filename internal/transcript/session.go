// Package transcript reads an agent's transcript and reports its newest task
// list, the markers that count, the plan it approved and its recent activity.
//
// Memory does not depend on a transcript's size, and with the checkpoint of an
// earlier read, neither does time. Torn, damaged and unknown entries are passed
// over. A list that is absent or unreadable is never reported as empty.
//
// A read makes the input JSON Lines (convert.go), finds its format (format.go),
// asks the format which lines were undone (branch.go), and replays the rest
// (replay.go) into a state (state.go), which is also the checkpoint.
//
// The package knows no agent. Callers need only [Read], [ReadStream], [Sniff],
// [MentionedPaths] and the types in session.go. The rest is for the packages
// under internal/agent, each of which supplies a [Format].
package transcript

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/provider"
)

// Errors that a caller can tell apart with errors.Is.
var (
	ErrUnknown      = errors.New("it is not a transcript of a known kind")
	ErrUnknownShape = errors.New("of an unknown shape") // said of [Options.Pending]
)

// Options adjust a read.
type Options struct {
	// Formats are the formats that the transcript may have.
	Formats []Format `json:"-"`
	// Leaf is the id of the entry that ends the branch, in a format that has
	// leaves; by default the last.
	Leaf string
	// Checkpoint is [Session.Checkpoint] from an earlier read. One that is
	// stale or damaged costs time, and changes no result.
	Checkpoint []byte

	// Pending is a finished call that the transcript may not hold yet.
	Pending *Call
	// Ahead is [Session.Ahead] from the session's previous hook.
	Ahead []byte
	// PendingText is the last assistant message, which the transcript may not
	// hold yet. Its markers get the keys that they will have once it does.
	PendingText string
	// PendingPrompt is a prompt that the transcript may not hold yet.
	PendingPrompt string
	// ScriptedLists, if set, returns the stored [Session.ScriptedLists] of a session.
	ScriptedLists func(sessionID string) []ScriptedList `json:"-"`
	// TurnID tells apart two turns that end with the same PendingText when there
	// is no transcript's path. It has that effect only together with Ahead.
	TurnID string
	// SessionID names the session if the transcript does not. When it, Pending
	// or PendingText is set, a missing or empty transcript is no error.
	SessionID string

	// path is the file that is read. continuedBy holds the files whose reads led to this one
	// as their base, so that a cycle is noticed.
	path        string
	continuedBy []string
}

// A Call is a tool call as a hook's payload gives it.
type Call struct {
	Format          string // the agent's name
	ID              string // may be empty
	Tool            string
	Input, Response json.RawMessage
}

// A Session is what the active branch of a transcript amounts to.
type Session struct {
	Format     string // the name of the transcript's format
	ID         string // stays the same as the transcript grows
	Cwd        string
	ParentPath string // the session file that this one was forked from
	// IsSubagent is true if the transcript itself says that it is a sub-agent's.
	IsSubagent bool
	// AwaitsModel is true if the branch ends in a prompt or a tool's result, so
	// that a request to the model comes next. Not every format tells.
	AwaitsModel bool
	// AwaitsSubagent is true while a sub-agent runs whose hook calls look like the session's own.
	AwaitsSubagent bool
	// IsReloaded is true if a resume or a rewind has rebuilt the model's context since its
	// last answer. It is set only for an agent that has no usable hook event for that.
	IsReloaded bool

	// Turn is the number of the newest turn. Only the user's prompts begin turns.
	Turn int
	// Compactions changes whenever the model's context loses earlier turns, to a
	// summary or a rewind. Not every format tells.
	Compactions int
	// Mentions are the newest 32 Markdown paths that prompts named, oldest first.
	Mentions []Mention
	// Began and Latest are the times of the first and of the newest prompt or
	// message with a marker. They are zero if no such message has a time.
	Began, Latest time.Time

	// HasList is false when there is no list to mirror: change nothing.
	HasList bool
	Items   []provider.Item
	// ListTool is the tool that keeps Items, or else OwnList. Several tools
	// that keep one list all go by one name, here and in Activity.
	ListTool string
	// Completed holds the keys of the items that the session's own calls completed.
	// Only a format whose lists are shared between agents has it.
	Completed []string
	// Completions holds the calls that completed them.
	Completions []Completion
	// Foreign holds the keys of the items that the session saw and did not create.
	Foreign []string
	// OwnList is the newest snapshot of the list that todosync itself keeps.
	OwnList json.RawMessage

	// Markers are in the order written. For each spelling and approval they hold
	// the newest marker that is no report, and the newest three reports with
	// different words. Markers from before the last four approvals are left out.
	Markers []Marker
	Plan    *Approval
	// JustApproved is true if Plan is the approval that a hook's call or prompt reports.
	JustApproved bool
	Activity     Activity
	Warnings     []provider.Warning

	// Checkpoint makes the next read of the same file quick. It is opaque.
	Checkpoint []byte
	// Ahead holds what hooks have reported and the transcript lacks. It is opaque.
	Ahead []byte
	// ScriptedLists, unless nil, replaces those that are stored for the session.
	ScriptedLists []ScriptedList
}

// A Mention is a Markdown path in a prompt, as the user wrote it.
type Mention struct {
	Path string
	Turn int // the newest turn whose prompt named it
}

// A Marker is a marker with its place in the session.
type Marker struct {
	marker.Marker
	// Key is unique to this marker in this message, among all sessions. It stays
	// the same as the transcript grows, and in forks if the format is portable.
	Key string
	// CopyKey, if set, is what the marker shares with its copies in forks that have another Key.
	CopyKey string `json:",omitzero"`
	Turn    int
	// At is the message's own time, or zero if that is unknown.
	At time.Time `json:",omitzero"`
	// Approval is the key of the approval that was being carried out when the
	// marker was written, or "".
	Approval string `json:",omitzero"`
	// Superseded is true if the marker was written before the newest approval.
	Superseded bool `json:",omitzero"`
	// WorkTree is [Message.WorkTree].
	WorkTree string `json:",omitzero"`
}

// An ApprovalKind says where an approved plan's steps are.
type ApprovalKind string

// The kinds of approval.
const (
	ApprovedFile ApprovalKind = "file" // in the project's file at Path, numbered as plannotator does unless External
	ApprovedText ApprovalKind = "text" // in Text, which is to be saved
	ApprovedList ApprovalKind = "list" // in the session's list
)

// An Approval is the acceptance of a plan.
type Approval struct {
	Kind      ApprovalKind
	Key       string // identifies this approval, as a marker's key does
	Path      string // as the agent wrote it; may be empty
	Text      string // as approved; may be empty
	File      string `json:",omitzero"` // the agent's own file that holds Text, if the transcript does not
	Executing bool
	External  bool // plannotator handed the plan on, and tracks no progress
	// Turn is the turn in which the steps were last taken from the plan. That is
	// at the approval and, for an ApprovedFile that has no Text and is not
	// External, at each later prompt while it is executing.
	Turn int
}
