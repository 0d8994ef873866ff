package match

import (
	"slices"
	"strings"
)

// A stage is what a step does to its subject. Steps of two stages are two steps,
// however many words they share: a plan creates a file, and later verifies it.
type stage uint8

const (
	noStage stage = iota
	buildStage
	checkStage
	removeStage
)

// stageOf takes a root that [classify] gave.
func stageOf(root string) stage {
	switch root {
	case "test", "review", "audit", "validation", "verification":
		return checkStage
	case "removal", "deletion":
		return removeStage
	}
	switch family := familyOf(root); {
	case family.builds():
		return buildStage
	case family == checking:
		return checkStage
	case family == removing:
		return removeStage
	}
	return noStage
}

// isOtherStage reports whether x opens with a check or a removal, and y opens with
// another stage and has no word of x's stage. "Add a check" has such a word.
func (v *vocabulary) isOtherStage(x, y *bag) bool {
	return x.stage > buildStage && y.stage != noStage && y.stage != x.stage &&
		!slices.ContainsFunc(y.sorted, func(id int32) bool { return stageOf(v.words[id].root) == x.stage })
}

// isOtherTarget reports whether two texts differ only in all that follows one
// preposition, as "Add CSV export for invoices" and "… for customers" do.
func (v *vocabulary) isOtherTarget(x, y *bag) bool {
	start := sharedOpening(x, y)
	restX, restY := x.inOrder[start:], y.inOrder[start:]
	for start > 0 && isArticle(v.words[x.inOrder[start-1]].root) {
		start--
	}
	if start == 0 || !opensTarget(v.words[x.inOrder[start-1]].root) {
		return false
	}
	targetX, targetY := v.untilFiller(restX), v.untilFiller(restY)
	// Another number is a detail, as in "Raise the upload limit to 50".
	isOwn := func(target []int32, other *bag) bool {
		return len(target) > 0 && len(target) <= maxSwap && !slices.ContainsFunc(target, func(id int32) bool {
			return other.has(id) || strings.ContainsAny(v.words[id].root, digits)
		})
	}
	return isOwn(targetX, y) && isOwn(targetY, x) && slices.Equal(restX[len(targetX):], restY[len(targetY):])
}

// sharedOpening counts the words that both texts begin with.
func sharedOpening(x, y *bag) (count int) {
	for count < len(x.inOrder) && count < len(y.inOrder) && x.inOrder[count] == y.inOrder[count] {
		count++
	}
	return count
}

func (v *vocabulary) untilFiller(words []int32) []int32 {
	if end := slices.IndexFunc(words, func(id int32) bool { return v.words[id].role == filler }); end >= 0 {
		return words[:end]
	}
	return words
}
