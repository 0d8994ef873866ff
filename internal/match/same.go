package match

// pairUniqueTexts pairs items whose text, but for its label, stands once in each
// list. It returns the groups of equal texts that stand more often.
func (m *matcher) pairUniqueTexts() (repeated []group) {
	for _, g := range m.groupBy(m.unpairedLive(), byIdentity) {
		if g.isOneToOne() && !m.before.items[g.before[0]].Repeated {
			m.pair(g.before[0], g.after[0])
		} else {
			repeated = append(repeated, g)
		}
	}
	return repeated
}

// pairRepeats pairs equal texts by heading, by their neighbours, and then in
// order under their heading.
func (m *matcher) pairRepeats(repeated []group) {
	if len(repeated) == 0 {
		return
	}
	var inSection []group
	for _, g := range repeated {
		m.pairUnique(g, byKey)
		inSection = append(inSection, m.groupBy(g, m.bySection)...)
	}
	for _, g := range inSection {
		m.pairUnique(g, byIdentity)
		m.pairUnique(g, byDetails)
		m.pairByStrike(g)
	}
	m.pairNeighbours(m.sameSection)
	// Texts whose count has not changed are the surer ones, and become the others' neighbours.
	for _, g := range inSection {
		if len(g.before) == len(g.after) {
			m.pairInOrder(g, m.sameSection)
		}
	}
	m.pairNeighbours(m.sameSection)
	for _, g := range inSection {
		m.pairInOrder(g, m.sameSection)
	}
	m.pairCarriedAlong()
}

// pairCarriedAlong pairs equal texts that went to another heading together with
// a neighbour, as when a section is split. A neighbour across a heading tells
// nothing: any section may come to stand there.
func (m *matcher) pairCarriedAlong() {
	try := func(a, side int) {
		neighbour := m.after.partner[a+side]
		b := neighbour - side
		if neighbour != None && neighbour < m.before.live && m.isFreeAndEqual(b, a) &&
			m.before.items[b].Heading == m.before.items[neighbour].Heading &&
			m.after.items[a].Heading == m.after.items[a+side].Heading {
			m.pair(b, a)
		}
	}
	for a := 1; a < len(m.after.items); a++ {
		try(a, -1)
	}
	for a := len(m.after.items) - 2; a >= 0; a-- {
		try(a, +1)
	}
}

func (m *matcher) isFreeAndEqual(b, a int) bool {
	return b >= 0 && b < m.before.live && m.before.partner[b] == None && m.after.partner[a] == None &&
		m.before.identity[b] == m.after.identity[a]
}

// pairUnique pairs the items of g that a trait singles out on both sides.
func (m *matcher) pairUnique(g group, describe trait) {
	for _, part := range m.groupBy(g, describe) {
		if part.isOneToOne() {
			m.pair(part.before[0], part.after[0])
		}
	}
}

// pairNeighbours pairs equal texts that stand between the same two paired
// items, then those that follow the same item, then those that precede it.
func (m *matcher) pairNeighbours(allowed func(b, a int) bool) {
	try := func(b, a int) {
		if m.isFreeAndEqual(b, a) && allowed(b, a) {
			m.pair(b, a)
		}
	}
	last := len(m.after.items) - 1
	for a := 1; a < last; a++ {
		if b := m.after.partner[a-1]; b != None && m.after.partner[a+1] == b+2 {
			try(b+1, a)
		}
	}
	m.pairRuns(allowed)
	for a := 1; a <= last; a++ {
		if b := m.after.partner[a-1]; b != None {
			try(b+1, a)
		}
	}
	for a := last - 1; a >= 0; a-- {
		if b := m.after.partner[a+1]; b != None {
			try(b-1, a)
		}
	}
}

// pairRuns pairs a run of equal texts with the run that follows the same item.
// Within a run the neighbours tell nothing, so labels and states decide.
func (m *matcher) pairRuns(allowed func(b, a int) bool) {
	for a := 1; a < len(m.after.items); a++ {
		b := m.after.partner[a-1] + 1
		if b == 0 || !m.isFreeAndEqual(b, a) || !allowed(b, a) {
			continue
		}
		g := group{m.before.runFrom(b, m.before.live), m.after.runFrom(a, len(m.after.items))}
		if len(g.before) > 0 && len(g.after) > 0 && !g.isOneToOne() {
			m.pairInOrder(g, allowed)
			a += len(g.after) - 1
		}
	}
}

// runFrom returns the unpaired items from start on that share its text and heading.
func (s *side) runFrom(start, end int) []int {
	var run []int
	for i := start; i < end && s.partner[i] == None && s.identity[i] == s.identity[start] && s.items[i].Heading == s.items[start].Heading; i++ {
		run = append(run, i)
	}
	return run
}

// pairInOrder pairs what is left of equal texts first to first. If some were
// added or removed, their labels and states are the better evidence.
func (m *matcher) pairInOrder(g group, allowed func(b, a int) bool) {
	for _, left := range m.groupBy(g, byIdentity) {
		if len(left.before) != len(left.after) {
			for _, part := range m.groupBy(left, byState) {
				if len(part.before) == len(part.after) {
					m.zip(part, allowed)
				}
			}
		}
		for _, describe := range []trait{byText, byIdentity} {
			for _, part := range m.groupBy(left, describe) {
				m.zip(part, allowed)
			}
		}
	}
}

// zip pairs the items of g first to first.
func (m *matcher) zip(g group, allowed func(b, a int) bool) {
	for i := range min(len(g.before), len(g.after)) {
		if allowed(g.before[i], g.after[i]) {
			m.pair(g.before[i], g.after[i])
		}
	}
}

func always(_, _ int) bool { return true }

// pairAliases pairs items that one side knows by another spelling.
func (m *matcher) pairAliases() {
	byAlias := func(s *side, i int) string {
		if alias := s.items[i].Alias; alias != "" {
			return Identity(alias)
		}
		return ""
	}
	for _, aliased := range []*side{&m.after, &m.before} {
		describe := func(s *side, i int) string {
			if s == aliased {
				return byAlias(s, i)
			}
			return s.identity[i]
		}
		for _, g := range m.groupBy(m.unpairedLive(), describe) {
			if len(g.before) == len(g.after) {
				m.zip(g, always)
			}
		}
	}
}

// pairDropped brings back dropped items whose text has returned. A text that
// stands more than once, like "Commit", must return under the same heading.
func (m *matcher) pairDropped(after []int) {
	dropped := m.before.unpaired(m.before.live, len(m.before.items))
	if len(dropped) == 0 {
		return
	}
	count := map[string]int{}
	for _, identity := range m.after.identity {
		count[identity]++
	}
	for _, g := range m.groupBy(group{dropped, after}, byIdentity) {
		for _, part := range m.groupBy(g, func(s *side, i int) string { return "#" + Identity(s.items[i].Heading) }) {
			m.zip(part, always)
		}
		b, a := g.before[0], g.after[0]
		if m.after.partner[a] == None && m.before.partner[b] == None && !m.before.items[b].Repeated && count[m.after.identity[a]] == 1 {
			m.pair(b, a)
		}
	}
}
