package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// ShowStep returns the index of one step in the snapshot's source. Without a step's
// name it is the caller's own, else the next, and -1 if there is none.
func (a *App) ShowStep(ctx context.Context, req StepRequest) (snapshot *view.Snapshot, index int, err error) {
	snapshot, err = a.do(ctx, showing, func(r *run) error {
		r.showsClaims = true
		if req.NamesSteps() {
			step, err := r.findItem(req)
			index = step.index
			return err
		}
		p, err := r.current()
		if err != nil {
			return err
		}
		s, err := r.syncedSource(p)
		if err == nil {
			index = s.NextOwn()
		}
		return err
	})
	return snapshot, index, err
}

// AddNote appends a text to a step's todo, and lists the step as its source's Marked.
func (a *App) AddNote(ctx context.Context, req StepRequest, note string) (*view.Snapshot, error) {
	return a.write(ctx, func(r *run) error {
		if !r.mirrors() {
			return problem.New("a note needs a todo, and %s", r.Providers.Notice).Hint("then run the command again")
		}
		step, err := r.findItem(req)
		if err != nil || r.mode == rehearsing {
			return err
		}
		if step.item().State == provider.Dropped || step.Forgotten {
			return problem.New("%s has no todo, since it is skipped or its plan is forgotten", step.name()).Hint("write the note into the plan")
		}
		adding := provider.Request{List: step.List, AddNotes: map[int]string{step.item().Number: note}}
		step.Marked = []view.Marked{{Item: *step.item()}}
		if r.store == nil {
			return r.addNoteElsewhere(step, adding)
		}
		result, err := r.store.Sync(ctx, adding)
		if err != nil {
			return err
		}
		if err := skipOf(result, step); err != nil {
			return err
		}
		todo := &step.Todos[step.index]
		todo.ID, todo.Notes = result.Todos[step.index].ID, strings.TrimSpace(result.Todos[step.index].Notes+"\n\n"+note)
		return nil
	})
}

// addNoteElsewhere is for a project without pi-todos.
func (r *run) addNoteElsewhere(step mirroredStep, adding provider.Request) error {
	if r.piErr != nil {
		return r.piErr
	}
	r.syncSecondaries(step.Source, adding, false)
	return cmp.Or(r.failureOfAll(), skipOf(provider.Result{Changes: step.AllChanges()}, step))
}

func (r *run) findItem(req StepRequest) (mirroredStep, error) {
	steps, err := r.findItems(req)
	switch {
	case err != nil:
		return mirroredStep{}, err
	case len(steps) > 1:
		return mirroredStep{}, problem.New("that names %d steps", len(steps)).Hint("name one, such as %s", steps[0].Lead(steps[0].item().Number))
	}
	return steps[0], nil
}
