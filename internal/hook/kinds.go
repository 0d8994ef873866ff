package hook

import (
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/piext/extension"
)

// A Kind is a program that can call todosync by itself.
type Kind struct {
	Name string
	// Nudges reports whether it takes --nudge.
	Nudges bool
	install.Installer
}

// Kinds lists every kind of hook.
func Kinds() []Kind {
	return []Kind{
		{"git", false, install.Git{}},
		{"pi", true, extension.Installer()},
		{"claude", true, claude().settings},
		{"codex", false, codex().settings},
		{"gemini", false, gemini().settings},
	}
}
