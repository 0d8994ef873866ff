package hook

import (
	"context"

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

// SetUp plans what "init --all" does for a hook in some state: it installs a missing hook,
// and turns on --amend for git's. undo holds the todosync arguments that take the change back.
func (k Kind) SetUp(ctx context.Context, site install.Site, state install.State, opts install.Options) (change install.Change, undo string, err error) {
	git, isGit := k.Installer.(install.Git)
	switch {
	case !state.Installed:
		opts.Amend = isGit
		change, err = k.Install(ctx, site, opts)
		return change, "hook uninstall " + k.Name, err
	case isGit:
		change, undo, err = git.AddAmend(ctx, site)
	}
	if undo == "" {
		change.Findings = state.Findings
	}
	return change, undo, err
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
