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
	// Local, if set, installs it in a file that is the user's own.
	Local install.Installer
}

// Kinds lists every kind of hook.
func Kinds() []Kind {
	kinds := []Kind{{Name: "git", Installer: install.Git{}}}
	for _, a := range agent.All() {
		kind := Kind{Name: a.Name, Nudges: a.Nudges, Installer: a.Installer}
		if a.Hooks != nil && a.Hooks.Client.LocalPath != "" {
			kind.Local = a.Hooks.Local()
		}
		if a.Installer != nil {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Clients lists what is known of each agent's settings.
func Clients() (clients []install.Client) {
	for _, a := range agent.All() {
		if a.Hooks != nil {
			clients = append(clients, a.Hooks.Client)
		}
	}
	return clients
}
