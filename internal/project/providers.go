package project

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/pitodos"
	"github.com/todosync/todosync/provider"
)

// The values of the provider setting, besides the names of the secondary providers.
const (
	autoProvider = "auto"
	piTodos      = "pi-todos"
	noProvider   = "off"
)

// secondaries holds every provider but pi-todos. Each function finds its provider's
// directory for a project, or sets Err.
func secondaries() map[string]func(context.Context, *Project, Options) Secondary {
	return map[string]func(context.Context, *Project, Options) Secondary{
		claudetasks.Name: func(ctx context.Context, p *Project, opts Options) Secondary {
			list, err := claudetasks.Locate(ctx, p.Root, opts.Getenv)
			return Secondary{Name: claudetasks.Name, Program: "Claude Code", Dir: list.Dir, Provider: list, Err: err}
		},
	}
}

// ProviderChoices lists the values that the provider setting takes.
func ProviderChoices() []string {
	return slices.Concat([]string{autoProvider, piTodos}, slices.Sorted(maps.Keys(secondaries())), []string{noProvider})
}

// Providers says whether todos are mirrored, and by what.
type Providers struct {
	// PiState is "pi-todos" if that provider is on, "off" if the setting leaves it out,
	// and "none" if the setting is auto and there is no todo directory.
	PiState string
	// Pi is pi-todos, or nil.
	Pi provider.Provider
	// Secondaries are the other providers that are on. They mirror plans only.
	Secondaries []Secondary
	// Unplaced holds the secondary providers that the setting names, but whose directory was not found.
	Unplaced []Secondary
	// Notice says why nothing is mirrored and how to start, if that is so.
	Notice string
	// ReadOnlyPi is pi-todos if it is off but its directory exists. Callers may only read from it.
	ReadOnlyPi provider.Provider
	// IsPiDetected is true if pi-todos is on because it was detected: no flag, variable or setting chose it.
	IsPiDetected bool
}

// A Secondary is a provider beside pi-todos.
type Secondary struct {
	Name, Dir string
	// Program names the program that shows the provider's todos.
	Program  string
	Provider provider.Provider
	// Err says why the provider's directory was not found.
	Err error
}

// AnyIsOn reports whether any provider is on.
func (p *Providers) AnyIsOn() bool { return p.Pi != nil || len(p.Secondaries) > 0 }

// ProviderNames splits a value of the provider setting into its distinct names, in lower case.
func ProviderNames(value string) (names []string) {
	for name := range strings.SplitSeq(strings.ToLower(value), ",") {
		if name = text.Trim(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// IsOff reports whether a name turns every provider off.
func IsOff(name string) bool {
	return slices.Contains([]string{noProvider, "0", "false", "disabled"}, name)
}

func (p *Project) chooseProviders(ctx context.Context, opts Options) (Providers, error) {
	const plannotatorVariable = "PLANNOTATOR_TODO_PROVIDER"
	chosen := firstSet(
		setting{opts.Provider, "--provider"},
		setting{opts.Getenv("TODOSYNC_PROVIDER"), "TODOSYNC_PROVIDER"},
		setting{p.Settings.TodoProvider, "todoProvider in " + SettingsFile},
		setting{opts.Getenv(plannotatorVariable), plannotatorVariable},
	)
	names, piChoice := ProviderNames(chosen.value), noProvider
	// plannotator's variable may name a provider that only plannotator has.
	isPlannotatorsOwn := chosen.from == plannotatorVariable && !IsOff(chosen.value) && chosen.value != piTodos
	if chosen.value == "" || isPlannotatorsOwn {
		names = []string{autoProvider}
	}
	var placed, unplaced []Secondary
	for _, name := range names {
		switch locate := secondaries()[name]; {
		case locate != nil:
			if s := locate(ctx, p, opts); s.Err == nil {
				placed = append(placed, s)
			} else {
				unplaced = append(unplaced, s)
			}
		case name == autoProvider || name == piTodos:
			if piChoice != piTodos {
				piChoice = name
			}
		case !IsOff(name) || len(names) > 1:
			return Providers{}, setting{name, chosen.from}.unknown("provider", strings.Join(ProviderChoices(), ", "))
		}
	}
	if len(names) == 0 {
		return Providers{}, chosen.unknown("provider", strings.Join(ProviderChoices(), ", "))
	}

	providers, err := p.choosePi(piChoice, chosen, opts)
	switch {
	case err != nil && len(placed) == 0:
		return Providers{}, err
	case err != nil:
		providers = Providers{PiState: piTodos, Pi: brokenProvider{err}}
	case len(placed) > 0:
		providers.Notice = ""
	case len(unplaced) > 0 && providers.Pi == nil:
		providers.Notice = fmt.Sprintf("nothing is mirrored: %v; %s", unplaced[0].Err, problem.HintOf(unplaced[0].Err))
	}
	providers.Secondaries, providers.Unplaced = placed, unplaced
	return providers, nil
}

// PiTodos returns the provider of the todo directory, whether or not it is on.
func (p *Project) PiTodos() provider.Provider {
	todos := pitodos.Provider{Dir: p.Dir, ShortTitles: p.Settings.Titles == shortTitles}
	if !within(p.Root, p.Dir) {
		todos.Root = p.Root
	}
	return todos
}

func (p *Project) choosePi(choice string, chosen setting, opts Options) (Providers, error) {
	todos := p.PiTodos()
	escapes := !p.DirIsNamed && !p.isOwn(p.Dir)
	info, err := os.Stat(p.Dir)
	exists := err == nil

	switch {
	case choice == noProvider:
		providers := Providers{PiState: noProvider, Notice: fmt.Sprintf("nothing is mirrored: %s is %q", chosen.from, chosen.value)}
		if exists && info.IsDir() && !escapes {
			providers.ReadOnlyPi = todos
		}
		return providers, nil
	case choice == autoProvider && !exists && opts.Dir == "" && !os.IsPermission(err):
		return Providers{PiState: "none", Notice: fmt.Sprintf("nothing is mirrored: there is no %s; run \"todosync init\" to start", p.Show(p.Dir))}, nil
	case escapes:
		return Providers{}, problem.New("%s leads out of the project, to %s", DefaultDir, p.Dir).
			Hint("replace the link, or name that directory with --dir or PI_TODO_PATH")
	case exists && !info.IsDir():
		return Providers{}, problem.New("%s is not a directory", p.Show(p.Dir)).Hint("move it away, or name another with --dir")
	}
	return Providers{PiState: piTodos, Pi: todos, IsPiDetected: chosen.value == ""}, nil
}

// A brokenProvider fails when it is opened, so that the secondary providers can still mirror.
type brokenProvider struct{ err error }

func (b brokenProvider) Open(context.Context, provider.Options) (provider.Store, error) {
	return nil, b.err
}
