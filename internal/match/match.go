// Package match decides which item of an edited list each earlier item became.
//
// Identity is the text. Position only breaks ties and sets how alike a
// rewording must be; it never pairs two items by itself. In doubt, items stay
// unpaired: a note on a dropped todo is better than a note on the wrong item.
// The cost is close to linear in the size of the lists.
package match

import "slices"

// An Item is one entry of a list, before or after the edit.
type Item struct {
	Text    string
	Alias   string // another spelling of the text, if any
	Heading string
	Key     string // the source's own id, if any
	Details string // the details, or a digest of them
	Done    bool
	// Dropped marks an earlier item that has left the list. Only its exact text
	// brings it back, and only if no earlier item that is not dropped takes that text.
	Dropped bool
	// Repeated marks an earlier item whose text was not unique in its list.
	Repeated bool
}

// None stands for no item.
const None = -1

// Pair returns, for each item of after, the index of the item of before that
// it continues, or None. Both lists are in order, with dropped items last.
func Pair(before, after []Item) []int {
	m := matcher{before: newSide(before), after: newSide(after)}
	if m.pairUnchanged() {
		return m.after.partner
	}
	m.before.identify()
	m.after.identify()
	repeated := m.pairUniqueTexts()
	m.followSections(repeated)
	m.pairRepeats(repeated)
	m.pairAliases()
	m.pairDropped(m.unpairedNewTexts())
	r := rewording{matcher: &m}
	r.pairByWords()

	// Rewordings may have shown what became of more sections.
	m.followVotes()
	m.followLabels()
	m.followReworked()
	m.pairRepeats(repeated)
	if r.pairByForm() {
		m.followVotes()
		m.pairRepeats(repeated)
	}
	m.pairAcrossSplits(repeated)
	for _, g := range repeated {
		m.pairInOrder(g, m.couldHaveMoved)
	}
	m.pairDropped(m.after.unpaired(0, m.after.live))
	return m.after.partner
}

type matcher struct {
	before, after side
	// sections maps a heading of before to the heading that it became.
	sections map[string]string
	// continued holds the headings of after that some earlier heading became.
	continued map[string]bool
}

type side struct {
	items    []Item
	identity []string
	partner  []int
	live     int // items[:live] are not dropped
}

func newSide(items []Item) side {
	s := side{items: items, partner: make([]int, len(items))}
	for i := range items {
		s.partner[i] = None
		if !items[i].Dropped {
			s.live = i + 1
		}
	}
	return s
}

func (s *side) identify() {
	s.identity = make([]string, len(s.items))
	for i := range s.items {
		s.identity[i] = Identity(withoutStrike(s.items[i].Text))
	}
}

// unpaired returns the indexes in [from, to) that have no partner yet.
func (s *side) unpaired(from, to int) []int {
	var indexes []int
	for i := from; i < to; i++ {
		if s.partner[i] == None {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (m *matcher) pair(b, a int) { m.before.partner[b], m.after.partner[a] = a, b }

// pairUnchanged settles the usual case, in which at most states have changed.
func (m *matcher) pairUnchanged() bool {
	if m.before.live != len(m.after.items) {
		return false
	}
	for i := range m.after.items {
		b, a := &m.before.items[i], &m.after.items[i]
		if b.Text != a.Text || b.Heading != a.Heading || b.Key != a.Key || b.Repeated && b.Details != a.Details {
			return false
		}
	}
	for i := range m.after.items {
		m.pair(i, i)
	}
	return true
}

// unpairedNewTexts returns the unpaired items of after whose text no unpaired live item of before has.
func (m *matcher) unpairedNewTexts() []int {
	left := m.unpairedLive()
	isEarlierText := make(map[string]bool, len(left.before))
	for _, b := range left.before {
		isEarlierText[m.before.identity[b]] = true
	}
	return slices.DeleteFunc(left.after, func(a int) bool { return isEarlierText[m.after.identity[a]] })
}
