// Package agent is the table of the coding agents that todosync knows. All else
// about an agent is in the package of its name, so a new agent is one new
// package and one line in [All].
package agent

import (
	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/agent/codex"
	"github.com/todosync/todosync/internal/agent/gemini"
	"github.com/todosync/todosync/internal/agent/opencode"
	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/agent/pi/extension"
	"github.com/todosync/todosync/internal/agent/sigrun"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// An Agent is a program whose sessions todosync can read.
type Agent struct {
	// Name is the word for it in commands, and Title the name by which users know it.
	Name, Title string
	Formats     []transcript.Format
	// Installer sets up its hook. It is nil if there is none.
	Installer install.Installer
	// Nudges is true if its hook takes --nudge.
	Nudges bool
	// Hooks is set if its hooks take one JSON object and give one.
	Hooks *install.Settings
	// BriefsAfter names tools that keep no list, and whose results carry a briefing that is due.
	BriefsAfter []string
	// ProjectVariable, if set, names the directory in which a session began.
	ProjectVariable string
}

// All returns every agent, those with a hook first.
func All() []Agent {
	type formats = []transcript.Format
	return []Agent{
		{Name: pi.Name, Title: pi.Name, Formats: formats{pi.Format()}, Installer: extension.Installer(), Nudges: true},
		withHooks(claude.Hooks(), Agent{
			Name: claude.Name, Title: claude.Title, Formats: formats{claude.Format()}, Nudges: true,
			BriefsAfter: claude.WorkTools(), ProjectVariable: claude.ProjectVariable,
		}),
		withHooks(codex.Hooks(), Agent{Name: codex.Name, Title: codex.Title, Formats: formats{codex.Format(), codex.ExecFormat()}, Nudges: true}),
		withHooks(gemini.Hooks(), Agent{
			Name: gemini.Name, Title: gemini.Title, Formats: formats{gemini.Format()}, Nudges: true,
			BriefsAfter: gemini.WorkTools(),
		}),
		{Name: opencode.Name, Title: opencode.Title, Formats: formats{opencode.Format()}, Installer: opencode.Installer()},
		{Name: sigrun.Name, Title: sigrun.Name, Formats: formats{sigrun.Format()}},
	}
}

func withHooks(hooks install.Settings, a Agent) Agent {
	a.Hooks, a.Installer = &hooks, hooks
	return a
}

// Named returns the agent with a name.
func Named(name string) (Agent, bool) {
	for _, a := range All() {
		if a.Name == name {
			return a, true
		}
	}
	return Agent{}, false
}

// Formats returns the formats of all agents, for [transcript.Options].
func Formats() []transcript.Format {
	var formats []transcript.Format
	for _, a := range All() {
		formats = append(formats, a.Formats...)
	}
	return formats
}
