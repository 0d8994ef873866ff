package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A mark is the place in the text that records a step's state.
type mark struct {
	span
	isStatus      bool   // a Cursor status, not a box
	isMarker      bool   // a marker in the box's place
	before, after string // what a status needs around it where it had none
}

// needsReparse reports whether the plan must be parsed again after the mark is edited, to check
// the edit. YAML has spellings in which a new status means something else, and replacing
// a non-breaking space or a marker can change the encoding that is guessed for a mixed file.
func (m mark) needsReparse() bool { return m.isStatus || m.end-m.start > 1 }

func (m mark) edit(state provider.State) text.Edit {
	value := " "
	switch {
	case m.isStatus:
		value = map[provider.State]string{provider.Open: "pending", provider.Done: "completed", provider.Dropped: "cancelled"}[state]
	case state == provider.Done:
		value = "x"
	}
	return text.Edit{Start: m.start, End: m.end, New: m.before + value + m.after}
}

// Tick returns the plan's bytes with the numbered steps done. Pass them to
// [Edit] to change the file.
func (p *Plan) Tick(numbers ...int) ([]byte, error) { return p.setSteps(provider.Done, numbers) }

// Untick returns the plan's bytes with the numbered steps open.
func (p *Plan) Untick(numbers ...int) ([]byte, error) { return p.setSteps(provider.Open, numbers) }

func (p *Plan) setSteps(state provider.State, numbers []int) ([]byte, error) {
	for _, n := range slices.Sorted(slices.Values(numbers)) {
		if _, err := p.Step(n); err != nil {
			return nil, err
		}
	}
	return p.Set(state, "", numbers...)
}

// Set is like [Plan.Tick] for the states Open, Done and Dropped, and takes
// sub-steps too. It changes no box but those named. Dropped strikes a text through
// and adds the reason; Open takes both away again.
func (p *Plan) Set(state provider.State, reason string, numbers ...int) ([]byte, error) {
	if state != provider.Open && state != provider.Done && state != provider.Dropped {
		return nil, fmt.Errorf("cannot set a step to %q", state)
	}
	var edits []text.Edit
	var toCheck []*Step
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		step := p.Box(n)
		if step == nil {
			return nil, p.book().CheckPosition(n)
		}
		own, err := p.editsFor(step, state, reason)
		if err != nil {
			return nil, err
		}
		edits = append(edits, own...)
		was := step.effectiveState()
		if was != state && (state == provider.Dropped || was == provider.Dropped || step.mark.needsReparse()) {
			toCheck = append(toCheck, step)
		}
	}
	slices.SortStableFunc(edits, func(a, b text.Edit) int { return cmp.Compare(a.Start, b.Start) })
	data := p.file.Apply(edits)
	if len(toCheck) == 0 {
		return data, nil
	}
	edited, err := Parse(data, p.opts)
	isSame := func(a, b Step) bool { return a.Text == b.Text || p.opts.Plannotator && a.Struck != b.Struck }
	intact := err == nil && slices.EqualFunc(edited.Steps, p.Steps, isSame) && slices.EqualFunc(edited.substeps, p.substeps, isSame)
	for _, step := range toCheck {
		if !intact || edited.box(step.Number).effectiveState() != state {
			return nil, p.errUnwritable(step, state)
		}
	}
	return data, nil
}

// effectiveState is the state, and Dropped for a struck step under any numbering.
func (s *Step) effectiveState() provider.State {
	if s.Struck {
		return provider.Dropped
	}
	return s.State
}

func (p *Plan) editsFor(step *Step, state provider.State, reason string) ([]text.Edit, error) {
	switch was := step.effectiveState(); {
	case state == provider.Dropped && !p.file.CanHold(reason):
		return nil, problem.New("%s is not UTF-8, and cannot hold that reason", p.opts.Name).Hint("save the plan as UTF-8")
	case was == state:
		return nil, nil
	case step.State == provider.Dropped && state == provider.Done:
		return nil, p.errCancelled(step)
	case was == provider.Done && state == provider.Dropped:
		return nil, problem.New("%s:%d: step %s is done, so it cannot be skipped", p.opts.Name, step.Line, step.Address).
			Hint(`run "%s" first`, p.book().Command("reopen", step.Address))
	case step.mark.start == 0, state == provider.Dropped && !step.mark.isStatus && step.textSpan.end == 0:
		return nil, p.errUnwritable(step, state)
	case step.mark.isStatus:
	case state == provider.Dropped:
		return step.strike(reason), nil
	case was == provider.Dropped && state == provider.Open:
		edits := step.unstrike(p.file.Text)
		if !startsBlank(p.file.Text[step.mark.start:]) {
			edits = append(edits, step.mark.edit(state))
		}
		return edits, nil
	}
	return []text.Edit{step.mark.edit(state)}, nil
}

// cancelledBy returns the outermost cancelled box that step is nested under, or else step itself.
func (p *Plan) cancelledBy(step *Step) *Step {
	for n := step.parent; n > 0; n = p.box(n).parent {
		if p.box(n).State == provider.Dropped {
			step = p.box(n)
		}
	}
	return step
}

func (p *Plan) errCancelled(step *Step) error {
	step = p.cancelledBy(step)
	return problem.New("%s:%d: step %s is cancelled", p.opts.Name, step.Line, step.Address).
		Hint(`to restore it, run "%s"`, p.book().Command("reopen", step.Address))
}

func (p *Plan) errUnwritable(step *Step, state provider.State) error {
	switch {
	case p.cancelledBy(step) != step:
		return p.errCancelled(step)
	case step.mark.start == 0 || step.mark.isStatus:
		return problem.New("%s:%d: cannot change the status of step %s", p.opts.Name, step.Line, step.Address).
			Hint(`write it as a plain word, such as "status: pending"`)
	case state == provider.Dropped || step.Struck:
		return problem.New("%s:%d: cannot change whether step %s is struck through", p.opts.Name, step.Line, step.Address).
			Hint(`edit the plan: a skipped step is written as "- [ ] ~~text~~ (reason)"`)
	}
	return problem.New("%s:%d: cannot tick step %s in a file of mixed encodings", p.opts.Name, step.Line, step.Address).
		Hint("save the plan as UTF-8")
}
