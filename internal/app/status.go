package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/view"
)

// Status shows the named sources, or all that are in use here. It needs no provider.
func (a *App) Status(ctx context.Context, sel Selection) (*view.Snapshot, error) {
	return a.do(ctx, showing, func(r *run) error { return r.status(sel) })
}

func (r *run) status(sel Selection) error {
	r.showsClaims = true
	isOfAll := len(sel.Names) == 0 && !sel.Session && r.config.Plan == ""
	req, staleAfter := MirrorRequest{Selection: sel, isRepeat: true}, time.Duration(0)
	switch {
	case isOfAll && r.reuse != nil:
		req.except, staleAfter = r.addUnchangedPlans(), view.StaleAfter
	case isOfAll && sel.WillFold:
		req.except, staleAfter = r.addFinishedPlans(), view.StaleAfter
	}
	plansErr := r.mirror(req)
	r.snapshot.Waiting = len(r.waiting()) + len(r.delayed())
	if !isOfAll {
		r.nameDivergedPlans()
		return plansErr
	}
	others, err := r.sessionsAndLists(staleAfter)
	if err = cmp.Or(err, r.state.Err()); err != nil {
		return err
	}
	for _, s := range others {
		r.add(s)
	}
	r.markCurrent()
	switch {
	case errors.Is(plansErr, catalog.ErrNoPlan) && r.hasAnySource():
	case plansErr != nil && len(r.snapshot.Sources) > 0:
		r.snapshot.Warn("", plansErr)
	default:
		return plansErr
	}
	return nil
}

// addFinishedPlans adds the finished plans that will only be counted, without reading
// their todos or giving their warnings, and returns their ids.
func (r *run) addFinishedPlans() map[string]bool {
	finished, _ := r.finishedPlans() // the mirror reports a failure
	if len(finished) <= view.FewSources {
		return nil
	}
	current, _ := r.current()
	added := map[string]bool{}
	for _, s := range finished {
		// An optional step that is open may be claimed.
		if s.List.ID != current.ID && s.Next("") < 0 {
			r.snapshot.Sources, added[s.List.ID] = append(r.snapshot.Sources, s), true
		}
	}
	return added
}

// markCurrent says which of several sources is the current plan.
func (r *run) markCurrent() {
	var current catalog.Plan
	if len(r.snapshot.Sources) > 1 && r.snapshot.HasPlan("") {
		current, _ = r.current()
	}
	for _, s := range r.snapshot.Sources {
		s.IsCurrent = s.Plan != nil && s.List.ID == current.ID
	}
	r.nameDivergedPlans()
}

// nameDivergedPlans names each plan that has a todo to remark on.
func (r *run) nameDivergedPlans() {
	for _, s := range r.snapshot.Sources {
		if s.Plan != nil && s.HasDiverged() {
			s.Name = r.nameInMarkers(s.List.ID)
		}
	}
}

// ShowPlan shows the plan with a name, or if that is empty, the current one.
func (a *App) ShowPlan(ctx context.Context, name string) (*view.Snapshot, error) {
	return a.do(ctx, showing, func(r *run) error {
		p, err := r.current()
		if name != "" {
			p, err = r.find(name)
		}
		if err != nil {
			return err
		}
		r.showsClaims = true
		_, err = r.syncedSource(p)
		r.markCurrent()
		return err
	})
}

// ShowSession shows the sources that handling a session's event would mirror.
func (a *App) ShowSession(ctx context.Context, ev Event) (*view.Snapshot, error) {
	r := a.newRun(ctx, showing)
	r.isHook, r.catalog.SkipsRepeatedSearch = true, true
	return r.snapshot, r.complete(func(r *run) error {
		session := *ev.Session
		session.CarryFork, ev.Unattended = false, false
		defer r.markCurrent()
		return cmp.Or(r.mirrorSession(session), r.mirrorApproved(r.messageOf(ev).Speech), r.mirrorPlans(ev))
	})
}

// Plans lists the plans in use, then the found ones. One that cannot be read is a warning.
func (a *App) Plans(ctx context.Context) (plans []view.Plan, snapshot *view.Snapshot, err error) {
	snapshot, err = a.do(ctx, showing, func(r *run) (err error) {
		plans, err = r.plans()
		return err
	})
	return plans, snapshot, err
}

func (r *run) plans() (plans []view.Plan, err error) {
	if _, err := r.catalog.InUse(); err != nil {
		return nil, err
	}
	current, _ := r.current()
	all := r.catalog.All()
	if current.ID != "" && !slices.ContainsFunc(all, func(p catalog.Plan) bool { return p.ID == current.ID }) {
		all = append([]catalog.Plan{current}, all...)
	}
	for _, p := range all {
		v, err := r.load(p)
		if err != nil {
			if !p.IsMissing() || !r.catalog.IsOnlyElsewhere(p) {
				r.snapshot.Warn("", err)
			}
			continue
		}
		done, total := v.List(p.ID).Progress()
		plans = append(plans, view.Plan{ID: p.ID, Name: r.catalog.Name(p.ID), Done: done, Total: total, Finished: v.IsFinished(), InUse: r.catalog.IsInUse(p.ID), Current: p.ID == current.ID})
	}
	return plans, nil
}

// PlanWords returns what a shell can offer for a plan, without reading any: the
// paths of the plans in use from the current directory, and the names of all.
func (a *App) PlanWords(ctx context.Context) (paths, names []string) {
	_, _ = a.do(ctx, showing, func(r *run) error {
		for _, p := range r.catalog.All() {
			if path, err := filepath.Rel(r.Cwd, p.Path); err == nil && p.Err == nil && (r.catalog.IsInUse(p.ID) || p.ID == catalog.DefaultPlan) {
				paths = append(paths, path)
			}
			names = append(names, r.catalog.Name(p.ID))
		}
		return nil
	})
	return paths, names
}

// PlanIdentity is a digest of the names and steps of the plans in use, which ticks
// do not change. It leaves out what it cannot read.
func (a *App) PlanIdentity(ctx context.Context) string {
	r := a.newRun(ctx, showing)
	defer r.closeRepos()
	plans, _ := r.catalog.InUse()
	if a.config.Plan != "" || len(plans) == 0 {
		p, _ := r.current()
		plans = []catalog.Plan{p, r.catalog.ByID(catalog.DefaultPlan)}
	}
	var parts []string
	for _, p := range plans {
		if v, err := r.load(p); err == nil && !slices.Contains(parts, p.ID) {
			parts = append(parts, p.ID, v.Digest())
		}
	}
	return memory.Digest(parts...)
}

// hasAnySource counts a list that is empty or damaged, and so is not shown.
func (r *run) hasAnySource() bool {
	names, _ := r.Lists().Names(r.ctx)
	return len(r.snapshot.Sources)+len(names) > 0
}

// NamedPlanID returns the id of the plan that --plan names, which need not exist yet.
func (a *App) NamedPlanID(ctx context.Context) string {
	r := a.newRun(ctx, showing)
	defer r.closeRepos()
	if a.config.Plan == "" || disk.Exists(a.Abs(a.config.Plan)) && !disk.IsDir(a.Abs(a.config.Plan)) {
		return a.PlanID(a.config.Plan)
	}
	p, _ := r.find(a.config.Plan)
	return cmp.Or(p.ID, a.config.Plan)
}
