package match

// followSections works out which heading each earlier heading became: by its
// words, and failing that by where its uniquely worded items went.
func (m *matcher) followSections() {
	m.sections, m.continued = map[string]string{}, map[string]bool{}
	before, after := m.before.headings(), m.after.headings()
	if len(before) == 1 && len(after) == 1 {
		m.follow(before[0].Text, after[0].Text)
		return
	}
	// A heading that is only a label, like "Task 2", is a position, so votes come first.
	m.followVotes(isOnlyLabel)
	before, after = m.unfollowed(before, after)
	for a, b := range Pair(before, after) {
		if b != None {
			m.follow(before[b].Text, after[a].Text)
		}
	}
	m.followVotes(func(string) bool { return true })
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
func (m *matcher) followVotes(eligible func(heading string) bool) {
	votes, total := map[[2]string]int{}, map[string]int{}
	for b, a := range m.before.partner {
		if a != None {
			from := m.before.items[b].Heading
			votes[[2]string{from, m.after.items[a].Heading}]++
			total[from]++
		}
	}
	for b, a := range m.before.partner {
		if a == None {
			continue
		}
		from, to := m.before.items[b].Heading, m.after.items[a].Heading
		if _, followed := m.sections[from]; !followed && !m.continued[to] && 2*votes[[2]string{from, to}] > total[from] && eligible(from) {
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
	return from == "" || to == "" || followed == m.continued[to] && (followed || len(m.sections) == 0)
}
