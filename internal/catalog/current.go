package catalog

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// DefaultPlan is the plan of a project that has no other.
const DefaultPlan = "PLAN.md"

// Errors of a command that needs one plan and is given none.
var (
	ErrNoPlan       = errors.New("no plan is mirrored here")
	ErrSeveralPlans = errors.New("more than one plan is mirrored")
)

// Current returns the one plan that steps and markers refer to, unless they or a
// flag name another. It may be missing.
func (c *Catalog) Current() (Plan, error) {
	inUse, err := c.InUse()
	if err != nil {
		return Plan{}, err
	}
	if id := c.Chosen(); id != "" && !c.IsForgotten(id) {
		return c.ByID(id), nil
	}
	contenders := c.contenders(inUse)
	if len(contenders) == 1 {
		return contenders[0], nil
	}
	if p, found := c.Fallback(); found && len(contenders) == 0 {
		return p, nil
	}
	if p, found := c.onlyPlanHere(); found {
		return p, nil
	}
	return Plan{}, c.errNoCurrent(contenders)
}

// contenders returns the plans in use that compete for being the current one.
func (c *Catalog) contenders(inUse []Plan) []Plan {
	r := c.load()
	plans := slices.DeleteFunc(slices.Clone(inUse), func(p Plan) bool { return r.OnlyChosen[p.ID] || p.IsMissing() && c.IsOnlyElsewhere(p) })
	if len(plans) < 2 {
		return plans
	}
	// A missing plan counts until it is retired, or markers for its steps would tick another plan's.
	active := slices.DeleteFunc(slices.Clone(plans), func(p Plan) bool { return r.Retired[p.ID] && (p.Err != nil || c.IsFinished(p)) })
	if len(active) > 0 {
		return active
	}
	if present := slices.DeleteFunc(slices.Clone(plans), func(p Plan) bool { return p.Err != nil }); len(present) > 0 {
		return present
	}
	return plans
}

// Default returns the plan to mirror where none is in use and none is named.
func (c *Catalog) Default() (Plan, bool) {
	if inUse, err := c.InUse(); err != nil || len(inUse) > 0 {
		return Plan{}, false
	}
	return c.Fallback()
}

// Fallback returns the plan that a new work tree has inherited, else PLAN.md.
func (c *Catalog) Fallback() (Plan, bool) {
	if c.Repo != nil && c.Repo.IsLinked() {
		if id := c.inherited(); id != "" {
			p := c.at(id)
			return p, p.Err == nil
		}
		if slices.ContainsFunc(c.Repo.OtherWorkTrees(), c.usesAnotherPlan) {
			return Plan{}, false
		}
	}
	p := c.at(DefaultPlan)
	return p, !p.IsMissing()
}

// inherited returns the plan that was current in the work tree from which this one was added.
// It is looked up only once, since that work tree may move on to another plan.
func (c *Catalog) inherited() string {
	r := c.load()
	if r.Inherited == nil {
		r.Inherited, c.changed = new(string), true
		parent := c.Repo.ParentWorkTree(c.ctx, c.Repo.CreationOf(c.ctx, c.Branch()))
		if other := c.other(parent); other != nil {
			inUse, _ := other.InUse()
			if contenders := other.contenders(inUse); len(contenders) == 1 {
				*r.Inherited = contenders[0].ID
			} else if id := other.load().Inherited; len(contenders) == 0 && id != nil {
				*r.Inherited = *id
			}
		}
	}
	return *r.Inherited
}

func (c *Catalog) other(repo *git.Repo) *Catalog {
	if repo == nil {
		return nil
	}
	return c.Other(repo)
}

func (c *Catalog) usesAnotherPlan(repo *git.Repo) bool {
	other := c.other(repo)
	if other == nil {
		return false
	}
	inUse, _ := other.InUse()
	return slices.ContainsFunc(inUse, func(p Plan) bool { return p.ID != DefaultPlan && p.Err == nil })
}

// onlyPlanHere returns the one plan in the user's directory. Hooks always run in the root,
// so the root counts only if the project has no other plan.
func (c *Catalog) onlyPlanHere() (Plan, bool) {
	all := c.All()
	here := slices.DeleteFunc(slices.Clone(all), func(p Plan) bool { return p.Err != nil || filepath.Dir(p.Path) != c.Here })
	if len(here) != 1 || c.Here == c.Project.Root && (len(all) > 1 || here[0].ID == DefaultPlan) {
		return Plan{}, false
	}
	return here[0], true
}

func (c *Catalog) errNoCurrent(contenders []Plan) error {
	var unfinished []string
	for _, p := range c.Unfinished() {
		unfinished = append(unfinished, p.ID)
	}
	const choose = `choose one for this branch with "todosync use PLAN", or for one command with --plan`
	if len(contenders) > 1 {
		var ids []string
		for _, p := range contenders[:min(len(contenders), 4)] {
			ids = append(ids, p.ID)
			if p.Err != nil {
				ids[len(ids)-1] += " (not found)"
			}
		}
		if len(contenders) > len(ids) {
			ids = append(ids, "…")
		}
		return problem.New("%w: %s", ErrSeveralPlans, strings.Join(ids, ", ")).Among(unfinished).Hint(choose)
	}
	if len(unfinished) > 0 {
		return problem.New("%w, or none for this branch; these are unfinished:", ErrNoPlan).Among(unfinished).Hint(choose)
	}
	hint := `name one, as in "todosync use docs/plan.md" or "--plan docs/plan.md"`
	if top := c.Project.WorkTree; top != "" && top != c.Project.Root {
		hint = "this directory has a todo directory of its own; for the plans above it, add -C " + text.ShellWord(top)
	}
	return problem.New("%w, and there is no %s", ErrNoPlan, DefaultPlan).Hint("%s", hint)
}

// IsSuperseded reports whether a plan is retired, and the current plan is in use and
// present. Forgetting the retired plan would then not change which plan is current.
func (c *Catalog) IsSuperseded(id string) bool {
	if !c.load().Retired[id] {
		return false
	}
	current, err := c.Current()
	return err == nil && current.Err == nil && c.IsInUse(current.ID)
}

// Unfinished returns the plans with an open step, those in use first.
func (c *Catalog) Unfinished() []Plan {
	return slices.DeleteFunc(c.All(), func(p Plan) bool {
		if isFinished, isKnown := c.Recall(p); isKnown {
			return isFinished
		}
		v, err := c.Load(p)
		return err != nil || v.IsFinished()
	})
}

// RepoPath returns a plan's path from the top of the work tree, as commits have it.
func (c *Catalog) RepoPath(id string) string {
	root, _ := filepath.Rel(c.Project.WorkTree, c.Project.Root)
	return path.Join(filepath.ToSlash(root), id)
}
