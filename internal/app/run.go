package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A mode says whether a run reads, previews or writes.
type mode int

const (
	showing    mode = iota // reads the todos
	rehearsing             // checks the input, and mirrors nothing
	previewing             // finds what a sync would change
	writing
)

// A run is one call's work. In the mode writing it holds the guard and the state's lock.
type run struct {
	*App
	ctx      context.Context
	mode     mode
	now      time.Time
	snapshot *view.Snapshot
	hold     hold
	// isChecking is set for the preview that "check" makes.
	isChecking bool
	// isHook is set for a run that may leave unread what has not changed.
	isHook bool

	state       *state.Store
	catalog     *catalog.Catalog
	journal     *journal.Journal
	repo        *git.Repo      // nil outside git
	store       provider.Store // of pi-todos; nil if that is off, or has failed with piErr
	piErr       error
	secondaries []*secondary
	// stateErr says why nothing can be remembered, if that is so.
	stateErr error

	mirrored map[provider.Kind][]provider.Source
	names    map[provider.Kind][]provider.Source
	// lister is a read-only store, for listing sources while store is nil.
	lister      provider.Store
	facts       *planFacts // nil until they are read
	loaded      map[string]*marker.Version
	typed       map[string]catalog.Plan // the plans that the user named, by id
	executing   map[string]bool         // by plan id: whether plannotator executes it
	executingIn map[string]string
	// plannotatorsPlan is the one that plannotator executes, or has executed, in the run's session.
	plannotatorsPlan string
	approvals        map[string]*approval
	// approvedSteps tells the agent the steps of a plan that the run has just saved.
	approvedSteps, approvedPlan string
	// showsClaims is set for a run that reads other work trees' claims.
	showsClaims bool
	claims      *[]claim // this work tree's, once read
	lastClaimAt time.Time
	// assignees holds each todo's own assignee, by its id, since showClaims replaces that in the source.
	assignees map[string]string
	// reuse is set for a run that may show sources as an earlier run has read them.
	reuse *reuse
	// tasks are the items of the session's own list.
	tasks  []provider.Item
	others map[string]*run // by work tree
}

func (a *App) newRun(ctx context.Context, m mode) *run {
	r := &run{
		App: a, ctx: ctx, mode: m, now: a.config.Now(), snapshot: a.emptySnapshot(), state: state.Open(ctx, a.Project), repo: git.At(a.WorkTree),
		mirrored: map[provider.Kind][]provider.Source{}, loaded: map[string]*marker.Version{}, typed: map[string]catalog.Plan{},
		approvals: map[string]*approval{}, others: map[string]*run{}, assignees: map[string]string{}, names: map[provider.Kind][]provider.Source{},
	}
	for _, s := range a.Providers.Secondaries {
		r.secondaries = append(r.secondaries, &secondary{Secondary: s})
	}
	r.snapshot.Notice, r.state.DryRun, r.journal = a.Providers.Notice, m != writing, journal.Open(r.state)
	r.catalog = catalog.New(ctx, catalog.Config{
		Project: a.Project, State: r.state, Repo: r.repo, Now: r.now, Here: cmp.Or(a.config.Here, a.Cwd),
		Mirrored: func() ([]provider.Source, error) { return r.sourceNames(provider.Plan) },
		MirroredSteps: func(id string) []provider.Item {
			if known, _ := r.findMirrored(provider.Plan, id); known != nil {
				return known.List.Items
			}
			return nil
		},
		Claimed: r.plansOfClaims,
		Recall:  r.recallFinished,
		Load:    r.load,
		Other: func(repo *git.Repo) *catalog.Catalog {
			if other := r.inWorkTree(repo); other != nil {
				return other.catalog
			}
			return nil
		},
	})
	return r
}

func (a *App) emptySnapshot() *view.Snapshot {
	return &view.Snapshot{Dir: a.Show(a.Dir), Provider: a.Providers.PiState, Providers: a.providers(), DryRun: a.config.DryRun}
}

// inWorkTree returns a run that shows this project in another work tree, or nil.
func (r *run) inWorkTree(repo *git.Repo) *run {
	other, known := r.others[repo.Top]
	if !known {
		config := r.config
		config.Options = project.Options{Cwd: filepath.Join(repo.Top, r.catalog.RepoPath(".")), Getenv: config.Getenv}
		if a, err := New(r.ctx, config); err == nil {
			other = a.newRun(r.ctx, showing)
		}
		r.others[repo.Top] = other
	}
	return other
}

// otherWorkTrees returns a run for this project in each other work tree that has it.
func (r *run) otherWorkTrees() (others []*run) {
	if r.repo == nil {
		return nil
	}
	for _, repo := range r.repo.OtherWorkTrees() {
		if other := r.inWorkTree(repo); other != nil {
			others = append(others, other)
		}
	}
	return others
}

// do runs work in a mode.
func (a *App) do(ctx context.Context, m mode, work func(*run) error) (*view.Snapshot, error) {
	r := a.newRun(ctx, m)
	return r.snapshot, r.complete(work)
}

// rehearse passes over a failure of pi-todos that the other providers can do without.
func (a *App) rehearse(ctx context.Context, work func(*run) error) (*view.Snapshot, error) {
	return a.do(ctx, rehearsing, func(r *run) error {
		defer func() { r.piErr = nil }()
		return work(r)
	})
}

// write runs a command's work. Where todosync has not written yet it rehearses
// first, so that bad input leaves nothing behind.
func (a *App) write(ctx context.Context, work func(*run) error) (*view.Snapshot, error) {
	if a.config.DryRun {
		return a.do(ctx, previewing, work)
	}
	r := a.newRun(ctx, writing)
	if !r.state.Exists() || a.Providers.Pi != nil && !memory.In(ctx, a.Dir).Exists() {
		if snapshot, err := a.rehearse(ctx, work); err != nil {
			return snapshot, err
		}
	}
	return r.snapshot, r.complete(func(r *run) error {
		r.freezeLeftovers()
		return work(r)
	})
}

// writeInWorkTree is write for work whose state a sandboxed agent must be able to reach. That needs a .pi.
func (a *App) writeInWorkTree(ctx context.Context, work func(*run) error) (*view.Snapshot, error) {
	if pi := filepath.Join(a.Root, ".pi"); !a.config.DryRun && !disk.Exists(pi) {
		if snapshot, err := a.rehearse(ctx, work); err != nil {
			return snapshot, err
		}
		if a.CheckWrite(pi) == nil {
			_ = disk.From(ctx).MkdirAll(pi) // else the state stays in the cache directory
		}
	}
	return a.write(ctx, work)
}

// complete opens the providers, takes the locks that the mode needs, calls work, and releases them.
func (r *run) complete(work func(*run) error) (err error) {
	defer r.closeRepos()
	defer r.closeSecondaries()
	defer func() { err = cmp.Or(r.piErr, err) }()
	if r.Providers.Pi != nil {
		r.store, err = r.Providers.Pi.Open(r.ctx, r.storeOptions(r.mode != writing || r.hold.keepsTodos))
		if err = r.goOnWithoutPi(err); err != nil {
			return err
		}
	}
	if opened := r.store; opened != nil {
		defer func() { err = cmp.Or(err, opened.Close()) }()
		if store, ok := opened.(indexedStore); ok && r.isHook {
			store.TrustIndex()
		}
	}
	if r.mode != writing {
		err = work(r)
		r.dropNumberingWarnings()
		return cmp.Or(err, r.state.Err())
	}
	release, err := r.state.Lock(r.ctx, "lock", r.config.GuardWait)
	switch {
	case err == nil:
		defer release()
	case errors.Is(err, disk.ErrBusy), r.ctx.Err() != nil:
		return err
	default:
		// A sandbox may leave no place for state, and a command must still work.
		r.stateErr, r.state.DryRun = err, true
	}
	r.now = r.config.Now() // later than all that the lock's last holder wrote
	r.catalog.Now = r.now
	err = work(r)
	r.dropNumberingWarnings()
	r.saveFacts()
	r.saveHighestIDs()
	r.collect()
	return cmp.Or(err, r.catalog.Save())
}

func (r *run) storeOptions(isDryRun bool) provider.Options {
	opts := provider.Options{DryRun: isDryRun, GuardWait: r.config.GuardWait, LockWait: r.config.LockWait}
	if !isDryRun {
		opts.Progress = r.config.Progress
	}
	return opts
}

func (r *run) closeRepos() {
	r.repo.Close()
	for _, other := range r.others {
		if other != nil {
			other.closeRepos()
		}
	}
}
