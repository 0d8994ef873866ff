package plan

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/address"
)

// maxBlockers keeps the cost linear where every step depends on a range of all others.
const maxBlockers = 100

// readBlockers fills BlockedBy from "(depends on T001, T003-T005)" in a step's text.
// A word that names no step is passed over, since it is usually prose.
func (p *Plan) readBlockers(step *Step) {
	for _, name := range dependencies(step.Text) {
		// An author who numbers the steps means those numbers.
		m, err := p.book().Find(name, address.ByLabel)
		if err != nil {
			m, err = p.book().Find(name, "")
		}
		if err != nil || m.First <= step.Number && step.Number <= m.Last {
			continue
		}
		m.First = max(m.First, m.Last-maxBlockers+1)
		for _, n := range p.book().Boxes(m) {
			n = p.book().Step(n)
			if n != step.Number && len(step.BlockedBy) < maxBlockers {
				step.BlockedBy = append(step.BlockedBy, n)
			}
		}
	}
	slices.Sort(step.BlockedBy)
	step.BlockedBy = slices.Compact(step.BlockedBy)
}

// dependencies returns the addresses that follow "depends on" within parentheses.
func dependencies(stepText string) []string {
	const phrase, maxWords = "depends on", 20
	if strings.IndexByte(stepText, '(') < 0 {
		return nil
	}
	before, list, _ := strings.Cut(strings.ToLower(stepText), phrase)
	list, _, isClosed := strings.Cut(list, ")")
	if !isClosed || strings.LastIndexByte(before, '(') <= strings.LastIndexByte(before, ')') {
		return nil
	}
	list = strings.NewReplacer("–", "-", " - ", "-", " to ", "-", " through ", "-").Replace(list)
	var words []string
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(" ,;:&+/`*", r) }) {
		switch {
		case word == "and" || word == "both":
		case len(words) == maxWords || !strings.ContainsAny(word, "0123456789") && !address.IsStepWord(word):
			return withoutNarrowed(address.Join(words)) // the rest is prose, as in "depends on node 20"
		default:
			words = append(words, word)
		}
	}
	return withoutNarrowed(address.Join(words))
}

// withoutNarrowed makes "task 2 step 3" the whole of task 2, which is found without a search.
func withoutNarrowed(addresses []string) []string {
	for i, name := range addresses {
		words := strings.Fields(name)
		addresses[i] = strings.Join(words[:min(len(words), 2)], " ")
	}
	return addresses
}
