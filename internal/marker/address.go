package marker

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// How to read a bare number. The empty string allows both.
const (
	ByPosition = "position"
	ByLabel    = "label"
)

// preferPosition reads a number as a position, and any other address as a label.
const preferPosition = "position if a number"

// StepsHint is the remedy for an address that names no step.
const StepsHint = `run "todosync status" to see the steps`

// A meaning is what an address can stand for in one version.
type meaning struct {
	steps []int
	// how is "position", "label", "range" or "heading".
	how string
	// heading is the title of the heading that has the label, if any.
	heading string
}

// Find returns the steps that a command's address names. It refuses an address
// that could mean different steps.
func (v *Version) Find(address, by string) ([]int, error) {
	found, err := v.meanings(address, by)
	found = slices.DeleteFunc(found, func(m meaning) bool { return m.heading != "" })
	switch {
	case len(found) == 0:
		return nil, cmp.Or(err, v.errNoStep(address))
	case len(found) == 1:
		return found[0].steps, nil
	case found[0].how == ByLabel:
		return nil, problem.New("%d steps of %s have the label %s, among them %s and %s", len(found), v.Name, address, v.describe(found[0]), v.describe(found[1])).
			Hint("name the step by its number")
	}
	return nil, problem.New("%s is ambiguous: by %s it is %s, by %s %s", address, found[0].how, v.describe(found[0]), found[1].how, v.describe(found[1])).
		Hint("add --by position or --by label")
}

// Address returns how to name a step so that no other can be meant.
func (v *Version) Address(number int) string {
	plain := strconv.Itoa(number)
	if found, _ := v.meanings(plain, ""); len(found) > 1 {
		return "@" + plain
	}
	return plain
}

// meanings returns the different things that an address can stand for, the
// position first. If there is none, the error says why.
func (v *Version) meanings(address, by string) (found []meaning, err error) {
	add := func(m meaning) {
		if len(m.steps) > 0 && !slices.ContainsFunc(found, func(other meaning) bool { return slices.Equal(other.steps, m.steps) }) {
			found = append(found, m)
		}
	}
	address = strings.TrimPrefix(address, "#")
	if position, isPosition := strings.CutPrefix(address, "@"); isPosition {
		address, by = position, ByPosition
	}
	if label, hasDot := strings.CutSuffix(address, "."); hasDot {
		if address = label; by != ByPosition && len(v.labelled(label)) > 0 {
			by = ByLabel
		}
	}
	labelled := v.labelled(address)
	number, notNumber := strconv.Atoi(address)
	if by == preferPosition && notNumber == nil {
		by = ByPosition
	}
	switch from, to, isRange := strings.Cut(address, "-"); {
	case by == ByLabel && len(labelled) > 0:
	case isRange && from != "" && to != "":
		var ranges []meaning
		ranges, err = v.ranges(from, to, by)
		for _, m := range ranges {
			add(m)
		}
	case notNumber == nil && by != ByLabel:
		if _, err = v.Step(number); err == nil {
			add(meaning{steps: []int{number}, how: ByPosition})
		}
		if len(labelled) > 1 {
			labelled = nil // as where every section counts from 1
		}
	case by == ByPosition:
		err = problem.New("%q is not a position", address).Hint("leave out --by position to name a step by its label")
	}
	if by != ByPosition {
		for _, n := range labelled {
			if _, err = v.Step(n); err == nil {
				add(meaning{steps: []int{n}, how: ByLabel})
			}
		}
		add(v.section(address))
	}
	if len(found) > 0 {
		return found, nil
	}
	return nil, cmp.Or(err, v.errNoStep(address))
}

// ranges pairs the ends' meanings: position with position, and label with label.
func (v *Version) ranges(from, to, by string) (found []meaning, err error) {
	firsts, err := v.rangeEnd(from, by)
	if err != nil {
		return nil, err
	}
	lasts, err := v.rangeEnd(to, by)
	if err != nil {
		return nil, err
	}
	for i := range min(max(len(firsts), len(lasts)), maxMeanings) {
		first, last := firsts[min(i, len(firsts)-1)], lasts[min(i, len(lasts)-1)]
		m := meaning{how: "range"}
		if i > 0 {
			m.how = "labels"
		}
		if m.steps = v.stepsBetween(first.steps[0], last.steps[len(last.steps)-1]); len(m.steps) > 0 {
			found = append(found, m)
		}
	}
	if len(found) == 0 && firsts[0].steps[0] > lasts[0].steps[0] {
		return nil, problem.New("the range %s-%s runs backwards", from, to).Hint("write it as %s-%s", to, from)
	}
	return found, nil
}

// maxMeanings bounds the work on a label that many steps share.
const maxMeanings = 8

// rangeEnd lets a range begin or end at an example or a cancelled step.
func (v *Version) rangeEnd(address, by string) ([]meaning, error) {
	found, err := v.meanings(address, by)
	if number, _ := strconv.Atoi(address); err != nil && by != ByLabel && number >= 1 && number <= len(v.Steps) {
		return []meaning{{steps: []int{number}}}, nil
	}
	if found = slices.DeleteFunc(found, func(m meaning) bool { return m.heading != "" }); len(found) == 0 {
		return nil, cmp.Or(err, v.errNoStep(address))
	}
	return found, nil
}

func (v *Version) stepsBetween(first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		if _, err := v.Step(n); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// section returns the steps under the one heading that has a label.
func (v *Version) section(label string) (m meaning) {
	for _, section := range v.Sections {
		if !strings.EqualFold(section.Label, label) {
			continue
		}
		if m.heading != "" {
			return meaning{}
		}
		m = meaning{steps: v.stepsBetween(section.First, section.Last), how: "heading", heading: section.Title}
	}
	return m
}

func (v *Version) labelled(label string) []int {
	if v.labels == nil {
		v.labels = map[string][]int{}
		for i := range v.Steps {
			step := &v.Steps[i]
			if own := strings.ToUpper(cmp.Or(step.Label, hyphenatedLabel(step.Text))); own != "" && !step.Example {
				v.labels[own] = append(v.labels[own], step.Number)
			}
		}
	}
	found := v.labels[strings.ToUpper(label)]
	return found[:min(len(found), 100)]
}

// hyphenatedLabel returns a first word such as "1-3" or "TASK-001", which must
// not be taken for a range.
func hyphenatedLabel(stepText string) string {
	word, _, _ := strings.Cut(stepText, " ")
	word = strings.Trim(word, "*_`[]().:")
	if at := strings.LastIndexByte(word, '-'); at > 0 && at < len(word)-1 && strings.Trim(word[at+1:], "0123456789") == "" {
		return word
	}
	return ""
}

func (v *Version) errNoStep(address string) error {
	return problem.New("%s has no step %q", v.Name, address).Hint("%s; an item nested under a step is not one", StepsHint)
}

func (v *Version) describe(m meaning) string {
	first, last := m.steps[0], m.steps[len(m.steps)-1]
	if first != last {
		return "steps " + strconv.Itoa(first) + " to " + strconv.Itoa(last)
	}
	return `"` + text.Shorten(v.Steps[first-1].Text, 60) + `" (step ` + strconv.Itoa(first) + ")"
}
