package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A ForgetRequest says which sources to forget: those that are named, or else those that fit.
type ForgetRequest struct {
	// Names are files, names and ids. If one of them is not mirrored, no source is forgotten.
	Names []string
	// Finished takes every source in which nothing that is required is open.
	Finished bool
	// Stale, unless it is zero, takes the sessions and lists that nobody has used for that long.
	Stale time.Duration
}

// Forget drops the todos of some sources. Only mirroring it by name brings back a plan, or a
// source that was named. A session or a list that only fitted comes back when it is next mirrored.
func (a *App) Forget(ctx context.Context, req ForgetRequest) (*view.Snapshot, error) {
	return a.write(ctx, func(r *run) error {
		if !r.mirrors() {
			r.forgetChoice(req)
			return nil
		}
		lists, err := r.toForget(req)
		if err != nil {
			return err
		}
		for _, list := range lists {
			if err := cmp.Or(r.forget(list, list.Kind == provider.Plan || len(req.Names) > 0), context.Cause(ctx)); err != nil {
				return err
			}
		}
		return nil
	})
}

// forget drops a source's todos. Unless that is for good, it mirrors the source as
// empty, which leaves no mark that would keep its hooks away.
func (r *run) forget(list provider.List, isForGood bool) error {
	s := &view.Source{List: provider.List{Kind: list.Kind, ID: list.ID}}
	err := r.sync(s, provider.Request{Forget: isForGood})
	if err == nil && list.Kind == provider.Plan {
		r.syncSecondaries(s, provider.Request{Forget: true}, false)
	}
	for i := range s.Changes {
		if c := &s.Changes[i]; c.Action == provider.ActionDropped {
			c.Reason = cmp.Or(c.Reason, provider.ReasonForgotten)
		}
	}
	// A sync that finds no todo may write nothing, and status would go on showing the list.
	if store, isDated := r.store.(datedStore); isDated && err == nil && !isForGood && len(s.Changes) == 0 && r.mode == writing {
		return store.NoteEmpty(s.List)
	}
	return err
}

// forgetChoice is all that there is to forget where nothing is mirrored.
func (r *run) forgetChoice(req ForgetRequest) {
	chosen := r.catalog.Chosen()
	isChosen := func(name string) bool {
		p, err := r.find(name)
		return err == nil && p.ID == chosen
	}
	if chosen != "" && (slices.ContainsFunc(req.Names, isChosen) || req.Finished && r.catalog.IsFinished(r.planByID(chosen))) {
		r.catalog.Choose("")
	}
}

func (r *run) toForget(req ForgetRequest) (lists []provider.List, err error) {
	isListed := map[*provider.Source]bool{}
	for _, name := range req.Names {
		known, err := r.identify(name)
		if err != nil {
			return nil, err
		}
		if !isListed[known] {
			lists, isListed[known] = append(lists, known.List), true
		}
	}
	if len(req.Names) > 0 {
		return lists, nil
	}
	if req.Finished {
		finished, err := r.finishedPlans()
		if err != nil {
			return nil, err
		}
		current, _ := r.catalog.Current()
		inUse, _ := r.catalog.InUse()
		fallback, hasFallback := r.catalog.Fallback()
		hasSuccessor := len(inUse) > len(finished) || hasFallback && !r.catalog.IsFinished(fallback)
		for _, s := range finished {
			// Another plan would become current, and get the markers that come late for this one.
			if s.List.ID == current.ID && hasSuccessor {
				r.snapshot.Remarks = append(r.snapshot.Remarks, "kept "+current.ID+`, the current plan: first choose another with "todosync use PLAN"`)
				continue
			}
			lists = append(lists, provider.List{Kind: provider.Plan, ID: cmp.Or(r.catalog.MovedFrom(s.List.ID), s.List.ID)})
		}
	}
	// The sessions and lists are read as status reads them, so that the two agree on each.
	seen, err := r.sessionsAndLists(req.Stale)
	for _, s := range seen {
		if s.IsStale || req.Finished && progress.IsFinished(s.List.Items) {
			lists = append(lists, s.List)
		}
	}
	return lists, err
}

// finishedPlans returns the plans in use that have steps and no work left, without their todos.
// A plan that has been deleted counts as it was last mirrored.
func (r *run) finishedPlans() (finished []*view.Source, err error) {
	plans, err := r.catalog.InUse()
	for _, p := range plans {
		s, _ := r.loadSource(p)
		if p.IsMissing() {
			if known, _ := r.findMirrored(provider.Plan, p.ID); known != nil && !r.catalog.IsOnlyElsewhere(p) {
				s = &view.Source{List: known.List}
			}
		}
		if s != nil && len(s.List.Items) > 0 && progress.IsFinished(s.List.Items) {
			s.Todos = make([]provider.Todo, len(s.List.Items))
			finished = append(finished, s)
		}
	}
	return finished, err
}

// identify finds a mirrored source by its file, which may be gone, by its id, or by a plan's name.
func (r *run) identify(name string) (*provider.Source, error) {
	p, err := r.catalog.AtPath(name)
	if err != nil {
		return nil, err
	}
	for _, guess := range []struct {
		kind provider.Kind
		id   string
	}{
		{provider.Plan, p.ID}, {provider.Plan, name}, {provider.Session, name}, {provider.TaskList, name},
	} {
		if known, err := r.findMirrored(guess.kind, guess.id); known != nil || err != nil {
			return known, err
		}
	}
	if known, err := r.findMirrored(provider.Session, r.sessionIDOf(name)); known != nil || err != nil {
		return known, err
	}
	p, err = r.find(name)
	if problem.ChoicesOf(err) != nil {
		return nil, err
	}
	for _, id := range []string{p.ID, r.catalog.MovedFrom(p.ID)} {
		if known, _ := r.findMirrored(provider.Plan, id); known != nil {
			return known, nil
		}
	}
	return nil, problem.New("%s is not mirrored here", name).Hint(`run "todosync status --short" to see what is`)
}
