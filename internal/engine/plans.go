package engine

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A planFile is a plan that has been found but not read.
type planFile struct{ id, path string }

type parsedPlan struct {
	data []byte
	opts plan.Options
	plan *plan.Plan
}

// namedPlan finds a plan that the user named. Another name for a plan that is
// already mirrored gives that plan's id, or its steps would be mirrored twice.
func (r *run) namedPlan(name string) (planFile, error) {
	file := planFile{r.PlanID(name), r.Abs(name)}
	if r.rehearsal {
		return file, nil
	}
	if mirrored, err := r.findMirrored(provider.Plan, file.id); mirrored != nil || err != nil {
		return file, err
	}
	info, err := os.Stat(file.path)
	if err != nil {
		return file, nil //nolint:nilerr // reading it gives the better message
	}
	for _, known := range r.mirrored[provider.Plan] {
		if other, err := os.Stat(filepath.Join(r.Root, known.List.ID)); err == nil && !known.Forgotten && os.SameFile(info, other) {
			file.id = known.List.ID
		}
	}
	return file, nil
}

func (r *run) readPlan(file planFile) ([]byte, error) {
	data, err := disk.From(r.ctx).Read(file.path, plan.MaxSize)
	name := file.id
	if err != nil {
		name = r.Show(file.path)
	}
	switch {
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

func (r *run) loadPlan(file planFile) (*Source, error) {
	data, err := r.readPlan(file)
	if err != nil {
		return nil, err
	}
	return r.planSource(file, data)
}

func (r *run) planSource(file planFile, data []byte) (*Source, error) {
	p, err := r.parsePlan(file.id, data)
	if err != nil {
		return nil, err
	}
	return &Source{List: p.List(file.id), Path: file.path, Plan: p, warnings: p.Warnings}, nil
}

func (r *run) parsePlan(id string, data []byte) (*plan.Plan, error) {
	opts := plan.Options{Name: id, Plannotator: r.Numbering == project.PlannotatorNumbering}
	if !opts.Plannotator && r.config.Numbering == "" {
		var err error
		if opts.Plannotator, err = r.plannotatorExecutes(id); err != nil {
			return nil, err
		}
	}
	if last, ok := r.parsed[id]; ok && last.opts == opts && bytes.Equal(last.data, data) {
		return last.plan, nil
	}
	p, err := plan.Parse(data, opts)
	if err == nil {
		r.parsed[id] = parsedPlan{data, opts, p}
	}
	return p, err
}

// editPlan changes a plan's file, or in a dry run only checks that it could.
func (r *run) editPlan(file planFile, change func(*plan.Plan) ([]byte, error)) (*Source, error) {
	var after []byte
	changed := false
	apply := func(before []byte) ([]byte, error) {
		p, err := r.parsePlan(file.id, before)
		if err != nil {
			return nil, err
		}
		if after, err = change(p); err != nil {
			return nil, err
		}
		if changed = !bytes.Equal(before, after); !changed {
			return after, nil
		}
		if err := disk.CheckWritable(file.path); err != nil {
			return nil, problem.File("write", file.id, err)
		}
		if _, err := r.parsePlan(file.id, after); err != nil {
			return nil, err
		}
		return after, r.CheckWrite(file.path)
	}
	before, err := r.readPlan(file)
	if err == nil && r.dry {
		_, err = apply(before)
	} else if err == nil {
		err = plan.Edit(r.ctx, file.path, apply)
	}
	if err != nil {
		return nil, err
	}
	s, err := r.planSource(file, after)
	if err == nil {
		s.Wrote = changed
	}
	return s, err
}
