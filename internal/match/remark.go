package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// evidenceOfRemarks looks for two identities that make one statement with different
// remarks after it. l is the likeness of their words, and wordsY are the words of y.
func (v *vocabulary) evidenceOfRemarks(x, y string, wordsY *bag, l likeness) evidence {
	statement, textX, textY := cutRemarks(x, y)
	if statement == "" {
		return noEvidence
	}
	remarkX, remarkY := readRemark(textX), readRemark(textY)
	switch {
	case remarkX.isResultOf(&remarkY), remarkY.isResultOf(&remarkX):
		return strong
	case l.otherActivity:
		return noEvidence
	case textX == "" || textY == "":
		return strong
	case remarkX.isAside() && remarkY.isAside() && v.sharesNames(statement, wordsY, minNames):
		return weak
	}
	return noEvidence
}

// evidenceOfFigure finds a target whose figure was replaced by the one that was
// reached, with an outcome after it: "coverage to 80%" and "coverage to 87% (done)".
func evidenceOfFigure(target, result string) evidence {
	if len(result) <= len(target) || !strings.ContainsAny(target, digits) || !isTarget(target, strings.Fields(target)) {
		return noEvidence
	}
	withoutDigits := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r >= '0' && r <= '9' }), "")
	}
	rest, isSame := strings.CutPrefix(withoutDigits(result), withoutDigits(target))
	if !isSame {
		return noEvidence
	}
	if outcome := readRemark(rest); outcome.hasOutcome && !outcome.qualifies {
		return weak
	}
	return noEvidence
}

// cutRemarks splits two identities into the longest statement that both begin
// with, and the remark that follows it in each: "tests for cart", " (at least 5)"
// and " (31, all pass) ✅". Without such a statement, it returns empty strings.
func cutRemarks(x, y string) (statement, remarkX, remarkY string) {
	for at := commonPrefix(x, y); at > 0; at-- {
		if startsRemark(x[at:]) && startsRemark(y[at:]) {
			return x[:at], x[at:], y[at:]
		}
	}
	return "", "", ""
}

func commonPrefix(x, y string) (length int) {
	for length < len(x) && length < len(y) && x[length] == y[length] {
		length++
	}
	return length
}

// startsRemark reports whether the rest of a text is empty or set off from what
// came before. A bracket needs its space, since "parse(file)" is one name.
func startsRemark(rest string) bool {
	if rest == "" {
		return true
	}
	if startsWithWord(rest) {
		return false
	}
	for _, opening := range [...]string{" (", " [", " - ", " -- ", " – ", " —", "—", " → ", ": ", "; ", ". ", "（", "：", "。"} {
		if strings.HasPrefix(rest, opening) {
			return true
		}
	}
	rest, spaced := strings.CutPrefix(rest, " ")
	if r, _ := utf8.DecodeRuneInString(rest); isEmoji(r) {
		return true
	}
	if !spaced {
		return false
	}
	word, _, _ := strings.Cut(rest, " ")
	return isCommitHash(word)
}

func isCommitHash(word string) bool {
	return len(word) >= 7 && len(word) <= 40 && strings.Trim(word, digits+"abcdef") == "" &&
		strings.ContainsAny(word, digits) && strings.ContainsAny(word, "abcdef")
}

// A remark is what the words after a statement say about the step.
type remark struct {
	words       []string
	isBracketed bool
	// hasOutcome marks a remark that says how the work went: "all pass", "✅".
	hasOutcome bool
	// hasTarget marks a remark that sets a bound: "at least 5", "80%".
	hasTarget bool
	// hasCount marks a remark with a clause that opens with a number: "31 tests".
	hasCount bool
	// qualifies marks a remark with any other clause, such as "Safari", which may
	// be all that tells its step from another.
	qualifies bool
}

func readRemark(text string) remark {
	r := remark{hasOutcome: strings.ContainsAny(text, "✅✔✓☑❌✗⏭")}
	r.isBracketed = strings.HasPrefix(text, " (") || strings.HasPrefix(text, " [") || strings.HasPrefix(text, "（")
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("()[],;（），", r) }) {
		start := len(r.words)
		eachWord(clause, func(word string) { r.words = append(r.words, word) })
		switch words := r.words[start:]; {
		case len(words) == 0:
		case isOutcome(clause, words):
			r.hasOutcome = true
		case r.isBracketed && isTarget(clause, words):
			r.hasTarget = true
		case r.isBracketed && isNumber(words[0]):
			// A number alone may be a name, as in "Handle errors (404)".
			r.hasCount, r.qualifies = true, r.qualifies || len(words) == 1
		default:
			r.qualifies = true
		}
	}
	return r
}

// isAside is true for a remark too long to be a name such as "(Safari)".
func (r *remark) isAside() bool { return r.isBracketed && len(r.words) > 2 }

func isNumber(word string) bool { return strings.Trim(word, digits) == "" }

// isOutcome is true for "done in phase 2" and "all 31 tests pass". It is false for
// "login passes" and "pending orders", which name a subject of their own.
func isOutcome(clause string, words []string) bool {
	at := slices.IndexFunc(words, func(word string) bool { return isStatusWord(word) || isCommitHash(word) })
	if at < 0 || slices.ContainsFunc(words[:at], isSubjectOfRemark) {
		return false
	}
	if at == len(words)-1 || strings.Contains(clause, words[at]+":") {
		return true
	}
	next := words[at+1]
	return next != "the" && next != "an" && !isSubjectOfRemark(next)
}

func isSubjectOfRemark(word string) bool {
	_, r := classify(word)
	return (r == subject || r == action) && !isNumber(word) && !isStatusWord(word) && !accompaniesStatus(word)
}

func isTarget(clause string, words []string) bool {
	return strings.ContainsAny(clause, digits) && (strings.ContainsAny(clause, "<>≤≥~%+") || slices.ContainsFunc(words, isBoundWord))
}

// isResultOf reports whether r can be the result that was written in place of
// earlier, which set a target or gave an earlier status.
func (r *remark) isResultOf(earlier *remark) bool {
	return !earlier.qualifies && (r.hasOutcome || r.hasCount && earlier.hasTarget) && !r.namesOtherSubject(earlier)
}

// namesOtherSubject is true for "passed on Chrome" beside "passed on Safari".
func (r *remark) namesOtherSubject(other *remark) bool {
	onlyIn := func(x, y *remark) (count int) {
		for _, word := range x.words {
			if isSubjectOfRemark(word) && !slices.Contains(y.words, word) {
				count++
			}
		}
		return count
	}
	return r.hasOutcome && other.hasOutcome && onlyIn(r, other) == 1 && onlyIn(other, r) == 1
}
