package match

import "strings"

// How alike two long texts must be, from 0 to 1, to be one item reworded. The
// further an item would have moved, the more it takes.
const (
	alikeWithSameKey = 0.35
	alikeOneForOne   = 0.26
	alikeInPlace     = 0.36
	alikeInSection   = 0.48
	alikeElsewhere   = 0.58
	never            = 2.0
	// leadOverSecond is by how much the best match must beat the next.
	leadOverSecond = 0.08
	// leadOverKept is by how much it must beat an item that stayed as it was.
	leadOverKept = 0.04
)

const (
	// maxStretch is the most unpaired items in a row that all count as in place.
	maxStretch = 8
	// rewordRounds lets pairs from one round show which others are in place.
	rewordRounds = 4
)

// A choice is an item's best match, and how good the others are.
type choice struct {
	index        int
	best, second float64 // scores
	likeness             // of the best
	closest      float64 // the highest likeness, wherever that item stands
}

func (c *choice) offer(index int, score float64, l likeness) {
	if score > c.best {
		c.second = c.best
		c.index, c.best, c.likeness = index, score, l
	} else {
		c.second = max(c.second, score)
	}
	c.closest = max(c.closest, l.alike)
}

// isClear reports whether the best match is good enough and well ahead of the second. Its
// words must also be about the closest, so that a good place cannot outweigh better words.
func (c *choice) isClear() bool {
	return c.best >= 1 && c.best-c.second >= leadOverSecond && c.alike >= c.closest-leadOverKept
}

type rewording struct {
	*matcher
	words                     vocabulary
	index                     *index
	bagsBefore, bagsAfter     []bag
	placesBefore, placesAfter []place
}

// A place is where an unpaired item stands in the stretch between two paired ones.
type place struct {
	previous, next int // those two, by their indexes in before
	ahead, behind  int // how many unpaired items stand between
}

// pairByWords pairs items that are each other's clear best match by words.
func (r *rewording) pairByWords() {
	r.pairInRounds(func(b, a int) likeness { return r.words.compare(&r.bagsBefore[b], &r.bagsAfter[a]) })
}

// pairByForm does the same for the items that are left, and also reads the form
// of their texts. It comes second, so that a form never outweighs better words.
func (r *rewording) pairByForm() (paired bool) {
	return r.pairInRounds(func(b, a int) likeness {
		l := r.words.compare(&r.bagsBefore[b], &r.bagsAfter[a])
		if r.inSection(b, a) {
			return r.reread(b, a, l)
		}
		return l
	})
}

func (r *rewording) pairInRounds(compare func(b, a int) likeness) (paired bool) {
	for range rewordRounds {
		left := r.unpairedLive()
		if len(left.before) == 0 || len(left.after) == 0 {
			break
		}
		if r.index == nil {
			r.readWords()
		}
		if !r.pairBest(left.after, compare) {
			break
		}
		paired = true
	}
	return paired
}

// readWords is put off until it is needed, because most edits reword nothing.
func (r *rewording) readWords() {
	r.words = vocabulary{ids: map[string]int32{}}
	r.bagsBefore, r.bagsAfter = r.bags(&r.before), r.bags(&r.after)
	r.words.weigh(r.bagsBefore, r.bagsAfter)
	entries := make([]entry, r.before.live)
	for b := range entries {
		entries[b] = r.entry(&r.before, r.bagsBefore, b)
	}
	r.index = newIndex(entries)
}

func (r *rewording) bags(s *side) []bag {
	bags := make([]bag, len(s.items))
	for i := range s.live {
		text, wording := withoutStatusTag(s.items[i].Text), s.identity[i]
		if text != s.items[i].Text {
			wording = Identity(withoutStrike(text))
		}
		words := wording
		// The words after a struck part may be the step's new wording.
		if strings.Contains(text, strike) {
			words = Identity(text)
		}
		bags[i] = r.words.add(words)
		bags[i].wording = wording
	}
	return bags
}

func (r *rewording) entry(s *side, bags []bag, i int) entry {
	return entry{words: bags[i].inOrder, section: r.bySection(s, i), key: s.items[i].Key}
}

func (r *rewording) pairBest(left []int, compare func(b, a int) likeness) (paired bool) {
	r.placesBefore = places(&r.before, func(b int) int { return b })
	r.placesAfter = places(&r.after, func(a int) int { return r.after.partner[a] })
	forBefore, forAfter := make([]choice, r.before.live), make([]choice, len(r.after.items))
	comparedWith := make([]int, r.before.live)
	for _, a := range left {
		var kept choice // the most alike of the items that stayed as they were
		for _, candidate := range r.candidates(a) {
			b := int(candidate)
			// Equal texts that are still unpaired were kept apart on purpose.
			if b < 0 || b >= r.before.live || comparedWith[b] == a+1 || r.before.identity[b] == r.after.identity[a] {
				continue
			}
			comparedWith[b] = a + 1
			if partner := r.before.partner[b]; partner == None {
				l := compare(b, a)
				if score := 1 + l.alike - r.needed(b, a, l); score > 0 {
					forBefore[b].offer(a, score, l)
					forAfter[a].offer(b, score, l)
				}
			} else if r.before.identity[b] == r.after.identity[partner] {
				l := compare(b, a)
				kept.offer(b, l.alike, l)
			}
		}
		// A text that is as much like an unchanged item as like its best match is taken for
		// a new item of the same pattern, and not for a rewording.
		c := &forAfter[a]
		isPatternOnly := !c.extended && !c.rewritten && c.alike-kept.alike < leadOverKept
		if isPatternOnly && r.before.identity[kept.index] != r.before.identity[c.index] {
			c.best = 0
		}
	}
	for _, a := range left {
		if b := forAfter[a].index; forAfter[a].isClear() && forBefore[b].isClear() && forBefore[b].index == a {
			r.pair(b, a)
			paired = true
		}
	}
	return paired
}

// candidates returns the items that the index finds for a, and the two that stood where
// a stands, since a corrected typo may leave no word in common.
func (r *rewording) candidates(a int) []int32 {
	at := r.placesAfter[a]
	next := at.next
	if next == None {
		next = r.before.live
	}
	return append(r.index.candidates(r.entry(&r.after, r.bagsAfter, a)), int32(at.previous+1+at.ahead), int32(next-1-at.behind))
}

// places returns the place of each item of s. indexInBefore gives a paired item's index in the earlier list.
func places(s *side, indexInBefore func(i int) int) []place {
	all := make([]place, len(s.items))
	for i, previous, ahead := 0, None, 0; i < s.live; i++ {
		all[i].previous, all[i].ahead = previous, ahead
		ahead++
		if s.partner[i] != None {
			previous, ahead = indexInBefore(i), 0
		}
	}
	for i, next, behind := s.live-1, None, 0; i >= 0; i-- {
		all[i].next, all[i].behind = next, behind
		behind++
		if s.partner[i] != None {
			next, behind = indexInBefore(i), 0
		}
	}
	return all
}

func (r *rewording) inSection(b, a int) bool {
	heading := r.after.items[a].Heading
	return r.sameSection(b, a) || r.before.items[b].Heading == heading && !r.continued[heading]
}

// needed returns how alike b and a must be, for where they stand.
func (r *rewording) needed(b, a int, l likeness) float64 {
	before, after := &r.before.items[b], &r.after.items[a]
	from, to := r.placesBefore[b], r.placesAfter[a]
	inSection := r.inSection(b, a)
	inStretch := from.previous == to.previous && from.next == to.next
	inLine := from.previous == to.previous && from.ahead == to.ahead || from.next == to.next && from.behind == to.behind
	isShort := max(from.ahead+from.behind, to.ahead+to.behind) < maxStretch
	switch {
	case before.Key != "" && before.Key == after.Key && l.related:
		return alikeWithSameKey
	case l.siblings, l.apart, !inSection && (before.Repeated || l.otherActivity):
		return never
	case before.Key != "" && after.Key != "" && before.Key != after.Key:
		return alikeElsewhere + l.doubt
	case from == to && inSection && isShort:
		return alikeOneForOne + l.doubt
	case inStretch && inSection && (inLine || isShort):
		return alikeInPlace + l.doubt
	case inSection && (len(r.sections) > 1 || inLine), inStretch && (inLine || isShort):
		return alikeInSection + l.doubt
	}
	return alikeElsewhere + 0.8*l.doubt
}
