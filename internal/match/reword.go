package match

import (
	"cmp"
	"slices"
)

// How alike two texts must be, from 0 to 1, to be one item reworded. The
// further an item would have moved, the more it takes.
const (
	alikeWithSameKey = 0.3
	alikeInPlace     = 0.5
	alikeInSection   = 0.62
	alikeElsewhere   = 0.78
	// leadOverSecond is by how much the best match must beat the next.
	leadOverSecond = 0.08
)

const (
	// maxComparisons bounds how many texts each is compared with.
	maxComparisons = 48
	// rewordRounds lets pairs from one round show which others are in place.
	rewordRounds = 3
)

// A choice is an item's best match, and how good its next best is.
type choice struct {
	index        int
	best, second float64
}

func (c *choice) offer(index int, score float64) {
	if score > c.best {
		*c = choice{index, score, c.best}
	} else {
		c.second = max(c.second, score)
	}
}

func (c choice) isClear() bool { return c.best > 0 && c.best-c.second >= leadOverSecond }

type rewording struct {
	*matcher
	words         vocabulary
	bagsBefore    []bag
	bagsAfter     []bag
	placesBefore  []place
	placesAfter   []place
	hasSectioning bool
}

// A place is the stretch between two paired items, named by their indexes in before.
type place struct{ previous, next int }

// pairRewordings pairs items that are each other's clear best match by words.
func (m *matcher) pairRewordings() {
	left := m.unpairedLive()
	if len(left.before) == 0 || len(left.after) == 0 {
		return
	}
	r := rewording{matcher: m, words: vocabulary{ids: map[string]int32{}}, hasSectioning: len(m.sections) > 1}
	r.bagsBefore, r.bagsAfter = r.bags(&m.before), r.bags(&m.after)
	r.words.weigh()
	for _, bags := range [][]bag{r.bagsBefore, r.bagsAfter} {
		for i := range bags {
			bags[i].weight = r.words.total(bags[i])
		}
	}
	for round := 0; round < rewordRounds && r.pairBest(left); round++ {
		left = m.unpairedLive()
	}
}

func (r *rewording) bags(s *side) []bag {
	bags := make([]bag, s.live)
	for i := range bags {
		bags[i] = r.words.add(s.identity[i])
	}
	return bags
}

func (r *rewording) pairBest(left group) (paired bool) {
	r.placesBefore = r.places(&r.before, func(b int) int { return b })
	r.placesAfter = r.places(&r.after, func(a int) int { return r.after.partner[a] })
	index := r.indexFeatures(left.before)
	forBefore, forAfter := make([]choice, r.before.live), make([]choice, r.after.live)
	comparedWith := make([]int, r.before.live)
	for _, a := range left.after {
		for _, b := range r.candidates(index, a) {
			// Equal texts that are still unpaired were kept apart on purpose.
			if comparedWith[b] != a+1 && r.before.identity[b] != r.after.identity[a] {
				comparedWith[b] = a + 1
				score := r.score(b, a)
				forBefore[b].offer(a, score)
				forAfter[a].offer(b, score)
			}
		}
	}
	for _, a := range left.after {
		b := forAfter[a].index
		if forAfter[a].isClear() && forBefore[b].isClear() && forBefore[b].index == a && forAfter[a].best >= 1 {
			r.pair(b, a)
			paired = true
		}
	}
	return paired
}

func (r *rewording) places(s *side, nameOf func(i int) int) []place {
	places := make([]place, s.live)
	for i, previous := 0, None; i < s.live; i++ {
		if places[i].previous = previous; s.partner[i] != None {
			previous = nameOf(i)
		}
	}
	for i, next := s.live-1, None; i >= 0; i-- {
		if places[i].next = next; s.partner[i] != None {
			next = nameOf(i)
		}
	}
	return places
}

// score is 1 for texts that are just alike enough for where they stand.
func (r *rewording) score(b, a int) float64 {
	x, y := r.bagsBefore[b], r.bagsAfter[a]
	shared := r.words.shared(x, y)
	if shared == 0 {
		return 0
	}
	alike := 2 * shared / (x.weight + y.weight)
	// A remark added to a text, or cut from it, leaves all of the shorter one.
	if shorter := min(x.weight, y.weight); shared >= 0.9*shorter && (shorter > 1 || x.inOrder[0] == y.inOrder[0]) {
		alike = max(alike, 0.4+0.6*alike)
	}
	return 1 + alike - r.needed(b, a)
}

func (r *rewording) needed(b, a int) float64 {
	before, after := &r.before.items[b], &r.after.items[a]
	from, to := r.placesBefore[b], r.placesAfter[a]
	inSection := r.sameSection(b, a)
	switch {
	case before.Key != "" && before.Key == after.Key:
		return alikeWithSameKey
	case before.Key != "" && after.Key != "":
		return alikeElsewhere
	case !inSection && before.Repeated:
		return 2 // never: it belongs to its section
	case from == to && (inSection || before.Heading == ""):
		return alikeInPlace
	case inSection && r.hasSectioning, from == to, inSection && (from.previous == to.previous || from.next == to.next):
		return alikeInSection
	}
	return alikeElsewhere
}

// A feature is something that two texts worth comparing have in common: a word,
// two words in a row, a word in a section, or a key.
type feature struct {
	word, nextWord int32
	scope          string
}

func (r *rewording) features(s *side, words bag, i int) []feature {
	features := make([]feature, 0, 3*len(words.inOrder)+1)
	section := r.bySection(s, i)
	for _, word := range words.sorted {
		features = append(features, feature{word, None, ""})
		if r.hasSectioning && section != "" {
			features = append(features, feature{word, None, section})
		}
	}
	for j := 1; j < len(words.inOrder); j++ {
		features = append(features, feature{words.inOrder[j-1], words.inOrder[j], ""})
	}
	if key := s.items[i].Key; key != "" {
		features = append(features, feature{None, None, key})
	}
	return features
}

func (r *rewording) indexFeatures(before []int) map[feature][]int {
	index := map[feature][]int{}
	for _, b := range before {
		for _, f := range r.features(&r.before, r.bagsBefore[b], b) {
			if holders := index[f]; len(holders) <= maxComparisons && !slices.Contains(holders, b) {
				index[f] = append(holders, b)
			}
		}
	}
	return index
}

// candidates returns the earlier items that share a's rarest features. A feature
// gives all of its holders or none, so that no close rival goes unseen.
func (r *rewording) candidates(index map[feature][]int, a int) []int {
	var lists [][]int
	for _, f := range r.features(&r.after, r.bagsAfter[a], a) {
		if holders := index[f]; len(holders) > 0 && len(holders) <= maxComparisons {
			lists = append(lists, holders)
		}
	}
	slices.SortStableFunc(lists, func(x, y []int) int { return cmp.Compare(len(x), len(y)) })
	var candidates []int
	for _, holders := range lists {
		if len(candidates) >= 4*maxComparisons {
			break
		}
		candidates = append(candidates, holders...)
	}
	return candidates
}
