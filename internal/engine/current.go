package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

const defaultPlan = "PLAN.md"

// Errors of a command that needs one plan and is given none.
var (
	ErrNoPlan       = errors.New("no plan is mirrored here, and there is no " + defaultPlan)
	ErrSeveralPlans = errors.New("more than one plan is mirrored")
)

// knownPlans returns every plan that is mirrored here, else PLAN.md. Those that
// are gone, or may not be followed, come back as errors by id.
func (r *run) knownPlans() (found []planFile, lost []lostPlan, err error) {
	mirrored, err := r.sources(provider.Plan)
	if err != nil {
		return nil, nil, err
	}
	for _, known := range mirrored {
		if known.Forgotten {
			continue
		}
		if file, err := r.follow(known.List.ID); err != nil {
			lost = append(lost, lostPlan{known, err})
		} else {
			found = append(found, file)
		}
	}
	if len(found)+len(lost) > 0 {
		return found, lost, nil
	}
	file, err := r.follow(defaultPlan)
	if errors.Is(err, fs.ErrNotExist) {
		hint := `name one, as in "todosync mirror docs/plan.md" or "--plan docs/plan.md"`
		if r.WorkTree != "" && r.WorkTree != r.Root {
			hint = "this directory has a todo directory of its own; for the plans above it, add -C " + text.ShellWord(r.WorkTree)
		}
		if lists, _ := r.Lists().Names(r.ctx); len(lists) > 0 {
			hint = `for a task list, run "todosync mirror ` + text.ShellWord(lists[0]) + `"; for a plan: ` + hint
		}
		return nil, nil, problem.New("%w", ErrNoPlan).Hint("%s", hint)
	}
	return []planFile{file}, nil, err
}

type lostPlan struct {
	provider.Source
	err error
}

// follow finds the file of a plan that the user did not name.
func (r *run) follow(id string) (planFile, error) {
	path, err := r.PlanPath(id)
	if err != nil {
		return planFile{}, err
	}
	r.used[path] = true
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		quoted := text.ShellWord(id)
		return planFile{}, problem.New("the mirrored plan %s is missing: %w", id, fs.ErrNotExist).
			Hint("if it has moved, run \"todosync mirror NEW --renamed-from %s\"; if it is gone, \"todosync forget %s\"", quoted, quoted)
	}
	return planFile{id, path}, nil
}

// currentPlan returns the one plan that steps and markers refer to.
func (r *run) currentPlan() (planFile, error) {
	if name := cmp.Or(r.config.Plan, r.watchedPlan); name != "" {
		return r.namedPlan(r.pathOrID(name))
	}
	found, lost, err := r.knownPlans()
	switch {
	case err != nil:
		return planFile{}, err
	case len(found) == 0:
		return planFile{}, lost[0].err
	case len(found) == 1 && len(lost) == 0:
		return found[0], nil
	}
	st, err := r.loadState()
	if err != nil {
		return planFile{}, err
	}
	current := slices.DeleteFunc(slices.Clone(found), func(file planFile) bool { return st.Retired[file.id] && r.isFinished(file) })
	// A missing plan still counts: its steps must not land on another while it is away.
	lost = slices.DeleteFunc(lost, func(plan lostPlan) bool { return st.Retired[plan.List.ID] })
	switch {
	case len(current) == 1 && len(lost) == 0:
		return current[0], nil
	case len(current) == 0 && len(lost) > 0:
		return planFile{}, lost[0].err
	case len(current) == 0 && len(found) == 1:
		return found[0], nil
	case len(current) == 0:
		current = found
	}
	var ids []string
	for _, file := range current {
		ids = append(ids, file.id)
	}
	for _, plan := range lost {
		ids = append(ids, plan.List.ID+" (not found)")
	}
	return planFile{}, problem.New("%w: %s", ErrSeveralPlans, strings.Join(ids, ", ")).
		Hint("choose one with --plan or TODOSYNC_PLAN, or drop one with \"todosync forget\"")
}

// pathOrID lets a plan be named by the id that messages give, from any directory.
func (r *run) pathOrID(name string) string {
	if _, err := os.Lstat(r.Abs(name)); err != nil {
		if known, _ := r.findMirrored(provider.Plan, name); known != nil {
			return filepath.Join(r.Root, name)
		}
	}
	return name
}

func (r *run) isFinished(file planFile) bool {
	s, err := r.loadPlan(file)
	if err != nil {
		return false
	}
	done, total := s.List.Progress()
	return done == total
}

// retireFinished makes the plans that are finished or gone give way to those just
// mirrored by name. Not before, or a repeated "done" would land on another plan.
func (r *run) retireFinished(named map[string]bool) error {
	if r.store == nil || r.dry || len(named) == 0 {
		return nil
	}
	mirrored, err := r.sources(provider.Plan)
	if err != nil {
		return err
	}
	st, err := r.loadState()
	if err != nil {
		return err
	}
	for id := range named {
		delete(st.Retired, id)
	}
	for _, known := range mirrored {
		if id := known.List.ID; !named[id] && !known.Forgotten && !st.Retired[id] {
			if file, err := r.follow(id); errors.Is(err, fs.ErrNotExist) || err == nil && r.isFinished(file) {
				st.Retired[id] = true
			}
		}
	}
	return nil
}

// PlanPaths returns the known plans as paths from the current directory.
func (e *Engine) PlanPaths(ctx context.Context) (paths []string) {
	_, _ = e.read(ctx, func(r *run) error {
		found, _, err := r.knownPlans()
		for _, file := range found {
			if path, err := filepath.Rel(r.Cwd, file.path); err == nil {
				paths = append(paths, path)
			}
		}
		return err
	})
	return paths
}
