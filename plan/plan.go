// Package plan reads the steps of a Markdown plan, ticks their boxes and finds
// [DONE:n] markers.
//
// A tick changes one mark and no other byte, whatever the file's encoding and
// line ends, and ticks from concurrent processes lose none.
package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// The largest plan that is read.
const (
	MaxSize  = 16 << 20 // bytes
	MaxSteps = 50_000   // and as many sub-steps
)

// Options say how to read a plan.
type Options struct {
	// Name is the file name to give in errors and warnings.
	Name string
	// Argument names the plan in the commands that hints give. By default it is Name.
	Argument string
	// Plannotator counts and titles steps exactly as plannotator does.
	Plannotator bool
}

// A Plan is a parsed plan file.
type Plan struct {
	// Steps holds everything that has a number: Steps[i].Number is i+1.
	Steps []Step
	// Sections holds the headings that have steps under them, in the file's order.
	// A plan whose steps are Cursor todos has none.
	Sections []Section
	Warnings []provider.Warning

	addresses
	substeps []Step
	opts     Options
	file     text.File

	warnedOf        map[string]bool // by topic
	hasMoreWarnings bool
}

type addresses = address.Holder

func (p *Plan) book() *address.Book { return address.Of(p) }

// A Step is a checkbox item that is not nested under another, or a todo in a
// Cursor plan's front matter. An item with a marker in place of its box, as in
// "- [DONE:1] Text", is a done step.
type Step struct {
	provider.Item
	Line int
	// Label is the step's own numbering, such as "1.2", "T012" or "TASK-001", if it has one.
	Label string
	// Example marks a box inside a code fence, a comment or front matter. It
	// has a number, so that later numbers agree with plannotator's, and no more.
	Example bool
	// Struck marks an unticked step whose text is wholly struck through. It is
	// cancelled; Text is without the strike, and Note is the reason after it. With
	// plannotator's numbering, which has no such steps, it is only optional.
	Struck bool

	mark     mark
	textSpan span
	// These two are set for a sub-step. stepMark is the offset of its step's mark. parent is
	// its parent's number; until attachSubsteps it is an index of Plan.substeps, or -1 for the step.
	stepMark, parent int
}

// Parse reads a plan. It refuses a file that looks half saved or half merged,
// because taking that for the plan would drop todos.
func Parse(data []byte, opts Options) (*Plan, error) {
	opts.Argument = cmp.Or(opts.Argument, opts.Name)
	opts.Name = cmp.Or(opts.Name, "the plan")
	if len(data) > MaxSize {
		return nil, problem.New("%s is over the limit of %d MiB", opts.Name, MaxSize>>20).Hint(splitHint)
	}
	file, err := text.Decode(data)
	if err != nil {
		return nil, problem.New("cannot read %s: %w", opts.Name, err).Hint("name a Markdown plan or an agent's transcript")
	}
	if text.Trim(file.Text) == "" {
		return nil, problem.New("%s is empty", opts.Name).
			Hint("if it is being saved, run the command again; otherwise add steps such as \"- [ ] Add the cache\"")
	}
	p := &Plan{opts: opts, file: file}
	if err := p.findSteps(); err != nil {
		if errors.Is(err, errTooManySteps) {
			err = problem.New("%s is over the limit of 50,000 steps or sub-steps", opts.Name).Hint(splitHint)
		}
		return nil, err
	}
	p.warnOfEncoding()
	return p, nil
}

const splitHint = "split it into several plans"

var errTooManySteps = errors.New("too many steps")

func (p *Plan) findSteps() error {
	boxes, err := plannotatorBoxes(p.file)
	if err != nil {
		return err
	}
	front := frontMatter(p.file.Text)
	if err := scanMarkdown(p, front, boxes); err != nil {
		return err
	}
	if p.opts.Plannotator {
		p.numberLikePlannotator(boxes)
	} else {
		if err := p.readCursorTodos(front); err != nil {
			return err
		}
		p.compareWithPlannotator(boxes)
	}
	p.attachSubsteps()
	p.assignAddresses()
	p.listSubsteps()
	p.warnOfOpenSubsteps()
	p.warnOfNoSteps()
	return nil
}

func (p *Plan) assignAddresses() {
	boxes, sections := make([]address.Box, len(p.Steps)+len(p.substeps)), make([]address.Section, len(p.Sections))
	for i := range boxes {
		step := p.box(i + 1)
		step.Label = address.Label(step.Text)
		boxes[i] = address.Box{Text: step.Text, Label: step.Label, Line: step.Line, Parent: step.parent, IsExample: step.Example}
	}
	for i, section := range p.Sections {
		sections[i] = address.Section(section)
	}
	p.addresses = address.Hold(address.NewBook(p.opts.Name, p.opts.Argument, boxes, sections))
	for i := range boxes {
		step := p.box(i + 1)
		step.Address = p.book().Address(i + 1)
		if step.Depth == 0 && !step.Example {
			p.readBlockers(step)
		}
	}
}

func (p *Plan) box(number int) *Step {
	if number > len(p.Steps) {
		return &p.substeps[number-len(p.Steps)-1]
	}
	return &p.Steps[number-1]
}

// Box returns the step or the sub-step with a number, in any state, or nil. The
// caller must not change it.
func (p *Plan) Box(number int) *Step {
	if number < 1 || number > len(p.Steps)+len(p.substeps) || p.box(number).Example {
		return nil
	}
	return p.box(number)
}

func (p *Plan) hasSteps() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return !s.Example })
}

// List returns the plan as a source with the given id: its path from the
// project root, with forward slashes.
func (p *Plan) List(id string) provider.List {
	list := provider.List{Kind: provider.Plan, ID: id, Verbatim: p.opts.Plannotator}
	list.Items = make([]provider.Item, 0, len(p.Steps))
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Example {
			list.Examples = append(list.Examples, step.Item)
		} else {
			list.Items = append(list.Items, step.Item)
		}
	}
	return list
}

// Step returns the step with that number. An example or a cancelled step is an error.
func (p *Plan) Step(number int) (Step, error) {
	if err := p.book().CheckPosition(number); err != nil {
		return Step{}, err
	}
	step := p.Steps[number-1]
	if step.State == provider.Dropped {
		return Step{}, p.errCancelled(&step)
	}
	return step, nil
}
