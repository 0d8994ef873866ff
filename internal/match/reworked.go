package match

// A section is a run of live items under one heading.
type section struct {
	heading  string
	from, to int // items[from:to]
}

func (s *side) sectionsInOrder() []section {
	var sections []section
	for i := range s.live {
		if heading := s.items[i].Heading; i == 0 || heading != s.items[i-1].Heading {
			sections = append(sections, section{heading: heading, from: i})
		}
		sections[len(sections)-1].to = i + 1
	}
	return sections
}

// followReworked follows a section whose heading and items were all reworded,
// if it stands between the same two sections as before and keeps its topic.
func (m *matcher) followReworked() {
	before, after := m.before.sectionsInOrder(), m.after.sectionsInOrder()
	positions := make(map[string]int, len(after))
	for a, s := range after {
		positions[s.heading] = a
	}
	// The ends of the list count as sections that stayed.
	became := func(b int) (a int, followed bool) {
		switch b {
		case -1:
			return -1, true
		case len(before):
			return len(after), true
		}
		heading, followed := m.sections[before[b].heading]
		return positions[heading], followed
	}
	for b, earlier := range before {
		_, followed := became(b)
		previous, hasPrevious := became(b - 1)
		next, hasNext := became(b + 1)
		if followed || isOnlyLabel(earlier.heading) || !hasPrevious || !hasNext || next != previous+2 {
			continue
		}
		if later := after[previous+1]; !m.continued[later.heading] && keepsTopic(m.before.topicOf(earlier), m.after.topicOf(later)) {
			m.follow(earlier.heading, later.heading)
		}
	}
}

// A topic is the subjects that a section names, by their roots.
type topic struct {
	inHeading, inItems map[string]bool
	// activity is "test", "doc" or "remov" if the heading does that to its subjects.
	activity string
}

func (s *side) topicOf(sec section) topic {
	t := topic{inHeading: map[string]bool{}, inItems: map[string]bool{}}
	heading := Identity(sec.heading)
	addSubjects(t.inHeading, heading)
	eachWord(heading, func(spelling string) {
		if root, r := classify(spelling); r == activity || root == "remov" {
			t.activity = root
		}
	})
	for i := sec.from; i < sec.to; i++ {
		if !s.items[i].Repeated {
			addSubjects(t.inItems, s.identity[i])
		}
	}
	return t
}

func addSubjects(roots map[string]bool, identity string) {
	eachWord(identity, func(spelling string) {
		if root, r := classify(spelling); isName(root, r) {
			roots[root] = true
		}
	})
}

// keepsTopic reports whether the headings share a subject, and one section names
// every subject of the other's heading. "User model" and "Order model" each
// have a subject that the other section lacks.
func keepsTopic(x, y topic) bool {
	if x.activity != y.activity {
		return false
	}
	for root := range x.inHeading {
		if y.inHeading[root] {
			return x.names(y.inHeading) || y.names(x.inHeading)
		}
	}
	return false
}

func (t topic) names(roots map[string]bool) bool {
	for root := range roots {
		if !t.inHeading[root] && !t.inItems[root] {
			return false
		}
	}
	return true
}

// pairAcrossSplits pairs equal texts whose section was split or merged: most
// items of one of the two sections are paired with items of the other.
func (m *matcher) pairAcrossSplits(repeated []group) {
	if len(repeated) == 0 {
		return
	}
	m.pairByMajority(&m.before, &m.after, repeated)
	m.pairByMajority(&m.after, &m.before, repeated)
}

// pairByMajority pairs the repeated texts of each section of part with those of
// the section of whole that holds most of its own texts.
func (m *matcher) pairByMajority(part, whole *side, repeated []group) {
	votes, own := map[[2]string]int{}, map[string]int{}
	for i := range part.live {
		if item := &part.items[i]; !item.Repeated {
			own[item.Heading]++
			if partner := part.partner[i]; partner != None && partner < whole.live {
				votes[[2]string{item.Heading, whole.items[partner].Heading}]++
			}
		}
	}
	within := map[string]string{}
	for headings, count := range votes {
		// One item that moved does not take its section along.
		if count >= 2 && 2*count > own[headings[0]] {
			within[headings[0]] = "#" + headings[1]
		}
	}
	for _, g := range repeated {
		m.pairUnique(g, func(s *side, i int) string {
			if s == part {
				return within[s.items[i].Heading]
			}
			return "#" + s.items[i].Heading
		})
	}
}
