// Package engine does what the commands ask, and prints nothing: it takes the
// guard, loads sources, ticks plans, syncs, and returns a [Report].
package engine

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/lock"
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
	Plan      string
	DryRun    bool
	LockWait  time.Duration
	GuardWait time.Duration
	Progress  func(written, total int)
}

// An Engine works on one project, as it was found by New.
type Engine struct {
	*project.Project
	config Config
	// parsed spares parsing a plan again when its bytes have not changed.
	parsed map[string]parsedPlan
	// checkpoints holds where this process last stopped in each transcript.
	checkpoints map[string][]byte
	// used holds the sources' files that have been looked for, for a watch to follow.
	used map[string]bool
	// watchedPlan is the one plan that a watch was given, if so.
	watchedPlan string
}

// New finds the project.
func New(ctx context.Context, config Config) (*Engine, error) {
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	if config.Plan = cmp.Or(config.Plan, config.Getenv("TODOSYNC_PLAN")); config.Plan != "" && len(config.Plans) == 0 {
		config.Plans = []string{config.Plan}
	}
	p, err := project.Find(ctx, config.Options)
	if err != nil {
		return nil, err
	}
	return &Engine{Project: p, config: config, parsed: map[string]parsedPlan{}, checkpoints: map[string][]byte{}, used: map[string]bool{}}, nil
}

// A run is one command's time under the guard.
type run struct {
	*Engine
	ctx    context.Context
	report *Report
	dry    bool
	// rehearsal is a dry run that stops short of syncing.
	rehearsal bool

	store      provider.Store // nil with no provider
	dormant    provider.Store
	mirrored   map[provider.Kind][]provider.Source
	cacheGuard *lock.Guard
	state      *state
	executing  map[string]bool // by plan id: whether plannotator executes it
}

// write calls work under the guard, unless this is a dry run. Where todosync has
// not written yet it rehearses first, so that bad input leaves nothing behind.
func (e *Engine) write(ctx context.Context, work func(*run) error) (*Report, error) {
	if e.Gate.Provider != nil && !e.config.DryRun && !memory.In(ctx, e.Dir).Exists() {
		if report, err := e.do(&run{ctx: ctx, dry: true, rehearsal: true}, work); err != nil {
			return report, err
		}
	}
	return e.do(&run{ctx: ctx, dry: e.config.DryRun}, work)
}

// read calls work without the guard, and lets it write nothing.
func (e *Engine) read(ctx context.Context, work func(*run) error) (*Report, error) {
	return e.do(&run{ctx: ctx, dry: true}, work)
}

func (e *Engine) do(r *run, work func(*run) error) (_ *Report, err error) {
	r.Engine, r.mirrored, r.executing = e, map[provider.Kind][]provider.Source{}, map[string]bool{}
	r.report = e.emptyReport()
	r.report.Notice = e.Gate.Notice
	if e.Gate.Provider != nil {
		if r.store, err = r.open(e.Gate.Provider, r.dry); err != nil {
			return r.report, err
		}
		defer func() { err = cmp.Or(err, r.store.Close()) }()
	}
	defer func() {
		if r.cacheGuard != nil {
			err = cmp.Or(err, r.cacheGuard.Release())
		}
	}()
	return r.report, cmp.Or(work(r), r.saveState())
}

func (r *run) open(p provider.Provider, dry bool) (provider.Store, error) {
	opts := provider.Options{DryRun: dry, GuardWait: r.config.GuardWait, LockWait: r.config.LockWait}
	if !dry {
		opts.Progress = r.config.Progress
	}
	return p.Open(r.ctx, opts)
}

// sources lists what is mirrored here, forgotten sources too.
func (r *run) sources(kind provider.Kind) (_ []provider.Source, err error) {
	if known, ok := r.mirrored[kind]; ok {
		return known, nil
	}
	if r.dormant == nil && r.Gate.Dormant != nil {
		if r.dormant, err = r.open(r.Gate.Dormant, true); err != nil {
			return nil, err
		}
	}
	store := cmp.Or(r.store, r.dormant)
	if store == nil {
		return nil, nil
	}
	r.mirrored[kind], err = store.Sources(r.ctx, kind)
	return r.mirrored[kind], err
}

func anyUnforgotten(sources []provider.Source) bool {
	return slices.ContainsFunc(sources, func(s provider.Source) bool { return !s.Forgotten })
}

func (r *run) findMirrored(kind provider.Kind, id string) (*provider.Source, error) {
	known, err := r.sources(kind)
	if at := slices.IndexFunc(known, func(s provider.Source) bool { return s.List.ID == id }); at >= 0 {
		return &known[at], nil
	}
	return nil, err
}

// sync mirrors a loaded source and adds it to the report.
func (r *run) sync(s *Source, req provider.Request) (err error) {
	req.List = s.List
	s.Todos = make([]provider.Todo, len(s.List.Items))
	if r.store != nil && !r.rehearsal {
		s.Result, err = r.store.Sync(r.ctx, req)
	}
	for i := range s.Warnings {
		s.Warnings[i].File = r.Show(s.Warnings[i].File)
	}
	if r.report.add(s); s.Path != "" {
		r.used[s.Path] = true
	}
	switch done, total := s.List.Progress(); {
	case err != nil:
	case s.List.Kind == provider.Session:
		err = r.rememberPath(s)
	case s.Plan != nil && done < total && r.state != nil:
		delete(r.state.Retired, s.List.ID) // it counts again
	}
	return err
}
