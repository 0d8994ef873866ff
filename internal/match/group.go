package match

// A group is the unpaired items of both lists that agree on some trait.
type group struct{ before, after []int }

func (g group) isOneToOne() bool { return len(g.before) == 1 && len(g.after) == 1 }

// A trait describes an item of either list. The empty string is "cannot tell".
type trait func(s *side, i int) string

func byIdentity(s *side, i int) string { return s.identity[i] }

func byText(s *side, i int) string { return s.items[i].Text }

func byKey(s *side, i int) string { return s.items[i].Key }

func byDetails(s *side, i int) string { return s.items[i].Details }

func byState(s *side, i int) string {
	if s.items[i].Done {
		return "done"
	}
	return "open"
}

// groupBy splits the unpaired items of g by a trait, keeping their order, and
// returns the parts that hold items of both lists.
func (m *matcher) groupBy(g group, describe trait) []group {
	index := make(map[string]int, len(g.before))
	var parts []group
	for _, b := range g.before {
		if m.before.partner[b] != None {
			continue
		}
		if value := describe(&m.before, b); value != "" {
			at, found := index[value]
			if !found {
				at = len(parts)
				index[value] = at
				parts = append(parts, group{})
			}
			parts[at].before = append(parts[at].before, b)
		}
	}
	for _, a := range g.after {
		if m.after.partner[a] != None {
			continue
		}
		if at, found := index[describe(&m.after, a)]; found {
			parts[at].after = append(parts[at].after, a)
		}
	}
	shared := parts[:0]
	for _, part := range parts {
		if len(part.after) > 0 {
			shared = append(shared, part)
		}
	}
	return shared
}

func (m *matcher) unpairedLive() group {
	return group{m.before.unpaired(0, m.before.live), m.after.unpaired(0, len(m.after.items))}
}
