package match

import (
	"slices"
	"strings"
)

const (
	// minNames is how many things two texts must both name to be one step
	// rewritten. The same opening verb counts as one of them.
	minNames = 3
	// minRarity is the least sum of those things' rarities. A single word has at most 1.
	minRarity = 1.4
	// maxSwap is the most words in a row whose exchange names another step.
	maxSwap = 3
)

// isRewrite reports whether two texts say the same in another way. Steps of one
// kind are written to one pattern, and differ where the pattern names its
// subject: "Create the user model in …". A rewrite keeps the subjects and
// changes the pattern.
func (v *vocabulary) isRewrite(identity string, x, y *bag) bool {
	if x.stage != y.stage && max(x.stage, y.stage) > buildStage || v.sharedRarity(x, y) < minRarity {
		return false
	}
	at := sharedOpening(x, y)
	restX, restY := x.inOrder[at:], y.inOrder[at:]
	names := minNames
	// Any other opening word is counted as a name already.
	if verb := v.clauseOf(x).verb; len(verb) > 0 && v.words[verb[0]].role == action && slices.Equal(verb, v.clauseOf(y).verb) {
		names--
	}
	return v.sharedSubjects(restX, y) > 0 && !v.opensWithSwap(restX, restY, x, y) && v.sharesNames(identity, y, names)
}

// sharedRarity sums the rarity of the names that both texts hold, verbs aside.
func (v *vocabulary) sharedRarity(x, y *bag) (sum float64) {
	for _, id := range x.sorted {
		if w := &v.words[id]; isName(w.root, w.role) && familyOf(w.root) == noFamily && y.has(id) {
			sum += w.rarity
		}
	}
	return sum
}

// opensWithSwap reports whether the rests of x and y each open with a few words
// of their own, and then agree again.
func (v *vocabulary) opensWithSwap(restX, restY []int32, x, y *bag) bool {
	ownOpening := func(rest []int32, other *bag) (count int) {
		for _, id := range rest {
			if v.words[id].role == filler {
				continue
			}
			if other.has(id) {
				break
			}
			count++
		}
		return count
	}
	ownX, ownY := ownOpening(restX, y), ownOpening(restY, x)
	return min(ownX, ownY) > 0 && max(ownX, ownY) <= maxSwap
}

// sharesNames reports whether b names count of the things that a text names.
// A path is one name, since many steps of a plan touch the same file.
func (v *vocabulary) sharesNames(identity string, b *bag, count int) bool {
	names := make([]string, 0, minNames)
	for name := range strings.FieldsSeq(identity) {
		subjects, shared := 0, 0
		eachWord(name, func(spelling string) {
			if root, r := classify(spelling); isName(root, r) {
				subjects++
				if id, known := v.ids[root]; known && b.has(id) {
					shared++
				}
			}
		})
		if subjects > 0 && shared == subjects && !slices.Contains(names, name) {
			names = append(names, name)
		}
		if len(names) == count {
			return true
		}
	}
	return false
}

// isName is true for a subject other than a tag or the article "a".
func isName(root string, r role) bool { return r == subject && root != "a" && !isTag(root) }
