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
package transcript

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/todosync/todosync/provider"
)

// The values of [Call.Format].
const (
	Claude = "claude"
	Codex  = "codex"
	Gemini = "gemini"
)

// The values of [Approval.By].
const (
	ByPlannotator = "plannotator"
	ByPlanMode    = "plan-mode"
	ByClaude      = "claude"
)

// Errors that a caller can tell apart with errors.Is.
var (
	ErrUnknown   = errors.New("it is not a transcript of a known kind")
	ErrNoSession = errors.New("no pi session found")
)

// Options adjust a read.
type Options struct {
	// Leaf is the id of the pi entry that ends the branch; by default the last.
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
	// SessionID names the session if the transcript does not. When it, Pending
	// or PendingText is set, a missing or empty transcript is no error.
	SessionID string
}

// A Call is a tool call as a hook's payload gives it.
type Call struct {
	Format          string // Claude, Codex or Gemini
	ID              string // may be empty
	Tool            string
	Input, Response json.RawMessage
}

// A Session is what the active branch of a transcript amounts to.
type Session struct {
	ID         string // stays the same as the transcript grows
	Cwd        string
	ParentPath string // the session file that this one was forked from

	// HasList is false when there is no list to mirror: change nothing.
	HasList bool
	Items   []provider.Item
	// ListTool is the tool that keeps Items, or else OwnList. Claude Code's
	// Task tools all go by the name TaskUpdate, here and in Activity.
	ListTool string
	// OwnList is the newest snapshot of the list that todosync itself keeps.
	OwnList json.RawMessage

	// Markers are in the order written. Of those with the same Step and
	// AfterApproval only the newest is given, which bounds the checkpoint.
	Markers  []Marker
	Plan     *Approval
	Activity Activity
	Warnings []provider.Warning

	// Checkpoint makes the next read of the same file quick. It is opaque.
	Checkpoint []byte
	// Ahead holds the pending calls that the transcript still lacks. It is opaque.
	Ahead []byte

	format string
}

// A Marker says that a plan's step is done.
type Marker struct {
	Step int
	// Key is unique to this step in this message, among all sessions. It stays
	// the same as the transcript grows, and in forks of a pi session.
	Key string
	// AfterApproval is true if the marker was written while [Session.Plan] was
	// being carried out, so that Step is a position in that plan.
	AfterApproval bool
	// At is the time at which the plan had the numbers that Step is one of: that
	// of the message, or [Approval.Numbered]. It is zero if unknown.
	At time.Time
}

// An Approval is the acceptance of a plan.
type Approval struct {
	By        string
	Key       string // identifies this approval, as a marker's key does
	Path      string // as the agent wrote it; may be empty
	Text      string // as approved; may be empty
	Executing bool
	External  bool // plannotator handed the plan on, and tracks no progress
	// Numbered is when plannotator last took the steps from the file, if it
	// recorded no Text: at the approval and, unless External, at each prompt.
	Numbered time.Time `json:",omitzero"`
}
