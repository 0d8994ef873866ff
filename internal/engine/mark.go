package engine

import (
	"context"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A MarkRequest names steps to finish or reopen.
type MarkRequest struct {
	// Steps are numbers, ranges, labels and todo ids. One that is unknown is an error.
	Steps []string
	By    string
	// Markers name more steps. One that is unknown is a warning.
	Markers []Marker
	// Once skips the markers that have been applied before, and remembers these.
	Once bool

	Reopen bool
	// NoTick closes the todos and leaves the plan alone.
	NoTick bool
}

// NamesSteps reports whether Steps holds more than blanks and commas.
func (req MarkRequest) NamesSteps() bool { return len(splitSteps(req.Steps)) > 0 }

// Mark ticks or unticks steps of the current plan, and mirrors it. It checks
// every step before it writes any.
func (e *Engine) Mark(ctx context.Context, req MarkRequest) (*Report, error) {
	return e.write(ctx, func(r *run) error {
		words := splitSteps(req.Steps)
		file, todos, err := r.planOfSteps(words)
		if err != nil {
			// Markers that met no plan must not land on one that comes later.
			return r.discardMarkers(req, err)
		}
		return r.mark(file, req, todos, provider.Request{})
	})
}

func (r *run) mark(file planFile, req MarkRequest, todos map[string]int, mirror provider.Request) error {
	markers, applied, err := r.freshMarkers(req)
	if err != nil {
		return err
	}
	if req.Once && len(markers) > 0 {
		// Hooks leave a forgotten plan alone, boxes and all.
		if known, err := r.findMirrored(provider.Plan, file.id); err != nil {
			return err
		} else if known != nil && known.Forgotten {
			return r.rememberMarkers(applied)
		}
	}
	// A tick gives the file a new time, which must not be taken for a change of steps.
	var unticked *sighting
	if !r.dry && (r.store != nil || req.Once) && len(markers)+len(req.Steps) > 0 {
		unticked = r.sight(file)
	}
	var numbers []int
	var before *plan.Plan
	var warnings []provider.Warning
	s, err := r.editPlan(file, func(p *plan.Plan) ([]byte, error) {
		before = p
		named, err := newStepFinder(p, file.id, req.By, todos).findAll(splitSteps(req.Steps))
		if err != nil {
			return nil, err
		}
		numbers, warnings = r.resolveMarkers(file, p, markers)
		numbers = slices.Compact(slices.Sorted(slices.Values(append(numbers, named...))))
		switch {
		case req.NoTick:
			return p.Tick()
		case req.Reopen:
			return p.Untick(numbers...)
		}
		return p.Tick(numbers...)
	})
	if err != nil {
		return err
	}
	if s.Wrote && unticked != nil {
		r.track(file, time.Time{}, unticked, r.sight(file))
	}
	s.warnings = slices.Concat(s.warnings, warnings)

	wanted := provider.Done
	switch {
	case req.Reopen:
		wanted, mirror.Reset = provider.Open, numbers
	case req.NoTick:
		mirror.Close = numbers
		if r.store == nil && len(numbers) > 0 {
			r.warn(file.id, problem.New("nothing was closed: --no-tick needs todos, and there are none").Hint(`leave out --no-tick, or run "todosync init"`))
			numbers = nil
		}
	}
	if err := r.sync(s, mirror); err != nil {
		return err
	}
	changed := map[int]bool{}
	settled := true
	for _, change := range s.Changes {
		switch change.Action {
		case provider.ActionSkipped:
			settled, changed[change.Number] = false, true
		case provider.ActionCompleted, provider.ActionReopened, provider.ActionCreated:
			changed[change.Number] = true
		}
	}
	for _, n := range numbers {
		step := before.Steps[n-1]
		s.Marked = append(s.Marked, Marked{step.Item, req.Reopen, (req.NoTick || step.State == wanted) && !changed[n]})
	}
	if req.NoTick && !settled {
		return nil // nothing but the markers records these steps, so they are tried again
	}
	return r.rememberMarkers(applied)
}

// planOfSteps returns the plan that the steps belong to, and its steps by todo
// id if any step is named that way. A todo's id also tells its plan.
func (r *run) planOfSteps(words []string) (planFile, map[string]int, error) {
	isID := func(word string) bool { _, ok := asTodoID(word); return ok }
	first := slices.IndexFunc(words, isID)
	if first < 0 || r.store == nil {
		file, err := r.currentPlan()
		return file, nil, err
	}
	id, _ := asTodoID(words[first])
	files, _, err := r.knownPlans()
	if r.config.Plan != "" || slices.ContainsFunc(words, func(word string) bool { return !isID(word) }) {
		var file planFile
		file, err = r.currentPlan()
		files = []planFile{file}
	}
	if err != nil {
		return planFile{}, nil, err
	}
	for _, file := range files {
		s, err := r.preview(file)
		if err != nil && len(files) == 1 {
			return planFile{}, nil, err
		} else if err != nil {
			continue
		}
		todos := map[string]int{}
		for i, todo := range s.Todos {
			todos[todo.ID] = s.List.Items[i].Number
		}
		if _, found := todos[id]; found || len(files) == 1 {
			return file, todos, nil
		}
	}
	return planFile{}, nil, problem.New("no step of a mirrored plan has the todo %s", id).Hint(stepsHint)
}

// preview is what a mirror of the plan would find, whatever this run is doing.
func (r *run) preview(file planFile) (*Source, error) {
	s, err := r.loadPlan(file)
	if err != nil {
		return nil, err
	}
	store, err := r.open(r.Gate.Provider, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.Close() }()
	s.Result, err = store.Sync(r.ctx, provider.Request{List: s.List})
	return s, err
}
