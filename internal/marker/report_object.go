package marker

import (
	"slices"
	"strings"
)

// markingVerb returns the index in p.lead of a verb such as "mark" or "write"
// whose object is the marker, or -1.
func (p *place) markingVerb() int {
	lead := p.lead
	if endsInRepetition(lead) {
		return -1
	}
	for i := len(lead) - 1; i >= 0; i-- {
		word, opening := lead[i:i+1], lead[:i]
		isVerb := i == 0 || verbOpeners.ends(opening) || isAdverb(lead[i-1])
		touchesMarker := i == len(lead)-1 && !p.leadIsParted
		isOrder := len(verbOpeners.skip(opening)) == 0 && (touchesMarker || i > 0) && (p.runsOn || !objectlessVerbs.opens(word))
		if markingVerbs.opens(word) && (isVerb || !p.leadIsParted && !determiners.ends(opening)) ||
			writingVerbs.opens(word) && isVerb && (persons.in(opening) || isOrder) {
			return i
		}
		if touchesMarker && writingVerbs.opens(word) && awaitsNegatedVerb(opening) {
			return i // "I can't in good conscience write [DONE:2]"
		}
		if !objectWords.opens(word) && !isNumber(lead[i]) {
			break
		}
	}
	// "Mark the cache step as [DONE:2]" has other words between verb and marker.
	if i := markingVerbs.index(lead); i >= 0 && (persons.in(lead[:i]) || lead[len(lead)-1] == "as") && (objectWords.ends(lead) || p.isInsideClause()) {
		return i
	}
	return -1
}

// awaitsNegatedVerb is true for "I can not in good conscience", where a preposition
// stands in the place of the modal's verb.
func awaitsNegatedVerb(c clause) bool {
	at := slices.Index(c, "not")
	return at > 1 && slices.Contains(c[:at], "i") && (modals.ends(c[:at]) || futures.ends(c[:at])) &&
		(nounOpeners.opens(c[at+1:]) || particles.opens(c[at+1:]))
}

// isUndoing reports whether c is only a verb that takes something back: "revert", "untick".
func isUndoing(c clause) bool {
	stem, isReversed := strings.CutPrefix(c[0], "un")
	return removals.length(c) == len(c) && !isPast(c[0]) || len(c) == 1 && isReversed && markingVerbs.opens(clause{stem})
}

// endsInAdjective is true for "the misnumbered" and "the false", which lack their noun.
func endsInAdjective(c clause) bool {
	last, before := c[len(c)-1], c[:len(c)-1]
	isParticiple := len(last) > 5 && isPast(last)
	return determiners.ends(before) && nounOpeners.ends(before) && (isParticiple || last == "false" || strings.HasSuffix(last, "ous"))
}

// endsInFaultyMarker is true for "remove the bogus" and "stray marker", which name
// the marker after them, and not for "remove the bogus check" or "the token is wrong".
func endsInFaultyMarker(c clause) bool {
	object := c
	for _, verbs := range []phrases{removals, repairs} {
		if at := verbs.index(object); at >= 0 {
			object = object[at+verbs.length(object[at:]):]
		}
	}
	hasRemoval := len(object) < len(c)
	object = determiners.skip(object)
	noun := faults.skip(object)
	hasFault, rest := len(noun) < len(object), noun[markerNames.length(noun):]
	if len(noun) == 0 {
		return hasFault
	}
	return (hasFault || hasRemoval) && markerNames.opens(noun) && (len(rest) == 0 || retractions.ends(rest))
}

// isAboutSyntax is true for "the marker syntax" and "explain how markers work", and
// not for "document the map markers", where a noun makes them another kind of marker.
func isAboutSyntax(c clause) bool {
	at := markerNames.index(c)
	if at < 0 {
		return false
	}
	before, after := c[:at], c[at+markerNames.length(c[at:]):]
	isPlain := at <= 1 || nounOpeners.ends(before) || syntaxWords.ends(before) || writingVerbs.ends(before)
	return isPlain && (syntaxWords.in(before) || syntaxWords.opens(after))
}

// isInsideClause reports whether the clause goes on after the marker.
func (p *place) isInsideClause() bool {
	return p.runsOn && !p.reachesNext && !linkWords.opens(p.tail)
}

// isNeededByLead reports whether the clause before the marker may be incomplete
// without the marker. It goes by the form of the clause, not by a list of verbs,
// so that an unknown verb or idiom does not make a report.
func (p *place) isNeededByLead() bool {
	lead := p.lead
	if len(lead) == 0 {
		return false
	}
	if p.leadIsParted {
		// In "Cache first, [DONE:2] second" the marker begins a clause of its own.
		return strings.HasSuffix(p.before, ", ") && p.isInsideClause() && !p.sharesSentence && !isDone(lead) && !isDone(p.tail)
	}
	if len(lead) == 1 && p.runsOn && !isDone(lead) && slices.Equal(p.tail[:min(len(p.tail), 2)], clause{"and", "its"}) {
		return true // "Document [DONE:2] and its variants"
	}
	if !p.isInsideClause() {
		return !endsInName(p.before) && isIncomplete(lead)
	}
	// A tag stands at an end of its clause, unless the clause says "done" itself.
	endsInVerb := lead[len(lead)-1] == "found" // "grep found [DONE:2] in the log"
	saysDone := isDone(lead) && !endsInVerb || isCompletion(p.tail) || doneWords.opens(p.tail)
	return !saysDone && len(labelWords.skip(lead)) > 0 || isIncomplete(lead)
}

// endsInName reports whether s ends with code, a quotation, or the "A" of "Option A".
func endsInName(s string) bool {
	last := s[strings.LastIndexByte(strings.TrimRight(s, " "), ' ')+1:]
	return last == "A " || strings.HasSuffix(last, "` ") || strings.HasSuffix(last, `" `)
}

// isIncomplete reports whether c may lack its last noun.
func isIncomplete(c clause) bool {
	switch {
	case doneWords.ends(c), finalWords.ends(c), isDone(c) && requests.ends(c):
		return false
	case linkingVerbs.ends(trimAdverbs(c)):
		// "Step 2 is now [DONE:2]" is a report, and "My goal is [DONE:2]" is none.
		return len(stepSubjects.skip(linkWords.skip(c))) > 0
	case particles.ends(c) && switchVerbs.in(c[:max(0, len(c)-2)]):
		return false // "Turn strict mode on"
	case nounOpeners.ends(c), endsInAdjective(c), c[len(c)-1] == "that" && !isDone(c):
		return true
	case isGerund(c[len(c)-1]) && (gerundOpeners.ends(c[:len(c)-1]) || len(c) == 2 && isAdverb(c[0]) && c[0] != "more"):
		return true // "… by posting [DONE:2]", "slowly approaching [DONE:2]"
	}
	// A title such as "Let guests post" may end in any word, so only a sentence is tested.
	if !isSentence(c) || tellsOfChange(c) || endsInRelativeClause(c) {
		return false
	}
	c = linkWords.skip(c)
	last := lastSubclause(c)
	if len(last) < len(c) && last[0] == "the" && !writingVerbs.ends(last) && !auxiliaries.ends(last) && !persons.in(c) {
		return false // "The cache is cleared once the TTL expires"
	}
	return mayEndInVerb(last)
}

// tellsOfChange is true for "users can now log in".
func tellsOfChange(c clause) bool {
	return slices.Contains(linkWords.skip(c), "now") && !persons.in(c) && !refusals.in(c)
}

// endsInRelativeClause is true for "the job skips rows it has seen", where the
// object of the last verb is the noun before the pronoun.
func endsInRelativeClause(c clause) bool {
	for i := 3; i < len(c)-1; i++ {
		if noun := c[i-1 : i]; pronouns.opens(c[i:]) && endsInS(noun[0]) && !writingVerbs.opens(noun) && !markingVerbs.opens(noun) && !predicates.opens(noun) {
			return hasVerb(c[:i]) && c[i] != "that" && c[i] != "which" && c[i] != "who"
		}
	}
	return false
}

// isSentence reports whether c has a subject, unlike a commit's title or a step's text.
func isSentence(c clause) bool {
	isPurpose := c[0] == "so" // "Pin the image so builds can't drift"
	if c = linkWords.skip(c); len(c) < 2 {
		return false
	}
	if at := auxiliaries.index(c); at > 0 && at <= 3 && !isPurpose && !pronouns.in(c[:at]) && !determiners.in(c[:at]) {
		return c[at] != "do" || refusals.in(c) // "Step 2 does not merit", and not the Portuguese "do"
	}
	if c[0] == "no" || c[0] == "that" && isPurpose {
		return false // "No new lint errors", "so that large repos won't time out"
	}
	return determiners.opens(c) || pronouns.opens(c) || c[0] == "please" || isGerund(c[0]) && nounOpeners.opens(c[1:])
}

// mayEndInVerb reports whether the last word of a sentence, but for particles such
// as "out", may be a verb that takes an object.
func mayEndInVerb(c clause) bool {
	for len(c) > 1 && particles.ends(c) {
		c = c[:len(c)-1]
	}
	last, before := c[len(c)-1], trimAdverbs(c[:len(c)-1])
	switch {
	case len(before) > 0 && (last == "has" || last == "have" && futures.ends(before)):
		return true // "The message has", "My next commit will have"
	case len(before) == 0, endsInRepetition(c), isAdverb(last), isNumber(last), doneWords.ends(c), auxiliaries.ends(c), finalWords.ends(c):
		return false
	case isGerund(last):
		return !doneWords.in(before) // "I considered posting", and not "I added logging"
	case linkingVerbs.ends(before):
		return false // "The form is valid"
	case before[len(before)-1] == "this" && endsInS(last) && !strings.HasSuffix(last, "us"):
		return true // "I doubt that this merits", since no plural follows "this"
	case before[len(before)-1] == "to":
		// "I was tempted to post", and not "I moved it to YAML"
		return len(before) < 3 || writingVerbs.ends(c) || !slices.ContainsFunc(before[:len(before)-2], isPast)
	case pronouns.ends(before) && !determiners.ends(before), auxiliaries.ends(before):
		return true // "I almost typed", "It does not merit"
	case writingVerbs.ends(c) && (endsInS(last) || isPast(last)):
		return true // "An agent that has finished prints"
	case len(before) < 2:
		return false // "The parser"
	}
	return !hasVerb(before) && (endsInS(last) || isPast(last) || endsInS(before[len(before)-1]) || persons.in(before))
}

// hasVerb reports whether the beginning of a sentence has had its verb, so that
// the word after it is a noun.
func hasVerb(c clause) bool {
	afterSubject := c[1:]
	if determiners.opens(c) {
		afterSubject = c[2:] // "A failed build" has no verb.
	}
	return auxiliaries.in(c) || slices.Contains(c, "now") || slices.ContainsFunc(afterSubject, isPast) || persons.opens(c) && doneWords.opens(afterSubject) ||
		slices.ContainsFunc(c[1:len(c)-1], endsInS)
}

// lastSubclause returns "a reply carries" for "it fires when a reply carries".
func lastSubclause(c clause) clause {
	for i := len(c) - 3; i > 0; i-- {
		if (conditions.opens(c[i:]) || c[i] == "whether") && determiners.opens(c[i+1:]) {
			return c[i+1:]
		}
	}
	return c
}

// endsInRepetition is true for "end to end" and "step by step".
func endsInRepetition(c clause) bool {
	n := len(c)
	return n > 2 && c[n-3] == c[n-1] && (c[n-2] == "to" || c[n-2] == "by")
}

func trimAdverbs(c clause) clause {
	for len(c) > 0 && isAdverb(c[len(c)-1]) {
		c = c[:len(c)-1]
	}
	return c
}

func isAdverb(word string) bool {
	return len(word) > 5 && strings.HasSuffix(word, "ly") || adverbs.opens(clause{word})
}

func isGerund(word string) bool {
	return len(word) > 5 && strings.HasSuffix(word, "ing") && !strings.HasSuffix(word, "thing")
}

// endsInS is true for a plural noun, and for a verb such as "carries".
func endsInS(word string) bool {
	return len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
}
