package app

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A claim is one work tree's newest record of who works on a step. Each work tree writes its
// own claims and reads the others', and of one step's claims the newest counts. pi claims a
// step by setting only its todo's assignee; such a bare assignee counts if the step has no claim.
type claim struct {
	journal.Step
	// By is empty for a release.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at"`
	// Todo is the todo that was assigned to By. If its assignee has changed, someone has ended the claim in pi.
	Todo string `json:"todo,omitempty"`
	// Over is the holder whose claim this one ended. Other work trees' todos may still name that holder.
	Over string `json:"over,omitempty"`
}

var claims = state.Kind[[]claim]{Name: "claims", Version: 1}

// keepLostClaim is how long a claim waits for its step to come back into the plan.
const keepLostClaim = 30 * 24 * time.Hour

// A placedClaim is a claim, or a bare assignee, in the work tree of a run.
type placedClaim struct {
	claim
	in *run
}

// claimant returns the name under which the caller claims steps.
func (r *run) claimant() string {
	env := r.config.Getenv
	return cmp.Or(r.config.As, env("PI_SESSION_ID"), env("CLAUDE_CODE_SESSION_ID"), env("CODEX_THREAD_ID"), r.workTreeName())
}

func (r *run) workTreeName() string {
	if r.repo != nil && r.repo.IsLinked() {
		return "work tree " + filepath.Base(r.repo.Dir)
	}
	return "main work tree"
}

func (r *run) ownClaims() []claim {
	if r.claims == nil {
		stored, _ := claims.Load(r.state, "")
		r.claims = &stored
	}
	return *r.claims
}

// plansOfClaims returns the ids of the plans that this work tree's claims are on.
func (r *run) plansOfClaims() (ids []string) {
	for _, c := range r.ownClaims() {
		if id := r.planOf(c.Step).ID; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r *run) saveClaims(all []claim) error {
	if slices.Equal(all, r.ownClaims()) {
		return nil
	}
	r.claims = &all
	if len(all) == 0 {
		return claims.Remove(r.state, "")
	}
	return claims.Save(r.state, "", all)
}

// detachClaims keeps the claims on todos that were dropped. A drop clears the assignee, which would pass for a release.
func (r *run) detachClaims(changes []provider.Change) error {
	dropped := map[string]bool{}
	for _, change := range changes {
		if change.Action == provider.ActionDropped {
			dropped[change.Todo] = true
		}
	}
	if len(dropped) == 0 || r.mode != writing {
		return nil
	}
	all := slices.Clone(r.ownClaims())
	for i := range all {
		if dropped[all[i].Todo] {
			all[i].Todo = ""
		}
	}
	return r.saveClaims(all)
}

// mayBeOn reports whether a claim is on a plan, or may be: if another plan has taken
// the claim's path, as after a move that todosync did not see, only its steps can tell.
func (r *run) mayBeOn(c claim, plan string) bool {
	p := r.planOf(c.Step)
	if c.Plan == plan || p.ID == plan {
		return true
	}
	atPath, err := r.load(p)
	if err != nil || atPath.Box(c.Number) != nil && atPath.Box(c.Number).Text == c.Text {
		return false
	}
	then, err := r.catalog.History(c.Plan).Version(c.Version)
	return err == nil && len(then.FollowEitherWay(atPath)) == 0
}

// locateClaim returns the number of a claimed step in a version, which may have lost most of the plan's steps, or 0.
func (r *run) locateClaim(c claim, v *marker.Version) int {
	if then, err := r.catalog.History(r.catalog.NewestID(c.Plan)).Version(c.Version); err == nil {
		return then.FollowEitherWay(v)[c.Number]
	}
	return r.locate(c.Step, v)
}

// showClaims gives a plan's source the claims of all work trees, and brings this one's up to date.
// A hook looks at other work trees only if this one has a claim on the plan, or a secondary provider shows theirs.
func (r *run) showClaims(s *view.Source) error {
	id, today := s.List.ID, r.loaded[s.List.ID]
	s.Reader = r.claimant()
	if !r.showsClaims && len(r.secondaries) == 0 && !slices.ContainsFunc(r.ownClaims(), func(c claim) bool { return r.mayBeOn(c, id) }) {
		return nil
	}
	s.Claims = map[int]view.Claim{}
	defer r.warnOfDamagedState(r)
	all, bare := r.claimsOn(id, today, s), map[int]placedClaim{}
	if r.repo != nil && slices.ContainsFunc(s.List.Items, func(item provider.Item) bool { return progress.Work(&item) != nil }) {
		_, isNamed := r.typed[id]
		for _, other := range r.otherWorkTrees() {
			r.readClaimsOf(other, s, r.showsClaims && (isNamed || r.isCurrent(id) || r.reuse != nil && r.differsIn(other, id)), all, bare)
		}
	}
	if err := r.updateOwnClaims(s, all); err != nil {
		return err
	}
	for i := range s.List.Items {
		number, todo := s.List.Items[i].Number, &s.Todos[i]
		newest := all[number]
		r.assignees[todo.ID] = todo.Assignee
		isEnded := func(c placedClaim) bool { return c.By == newest.Over && c.in != newest.in }
		switch own := (placedClaim{claim{By: todo.Assignee}, r}); {
		case newest.By != "":
		case own.By != "" && !isEnded(own):
			newest = own
		case bare[number].By != "" && !isEnded(bare[number]):
			newest = bare[number]
		}
		if progress.Work(&s.List.Items[i]) == nil {
			continue
		}
		todo.Assignee = newest.By
		if newest.By != "" && !s.Claims[number].IsFinished {
			s.Claims[number] = view.Claim{WorkTree: r.pathOf(newest.in), Since: newest.At, Age: r.now.Sub(newest.At)}
		}
		r.lastClaimAt = later(r.lastClaimAt, all[number].At)
	}
	return nil
}

// pathOf returns the way to another run's project, or "" for this run's.
func (r *run) pathOf(other *run) string {
	path, err := filepath.Rel(r.Root, other.Root)
	switch {
	case other == r:
		return ""
	case err != nil:
		return other.Root
	}
	return filepath.ToSlash(path)
}

// claimsOn returns this work tree's claims on a plan by the numbers of a version, which may be another
// work tree's. A claim whose todo in own has another assignee counts as released. own may be nil.
func (r *run) claimsOn(id string, v *marker.Version, own *view.Source) map[int]placedClaim {
	found := map[int]placedClaim{}
	for _, c := range r.ownClaims() {
		if !r.mayBeOn(c, id) {
			continue
		}
		if own != nil && c.Todo != "" && slices.ContainsFunc(own.Todos, func(todo provider.Todo) bool { return todo.ID == c.Todo && todo.Assignee != c.By }) {
			c.By, c.Over = "", cmp.Or(c.By, c.Over)
		}
		if number := r.locateClaim(c, v); number > 0 {
			found[number] = placedClaim{c, r}
		}
	}
	return found
}

// updateOwnClaims makes this work tree's claims follow the plan's edits. It ends a claim whose step is
// finished or was taken, and assigns the todos of the rest. all holds each step's newest claim in any work tree.
func (r *run) updateOwnClaims(s *view.Source, all map[int]placedClaim) error {
	if r.mode != writing || r.hold.keepsPlans || r.hold.keepsTodos {
		return nil
	}
	id, today := s.List.ID, r.loaded[s.List.ID]
	var kept []claim
	reassign := map[int]provider.Reassignment{}
	for _, c := range r.ownClaims() {
		number := 0
		if r.mayBeOn(c, id) {
			number = r.locateClaim(c, today)
		}
		at := slices.IndexFunc(s.List.Items, func(item provider.Item) bool { return item.Number == number })
		switch {
		case at < 0 && (r.now.Sub(c.At) < keepLostClaim || !r.mayBeOn(c, id) && r.planOf(c.Step).Err == nil):
			kept = append(kept, c)
		case at < 0, progress.Work(&s.List.Items[at]) == nil:
		case all[number].in != r:
			reassign[number] = provider.Reassignment{From: c.By}
		default:
			c, todo := all[number].claim, s.Todos[at]
			if c.By != "" && todo.ID != c.Todo && todo.Assignee == "" && !todo.Closed {
				reassign[number] = provider.Reassignment{To: c.By} // its todo is new, and the next call notes the todo
			} else if todo.Assignee != "" {
				c.Todo = todo.ID
			}
			c.Step = stepOf(id, today, number)
			kept = append(kept, c)
		}
	}
	if len(reassign) > 0 && r.store != nil && !s.Forgotten && !r.isTurnedOffInPlannotator(id) {
		result, err := r.store.Sync(r.ctx, provider.Request{List: s.List, Reassign: reassign})
		if err != nil {
			return err
		}
		s.Todos = result.Todos
	}
	return cmp.Or(r.catalog.History(id).Note(today), r.saveClaims(kept))
}
