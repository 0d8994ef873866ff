package engine

import (
	"context"
	"path/filepath"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// Current reports on the current plan, and writes nothing.
func (e *Engine) Current(ctx context.Context) (*Report, error) {
	return e.read(ctx, func(r *run) error {
		file, err := r.currentPlan()
		if err != nil {
			return err
		}
		s, err := r.loadPlan(file)
		if err != nil {
			return err
		}
		return r.sync(s, provider.Request{})
	})
}

// Init creates the todo directory, and reports whether it had to.
func (e *Engine) Init(ctx context.Context) (created bool, err error) {
	if disk.IsDir(e.Dir) {
		return false, nil
	}
	if !e.DirIsNamed {
		if err := e.CheckWrite(filepath.Join(e.Root, project.DefaultDir)); err != nil {
			return false, err
		}
	}
	if e.config.DryRun {
		return true, nil
	}
	if err := disk.From(ctx).MkdirAll(e.Dir); err != nil {
		return false, problem.File("create", e.Show(e.Dir), err)
	}
	return true, nil
}

// Forget drops the todos of a source, named by its file or its id. Only
// mirroring it by name brings it back.
func (e *Engine) Forget(ctx context.Context, name string) (*Report, error) {
	return e.write(ctx, func(r *run) error {
		if r.store == nil {
			return nil
		}
		known, err := r.identify(name)
		if err != nil {
			return err
		}
		s := &Source{List: provider.List{Kind: known.List.Kind, ID: known.List.ID}}
		return r.sync(s, provider.Request{Forget: true})
	})
}

// identify finds a mirrored source by its file, which may be gone, or by its id.
func (r *run) identify(name string) (*provider.Source, error) {
	file, err := r.namedPlan(name)
	if err != nil {
		return nil, err
	}
	for _, guess := range []struct {
		kind provider.Kind
		id   string
	}{
		{provider.Plan, file.id}, {provider.Plan, name}, {provider.Session, name}, {provider.TaskList, name},
	} {
		if known, err := r.findMirrored(guess.kind, guess.id); known != nil || err != nil {
			return known, err
		}
	}
	if known, err := r.findMirrored(provider.Session, r.sessionIDOf(name)); known != nil || err != nil {
		return known, err
	}
	return nil, problem.New("%s is not mirrored here", name).Hint(`run "todosync status --short" to see what is`)
}
