package hook

import (
	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/install"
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
	kinds := []Kind{{"git", false, install.Git{}}}
	for _, a := range agent.All() {
		if a.Installer != nil {
			kinds = append(kinds, Kind{a.Name, a.Nudges, a.Installer})
		}
	}
	return kinds
}
