package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A ClaimRequest names steps to claim or release. Without any, it claims the next step.
type ClaimRequest struct {
	StepRequest
	Release bool
	// Force takes or releases another's claim, and claims a step that is finished in another work tree.
	Force bool
}

// Claim claims or releases steps, and lists them as its sources' Marked. It checks
// every step before it changes any.
func (a *App) Claim(ctx context.Context, req ClaimRequest) (*view.Snapshot, error) {
	return a.writeInWorkTree(ctx, func(r *run) error {
		if r.stateErr != nil {
			return r.stateErr
		}
		r.showsClaims = true
		if r.repo != nil && r.mode == writing {
			// This locks git's common directory, and writes nothing there.
			unlock, err := disk.From(ctx).LockForEdit(ctx, filepath.Join(r.repo.Common, "claims"), cmp.Or(r.config.GuardWait, DefaultGuardWait))
			if err != nil {
				return problem.New("cannot lock the claims of this repository: %w", err).Hint("run the command again")
			}
			defer unlock()
		}
		if !req.NamesSteps() {
			return r.claimNext()
		}
		steps, err := r.findItems(req.StepRequest)
		for _, step := range steps {
			err = cmp.Or(err, r.checkClaim(step, req))
		}
		for _, step := range steps {
			if err == nil {
				err = r.setClaim(step, req.Release)
			}
		}
		return err
	})
}

// A mirroredStep is one step of a plan that the run has mirrored.
type mirroredStep struct {
	*view.Source
	index int
}

func (step mirroredStep) item() *provider.Item { return &step.List.Items[step.index] }

func (step mirroredStep) name() string {
	return "step " + step.Lead(step.item().Number) + " of " + step.List.ID
}

// findItems returns the steps that a request names, each once. A sub-step stands for its step.
func (r *run) findItems(req StepRequest) (steps []mirroredStep, err error) {
	sources := map[string]*view.Source{}
	for _, w := range req.words() {
		p, m, err := r.findSteps(w, req.By)
		if err == nil && sources[p.ID] == nil {
			r.typed[p.ID] = p
			sources[p.ID], err = r.syncedSource(p)
		}
		if err != nil {
			return nil, err
		}
		s, book := sources[p.ID], r.loaded[p.ID].Book
		for _, n := range book.Boxes(m) {
			step := mirroredStep{s, slices.IndexFunc(s.List.Items, func(item provider.Item) bool { return item.Number == book.Step(n) })}
			// A range or a heading stands for what is left of it.
			if step.index >= 0 && !slices.Contains(steps, step) && (m.First == m.Last || progress.Work(step.item()) != nil) {
				steps = append(steps, step)
			}
		}
	}
	if len(steps) == 0 {
		return nil, problem.New("that names no open step").Hint(address.AllStepsHint)
	}
	return steps, nil
}

func (r *run) syncedSource(p catalog.Plan) (*view.Source, error) {
	s, err := r.loadSource(p)
	if err == nil {
		err = r.syncPlan(s, provider.Request{})
	}
	return s, err
}

func (r *run) checkClaim(step mirroredStep, req ClaimRequest) error {
	item, todo, book := step.item(), step.Todos[step.index], address.Of(step.Plan)
	lead, isFinished := step.Lead(item.Number), step.Claims[item.Number].IsFinished
	force := "claim --force"
	if req.Release {
		force = "release --force"
	}
	if r.config.As != "" {
		force += " --as=" + text.ShellWord(r.config.As)
	}
	switch {
	case !req.Release && progress.Work(item) == nil:
		return problem.New("%s is not open", step.name()).Hint(`to work on it again, run "%s"`, book.Command("reopen", lead))
	case !req.Release && todo.Closed && progress.IsOpen(item):
		return problem.New("the todo of %s is %q", step.name(), todo.Status).Hint(`to work on it again, run "%s"`, book.Command("reopen", lead))
	case req.Force:
	case !req.Release && isFinished:
		return problem.New("%s is %s", step.name(), step.ClaimOf(step.index)).Hint(`merge that work, or run "%s"`, book.Command(force, lead))
	case todo.Assignee != "" && todo.Assignee != step.Reader && !isFinished:
		return problem.New("%s is %s", step.name(), step.ClaimOf(step.index)).Hint(`if that work has stopped, run "%s"`, book.Command(force, lead))
	}
	return nil
}

func (r *run) claimNext() error {
	p, err := r.current()
	if err != nil {
		return err
	}
	s, err := r.syncedSource(p)
	for err == nil {
		step := mirroredStep{s, s.NextOwn()}
		if step.index < 0 {
			return nil
		}
		// A step that pi claims or closes at this moment is passed over.
		if err = r.setClaim(step, false); err == nil || s.IsFree(step.index, "") {
			return err
		}
		err = nil
	}
	return err
}

// setClaim changes the todo before the record, since only the todo's lock keeps pi out.
// After a crash between the two, the todo's assignee counts as the claim.
func (r *run) setClaim(step mirroredStep, release bool) error {
	item, by, holder := step.item(), step.Reader, step.Todos[step.index].Assignee
	if release {
		by = ""
	}
	shown := step.Claims[item.Number]
	marked := view.Marked{Item: *item, Already: holder == by && shown.WorkTree == ""}
	if !marked.Already || !release && shown.Since.IsZero() {
		today := r.loaded[step.List.ID]
		c := claim{Step: stepOf(today.Name, today, item.Number), By: by, At: later(r.now, r.lastClaimAt.Add(1)).Round(0), Over: holder}
		if err := r.assign(step, &c); err != nil {
			return err
		}
		others := slices.DeleteFunc(slices.Clone(r.ownClaims()), func(old claim) bool { return r.mayBeOn(old, today.Name) && r.locateClaim(old, today) == item.Number })
		if err := r.saveClaims(append(others, c)); err != nil {
			return err
		}
		step.Todos[step.index].Assignee = by
		if by != "" {
			step.Claims[item.Number] = view.Claim{Since: c.At}
		} else if !shown.IsFinished {
			delete(step.Claims, item.Number)
		}
		r.syncSecondaries(step.Source, provider.Request{}, false)
		if holder != "" && holder != step.Reader {
			r.snapshot.Remarks = append(r.snapshot.Remarks, step.name()+" was claimed by "+holder)
		}
	}
	step.Marked = append(step.Marked, marked)
	return nil
}

// assign gives a claim to its step's todo, if that is open. It fails if someone else has changed the todo since it was read.
func (r *run) assign(step mirroredStep, c *claim) error {
	todo := step.Todos[step.index]
	if r.mode != writing || r.store == nil || todo.ID == "" || todo.Closed {
		return nil
	}
	change := provider.Reassignment{From: r.assignees[todo.ID], To: c.By}
	result, err := r.store.Sync(r.ctx, provider.Request{List: step.List, Reassign: map[int]provider.Reassignment{c.Number: change}})
	if err != nil {
		return err
	}
	if err := skipOf(result, step); err != nil {
		return err
	}
	if now := result.Todos[step.index]; now.Assignee != c.By || now.Closed {
		step.Todos[step.index] = now
		return problem.New("the todo of %s has just been changed by another writer", step.name()).Hint("run the command again")
	}
	c.Todo = todo.ID
	return nil
}

// skipOf returns the failure of a sync that had to leave a step's todo alone.
func skipOf(result provider.Result, step mirroredStep) error {
	for _, change := range result.Changes {
		if change.Number == step.item().Number && change.Action == provider.ActionSkipped {
			return problem.New("nothing was changed: the todo of %s is %s", step.name(), change.Reason).Hint(`run the command again; if that fails, run "todosync doctor"`)
		}
	}
	return nil
}
