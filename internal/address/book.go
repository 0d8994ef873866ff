// Package address decides what an address means in a plan, and how each box is
// addressed. It is pure. Every address that it prints reads back as that box alone.
//
// A box is a step or a sub-step. Steps are numbered from 1, and the sub-steps
// go on from the last step's number, so that one int names either.
package address

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
)

// A Box holds the facts about a step or a sub-step that its address depends on.
type Box struct {
	Text, Label string
	Line        int
	// Parent is the number of the box that a sub-step is nested under.
	Parent    int
	IsExample bool
}

// A Section is a heading, and the first and last step under it.
type Section struct {
	Title, Label string
	First, Last  int
}

// A Book holds the addresses of one version of a plan. It is not safe for concurrent use.
type Book struct {
	// name is the plan in messages, and argument the plan in a command line.
	name, argument string
	boxes          []Box
	steps          int
	sections       []Section

	children map[int][]int
	// These are keyed in upper case. names has keys such as "TASK 2", and is built when needed.
	stepLabels, substepLabels map[string][]int
	sectionLabels, names      map[string][]Meaning

	// stems holds "2" if a step has a label such as 2.1.
	stems map[string]bool

	addresses []string
	// labelsLead is true if lists show labels, because positions would need an "@".
	labelsLead bool
}

// NewBook takes the plan's names, and its steps followed by its sub-steps.
func NewBook(name, argument string, boxes []Box, sections []Section) *Book {
	b := &Book{
		name: name, argument: argument, boxes: boxes, sections: sections, children: map[int][]int{}, stems: map[string]bool{},
		stepLabels: map[string][]int{}, substepLabels: map[string][]int{}, sectionLabels: map[string][]Meaning{},
	}
	for i, box := range boxes {
		labels := b.stepLabels
		if box.Parent > 0 {
			labels = b.substepLabels
			b.children[box.Parent] = append(b.children[box.Parent], i+1)
		} else {
			b.steps++
		}
		if dot := strings.LastIndexByte(box.Label, '.'); dot > 0 && box.Parent == 0 {
			b.stems[strings.ToUpper(box.Label[:dot])] = true
		}
		if key := strings.ToUpper(box.Label); key != "" && !box.IsExample {
			labels[key] = append(labels[key], i+1)
		}
	}
	for _, section := range sections {
		if key := strings.ToUpper(section.Label); key != "" {
			b.sectionLabels[key] = append(b.sectionLabels[key], section.meaning())
		}
	}
	b.chooseAddresses()
	return b
}

// A Holder lets a public type carry a Book without exporting it. Embed it, and pass that type to [Of].
type Holder struct{ held *Book }

// Hold returns a Holder of a Book.
func Hold(b *Book) Holder { return Holder{b} }

func (h Holder) heldBook() *Book { return h.held }

// Of returns the Book of a plan.
func Of(plan interface{ heldBook() *Book }) *Book { return plan.heldBook() }

// Parent returns the box that a sub-step is nested under, and 0 for a step.
func (b *Book) Parent(number int) int { return b.boxes[number-1].Parent }

// Children returns the sub-steps directly under a box.
func (b *Book) Children(number int) []int { return b.children[number] }

// Descendants returns all sub-steps under a box, in the file's order.
func (b *Book) Descendants(number int) (all []int) {
	for _, child := range b.children[number] {
		all = append(append(all, child), b.Descendants(child)...)
	}
	return all
}

// Step returns the step that holds a box, which for a step is itself.
func (b *Book) Step(number int) int {
	for b.Parent(number) > 0 {
		number = b.Parent(number)
	}
	return number
}

func (b *Book) depth(number int) (depth int) {
	for number = b.Parent(number); number > 0; number = b.Parent(number) {
		depth++
	}
	return depth
}

// Boxes returns the boxes of a meaning: those between its ends that are as deep
// as the first, without the examples.
func (b *Book) Boxes(m Meaning) (numbers []int) {
	depth := b.depth(m.First)
	for n := m.First; n <= m.Last; n++ {
		if !b.boxes[n-1].IsExample && b.depth(n) == depth {
			numbers = append(numbers, n)
		}
	}
	return slices.Clip(numbers)
}

// CheckPosition says why a number is no step's position, or returns nil.
func (b *Book) CheckPosition(number int) error {
	switch {
	case number < 1 || number > b.steps:
		return problem.New("%s has no step %d (it has %d)", b.name, number, b.steps).Hint("%s", b.StepsHint())
	case b.boxes[number-1].IsExample:
		return problem.New("%s:%d: number %d is an example, not a step", b.name, b.boxes[number-1].Line, number).Hint("%s", b.StepsHint())
	}
	return nil
}
