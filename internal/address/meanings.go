package address

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// How to read a bare number. The empty string allows every way.
const (
	ByPosition = "position"
	ByLabel    = "label"
	// PreferPosition reads a number as a position, and any other address as usual.
	PreferPosition = "position if a number"
)

const (
	digits = "0123456789"
	// These bound the work on a label that many steps share, and on a long address.
	maxMeanings = 8
	maxLabel    = 64
	maxAddress  = 300
)

// A Meaning is one box that an address can stand for, or several. [Book.Boxes] lists them.
type Meaning struct {
	First, Last int
	// IsGroup is true for a range and for a heading, and Heading is then its title.
	IsGroup bool
	Heading string

	how string // for messages
}

func single(number int, how string) Meaning { return Meaning{First: number, Last: number, how: how} }

func (s Section) meaning() Meaning {
	return Meaning{First: s.First, Last: s.Last, IsGroup: true, Heading: s.Title, how: "heading"}
}

// Meanings returns all that a marker's writer can mean by an address, the position
// first. If there is nothing, the error says why.
func (b *Book) Meanings(address, by string) ([]Meaning, error) {
	return reader{Book: b, by: by}.read(address)
}

// Find returns what a command's address names, and refuses one that is ambiguous.
// Unlike in a marker, a heading or a sub-step yields to a step's position or label.
func (b *Book) Find(address, by string) (Meaning, error) {
	found, err := reader{Book: b, by: by, isCommand: true}.read(address)
	switch {
	case err != nil:
		return Meaning{}, err
	case len(found) == 1:
		return found[0], nil
	case found[0].how == found[1].how:
		return Meaning{}, problem.New("several steps of %s have the label %s, among them %s and %s", b.name, address, b.describe(found[0]), b.describe(found[1])).
			Hint("write %s for the one, or %s for the other", b.spell(found[0]), b.spell(found[1]))
	}
	return Meaning{}, problem.New("%s is ambiguous: by %s it is %s, by %s %s", address, found[0].how, b.describe(found[0]), found[1].how, b.describe(found[1])).
		Hint("write %s for the one or %s for the other, or add --by position or --by label", b.spell(found[0]), b.spell(found[1]))
}

// A reader finds the meanings of addresses.
type reader struct {
	*Book
	by        string
	isCommand bool
}

func (r reader) read(address string) (found []Meaning, err error) {
	switch {
	case len(address) > maxAddress:
	case strings.Contains(address, " "):
		found, err = r.readNames(address)
	default:
		found, err = r.readWord(address, true)
	}
	var distinct []Meaning
	for _, m := range found {
		if !slices.ContainsFunc(distinct, func(other Meaning) bool { return other.First == m.First && other.Last == m.Last }) {
			distinct = append(distinct, m)
		}
	}
	if len(distinct) > 0 {
		return distinct, nil
	}
	return nil, cmp.Or(err, r.errNoStep(address))
}

// readWord reads a position, a label, a sub-step's PARENT.k or, if allowed, a range.
func (r reader) readWord(address string, mayBeRange bool) (found []Meaning, err error) {
	address = strings.TrimPrefix(address, "#")
	if position, hasSign := strings.CutPrefix(address, "@"); hasSign {
		address, r.by = position, ByPosition
	}
	address, hasDot := strings.CutSuffix(address, ".")
	number, parseErr := strconv.Atoi(address)
	isNumber := parseErr == nil
	if r.by == PreferPosition && isNumber && !hasDot {
		r.by = ByPosition
	}
	var labelled, headings []Meaning
	if r.by != ByPosition {
		labelled, headings = r.labelled(address), r.sectionLabels[strings.ToUpper(address)]
	}
	if len(headings) > 1 {
		headings = nil
	}
	// Lists show a position as "3.". If several steps have the label 3, as where every section
	// counts from 1, that dot does not ask for a label.
	hasDot = hasDot && (!isNumber || len(labelled) < 2)
	switch isLabel := hasDot || r.by == ByLabel; {
	case isLabel && len(labelled) > 0:
		return labelled, nil
	case isLabel && len(headings) > 0:
		return headings, nil
	case isNumber && r.by != ByLabel:
		if err = r.CheckPosition(number); err == nil {
			found = []Meaning{single(number, ByPosition)}
		} else if r.by == ByPosition && len(r.labelled(address)) == 1 {
			err = problem.New("%w", err).Hint("for the step with that label, write %s. with its dot", address)
		}
		if len(labelled) > 1 {
			labelled = nil // as where every section counts from 1
		}
	case mayBeRange && strings.Contains(address, "-"):
		found, err = r.readRange(address)
	}
	if len(found)+len(labelled) == 0 && !isNumber {
		found = r.readPath(address)
	}
	if len(found) == 0 && r.by == ByPosition && !isNumber && strings.Trim(address, digits+"-") != "" {
		err = problem.New("%q is not a position", address).Hint("leave out --by position or the @ to name a step by its label")
	}
	if r.isCommand {
		// In a command, a sub-step's label yields to a position, and a heading to any box.
		isTaken := len(found) > 0 || isNumber && r.by != ByLabel && number <= r.steps
		if isTaken && isNumber && len(labelled) > 0 && labelled[0].First > r.steps {
			labelled = nil
		}
		if isTaken || len(labelled) > 0 {
			headings = nil
		}
	}
	return slices.Concat(found, labelled, headings), err
}

// labelled returns the steps that have a label, else the sub-steps.
func (b *Book) labelled(label string) (found []Meaning) {
	label = strings.ToUpper(label)
	numbers := b.stepLabels[label]
	if len(numbers) == 0 {
		numbers = b.substepLabels[label]
	}
	for _, n := range numbers[:min(len(numbers), maxMeanings)] {
		found = append(found, single(n, ByLabel))
	}
	return found
}

// readPath reads PARENT.k.
func (r reader) readPath(address string) (found []Meaning) {
	dot := strings.LastIndexByte(address, '.')
	k, err := strconv.Atoi(address[dot+1:])
	// Among steps labelled 1.1 and 1.3, "1.2" is a label that is gone.
	if dot <= 0 || err != nil || k < 1 || r.by != ByPosition && r.stems[strings.ToUpper(address[:dot])] {
		return nil
	}
	parents, _ := r.readWord(address[:dot], false)
	var underHeadings []Meaning
	for _, parent := range parents[:min(len(parents), maxMeanings)] {
		children := r.children[parent.First]
		switch {
		case parent.IsGroup && parent.First+k-1 <= parent.Last && !r.isCommand:
			underHeadings = append(underHeadings, single(parent.First+k-1, parent.how))
		case parent.IsGroup, k > len(children):
		case r.by != ByPosition && parent.how == ByPosition && strings.Contains(r.boxes[parent.First-1].Label, "."):
		// "2.2" must not name the sub-step labelled 2.3 after 2.2 was removed.
		case r.by == ByPosition || !strings.Contains(r.boxes[children[k-1]-1].Label, "."):
			found = append(found, single(children[k-1], parent.how))
		}
	}
	if len(found) == 0 {
		return nil // reading "2.3" as the third step under Task 2 may raise a doubt, but must not tick alone
	}
	return append(found, underHeadings...)
}

// readRange tries each hyphen, since labels may have one too.
func (r reader) readRange(address string) (found []Meaning, err error) {
	for at, tried := 1, 0; at < len(address)-1 && tried < maxMeanings && len(found) == 0; at++ {
		if address[at] == '-' {
			var failure error
			found, failure = r.between(address[:at], address[at+1:])
			err, tried = cmp.Or(err, failure), tried+1
		}
	}
	return found, err
}

// between pairs the ends' meanings: position with position, and label with label.
func (r reader) between(from, to string) (found []Meaning, err error) {
	firsts, err := r.rangeEnd(from)
	if err != nil {
		return nil, err
	}
	lasts, err := r.rangeEnd(to)
	if err != nil {
		return nil, err
	}
	for i := range max(len(firsts), len(lasts)) {
		m := Meaning{First: firsts[min(i, len(firsts)-1)].First, Last: lasts[min(i, len(lasts)-1)].Last, IsGroup: true, how: "range"}
		if i > 0 {
			m.how = "labels"
		}
		switch {
		case r.depth(m.First) != r.depth(m.Last):
			err = problem.New("the ends of the range %s-%s are at different levels", from, to).Hint("name the steps one by one")
		case m.First > m.Last:
			err = problem.New("the range %s-%s runs backwards", from, to).Hint("write it as %s-%s", to, from)
		default:
			found = append(found, m)
		}
	}
	return found, err
}

// rangeEnd lets a range begin or end at an example, and not at a heading.
func (r reader) rangeEnd(address string) ([]Meaning, error) {
	found, err := r.readWord(address, false)
	found = slices.DeleteFunc(slices.Clone(found), func(m Meaning) bool { return m.IsGroup })
	if number, _ := strconv.Atoi(address); len(found) == 0 && r.by != ByLabel && number >= 1 && number <= r.steps {
		return []Meaning{single(number, ByPosition)}, nil
	}
	if len(found) == 0 {
		return nil, cmp.Or(err, r.errNoStep(address))
	}
	return found, nil
}

func (b *Book) errNoStep(address string) error {
	return problem.New("%s has no step %q", b.name, text.Shorten(address, maxLabel)).Hint("%s", b.StepsHint())
}

// spell returns a command-line argument that has only this meaning, whichever plan is current.
func (b *Book) spell(m Meaning) string {
	address := b.Lead(m.First)
	if m.First != m.Last {
		address = "@" + b.path(m.First) + "-" + b.path(m.Last)
	} else if m.how == ByLabel {
		address = cmp.Or(b.byLabel(m.First), address)
	}
	return text.ShellWord(inPlan(b.argument, address))
}

func (b *Book) describe(m Meaning) string {
	switch {
	case m.Heading != "":
		return `"` + text.Shorten(m.Heading, 60) + `" (from step ` + b.path(m.First) + ")"
	case m.First != m.Last:
		return "steps " + b.path(m.First) + " to " + b.path(m.Last)
	}
	return `"` + text.Shorten(b.boxes[m.First-1].Text, 60) + `" (step ` + b.path(m.First) + ")"
}
