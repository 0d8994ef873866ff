package opencode

import (
	_ "embed" // for the plugin's source
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/install"
)

//go:embed todosync.ts
var source install.TypeScript

const pluginPath = ".opencode/plugins/todosync.ts"

// Installer writes the plugin where OpenCode looks for a project's own.
func Installer() install.Installer {
	return install.File{
		Kind: Name, Path: pluginPath, Code: source, Check: check, TodoToolNote: todoToolNote,
		// The mark must stay as it is, or files that were installed earlier become someone else's.
		Mark:  `Written by "todosync hook install opencode"`,
		Notes: []string{"OpenCode loads it when it next starts"},
	}
}

// Protocol is the version of [Payload]. The plugin outlives the binary that wrote
// it, so a payload only ever gains fields.
const Protocol = 1

// The plugin's events. The answer to any but the last reaches the model.
const (
	EventPrompt    = "prompt"    // the user has sent a prompt, which the session does not hold yet
	EventTool      = "tool"      // the list was written, or a plan approved
	EventCompacted = "compacted" // the first request after a summary is about to be sent
	EventIdle      = "idle"      // a turn has ended
)

// A Payload is what the plugin sends.
type Payload struct {
	Version int    `json:"version"`
	Event   string `json:"event"`
	// Worktree is the directory from which OpenCode gives a plan's path.
	Worktree string      `json:"worktree"`
	Session  sessionInfo `json:"session"`
	// Messages are the session's newest, oldest first: at most Limit, or all if Limit is 0.
	Messages []json.RawMessage `json:"messages"`
	Limit    int               `json:"limit"`
	// Prompt holds the parts of the prompt, and Call the call that has just succeeded.
	Prompt json.RawMessage `json:"prompt"`
	Call   struct {
		ID   string          `json:"callID"`
		Tool string          `json:"tool"`
		Args json.RawMessage `json:"args"`
	} `json:"call"`
	// HadPrompt is set once this OpenCode process has seen a prompt of the session.
	HadPrompt bool `json:"hadPrompt"`
	// IsInformed is set if the model cannot have missed a briefing: a prompt, and each call
	// since, was answered in time and with a context.
	IsInformed bool `json:"isInformed"`
}

type sessionInfo struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	ParentID  string `json:"parentID,omitempty"`
	Time      struct {
		Created int64 `json:"created"`
	} `json:"time"`
	Revert struct {
		MessageID string `json:"messageID"`
	} `json:"revert,omitzero"`
}

// Words returns what the user wrote in the payload's prompt.
func (in Payload) Words() string {
	words, _ := userWords(gjson.ParseBytes(in.Prompt))
	return words
}

// IsApproval reports whether the payload's call is the approval of a plan.
func (in Payload) IsApproval() bool { return in.Call.Tool == planExit }
