package marker

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxWordsSize = 240 // bytes

// A place is the text around a marker, or around adjacent markers. Within a line
// it never reaches past another marker. One place is moved along each line.
type place struct {
	addresses           []string
	before, after       string   // the two parts of the marker's own sentence
	leads, tails        []clause // the clauses of before and of after
	lead, tail          clause   // the two clauses that touch the marker
	previous, following string   // the sentence before the marker's own, and the text after it
	above               string   // the line above, for the first marker of a line

	leadIsParted bool // punctuation stands between lead and the marker
	beginsAnew   bool // tail begins with a capital letter or with code
	runsOn       bool // tail does not begin anew, and no punctuation parts it from the marker

	sharesSentence bool   // the marker before this one is in the same sentence
	earlierReason  string // NoReport of the marker before this one
	tookAfter      bool   // the marker before this one took the words after itself
	reachesNext    bool   // no words stand between after and the next marker
	endsInMarker   bool   // a marker ends the line
}

func (p *place) setBefore(text string, followsMarker bool) {
	if len(text) > maxContext {
		text, followsMarker = text[len(text)-maxContext:], false
	}
	p.previous, p.before = lastSentences(text)
	p.sharesSentence = followsMarker && p.previous == ""
	if followsMarker && len(p.previous)+len(p.before) == len(text) && p.tookAfter {
		p.previous = ""
	}
	p.leads, p.lead = clauses(p.before), nil
	if len(p.leads) > 0 {
		p.lead = p.leads[len(p.leads)-1]
	}
	p.leadIsParted = strings.ContainsAny(p.before[strings.LastIndexFunc(p.before, isWordRune)+1:], pauses+"->")
}

func (p *place) setAfter(text string, precedesMarker bool) {
	p.after, p.following = text[:min(len(text), maxContext)], ""
	if end := sentenceEnd(p.after); end >= 0 {
		p.after, p.following = p.after[:end], p.after[end:]
	}
	p.reachesNext = precedesMarker && len(text) <= maxContext && !strings.ContainsFunc(p.following, unicode.IsLetter)
	p.tails, p.tail = clauses(p.after), nil
	if len(p.tails) > 0 {
		p.tail = p.tails[0]
	}
	at := strings.IndexFunc(p.after, isWordRune)
	first, _ := utf8.DecodeRuneInString(p.after[max(at, 0):])
	p.beginsAnew = unicode.IsUpper(first) || strings.HasSuffix(p.after[:max(at, 0)], " `")
	p.runsOn = at >= 0 && !p.beginsAnew && !strings.ContainsAny(p.after[:at], pauses+"-")
}

// hasDoneSign reports whether the marker's sentence has a check mark or begins with "done".
func (p *place) hasDoneSign() bool {
	return strings.ContainsAny(p.before+p.after, "✅✔✓☑") || strings.HasPrefix(p.before, "[x]") || len(p.leads) > 0 && doneWords.opens(p.leads[0])
}

// takeWords returns the words that say what the marker's writer finished, and
// notes whether it took those after the marker.
func (p *place) takeWords() string {
	before := finishedPart(p.before, isAboutNext)
	if p.sharesSentence && p.tookAfter {
		before = ""
	}
	isAdjacent := p.sharesSentence && len(p.leads) == 0 && !p.tookAfter
	p.tookAfter = false
	if hasSubject(before) || isAdjacent {
		return cutWords(before, len(before)-maxWordsSize)
	}
	isAboutOther := func(c clause) bool { return isAboutNext(c) || p.namesOtherStep(c) && !isDone(c) }
	previous, after := finishedPart(p.previous, isAboutOther), finishedPart(p.after, isAboutOther)
	hasPrevious := hasSubject(previous)
	if !hasPrevious {
		previous = ""
	}
	// In "Schema. [DONE:1] Router. [DONE:2]" the router is the second marker's.
	if hasSubject(after) && (!p.reachesNext || previous == "" && !p.endsInMarker) {
		// A marker between two sentences may belong to either, so it gets both.
		p.tookAfter = true
		return cutWords(cutWords(previous, len(previous)-maxWordsSize/2)+" "+after, 0)
	}
	if p.previous == "" && p.above != "" {
		whole, rest := lastSentences(p.above[max(0, len(p.above)-maxContext):])
		if !strings.ContainsFunc(rest, unicode.IsLetter) {
			rest = whole
		}
		previous = finishedPart(rest, isAboutOther)
	}
	if !hasPrevious && !hasSubject(previous) {
		previous = before
	}
	return cutWords(previous, len(previous)-maxWordsSize)
}

// finishedPart cuts a sentence before its first unwanted clause, and trims the
// punctuation around what is left. A question gives nothing.
func finishedPart(sentence string, isUnwanted func(clause) bool) string {
	if sentence == "" || strings.HasSuffix(sentence, "?") {
		return ""
	}
	for start, c := range eachClause(sentence) {
		if isUnwanted(c) {
			sentence = sentence[:start]
			break
		}
	}
	sentence = strings.TrimPrefix(strings.TrimSpace(sentence), "[x]")
	sentence = strings.TrimFunc(sentence, func(r rune) bool { return !isWordRune(r) && !unicode.Is(unicode.Mc, r) })
	return strings.TrimPrefix(sentence, "and ")
}

// isAboutNext reports whether c is about the work to come.
func isAboutNext(c clause) bool {
	if len(c) > 1 && (c[0] == "and" || c[0] == "but" || c[0] == "so" || !strings.ContainsFunc(c[0], isWordRune)) {
		c = c[1:]
	}
	last := c[len(c)-1]
	isUnderWay := (strings.HasSuffix(c[0], "ing") || slices.Contains(c, "am")) && last == "now" && !markingForms.in(c)
	return nextOpeners.opens(c) && !slices.Equal(c[:min(len(c), 2)], clause{"now", "that"}) || nextWords.in(c) || last == "next" ||
		isUnderWay || isUnfinished(c) || containsOneOf(c[0], foreignNextWords)
}

// hasSubject reports whether s says more than that something is done.
func hasSubject(s string) bool {
	isSubject := func(word string) bool {
		return strings.ContainsFunc(word, isWordRune) && !commonWords.opens(clause{word})
	}
	for _, c := range eachClause(s) {
		if slices.ContainsFunc(c, isSubject) {
			return true
		}
	}
	return false
}

// cutWords copies at most maxWordsSize bytes of s from an offset, with single spaces.
func cutWords(s string, from int) string {
	s = s[max(from, 0):]
	s = strings.ToValidUTF8(s[:min(len(s), maxWordsSize)], "")
	return strings.Clone(strings.Join(strings.Fields(s), " "))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
