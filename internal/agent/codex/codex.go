// Package codex reads Codex's transcripts and describes its hooks.
package codex

import (
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// Name is the agent's name, and Title the name by which users know it.
const (
	Name  = "codex"
	Title = "Codex"
)

// Format is a rollout file.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Title}, Recognise: recognise, NewReader: func() transcript.Reader { return &reader{} }, Branch: findBranch,
		Continues: continuationOf, UserWords: userWords,
	}
}

// ExecFormat is the output of "codex exec --json".
func ExecFormat() transcript.Format {
	return transcript.Format{
		Name: "codex-exec", Writers: []string{Title}, Recognise: recogniseExec, NewReader: func() transcript.Reader { return &execReader{} },
	}
}

// Hooks says where the hooks are set, and on which events.
func Hooks() install.Settings {
	return install.Settings{
		Kind: Name, Path: ".codex/hooks.json", Timeout: 10,
		AtStart: "SessionStart", BeforeTurn: "UserPromptSubmit", AfterTool: "PostToolUse", AfterTurn: "Stop", Tools: []string{updatePlan},
		Client: client(),
	}
}
