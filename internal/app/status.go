package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Status shows the named sources, or all that are in use here. It needs no provider.
func (a *App) Status(ctx context.Context, sel Selection) (*view.Snapshot, error) {
	return a.do(ctx, showing, func(r *run) error {
		r.showsClaims = true
		plansErr := r.mirror(MirrorRequest{Selection: sel, isRepeat: true})
		r.snapshot.Waiting = len(r.waiting()) + len(r.delayed())
		if len(sel.Names) > 0 || sel.Session || r.config.Plan != "" {
			return plansErr
		}
		if err := cmp.Or(r.showSessions(), r.showLists()); err != nil {
			return err
		}
		switch {
		case errors.Is(plansErr, catalog.ErrNoPlan) && r.hasAnySource():
		case plansErr != nil && len(r.snapshot.Sources) > 0:
			r.snapshot.Warn("", plansErr)
		default:
			return plansErr
		}
		return nil
	})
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
		return err
	})
}

// ShowSession shows the sources that handling a session's event would mirror.
func (a *App) ShowSession(ctx context.Context, ev Event) (*view.Snapshot, error) {
	return a.do(ctx, showing, func(r *run) error {
		r.catalog.Hurried = true
		session := *ev.Session
		session.CarryFork, ev.Unattended = false, false
		return cmp.Or(r.mirrorSession(session), r.mirrorApproved(r.messageOf(ev).Speech), r.mirrorPlans(ev.Plans))
	})
}

// Plans lists the plans in use, then the found ones. One that cannot be read is a warning.
func (a *App) Plans(ctx context.Context) (plans []view.Plan, snapshot *view.Snapshot, err error) {
	snapshot, err = a.do(ctx, showing, func(r *run) error {
		if _, err := r.catalog.InUse(); err != nil {
			return err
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
		return nil
	})
	return plans, snapshot, err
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

// showSessions adds each session that still has todos: from its transcript, or
// if that is gone, as it was last mirrored.
func (r *run) showSessions() error {
	sessions, err := r.sources(provider.Session)
	if err != nil {
		return err
	}
	for _, known := range sessions {
		if known.Forgotten || known.Todos == 0 {
			continue
		}
		s := &view.Source{List: known.List}
		if path := r.pathOfSession(known.List.ID); path != "" {
			session, err := r.readSession(path, transcript.Options{})
			if err == nil {
				if now := r.listOf(session, path, nil, false); now != nil && now.List.ID == known.List.ID {
					s = now
				}
			}
		}
		if err := r.sync(s, provider.Request{}); err != nil {
			return err
		}
	}
	return nil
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
