// Package app does what commands and hooks ask, and prints nothing.
//
// Whatever may change something is an [Event], and [App.Handle] is its one
// pipeline. Whatever only looks, such as [App.Status], reads a [view.Snapshot].
package app

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// How long a command waits unless told otherwise.
const (
	DefaultLockWait  = 2 * time.Second
	DefaultGuardWait = 15 * time.Second
)

// Config is what every command may set.
type Config struct {
	project.Options
	// Plan is the plan to use when a command names none.
	Plan string
	// Here is the user's directory, if it is not the one that the process runs in.
	Here string
	// As is the name under which the caller claims steps, if not the default.
	As        string
	DryRun    bool
	LockWait  time.Duration
	GuardWait time.Duration
	Progress  func(written, total int) `json:"-"`
	// Now is the clock; by default the system's.
	Now func() time.Time `json:"-"`
}

// An App works on one project, as it was found by New. It serves one caller at a time.
type App struct {
	*project.Project
	config Config
	// parsed spares parsing a plan again when its bytes have not changed.
	parsed map[string]*marker.Version
	// checkpoints holds where this process last stopped in each transcript.
	checkpoints map[string][]byte
	// used holds the sources' files that have been looked for, for a watch to follow.
	used map[string]bool
}

// New finds the project. If only its settings are at fault, it returns the error
// together with an App that is good for [App.Delay].
func New(ctx context.Context, config Config) (*App, error) {
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Plan = cmp.Or(config.Plan, config.Getenv("TODOSYNC_PLAN"))
	if config.Plan != "" && len(config.Plans) == 0 {
		config.Plans = []string{config.Plan}
	}
	p, err := project.Find(ctx, config.Options)
	if p == nil {
		return nil, err
	}
	return newApp(p, config), err
}

// Copy returns an App on the same project for another caller.
func (a *App) Copy() *App { return newApp(a.Project, a.config) }

func newApp(p *project.Project, config Config) *App {
	return &App{Project: p, config: config, parsed: map[string]*marker.Version{}, checkpoints: map[string][]byte{}, used: map[string]bool{}}
}

// WithoutProvider returns an App that mirrors nothing, as if every provider were off.
// If the todos can be read, they still tell it which plans are in use.
func (a *App) WithoutProvider(ctx context.Context) *App {
	off, p := *a, *a.Project
	p.Providers = project.Providers{PiState: "off", ReadOnlyPi: cmp.Or(p.Providers.Pi, p.Providers.ReadOnlyPi)}
	off.Project = &p
	if _, err := off.newRun(ctx, showing).sourceNames(provider.Plan); err != nil {
		p.Providers.ReadOnlyPi = nil
	}
	return &off
}
