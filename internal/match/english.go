package match

import "strings"

// A role is the part that an English word plays in a step. Words of other
// languages are all subjects, and only their rarity tells them apart.
type role uint8

const (
	subject  role = iota
	filler        // "the"
	action        // "add"
	activity      // "test", which makes another step of the same subject
)

func (r role) weight() float64 {
	return [...]float64{subject: 1, filler: 0.2, action: 0.4, activity: 0.6}[r]
}

// classify gives the spellings and synonyms of a word one root.
func classify(spelling string) (root string, r role) {
	switch spelling {
	case "the", "an", "of", "to", "in", "on", "for", "and", "with", "it", "is", "that", "into", "from", "by", "as", "at":
		return spelling, filler
	}
	switch root = stem(spelling); root {
	case "add", "creat", "implement", "writ", "build", "mak", "introduc":
		return "add", action
	case "updat", "chang", "modify", "edit", "adjust":
		return "updat", action
	case "remov", "delet", "drop":
		return "remov", action
	case "verify", "check", "confirm", "ensur":
		return "verify", action
	case "run", "runn", "execut":
		return "run", action
	case "fix", "repair":
		return "fix", action
	case "doc", "document", "documentation":
		return "doc", activity
	case "test":
		return root, activity
	}
	return root, subject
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

func isArticle(word string) bool { return word == "the" || word == "a" || word == "an" }

// opensTarget is true for a word that goes on to say what or where work is for.
func opensTarget(word string) bool {
	switch word {
	case "for", "to", "in", "on", "of", "from", "into", "at", "during", "when", "before", "after":
		return true
	}
	return false
}

// isStatusWord is true for a word that says how far work has come.
func isStatusWord(word string) bool {
	switch word {
	case "done", "complete", "completed", "finished", "implemented", "fixed", "verified", "confirmed", "merged", "shipped",
		"pass", "passes", "passed", "passing", "green", "ok", "fails", "failed", "failing",
		"skipped", "deferred", "postponed", "cancelled", "canceled", "superseded", "obsolete",
		"pending", "blocked", "waiting", "progress", "wip", "todo", "tbd", "optional", "partial", "checkpoint":
		return true
	}
	return false
}

// isEditWord is true for a word that says what an edit did to a step. "New" is
// not among them, since a new step continues none.
func isEditWord(word string) bool {
	switch word {
	case "updated", "changed", "modified", "revised", "reworded", "moved", "split", "removed", "dropped":
		return true
	}
	return false
}

// accompaniesStatus is true for a word that may stand beside a status word and
// names no subject: "all pass", "not yet done".
func accompaniesStatus(word string) bool {
	switch word {
	case "all", "already", "not", "yet", "now", "still", "partly", "partially", "must", "should", "are", "was", "commit", "status", "result":
		return true
	}
	return false
}

// isBoundWord is true for a word that makes a number a target: "at least 5".
func isBoundWord(word string) bool {
	switch word {
	case "least", "most", "min", "minimum", "max", "maximum", "target", "goal", "expect", "expected", "about", "approx", "under", "over", "est", "estimated":
		return true
	}
	return false
}
