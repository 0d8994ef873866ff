// Package claude reads Claude Code's transcripts and describes its hooks.
package claude

import (
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// Name is the agent's name, and Title the name by which users know it.
const (
	Name  = "claude"
	Title = "Claude Code"
)

// ProjectVariable names the directory in which the session began.
const ProjectVariable = "CLAUDE_PROJECT_DIR"

// Format is a session file, or the output of --output-format stream-json.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Title}, Recognise: recognise, NewReader: func() transcript.Reader { return &reader{} },
		IsIncremental: func(tool string) bool { return isTaskTool(tool) || tool == ExitPlanMode },
		UserWords:     userWords,
	}
}

// WorkTools are the tools with which a step gets done. No event follows a rewind, or an
// approval that clears the context, so only a tool's result can tell the model the steps.
func WorkTools() []string { return []string{"Write", "Edit", "Bash"} }

// Hooks says where the hooks are set, and on which events.
func Hooks() install.Settings {
	return install.Settings{
		Kind: Name, Path: sharedSettings, Sign: "CLAUDE.md", Timeout: 10,
		AtStart: "SessionStart", BeforeTurn: "UserPromptSubmit", AfterTool: "PostToolUse", AfterTurn: "Stop", AfterSubagent: "SubagentStop", AtEnd: "SessionEnd",
		Tools:  append([]string{todoWrite, taskCreate, taskUpdate, ExitPlanMode}, WorkTools()...),
		Client: client(),
	}
}
