package match

import "slices"

// followSections works out which heading each earlier heading became: by its
// text, by where its items went, and then by its words.
func (m *matcher) followSections(repeated []group) {
	m.sections, m.continued = map[string]string{}, map[string]bool{}
	before, after := m.before.headings(), m.after.headings()
	if len(before) == 1 && len(after) == 1 {
		m.follow(before[0].Text, after[0].Text)
		return
	}
	isPosition := func(heading Item) bool { return isOnlyLabel(heading.Text) }
	before, after = slices.DeleteFunc(before, isPosition), slices.DeleteFunc(after, isPosition)
	same := matcher{before: newSide(before), after: newSide(after)}
	same.before.identify()
	same.after.identify()
	same.pairUniqueTexts()
	m.followPairs(before, after, same.after.partner)

	for _, g := range repeated {
		m.pairByOwnDetails(g)
	}
	m.followVotes()
	before, after = m.unfollowed(before, after)
	m.followPairs(before, after, Pair(before, after))
}

func (m *matcher) followPairs(before, after []Item, partners []int) {
	for a, b := range partners {
		if b != None {
			m.follow(before[b].Text, after[a].Text)
		}
	}
}

// pairByOwnDetails pairs equal texts under a changed heading by details that no other of them
// has. It skips an unchanged heading, since the digest of an item without details covers only its heading.
func (m *matcher) pairByOwnDetails(g group) {
	for _, part := range m.groupBy(g, byDetails) {
		from, to := m.before.items[part.before[0]].Heading, m.after.items[part.after[0]].Heading
		if _, followed := m.sections[from]; part.isOneToOne() && from != to && !followed && !m.continued[to] {
			m.pair(part.before[0], part.after[0])
		}
	}
}

// followLabels follows a heading that is only a label, like "Task 2". That is a
// position, so it counts last, and not if the section's own items were replaced.
func (m *matcher) followLabels() {
	lost, gained := m.before.headingsWithLoneTexts(&m.after), m.after.headingsWithLoneTexts(&m.before)
	for _, heading := range m.after.headings() {
		name := heading.Text
		if _, followed := m.sections[name]; !followed && !m.continued[name] && (!lost[name] || !gained[name]) {
			if _, stood := lost[name]; stood {
				m.follow(name, name)
			}
		}
	}
}

// headingsWithLoneTexts says for each heading whether it holds an unpaired item
// whose text the other list lacks.
func (s *side) headingsWithLoneTexts(other *side) map[string]bool {
	known := make(map[string]bool, other.live)
	for _, identity := range other.identity[:other.live] {
		known[identity] = true
	}
	hasLoneText := map[string]bool{}
	for i := range s.live {
		heading := s.items[i].Heading
		hasLoneText[heading] = hasLoneText[heading] || s.partner[i] == None && !known[s.identity[i]]
	}
	return hasLoneText
}

func isOnlyLabel(heading string) bool {
	label, rest := CutLabel(heading + ": ")
	return label != "" && fold(rest) == ""
}

// headings returns the distinct headings of the live items, as items with none.
func (s *side) headings() []Item {
	var headings []Item
	seen := map[string]bool{}
	for i := range s.live {
		if heading := s.items[i].Heading; !seen[heading] {
			seen[heading] = true
			headings = append(headings, Item{Text: heading})
		}
	}
	return headings
}

func (m *matcher) follow(from, to string) {
	m.sections[from], m.continued[to] = to, true
}

func (m *matcher) unfollowed(before, after []Item) (leftBefore, leftAfter []Item) {
	for _, heading := range before {
		if _, followed := m.sections[heading.Text]; !followed {
			leftBefore = append(leftBefore, heading)
		}
	}
	for _, heading := range after {
		if !m.continued[heading.Text] {
			leftAfter = append(leftAfter, heading)
		}
	}
	if len(leftBefore) == 0 || len(leftAfter) == 0 {
		return nil, nil
	}
	return leftBefore, leftAfter
}

// followVotes follows a heading to where most of its paired items now stand.
func (m *matcher) followVotes() {
	votes, total := map[[2]string]int{}, map[string]int{}
	for b, a := range m.before.partner[:m.before.live] {
		if a != None {
			from := m.before.items[b].Heading
			votes[[2]string{from, m.after.items[a].Heading}]++
			total[from]++
		}
	}
	for b, a := range m.before.partner[:m.before.live] {
		if a == None {
			continue
		}
		from, to := m.before.items[b].Heading, m.after.items[a].Heading
		if _, followed := m.sections[from]; !followed && !m.continued[to] && 2*votes[[2]string{from, to}] > total[from] {
			m.follow(from, to)
		}
	}
}

// bySection describes an item by the heading that it stands under after the edit.
func (m *matcher) bySection(s *side, i int) string {
	heading, known := s.items[i].Heading, true
	if s == &m.before {
		heading, known = m.sections[heading]
	}
	if !known {
		return ""
	}
	return "#" + heading
}

func (m *matcher) sameSection(b, a int) bool {
	heading, followed := m.sections[m.before.items[b].Heading]
	return followed && heading == m.after.items[a].Heading
}

// couldHaveMoved is false where one section was removed and another added: the
// "Commit" of the first is not the "Commit" of the second.
func (m *matcher) couldHaveMoved(b, a int) bool {
	from, to := m.before.items[b].Heading, m.after.items[a].Heading
	_, followed := m.sections[from]
	return from == "" || to == "" || followed && m.continued[to]
}
