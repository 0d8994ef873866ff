package match

import (
	"slices"
	"strings"
)

// A likeness is what the words of two texts say about them.
type likeness struct {
	alike float64 // from 0 to 1
	// doubt is added to the likeness that a pair needs. It is higher for short texts.
	doubt float64
	// siblings marks texts that differ in just what tells one step from another,
	// like "Create the user model" and "Create the order model".
	siblings bool
	// otherActivity marks texts of which only one is about tests, or documents.
	otherActivity bool
	// apart marks texts that name two steps, whatever they share: they do another
	// stage of the work, or do it for another target.
	apart bool
	// rewritten marks texts of which one is the other rewritten in its very place.
	rewritten bool
	// related marks texts that share a subject, not only "add the".
	related bool
	// extended marks texts of which one holds all the words of the other.
	extended bool
}

const (
	// longText is the shared weight from which one changed word is a detail.
	longText = 3
	// siblingShare is how much of a short text's shared weight may be exchanged.
	siblingShare = 0.4
	// orderShare is the part of likeness that depends on the order of words.
	orderShare = 0.15
)

// A remainder is the words of one text that the other lacks, fillers aside.
type remainder struct {
	count    int
	first    int32
	rarity   float64
	activity bool
}

func (r *remainder) add(v *vocabulary, id int32) {
	if w := &v.words[id]; w.role != filler {
		r.count++
		if r.count == 1 {
			r.first = id
		}
		r.rarity += w.rarity
		r.activity = r.activity || w.role == activity
	}
}

func (v *vocabulary) compare(x, y *bag) likeness {
	var l likeness
	var onlyX, onlyY remainder
	shared, subjects := 0.0, 0
	for i, j := 0, 0; i < len(x.sorted) || j < len(y.sorted); {
		switch {
		case j == len(y.sorted) || i < len(x.sorted) && x.sorted[i] < y.sorted[j]:
			onlyX.add(v, x.sorted[i])
			i++
		case i == len(x.sorted) || x.sorted[i] > y.sorted[j]:
			onlyY.add(v, y.sorted[j])
			j++
		default:
			w := &v.words[x.sorted[i]]
			shared += w.weight
			if w.role == subject {
				subjects++
			}
			i, j = i+1, j+1
		}
	}
	exchanged := min(onlyX.rarity, onlyY.rarity)
	if onlyX.count == 1 && onlyY.count == 1 {
		if a, b := &v.words[onlyX.first], &v.words[onlyY.first]; isRespelling(a, b) {
			shared += min(a.weight, b.weight)
			subjects++
			exchanged = 0
			onlyX, onlyY = remainder{}, remainder{}
		}
	}
	l.related, l.extended = subjects > 0, onlyX.count == 0 || onlyY.count == 0
	if shared == 0 || v.isStrayLetter(x, y) || v.isStrayLetter(y, x) {
		return likeness{}
	}

	// A remark added to a text, or cut from it, leaves all of the shorter one.
	shorter := min(x.weight, y.weight)
	l.alike = shared/(x.weight+y.weight) + shared/shorter/2
	if l.alike >= alikeOneForOne { // or the order cannot matter
		l.alike *= 1 - orderShare*disorder(x, y)
	}
	l.doubt = 0.55 / max(shorter, 1.7)
	l.otherActivity = onlyX.activity && v.opensWith(x, y) || onlyY.activity && v.opensWith(y, x)
	l.siblings = shared < longText && (exchanged > siblingShare*shared || l.otherActivity)
	l.apart = v.isOtherStage(x, y) || v.isOtherStage(y, x) || !l.extended && v.isOtherTarget(x, y)
	return l
}

// isStrayLetter reports whether x is a single letter that y does not begin with. The step
// "A" is not like "Add a cache".
func (v *vocabulary) isStrayLetter(x, y *bag) bool {
	return len(x.inOrder) == 1 && len(v.words[x.inOrder[0]].root) == 1 && y.inOrder[0] != x.inOrder[0]
}

// opensWith reports whether x begins with an activity that y lacks, as "Add
// tests for the cache" does beside "Add the cache".
func (v *vocabulary) opensWith(x, y *bag) bool {
	return slices.ContainsFunc(x.inOrder[:min(len(x.inOrder), 3)], func(id int32) bool {
		return v.words[id].role == activity && !y.has(id)
	})
}

func (b *bag) has(id int32) bool {
	_, found := slices.BinarySearch(b.sorted, id)
	return found
}

// disorder is 0 if the words that two texts share come in the same order, and
// near 1 if they are shuffled. Only the first few are looked at.
func disorder(x, y *bag) float64 {
	const looked = 16
	previous, steps, backward := -1, 0, 0
	words := y.inOrder[:min(len(y.inOrder), 2*looked)]
	for _, id := range x.inOrder[:min(len(x.inOrder), looked)] {
		if at := slices.Index(words[previous+1:], id); at >= 0 {
			previous, steps = previous+1+at, steps+1
		} else if at = slices.Index(words[:previous+1], id); at >= 0 {
			previous, steps, backward = at, steps+1, backward+1
		}
	}
	return min(2*float64(backward)/float64(max(steps, 1)), 1)
}

// isRespelling is true for a corrected typo, for "config" and "configuration",
// and for "test" and "verify", which are synonyms only if nothing else changed.
func isRespelling(x, y *word) bool {
	a, b := x.root, y.root
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == "test" && b == "verify" {
		return true
	}
	if len(a) < 4 || strings.ContainsAny(a, digits) || strings.ContainsAny(b, digits) {
		return false
	}
	same := 0
	for same < len(a) && a[same] == b[same] {
		same++
	}
	restA, restB := a[same:], b[same:]
	switch {
	case restA == "":
		return true
	case same == 0:
		return false
	case len(restA) < len(restB):
		return restA == restB[1:]
	}
	// A changed letter makes another word too often: "mark" and "mask".
	return len(restA) >= 2 && restA[0] == restB[1] && restA[1] == restB[0] && restA[2:] == restB[2:]
}
