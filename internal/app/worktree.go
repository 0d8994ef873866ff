package app

import (
	"context"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/view"
)

// A session can enter another work tree. Its markers then tick that tree's copy of
// its plan, while its list, and the record of which markers are dealt with, stay at home.

// KeepsSession reports whether the plan of a session that began here is only here,
// as an untracked one is, and the work tree that it has entered has none to go on with.
func (a *App) KeepsSession(ctx context.Context, id, entered string) bool {
	r := a.newRun(ctx, showing)
	defer r.closeRepos()
	session, isKnown := sessions.Load(r.state, sessionKey(id))
	if current, _ := r.current(); !isKnown && r.catalog.IsInUse(current.ID) {
		session.Plan = current.ID
	}
	own, there := r.planByID(session.Plan), r.runAt(entered)
	if session.Plan == "" || there == nil || own.Err != nil || !there.planByID(own.ID).IsMissing() {
		return false
	}
	_, hasNone := there.catalog.Current()
	return hasNone != nil || session.FollowsApproval && !r.catalog.IsFinished(own) && there.catalog.Chosen() == ""
}

// HandleAway follows the call that another work tree has handled for a session of this one.
func (a *App) HandleAway(ctx context.Context, ev SessionEvent) (*view.Snapshot, error) {
	ev.Home, ev.ListIsAtHome = "", false
	r := a.newRun(ctx, writing)
	if a.config.DryRun {
		r = a.newRun(ctx, previewing)
	}
	r.hold = r.holdFor(Event{})
	return r.snapshot, r.complete(func(r *run) error {
		heard := map[string]string{}
		for _, m := range r.newMarkers(ev) {
			if ev.Moment != AtTool { // markers are read when the turn ends
				heard[keysOf(m)[0]] = ""
			}
		}
		if err := r.journal.Remember(heard); err != nil {
			return err
		}
		return r.mirrorSession(ev)
	})
}

// isCopyIn reports whether a work tree other than this one has, or had, its own copy of a plan.
func (s *sessionDecider) isCopyIn(tree, plan string) bool {
	return tree != "" && !s.isAsked && project.Resolve(tree) != s.WorkTree && s.repo != nil && s.repo.Tracks(s.ctx, s.planByID(plan).Path)
}

// runAt returns a run that shows this project in the work tree at top, or nil.
func (r *run) runAt(top string) *run {
	if repo := git.At(top); repo != nil && r.repo != nil {
		return r.inWorkTree(repo)
	}
	return nil
}

// loadOfSession returns a session's record here, else the one that it has at home.
func loadOfSession[T any](r *run, kind state.Kind[T], id, home string) (record T, found bool) {
	if record, found = kind.Load(r.state, sessionKey(id)); found || r.runAt(home) == nil {
		return record, found
	}
	return kind.Load(r.runAt(home).state, sessionKey(id))
}

// seenAtHome returns the versions of a plan that a session can have seen before it entered this work tree.
func (s *sessionDecider) seenAtHome(p catalog.Plan, here []*marker.Version) []*marker.Version {
	home := s.runAt(s.Home)
	if home == nil {
		return here
	}
	since := s.session.FirstSeen
	if record, _ := briefings.Load(home.state, sessionKey(s.ID)); record.Plans[p.ID].At.After(since) {
		since = record.Plans[p.ID].At
	}
	there, _ := home.catalog.History(p.ID).Between(since, s.FrozenAt) // it may never have had the plan
	return slices.Concat(there, here)
}

// ShareRepository reports whether two projects are in work trees of one repository.
func ShareRepository(a, b *App) bool {
	return git.AreOneRepository(git.At(a.WorkTree), git.At(b.WorkTree))
}
