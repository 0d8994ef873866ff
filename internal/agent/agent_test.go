package agent_test

import (
	"slices"
	"testing"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/transcript"
)

func TestTheTableIsConsistent(t *testing.T) {
	var names []string
	for _, a := range agent.All() {
		names = append(names, a.Name)
		if named, ok := agent.Named(a.Name); !ok || named.Title == "" || a.Formats[0].Name != a.Name {
			t.Errorf("%s: %+v", a.Name, named)
		}
		_, readsCalls := a.Formats[0].NewReader().(transcript.CallReader)
		if readsCalls != (a.Hooks != nil) || readsCalls && (a.Hooks.Kind != a.Name || a.Hooks.BeforeTurn == "" || a.Installer == nil) {
			t.Errorf("%s: its hooks and its reader disagree: %+v", a.Name, a.Hooks)
		}
	}
	if _, ok := agent.Named("git"); ok || !slices.Equal(names[:4], []string{"pi", "claude", "codex", "gemini"}) {
		t.Errorf("the agents are %v", names)
	}
}
