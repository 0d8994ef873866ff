package match

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// maxWords bounds the work on one very long text.
const maxWords = 200

// A vocabulary numbers the words of the texts being compared, and weighs them.
type vocabulary struct {
	ids    map[string]int32
	texts  []int32 // for each word, how many texts hold it
	filler []bool
	weight []float64
}

// A bag is the words of one text.
type bag struct {
	inOrder []int32
	sorted  []int32 // without repeats
	weight  float64
}

func (v *vocabulary) add(identity string) bag {
	var b bag
	eachWord(identity, func(word string) bool {
		root := stem(word)
		id, known := v.ids[root]
		if !known {
			id = int32(len(v.texts))
			v.ids[root], v.texts, v.filler = id, append(v.texts, 0), append(v.filler, isFiller(word))
		}
		b.inOrder = append(b.inOrder, id)
		return len(b.inOrder) < maxWords
	})
	b.sorted = slices.Compact(slices.Sorted(slices.Values(b.inOrder)))
	for _, id := range b.sorted {
		v.texts[id]++
	}
	return b
}

// weigh makes words count for less the more texts share them. A word that one
// text holds before and after the edit is as rare as a word can be.
func (v *vocabulary) weigh() {
	v.weight = make([]float64, len(v.texts))
	for id, texts := range v.texts {
		v.weight[id] = 1 / (1 + math.Log(max(float64(texts)/2, 1))/2)
		if v.filler[id] {
			v.weight[id] *= 0.2
		}
	}
}

func (v *vocabulary) total(b bag) (weight float64) {
	for _, id := range b.sorted {
		weight += v.weight[id]
	}
	return weight
}

// shared returns the weight of the words that two texts both hold.
func (v *vocabulary) shared(x, y bag) (weight float64) {
	for i, j := 0, 0; i < len(x.sorted) && j < len(y.sorted); {
		switch {
		case x.sorted[i] < y.sorted[j]:
			i++
		case x.sorted[i] > y.sorted[j]:
			j++
		default:
			weight += v.weight[x.sorted[i]]
			i, j = i+1, j+1
		}
	}
	return weight
}

// eachWord yields runs of letters and digits. Scripts written without spaces
// yield each pair of neighbouring characters.
func eachWord(s string, yield func(word string) bool) {
	start, previous := -1, -1
	for i, r := range s + " " {
		unspaced := r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		inWord := !unspaced && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
		if start >= 0 && !inWord {
			if !yield(s[start:i]) {
				return
			}
			start = -1
		} else if start < 0 && inWord {
			start = i
		}
		if unspaced && previous >= 0 && !yield(s[previous:i+len(string(r))]) {
			return
		}
		if previous = -1; unspaced {
			previous = i
		}
	}
}

// stem removes the commonest English endings, so that "tests" is "testing".
func stem(word string) string {
	for _, ending := range [...]string{"ing", "ed", "es", "s", "e"} {
		if root, found := strings.CutSuffix(word, ending); found && len(root) >= 3 && !strings.HasSuffix(word, "ss") {
			return root
		}
	}
	return word
}

func isFiller(word string) bool {
	switch word {
	case "the", "an", "of", "to", "in", "on", "for", "and", "with", "it", "is", "that", "into", "from", "by", "as", "at":
		return true
	}
	return false
}
