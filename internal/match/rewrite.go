package match

import (
	"slices"
	"strings"
)

const (
	// minNames is how many things two texts must both name to be one step rewritten.
	minNames = 3
	// maxSwap is the most words in a row whose exchange names another step.
	maxSwap = 3
)

// isRewrite reports whether two texts say the same in another way. Steps of one
// kind are written to one pattern, and differ where the pattern names its
// subject: "Create the user model in …". A rewrite keeps the subjects and
// changes the pattern.
func (v *vocabulary) isRewrite(identity string, x, y *bag) bool {
	if (v.clauseOf(x).family == removing) != (v.clauseOf(y).family == removing) {
		return false
	}
	at := 0
	for at < len(x.inOrder) && at < len(y.inOrder) && x.inOrder[at] == y.inOrder[at] {
		at++
	}
	restX, restY := x.inOrder[at:], y.inOrder[at:]
	return v.sharedSubjects(restX, y) > 0 && !v.opensWithSwap(restX, restY, x, y) && v.sharesNames(identity, y)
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

// sharesNames reports whether b names minNames of the things that a text names.
// A path is one name, since many steps of a plan touch the same file.
func (v *vocabulary) sharesNames(identity string, b *bag) bool {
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
		if len(names) == minNames {
			return true
		}
	}
	return false
}

// isName is true for a subject other than a tag or the article "a".
func isName(root string, r role) bool { return r == subject && root != "a" && !isTag(root) }
