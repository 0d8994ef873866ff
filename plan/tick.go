package plan

import (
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

// isDelicate reports whether the plan must be read again to prove the edit. YAML
// has spellings in which a new status means something else, and replacing
// a non-breaking space or a marker can change the guess at a file of mixed encodings.
func (m mark) isDelicate() bool { return m.isStatus || m.end-m.start > 1 }

func (m mark) edit(done bool) text.Edit {
	value := " "
	switch {
	case m.isStatus && done:
		value = "completed"
	case m.isStatus:
		value = "pending"
	case done:
		value = "x"
	}
	return text.Edit{Start: m.start, End: m.end, New: m.before + value + m.after}
}

// Tick returns the plan's bytes with the numbered steps done. Pass them to
// [Edit] to change the file.
func (p *Plan) Tick(numbers ...int) ([]byte, error) { return p.set(numbers, provider.Done) }

// Untick returns the plan's bytes with the numbered steps open.
func (p *Plan) Untick(numbers ...int) ([]byte, error) { return p.set(numbers, provider.Open) }

func (p *Plan) set(numbers []int, state provider.State) ([]byte, error) {
	var edits []text.Edit
	var delicate []Step
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		step, err := p.Step(n)
		if err != nil {
			return nil, err
		}
		if step.State == state {
			continue
		}
		if step.mark.start == 0 {
			return nil, p.unwritable(step)
		}
		if step.mark.isDelicate() {
			delicate = append(delicate, step)
		}
		edits = append(edits, step.mark.edit(state == provider.Done))
	}
	data := p.file.Apply(edits)
	if len(delicate) == 0 {
		return data, nil
	}
	edited, err := Parse(data, p.opts)
	intact := err == nil && slices.EqualFunc(edited.Steps, p.Steps, func(a, b Step) bool { return a.Text == b.Text })
	for _, step := range delicate {
		if !intact || edited.Steps[step.Number-1].State != state {
			return nil, p.unwritable(step)
		}
	}
	return data, nil
}

func (p *Plan) unwritable(step Step) error {
	if step.mark.start > 0 && !step.mark.isStatus {
		return problem.New("%s:%d: cannot tick step %d in a file of mixed encodings", p.opts.Name, step.Line, step.Number).
			Hint("save the plan as UTF-8")
	}
	return problem.New("%s:%d: cannot change the status of step %d", p.opts.Name, step.Line, step.Number).
		Hint(`write it as a plain word, such as "status: pending"`)
}
