package match

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// These bound how many texts each text is compared with.
const (
	maxHolders    = 24 // of one feature
	maxCandidates = 96
	maxPhrase     = 8 // words
)

// An index finds the earlier items that are worth comparing with a text, by the features
// that they share with it. A feature is a key or a word. If too many texts hold a word, its
// features are the word within its section, and the shortest rare phrase that begins with it.
type index struct {
	holders map[feature][]int32
	seed    maphash.Seed
	lists   [][]int32
}

type feature uint64

func (f feature) then(word int32) feature {
	f = (f + feature(word) + 1) * 0x9E3779B97F4A7C15
	return f ^ f>>29
}

// An entry is a text as the index sees it.
type entry struct {
	words        []int32
	section, key string
}

func (x *index) named(name string) feature { return feature(maphash.String(x.seed, name)) }

func (x *index) isCrowded(f feature) bool { return len(x.holders[f]) > maxHolders }

func (x *index) hold(f feature, item int) {
	if held := x.holders[f]; len(held) == 0 || len(held) <= maxHolders && held[len(held)-1] != int32(item) {
		x.holders[f] = append(held, int32(item))
	}
}

func newIndex(entries []entry) *index {
	x := &index{holders: make(map[feature][]int32, len(entries)), seed: maphash.MakeSeed()}
	type phrase struct {
		feature
		item, next int32 // next is the position of the word after it
	}
	var phrases []phrase
	for i, e := range entries {
		if e.key != "" {
			x.hold(x.named(e.key), i)
		}
		for _, word := range e.words {
			x.hold(feature(0).then(word), i)
		}
	}
	for i, e := range entries {
		section := x.named(e.section)
		for at, word := range e.words {
			if f := feature(0).then(word); x.isCrowded(f) {
				x.hold(section.then(word), i)
				phrases = append(phrases, phrase{f, int32(i), int32(at + 1)})
			}
		}
	}
	for range maxPhrase - 1 {
		longer := phrases[:0]
		for _, p := range phrases {
			if words := entries[p.item].words; int(p.next) < len(words) && x.isCrowded(p.feature) {
				p.feature, p.next = p.then(words[p.next]), p.next+1
				x.hold(p.feature, int(p.item))
				longer = append(longer, p)
			}
		}
		phrases = longer
	}
	return x
}

// candidates returns the items that share e's rarest features, some more than once.
// A feature gives all of its holders or none, so that a close second match is not missed.
func (x *index) candidates(e entry) []int32 {
	x.lists = x.lists[:0]
	take := func(f feature) (crowded bool) {
		held := x.holders[f]
		if len(held) > 0 && len(held) <= maxHolders {
			x.lists = append(x.lists, held)
		}
		return len(held) > maxHolders
	}
	if e.key != "" {
		take(x.named(e.key))
	}
	section := x.named(e.section)
	for at, word := range e.words {
		f := feature(0).then(word)
		if !take(f) {
			continue
		}
		take(section.then(word))
		for _, next := range e.words[at+1 : min(at+maxPhrase, len(e.words))] {
			f = f.then(next)
			if !take(f) {
				break
			}
		}
	}
	slices.SortStableFunc(x.lists, func(a, b []int32) int { return cmp.Compare(len(a), len(b)) })
	var items []int32
	for _, held := range x.lists {
		if len(items) >= maxCandidates {
			break
		}
		items = append(items, held...)
	}
	return items
}
