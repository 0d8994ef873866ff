package app

import (
	"context"
	"path/filepath"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Init creates the todo directory, and reports whether it had to.
func (a *App) Init(ctx context.Context) (created bool, err error) {
	if disk.IsDir(a.Dir) {
		return false, nil
	}
	if !a.DirIsNamed {
		if err := a.CheckWrite(filepath.Join(a.Root, project.DefaultDir)); err != nil {
			return false, err
		}
	}
	if a.config.DryRun {
		return true, nil
	}
	if err := disk.From(ctx).MkdirAll(a.Dir); err != nil {
		return false, problem.File("create", a.Show(a.Dir), err)
	}
	return true, nil
}

// Use mirrors a plan and chooses it for the branch, which it returns. An empty
// name takes the choice back.
func (a *App) Use(ctx context.Context, name string) (snapshot *view.Snapshot, branch string, err error) {
	use := func(r *run) error {
		branch = r.catalog.Branch()
		if r.stateErr != nil {
			return r.stateErr
		}
		if name == "" {
			if r.catalog.Chosen() != "" {
				r.catalog.Choose("")
			}
			return nil
		}
		p, err := r.find(name)
		if err != nil {
			return err
		}
		s, err := r.loadSource(p)
		if err != nil {
			return err
		}
		if _, err := r.PlanPath(p.ID); err != nil {
			return problem.New("cannot use %s: it is not a Markdown file inside the project", p.ID).Hint("name it with --plan or TODOSYNC_PLAN")
		}
		r.catalog.Choose(p.ID)
		return r.syncPlan(s, provider.Request{Revive: true})
	}
	write := a.writeInWorkTree
	if name == "" {
		write = a.write
	}
	snapshot, err = write(ctx, use)
	return snapshot, branch, err
}

// NotePlans records the versions of the plans in use, so that a hook that has
// just been installed knows them. It does nothing until something has been mirrored.
func (a *App) NotePlans(ctx context.Context) {
	_, _ = a.do(ctx, showing, func(r *run) error { // a hook will report what fails
		r.state.DryRun = false
		plans, err := r.catalog.InUse()
		for _, p := range plans {
			if today, err := r.load(p); err == nil {
				_ = r.catalog.History(p.ID).Note(today)
			}
		}
		return err
	})
}

// StartSecondaries makes the places of the secondary providers, and mirrors the plans in use.
func (a *App) StartSecondaries(ctx context.Context) (*view.Snapshot, error) {
	return a.write(ctx, func(r *run) error {
		r.openSecondaries()
		return r.mirrorPlans(Event{Plans: PlansInUseOrDefault})
	})
}
