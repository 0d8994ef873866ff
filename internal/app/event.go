package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
)

// An Event is what one command, hook call or change under a watch brings.
type Event struct {
	// Unattended is set for hooks and watches. They apply each marker once, keep
	// those that have to be delayed, and stay out of git's way.
	Unattended bool
	// ExpectsCleanTree is set after a checkout of files or of a detached commit.
	ExpectsCleanTree bool
	// CheckedOutFrom is the commit that a checkout has left.
	CheckedOutFrom string
	// NoTick closes todos and leaves the plans alone.
	NoTick bool
	// Amend, if set, puts the ticks of Commits into its Head. It holds only for this call.
	Amend *AmendRequest `json:"-"`
	// Plan is the plan that the markers mean, unless --plan names one.
	Plan string

	// Mirror names sources to mirror.
	Mirror *MirrorRequest
	// Steps names steps to tick or reopen.
	Steps *StepRequest
	// Text, Commits and Session hold markers. At most one is set.
	Text    []marker.Marker
	Commits *commits.Batch
	Session *SessionEvent
	// Plans says which other plans to mirror at the end.
	Plans PlanSet
	// IsDrawn is set if the snapshot is for a panel, which leads with the current plan.
	IsDrawn bool
	// Shows picks the plans that the snapshot must hold even if they have not changed. It may be nil.
	Shows func(id string, isFinished bool) bool `json:"-"`
	// IsWatch is set if the snapshot must hold every plan, exactly as its todos are.
	IsWatch bool
}

// A PlanSet names plans by their standing.
type PlanSet int

// The sets of plans.
const (
	NoPlans PlanSet = iota
	PlansInUse
	// PlansInUseOrDefault is PLAN.md, if it has steps, while no plan is in use.
	PlansInUseOrDefault
)

// Handle is the pipeline: it mirrors lists, resolves markers, ticks, writes the
// journal, and mirrors plans. In an unattended call, one part's failure stops no other.
func (a *App) Handle(ctx context.Context, ev Event) (*view.Snapshot, error) {
	if ev.Mirror != nil {
		a.readLongTranscripts(ctx, ev.Mirror.Selection)
	}
	if !ev.Unattended {
		return a.write(ctx, func(r *run) error {
			r.showsClaims = ev.Steps != nil // the summary names the next step
			return r.handle(ev, r.messageOf(ev))
		})
	}
	r := a.newRun(ctx, writing)
	if a.config.DryRun {
		r = a.newRun(ctx, previewing)
	}
	r.isHook, r.catalog.SkipsRepeatedSearch, r.hold = !ev.IsWatch, ev.Commits == nil, r.holdFor(ev)
	own := r.messageOf(ev)
	// The message is saved first, since a busy guard or a kill may end the call.
	isQueued := own.hasNews() && r.enqueue(own) == nil
	r.enqueueCompletions(ev)
	err := r.complete(func(r *run) error { return r.handle(ev, own) })
	if isQueued && !own.isSettled {
		a.freeze(context.WithoutCancel(ctx), own)
		if errors.Is(err, disk.ErrBusy) {
			err = problem.New("%w", err).Hint("the markers are kept, and the next hook applies them")
		}
	}
	return r.snapshot, err
}

func (r *run) handle(ev Event, own *message) (err error) {
	if ev.Mirror != nil {
		if err := cmp.Or(r.mirror(*ev.Mirror), r.failureOfAll()); err != nil {
			return err
		}
		r.mentionUnplaced()
	}
	if ev.Session != nil && ev.Unattended {
		err = cmp.Or(r.mirrorSession(*ev.Session), r.mirrorApproved(own.Speech))
	}
	if ev.Unattended {
		err = cmp.Or(err, r.drain(own))
	} else if ev.Mirror == nil {
		err = r.runCommand(ev, own)
	}
	err = cmp.Or(err, r.mirrorPlans(ev))
	if ev.IsDrawn {
		defer r.markCurrent()
	}
	if ev.Session == nil || !ev.Unattended {
		return err
	}
	hint, failure := r.followTasks(ev)
	err = cmp.Or(err, failure)
	if ev.Session.CanTell {
		err = cmp.Or(err, r.tellAgent(*ev.Session, cmp.Or(r.hintOfReopenedTask(*ev.Session), hint)))
	}
	return err
}

// Delay keeps an event's markers for a later call, and changes nothing else.
func (a *App) Delay(ctx context.Context, ev Event) error {
	r := a.newRun(ctx, showing)
	defer r.closeRepos()
	r.state.DryRun = a.config.DryRun
	own := r.messageOf(ev)
	r.enqueueCompletions(ev)
	if !own.hasNews() {
		return nil
	}
	if err := r.enqueue(own); err != nil {
		return err
	}
	a.freeze(ctx, own)
	return nil
}

// A hold is what git keeps an unattended call from doing. A change to a tracked
// file would stop git's next step, or be lost if the operation is given up.
type hold struct {
	// operation is what git has under way. Plans are then neither ticked nor mirrored.
	operation string
	// keepsPlans forbids ticks, and keepsTodos writing todos.
	keepsPlans, keepsTodos bool
}

func (r *run) holdFor(ev Event) (h hold) {
	if r.repo == nil {
		return h
	}
	// git's own hooks run before git has cleared its state, and have checked for themselves.
	if ev.Commits == nil {
		h.operation = r.repo.Operation(r.ctx)
	}
	// git will not check out again over a change to todos that differ between the commits.
	h.keepsPlans = h.operation != "" || ev.ExpectsCleanTree ||
		ev.CheckedOutFrom != "" && r.Providers.Pi != nil && r.repo.ChangedSince(r.ctx, ev.CheckedOutFrom, r.todosInRepo())
	h.keepsTodos = h.keepsPlans && r.Providers.Pi != nil && r.repo.Tracks(r.ctx, r.Dir)
	r.snapshot.IsDelayed = h.operation != ""
	return h
}

// todosInRepo returns the todo directory's path as commits have it.
func (r *run) todosInRepo() string { return r.catalog.RepoPath(r.Show(r.Dir)) }

// isDetached reports whether git's HEAD is on no branch.
func (a *App) isDetached(ctx context.Context) bool {
	repo := git.At(a.WorkTree)
	return repo != nil && repo.Branch(ctx) == ""
}
