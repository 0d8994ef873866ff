// Package gemini reads Gemini CLI's transcripts and describes its hooks.
package gemini

import (
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// Name is the agent's name, and Title the name by which users know it.
const (
	Name  = "gemini"
	Title = "Gemini CLI"
)

// Format is a chat file.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Title}, Recognise: recognise, NewReader: func() transcript.Reader { return &reader{} }, Branch: findBranch,
		UserWords: userWords,
	}
}

// WorkTools are the tools with which a step gets done. No event follows a compression,
// so in the middle of a turn only a tool's result can bring the briefing back.
func WorkTools() []string { return []string{"write_file", "replace", "run_shell_command"} }

// Hooks says where the hooks are set, and on which events.
//
// SessionStart is left out on purpose. At a resume its payload names an empty chat, which
// would make every old marker look new. Without a terminal its context is put before the
// prompt, and a resume then drops that prompt from the history.
func Hooks() install.Settings {
	return install.Settings{
		Kind: Name, Path: projectSettings, Sign: "GEMINI.md", Timeout: 10_000, // milliseconds
		BeforeTurn: "BeforeAgent", AfterTool: "AfterTool", AfterTurn: "AfterAgent",
		Tools:  append([]string{writeTodos, exitPlanMode, trackerCreate, trackerUpdate, trackerLink}, WorkTools()...),
		Client: client(),
	}
}
