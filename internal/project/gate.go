package project

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/pitodos"
	"github.com/todosync/todosync/provider"
)

// detected is the provider that "auto" looks for.
const detected = "pi-todos"

// providers holds every provider by name. root is empty if dir is inside the project.
func providers(settings Settings) map[string]func(dir, root string) provider.Provider {
	return map[string]func(dir, root string) provider.Provider{
		"pi-todos": func(dir, root string) provider.Provider {
			return pitodos.Provider{Dir: dir, Root: root, ShortTitles: settings.Titles == shortTitles}
		},
	}
}

// ProviderChoices lists the values of the gate.
func ProviderChoices() []string {
	return slices.Concat([]string{"auto"}, slices.Sorted(maps.Keys(providers(Settings{}))), []string{"off"})
}

// A Gate says whether todos are mirrored, and by what.
type Gate struct {
	// Name is the provider's, or "off", or "none" if none was detected.
	Name string
	// Provider is nil if nothing is mirrored; Notice then says why and how to start.
	Provider provider.Provider
	Notice   string
	// Dormant is what was mirrored before the gate was turned off. Only read it.
	Dormant provider.Provider
	// IsDefault is true if the provider was detected, and no setting or variable has spoken.
	IsDefault bool
}

func (p *Project) openGate(opts Options) (Gate, error) {
	const plannotatorVariable = "PLANNOTATOR_TODO_PROVIDER"
	chosen := firstSet(
		setting{opts.Provider, "--provider"},
		setting{opts.Getenv("TODOSYNC_PROVIDER"), "TODOSYNC_PROVIDER"},
		setting{p.Settings.TodoProvider, "todoProvider in " + SettingsFile},
		setting{opts.Getenv(plannotatorVariable), plannotatorVariable},
	)
	sharedBy := ""
	if !within(p.Root, p.Dir) {
		sharedBy = p.Root
	}
	escapes := !p.DirIsNamed && !p.isOwn(p.Dir)
	all := providers(p.Settings)
	info, err := os.Stat(p.Dir)
	exists := err == nil

	name := chosen.value
	switch {
	case slices.Contains([]string{"off", "0", "false", "disabled"}, name):
		gate := Gate{Name: "off", Notice: fmt.Sprintf("nothing is mirrored: %s is %q", chosen.from, name)}
		if exists && info.IsDir() && !escapes {
			gate.Dormant = all[detected](p.Dir, sharedBy)
		}
		return gate, nil
	case all[name] != nil:
	case name != "" && name != "auto" && chosen.from != plannotatorVariable:
		return Gate{}, chosen.unknown("provider", strings.Join(ProviderChoices(), ", "))
	case exists || opts.Dir != "" || os.IsPermission(err):
		name = detected
	default:
		return Gate{Name: "none", Notice: fmt.Sprintf("nothing is mirrored: there is no %s; run \"todosync init\" to start", p.Show(p.Dir))}, nil
	}

	if escapes {
		return Gate{}, problem.New("%s leads out of the project, to %s", DefaultDir, p.Dir).
			Hint("replace the link, or name that directory with --dir or PI_TODO_PATH")
	}
	if exists && !info.IsDir() {
		return Gate{}, problem.New("%s is not a directory", p.Show(p.Dir)).Hint("move it away, or name another with --dir")
	}
	return Gate{Name: name, Provider: all[name](p.Dir, sharedBy), IsDefault: chosen.value == ""}, nil
}
