package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A CheckRequest says what to check.
type CheckRequest struct {
	Selection
	// ChangedSince, if set, is a git revision. Only the plans that differ from the
	// merge base with it are checked: the named ones, else those in use or found.
	ChangedSince string
}

// Check finds what a mirror would change, and writes nothing.
func (a *App) Check(ctx context.Context, req CheckRequest) (*view.Snapshot, error) {
	return a.do(ctx, previewing, func(r *run) error {
		r.isChecking = true
		if req.ChangedSince != "" {
			return r.checkChanged(req)
		}
		return r.mirror(MirrorRequest{Selection: req.Selection})
	})
}

func (r *run) checkChanged(req CheckRequest) error {
	if r.repo == nil {
		return git.ErrNoWorkTree
	}
	differs, err := r.repo.DifferFromBase(r.ctx, req.ChangedSince)
	if err != nil {
		return err
	}
	plans, err := r.plansToCheck(req.Names)
	if err != nil {
		return err
	}
	for _, p := range plans {
		if p.Err != nil || r.snapshot.HasPlan(p.ID) || !differs(r.catalog.RepoPath(r.PlanID(project.Resolve(p.Path)))) {
			continue
		}
		s, err := r.loadSource(p)
		if err != nil {
			return err
		}
		if known, _ := r.findMirrored(provider.Plan, cmp.Or(r.catalog.MovedFrom(p.ID), p.ID)); known == nil {
			s.Todos = make([]provider.Todo, len(s.List.Items)) // it has no todos that could be out of date
			r.add(s)
		} else if err := r.syncPlan(s, provider.Request{}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) plansToCheck(names []string) (plans []catalog.Plan, err error) {
	if len(names) == 0 && r.config.Plan != "" {
		names = []string{r.config.Plan}
	}
	if _, err := r.catalog.InUse(); err != nil || len(names) == 0 {
		return slices.DeleteFunc(r.catalog.All(), func(p catalog.Plan) bool { return !catalog.CouldBePlan(p.ID) && !r.catalog.IsInUse(p.ID) }), err
	}
	for _, name := range names {
		p, err := r.find(name)
		if err == nil && !disk.Exists(p.Path) {
			_, err = r.load(p)
		}
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}
