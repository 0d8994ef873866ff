package match

import "strings"

// evidenceOfLead finds two identities that name one piece of work and go on to
// details of different kinds, as "Add JSON output for scripts" and "Add JSON
// output with typed objects" do. Two texts that both go on with "for" name two
// targets, and the details of a check name its case.
func evidenceOfLead(x, y string) evidence {
	at := commonPrefix(x, y)
	if at = strings.LastIndexByte(x[:at], ' '); at < 0 {
		return noEvidence
	}
	kindX, kindY := detailKindOf(x[at:]), detailKindOf(y[at:])
	if kindX == noDetail || kindY == noDetail || kindX == kindY {
		return noEvidence
	}
	subjects, isCheck := 0, false
	eachWord(x[:at], func(spelling string) {
		root, role := classify(spelling)
		isCheck = isCheck || root == "test" || root == "verify" || root == "run"
		if isName(root, role) && familyOf(root) == noFamily {
			subjects++
		}
	})
	if subjects < 2 || isCheck {
		return noEvidence
	}
	return weak
}

// A detailKind is what the rest of a text adds to the work that its lead names.
type detailKind uint8

const (
	noDetail detailKind = iota
	target              // "for scripts"
	content             // "with typed objects"
	means               // "using the parser"
	aside               // "(see below)"
)

func detailKindOf(rest string) detailKind {
	word, _, _ := strings.Cut(rest[1:], " ")
	if opensTarget(word) {
		return target
	}
	switch word {
	case "with", "including", "containing", "and", "that":
		return content
	case "using", "via", "through", "by", "as":
		return means
	}
	if startsRemark(rest) {
		return aside
	}
	return noDetail
}
