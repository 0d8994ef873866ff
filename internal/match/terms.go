package match

import "strings"

// A Term is one word of a text.
type Term struct {
	// Spelling is the word in lower case.
	Spelling string
	// Root is what the word shares with its other forms and its synonyms.
	Root string
	// Generic is true for a verb that any step may have, such as "add" or "fix".
	Generic bool
}

// Terms returns the words of text in order, without fillers such as "the".
// Scripts written without spaces give each pair of neighbouring characters.
func Terms(text string) []Term {
	var terms []Term
	eachWord(fold(text), func(spelling string) {
		if root, r := classify(regularForm(spelling)); r != filler {
			terms = append(terms, Term{Spelling: spelling, Root: root, Generic: r == action})
		}
	})
	return terms
}

// regularForm undoes the changes of spelling that stem does not know. A report
// is often in the past tense, where its step is not.
func regularForm(word string) string {
	switch word {
	case "wrote", "written", "built", "made":
		return "add"
	case "ran":
		return "run"
	}
	root := stem(word)
	ending, last := word[len(root):], len(root)-1
	switch {
	case (ending == "ed" || ending == "es") && root[last] == 'i':
		return root[:last] + "y"
	case (ending == "ed" || ending == "ing") && last >= 3 && root[last] == root[last-1] && strings.IndexByte("bgmnpt", root[last]) >= 0:
		return root[:last]
	}
	return word
}
