package plan

import (
	"errors"
	"slices"

	"github.com/todosync/todosync/internal/outline"
	"github.com/todosync/todosync/internal/text"
)

// AddBoxes returns the plan's bytes with a box for each unit of work in its
// outline, such as its numbered headings or the list under "Implementation". It
// only inserts. A plan that has steps other than criteria, or whose outline is in
// doubt, is returned as it is; [Plan.Warnings] then gives the doubt.
func (p *Plan) AddBoxes() []byte {
	if !hasWork(p.Steps) {
		if b := p.boxOutline(); b.data != nil {
			return b.data
		}
	}
	return p.file.Apply(nil)
}

func hasWork(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return !s.Example && !s.Criterion })
}

// A boxing is the result of writing boxes into a plan's outline.
type boxing struct {
	// data is the plan with the boxes, or nil if none can be written.
	data  []byte
	boxes int
	// found refers to blocks by their index, and places says where each block is.
	found  outline.Outline
	places []place
	// isTooLarge is true if the outline, or the plan with its boxes, is over a limit.
	isTooLarge bool
}

func (p *Plan) boxOutline() boxing {
	if p.opts.Plannotator {
		// A plan has boxes even if plannotator counts none of them.
		if steps, err := scanSteps(p.file); err != nil || hasWork(steps) {
			return boxing{}
		}
	}
	blocks, places, fits := readBlocks(p.file.Text)
	b := boxing{found: outline.Find(blocks), places: places}
	b.isTooLarge = !fits || len(b.found.Units) > MaxSteps
	if b.isTooLarge || len(b.found.Units) == 0 {
		return b
	}
	w := boxWriter{doc: p.file.Text, blocks: blocks, places: places}
	for _, unit := range b.found.Units {
		w.write(unit)
	}
	b.boxes = len(w.marks)
	data := p.file.Apply(w.edits)
	if len(data) > MaxSize {
		b.isTooLarge = true
		return b
	}
	// Parse the result, to refuse insertions that would change the steps in some other way,
	// for example by uncovering a box that a comment in a heading had hidden.
	file, err := text.Decode(data)
	if err != nil {
		return b
	}
	steps, err := scanSteps(file)
	b.isTooLarge = errors.Is(err, errTooManySteps)
	if err == nil && w.wroteExactly(steps) {
		b.data = data
	}
	return b
}

// scanSteps returns the steps of a file's checklist as todosync counts them.
func scanSteps(file text.File) ([]Step, error) {
	boxes, err := plannotatorBoxes(file)
	if err != nil {
		return nil, err
	}
	p := &Plan{file: file}
	err = scanMarkdown(p, frontMatter(file.Text), boxes)
	return p.Steps, err
}
