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
	}
}

// Hooks says where the hooks are set, and on which events.
func Hooks() install.Settings {
	return install.Settings{
		Kind: Name, Path: ".gemini/settings.json", Sign: "GEMINI.md", Timeout: 10_000, // milliseconds
		BeforeTurn: "BeforeAgent", AfterTool: "AfterTool", AfterTurn: "AfterAgent", Tools: []string{writeTodos},
		Client: client(),
	}
}
