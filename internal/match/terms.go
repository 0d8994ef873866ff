package match

// A Term is a word of a text, reduced to the root that its spellings and
// synonyms share.
type Term struct {
	Root string
	// Generic is true for a verb that any step may have, such as "add" or "fix".
	Generic bool
}

// Terms returns the words of text in order, without fillers such as "the".
// Scripts written without spaces give each pair of neighbouring characters.
func Terms(text string) []Term {
	var terms []Term
	eachWord(fold(text), func(spelling string) {
		if root, r := classify(spelling); r != filler {
			terms = append(terms, Term{Root: root, Generic: r == action})
		}
	})
	return terms
}
