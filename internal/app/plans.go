package app

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/plan"
)

// find returns a plan that the user named. Only such a plan may lie outside the project.
func (r *run) find(typed string) (catalog.Plan, error) {
	p, err := r.catalog.Find(typed)
	if err == nil {
		r.typed[p.ID] = p
	}
	return p, err
}

// planByID returns a plan that a record names.
func (r *run) planByID(id string) catalog.Plan {
	if _, isTyped := r.typed[id]; !isTyped && r.config.Plan != "" {
		_, _ = r.find(r.config.Plan) // whoever needs that plan reports a failure
	}
	if p, isTyped := r.typed[id]; isTyped {
		return p
	}
	return r.catalog.ByID(id)
}

// current returns the plan that a command means if it names none.
func (r *run) current() (catalog.Plan, error) {
	if r.config.Plan != "" {
		return r.find(r.config.Plan)
	}
	p, err := r.catalog.Current()
	if errors.Is(err, catalog.ErrNoPlan) && problem.ChoicesOf(err) == nil {
		if lists, _ := r.Lists().Names(r.ctx); len(lists) > 0 {
			err = problem.New("%w", err).Hint(`for a task list, run "todosync mirror %s"; for a plan: %s`, text.ShellWord(lists[0]), problem.HintOf(err))
		}
	}
	return p, err
}

func (r *run) isCurrent(id string) bool {
	current, _ := r.current()
	return current.ID == id
}

// load returns a plan as it is today. A run reads each plan once, until it edits it.
func (r *run) load(p catalog.Plan) (*marker.Version, error) {
	if v := r.loaded[p.ID]; v != nil || p.Err != nil {
		return v, p.Err
	}
	data, err := r.readPlan(p)
	if err != nil {
		return nil, err
	}
	v, err := r.parse(p.ID, data)
	r.loaded[p.ID] = v
	return v, err
}

func (r *run) loadSource(p catalog.Plan) (*view.Source, error) {
	if p.Path != "" {
		r.used[p.Path] = true
	}
	v, err := r.load(p)
	if err != nil {
		return nil, err
	}
	return &view.Source{List: v.List(p.ID), Path: p.Path, Plan: v.Plan}, nil
}

func (r *run) readPlan(p catalog.Plan) ([]byte, error) {
	data, err := disk.From(r.ctx).Read(p.Path, plan.MaxSize)
	switch name := r.Show(p.Path); {
	case errors.Is(err, disk.ErrDirectory):
		return nil, problem.New("cannot read %s: %w", name, err).Hint("name the plan's file")
	case errors.Is(err, disk.ErrNotRegular):
		return nil, problem.New("cannot read %s: %w", name, err).Hint("to mirror a stream, pipe it to \"todosync mirror -\"")
	case errors.Is(err, disk.ErrTooLarge):
		return nil, problem.New("cannot read %s: %w", name, err).Hint("split it into several plans")
	case err != nil:
		return nil, problem.File("read", name, err)
	}
	return data, nil
}

func (r *run) numbersAsPlannotator(id string) bool {
	return r.Numbering == project.PlannotatorNumbering || r.config.Numbering == "" && r.plannotatorExecutes(id)
}

func (r *run) parseOptions(id string) plan.Options {
	opts := plan.Options{Name: id, Plannotator: r.numbersAsPlannotator(id)}
	// A command takes a path from the user's directory first, so a hint gives that one.
	if here := cmp.Or(r.config.Here, r.Cwd); here != r.Root && !filepath.IsAbs(id) {
		opts.Argument, _ = filepath.Rel(project.Resolve(here), filepath.Join(r.Root, id))
	}
	return opts
}

func (r *run) parse(id string, data []byte) (*marker.Version, error) {
	opts := r.parseOptions(id)
	if last := r.parsed[id]; last != nil && last.Plannotator == opts.Plannotator && bytes.Equal(last.Data, data) {
		return last, nil
	}
	v, err := marker.ParseVersion(data, opts)
	if err == nil {
		r.parsed[id] = v
	}
	return v, err
}

// editPlan changes a plan's file, or unless the run is writing, only checks that it could.
func (r *run) editPlan(p catalog.Plan, change func(*marker.Version) ([]byte, error)) (*view.Source, error) {
	var edited *marker.Version
	changed := false
	edit := func(before []byte) ([]byte, error) {
		v, err := r.parse(p.ID, before)
		if err != nil {
			return nil, err
		}
		after, err := change(v)
		if err != nil {
			return nil, err
		}
		edited, changed = v, !bytes.Equal(before, after)
		if !changed {
			return after, nil
		}
		if err := disk.CheckWritable(p.Path); err != nil {
			return nil, problem.File("write", p.ID, err)
		}
		if edited, err = r.parse(p.ID, after); err != nil {
			return nil, err
		}
		return after, r.CheckWrite(p.Path)
	}
	today, err := r.load(p)
	if err == nil && r.mode != writing {
		_, err = edit(today.Data)
	} else if err == nil {
		err = plan.Edit(r.ctx, p.Path, edit)
	}
	if err != nil {
		return nil, err
	}
	r.loaded[p.ID] = edited
	s, err := r.loadSource(p)
	if err == nil {
		s.Wrote = changed
	}
	return s, err
}

// FromHere returns the way from the caller's directory to a file in the project, and any other path as it is.
func (a *App) FromHere(path string) string {
	if rel, err := filepath.Rel(a.Cwd, path); err == nil && filepath.IsLocal(a.Show(path)) {
		return filepath.ToSlash(rel)
	}
	return path
}
