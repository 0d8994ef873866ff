package match

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWords bounds the work on one very long text, of which both ends are kept.
const maxWords = 200

// A vocabulary numbers the words of the texts being compared, and weighs them.
type vocabulary struct {
	ids   map[string]int32
	words []word
}

type word struct {
	root  string
	role  role
	texts int32 // how many texts hold it
	// rarity is 1 for a word of one item, and less the more items share it.
	rarity float64
	weight float64
}

// A bag is the words of one text.
type bag struct {
	wording string // the text's identity, without a status tag
	inOrder []int32
	sorted  []int32 // without repeats
	weight  float64
	stage   stage // of the opening verb
}

func (v *vocabulary) add(identity string) bag {
	const endSize = 16 * maxWords
	if len(identity) > 2*endSize {
		identity = strings.ToValidUTF8(identity[:endSize]+" "+identity[len(identity)-endSize:], "")
	}
	b := bag{inOrder: make([]int32, 0, len(identity)/5+1)}
	opened := false
	eachWord(identity, func(spelling string) {
		id := v.id(spelling)
		b.inOrder = append(b.inOrder, id)
		if root := v.words[id].root; !opened && !isTag(root) {
			opened = true
			if spelling != "ensure" { // which may mean to build or to check
				b.stage = stageOf(root)
			}
		}
	})
	if n := len(b.inOrder); n > maxWords {
		b.inOrder = slices.Concat(b.inOrder[:maxWords/2], b.inOrder[n-maxWords/2:])
	}
	b.sorted = distinct(b.inOrder)
	for _, id := range b.sorted {
		v.words[id].texts++
	}
	return b
}

func distinct(words []int32) []int32 {
	sorted := slices.Clone(words)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// bagOf makes a bag of words that have been weighed.
func (v *vocabulary) bagOf(words []int32) bag {
	b := bag{inOrder: words, sorted: distinct(words)}
	for _, id := range b.sorted {
		b.weight += v.words[id].weight
	}
	return b
}

func (v *vocabulary) id(spelling string) int32 {
	root, role := classify(spelling)
	id, known := v.ids[root]
	if !known {
		id = int32(len(v.words))
		v.ids[root] = id
		v.words = append(v.words, word{root: root, role: role})
	}
	return id
}

// weigh makes words count for less the more texts share them. A word that one
// text holds before and after the edit is as rare as a word can be.
func (v *vocabulary) weigh(lists ...[]bag) {
	for id := range v.words {
		w := &v.words[id]
		w.rarity = 1 / (1 + math.Log(max(float64(w.texts)/2, 1))/2)
		w.weight = w.rarity * w.role.weight()
	}
	for _, bags := range lists {
		for i := range bags {
			for _, id := range bags[i].sorted {
				bags[i].weight += v.words[id].weight
			}
		}
	}
}

func startsWithWord(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// eachWord yields runs of letters and digits. Scripts written without spaces
// yield each pair of neighbouring characters.
func eachWord(s string, yield func(word string)) {
	start, previous := -1, -1
	for i, r := range s + " " {
		unspaced := r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
		inWord := !unspaced && (unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r))
		if start >= 0 && !inWord {
			yield(s[start:i])
			start = -1
		} else if start < 0 && inWord {
			start = i
		}
		if unspaced && previous >= 0 {
			yield(s[previous : i+len(string(r))])
		}
		previous = -1
		if unspaced {
			previous = i
		}
	}
}
