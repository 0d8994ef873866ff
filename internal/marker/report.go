package marker

import (
	"slices"
	"strings"
	"unicode"
)

// The reasons why a marker is no report.
const (
	fenced     = "it stands in a code fence"
	quoted     = "it stands in a quotation"
	openBox    = "its line has an open box"
	promised   = "its sentence promises it"
	withheld   = "its sentence withholds it"
	questioned = "its sentence questions it"
	explained  = "its sentence explains it"
	retracted  = "its sentence takes it back"
	listedOpen = "it is listed as not finished"
)

// whyNotInLine returns why no marker of l is a report, or "".
func whyNotInLine(l line) string {
	start := l.text[:max(0, strings.IndexFunc(l.text, unicode.IsLetter))]
	switch {
	case l.isFenced:
		return fenced
	case l.text[0] == '>':
		return quoted
	case containsOneOf(start, `[ ]|[ \]|☐|⬜|🔲`), strings.Contains(l.text, "| [ ]"), strings.Contains(l.text, " - [ ] "):
		return openBox
	}
	return ""
}

// whyNotUnder returns why the markers under a heading, or under a line that ends
// in a colon, are no reports, or "".
func whyNotUnder(leadIn []clause) string {
	if len(leadIn) == 0 {
		return ""
	}
	first, last, all := leadIn[0], leadIn[len(leadIn)-1], slices.Concat(leadIn...)
	isAboutMarkers := markingVerbs.in(last) || writingVerbs.in(last) || markerNouns.in(last)
	switch {
	case isState(last), isState(first) && !isDone(last), isUnfinished(last), stateOpeners.opens(linkWords.skip(last)):
		return listedOpen
	case isAboutMarkers && refusals.inBeforeDone(last):
		return withheld
	case slices.ContainsFunc(leadIn, isExample), exampleOpeners.ends(last), instructions.in(all), questionOpeners.opens(last),
		isAboutMarkers && modals.inBeforeDone(last) && !markingNow.in(last):
		return explained
	case isCondition(last), isCondition(first) && !isDone(last), isAboutMarkers && conditions.inBeforeDone(last),
		(ownPlans.inBeforeDone(last) || ownPlans.inBeforeDone(all)) && !markingNow.in(last):
		return promised
	}
	return ""
}

// whyNot returns why the marker's sentence makes it no report, or "".
//
// Most reports are a tag on a description of work, and that description may hold
// any word. So a negation, a condition or a future counts only where it is said
// of the marker itself, or of the state of its step.
func (p *place) whyNot() string {
	verb, isObject := p.verb()
	switch {
	case strings.Count(p.before, "~~")%2 == 1 && strings.Contains(p.after, "~~"):
		return retracted
	case p.isQuoted(), p.isInCodeSample():
		return quoted
	case p.isAsked(), isObject && slices.ContainsFunc(p.leads, questionOpeners.in):
		return questioned
	case p.isHedgedInOtherLanguage():
		return withheld
	case exampleOpeners.ends(p.lead), len(p.leads) > 0 && len(p.tails) == 1 && isExample(p.tail) && !p.beginsAnew,
		slices.ContainsFunc(p.leads, instructions.opens), isObject && instructions.in(p.lead):
		return explained
	}
	byTail := p.whyNotByTail(isObject)
	switch {
	case isObject && (retractions.in(p.lead) || slices.ContainsFunc(slices.Concat(p.tails, clauses(p.following)), retractions.in)):
		return retracted
	case isObject && refusals.in(p.lead):
		return withheld
	case byTail != "":
		return byTail
	case verb >= 0:
		return p.whyNotAfterVerb(verb)
	case isObject:
		return p.whyNotAsNoun()
	}
	return p.whyNotAsTag()
}

// isQuoted reports whether the marker stands in quotation marks with other words,
// other than as the message of a commit that was made.
func (p *place) isQuoted() bool {
	before, after := p.previous+p.before, p.after+p.following
	opening := strings.LastIndexAny(before, `"“`)
	if opening < 0 || before[opening] == '"' && (strings.Count(before, `"`)%2 == 0 || opening > 0 && !strings.ContainsAny(before[opening-1:opening], " \n(=`*")) ||
		strings.Contains(before[opening:], "”") {
		return false
	}
	closing := strings.IndexAny(after, `"”`)
	return (closing >= 0 || p.reachesNext) && strings.ContainsFunc(before[opening:]+after[:max(closing, 0)], unicode.IsLetter) &&
		!strings.Contains(strings.ToLower(before[:opening]), "committed")
}

// isInCodeSample reports whether the marker shares its backticks with other words,
// in the middle of a sentence.
func (p *place) isInCodeSample() bool {
	opening := strings.LastIndexByte(p.before, '`')
	inside, outside, _ := strings.Cut(p.after, "`")
	return strings.Count(p.before, "`")%2 == 1 && !p.sharesSentence && strings.ContainsFunc(p.before[opening:]+inside, unicode.IsLetter) &&
		strings.ContainsFunc(outside, unicode.IsLetter) && !isDone(slices.Concat(clauses(p.before[:opening])...))
}

// isAsked reports whether the marker's own clause is a question.
func (p *place) isAsked() bool {
	endsClause := len(p.tails) == 0 || len(p.tails) == 1 && (p.runsOn || len(p.tail) == 1)
	return endsClause && strings.ContainsAny(p.after, "?？") || questionOpeners.opens(linkWords.skip(p.lead))
}

// verb reports whether the marker is an object in the clause before it. The index
// is that of the verb in the clause, or -1 if there is no verb.
func (p *place) verb() (index int, isObject bool) {
	lead := p.lead
	isInside := p.runsOn && !p.reachesNext && !linkWords.opens(p.tail)
	if strings.HasSuffix(p.before, "A ") && !isInside {
		return -1, false // "A" is a name here, as in "Option A [DONE:1]".
	}
	for i := len(lead) - 1; i >= 0; i-- {
		word, opening := lead[i:i+1], lead[:i]
		isVerb := i == 0 || verbOpeners.ends(opening) || strings.HasSuffix(lead[i-1], "ly")
		isBare := i == len(lead)-1 && !p.leadIsParted
		isPassive := i > 0 && (lead[i-1] == "is" || lead[i-1] == "are")
		isOrder := len(verbOpeners.skip(opening)) == 0 && (isBare || i > 0) && (p.runsOn || !objectlessVerbs.opens(word))
		switch {
		case markingVerbs.opens(word) && (isVerb || !p.leadIsParted && !nounOpeners.ends(opening)),
			writingVerbs.opens(word) && isVerb && (persons.in(opening) || isOrder),
			writingVerbs.opens(word) && !p.leadIsParted && (isInside && !nounOpeners.ends(opening) && !isDone(opening) || isBare && !isPassive && (writers.in(opening) || markerNouns.in(opening) || isVerb && strings.IndexAny(p.after, "`\"") == 0)),
			isBare && persons.in(opening) && refusals.ends(opening):
			return i, true
		}
		if !objectWords.opens(word) && !isNumber(lead[i]) {
			break
		}
	}
	// "Mark the cache step as [DONE:2]" has other words between verb and marker.
	if i := markingVerbs.index(lead); i >= 0 && (persons.in(lead[:i]) || lead[len(lead)-1] == "as") && (objectWords.ends(lead) || isInside) {
		return i, true
	}
	if len(lead) == 0 {
		return -1, false
	}
	// A tag stands at an end of its clause, unless the clause says "done" itself.
	last := lead[len(lead)-1]
	saysDone := isDone(lead[:len(lead)-1]) || doneWords.ends(lead) || isPast(last) && !persons.in(lead) && !writers.in(lead) || isDone(p.tail)
	isEmbedded := isInside && (len(labelWords.skip(lead)) > 0 && !saysDone || last == "that")
	return -1, !p.leadIsParted && (nounOpeners.ends(lead) || isEmbedded)
}

// whyNotAfterVerb judges a marker that is the object of a verb. It is a report
// only if the writer is marking the step with these very words.
func (p *place) whyNotAfterVerb(verb int) string {
	opening, sentence := linkWords.skip(p.lead[:verb]), slices.Concat(slices.Concat(p.leads, p.tails)...)
	word := p.lead[verb : verb+1]
	isWriter := len(ownOpeners.skip(opening[slices.Index(opening, "i")+1:])) == 0 && !subordinators.in(opening) || copulas.ends(opening)
	followsPlan := slices.Contains(p.lead, "then") || slices.Contains(sentence, "first") || ownPlans.inBeforeDone(slices.Concat(p.leads[:len(p.leads)-1]...))
	switch {
	case slices.ContainsFunc(p.leads, isCondition):
		return promised
	case isWriter && markingForms.opens(word) && !futures.in(opening) && !modals.in(opening):
		return "" // "Marking [DONE:2]."
	case conditions.in(opening), conditions.in(p.tail), laterTimes.in(sentence):
		return promised
	case isWriter && markingNow.in(p.lead) && !followsPlan:
		return "" // "I can now mark [DONE:2]."
	case !followsPlan && slices.Equal(opening, clause{"i", "will"}) && (p.leadIsParted || p.lead[0] == "so" && slices.ContainsFunc(p.leads, isDone)):
		return "" // "The tests pass, so I will mark [DONE:2]."
	case futures.in(sentence), ownPlans.in(sentence):
		return promised
	case len(ownOpeners.skip(opening)) == 0 && closingVerbs.opens(word) && !refusals.in(sentence):
		return "" // "Mark step 2 as [DONE:2]"
	}
	return explained
}

// whyNotAsNoun judges a marker that is a noun of its clause, as in "my [DONE:2]".
func (p *place) whyNotAsNoun() string {
	switch {
	case futures.in(p.lead), conditions.ends(p.lead):
		return promised
	case isDone(p.lead) && !p.runsOn && (doneWords.in(p.lead) || !persons.in(p.lead)), presentations.in(p.lead), slices.ContainsFunc(p.tails, isCompletion):
		return "" // "That takes care of [DONE:2]."
	}
	return explained
}

// whyNotByTail judges what the words after the marker say about the marker.
func (p *place) whyNotByTail(isObject bool) string {
	said, rest := subjectWords.skip(p.tail), slices.Concat(p.tails...)
	followsDone := slices.ContainsFunc(p.leads, isDone)
	switch {
	case len(p.tail) == 0:
		return ""
	case p.runsOn && laterTimes.opens(said):
		return promised
	case isState(p.tail) && (len(p.tails) == 1 || !nextOpeners.opens(p.tail)) && (len(p.leads) == 0 || !p.reachesNext) && !p.namesOtherStep(p.tail),
		stateOpeners.opens(linkWords.skip(p.tail)) && !followsDone, p.saysOwnStepIsOpen(p.tail):
		return withheld // "[DONE:2] (not yet)"
	case retractions.ends(p.tail) && len(copulas.skip(said)) <= 2 && !p.beginsAnew:
		return retracted
	case (p.runsOn || markerNouns.ends(p.lead)) && predicates.opens(said) && !isCompletion(said):
		// The marker is the subject: "[DONE:2] ticks the step", "[DONE:2] will follow".
		if refusals.in(p.tail) {
			return withheld
		} else if futures.in(p.tail) || conditions.in(p.tail) {
			return promised
		}
		return explained
	case p.beginsAnew, !p.runsOn && len(p.leads) > 0 && (ownPlans.in(rest) || !isObject && persons.in(rest) && len(rest) > 4):
		return "" // "Cache added [DONE:2], if you like I can go on."
	case isCondition(said) && (said[0] != "after" || !followsDone), laterTimes.opens(said) && len(said) <= 3:
		return promised
	}
	return ""
}

// whyNotAsTag judges a marker that is attached to a description of work.
func (p *place) whyNotAsTag() string {
	if len(p.leads) == 0 {
		if previous := clauses(p.previous); len(p.tails) == 0 && slices.ContainsFunc(previous, p.saysOwnStepIsOpen) {
			return withheld
		} else if !p.sharesSentence || strings.ContainsAny(p.before, ";|") {
			return ""
		}
		return p.earlierReason
	}
	first, lead, all := p.leads[0], p.lead, slices.Concat(p.leads...)
	endsDone := len(p.leads) > 1 && isDone(lead) && !conditions.in(lead) && !futures.in(lead)
	switch {
	case (isUnfinished(lead) && !strings.Contains(p.before, `"`) || isState(lead)) && !p.namesOtherStep(lead), slices.ContainsFunc(p.leads, p.saysOwnStepIsOpen):
		return withheld
	case isState(first) && !endsDone && !p.namesOtherStep(first):
		return listedOpen
	case isExample(first):
		return explained
	case isCondition(lead) && (p.leadIsParted || len(p.tails) > 0 || slices.Contains(lead, "then")), // "If the tests pass: [DONE:2]"
		len(p.leads) > 1 && isCondition(first) && first[0] != "after" && !strings.Contains(p.before, ";") && (doneWords.in(lead) || len(lead) <= 2 || futures.opens(lead)),
		lead[len(lead)-1] == "then", lead[len(lead)-1] == "and" && len(p.leads) > 1 && !isDone(all), slices.Contains(lead, "then") && (slices.Contains(lead, "only") || copulas.ends(lead)),
		(ownPlans.inBeforeDone(all) || all[0] == "will") && !endsDone:
		return promised
	case p.sharesSentence && !isDone(all) && !slices.Contains(all, "but") && !strings.ContainsAny(p.before, ";|"):
		return p.earlierReason // "I will write [DONE:1] for this and [DONE:2] for that."
	}
	return ""
}

// isDone reports whether c has a word of completion or a verb in the past, and no negation.
func isDone(c clause) bool {
	return !refusals.in(c) && (doneWords.in(c) || slices.ContainsFunc(c, isPast))
}

// inBeforeDone reports whether a phrase stands in c before any word of completion.
func (p phrases) inBeforeDone(c clause) bool {
	at := p.index(c)
	return at >= 0 && !isDone(c[:at])
}

func isPast(word string) bool {
	return len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && !states.opens(clause{word})
}

// isCompletion is true for "is done", said of the marker before it.
func isCompletion(c clause) bool {
	rest := copulas.skip(c)
	return len(rest) < len(c) && doneWords.opens(rest) && !conditions.in(rest)
}

// isCondition is true for "once the tests pass", and not for "after fixing the tests".
func isCondition(c clause) bool {
	c = linkWords.skip(c)
	if len(c) > 1 && c[0] == "after" {
		return !strings.HasSuffix(c[1], "ing") && (copulas.in(c) || !slices.ContainsFunc(c, isPast))
	}
	return conditions.opens(c) && !slices.Contains(c, "again")
}

// isUnfinished is true for "the cache is not done", and not for "skip jobs that are not done".
func isUnfinished(c clause) bool {
	at := unfinished.index(c)
	return at == 0 || at > 0 && !subordinators.in(c[1:at]) && !conditions.opens(c)
}

func isState(c clause) bool { return isOnly(c, states) }

func isExample(c clause) bool { return isOnly(c, examples) }

// isOnly reports whether c says nothing but phrases of set, as "the remaining steps" does.
func isOnly(c clause, set phrases) bool {
	found := false
	for len(c) > 0 {
		n := set.length(c)
		if n == 0 && !labelWords.opens(c) && !isNumber(c[0]) && strings.ContainsFunc(c[0], isWordRune) {
			return false
		}
		found, c = found || n > 0, c[max(n, 1):]
	}
	return found
}

func (p *place) isOwnAddress(word string) bool {
	return slices.ContainsFunc(p.addresses, func(address string) bool { return strings.EqualFold(address, word) })
}

func (p *place) saysOwnStepIsOpen(c clause) bool {
	return isUnfinished(c) && slices.ContainsFunc(c, p.isOwnAddress)
}

// namesOtherStep reports whether c says "step 3" beside a marker for another step.
func (p *place) namesOtherStep(c clause) bool {
	at := slices.IndexFunc(c, isStepWord) + 1
	return at > 0 && at < len(c) && isNumber(c[at]) && !p.isOwnAddress(c[at])
}

// isHedgedInOtherLanguage reports whether a verb such as "mark" is near the marker
// in a sentence that has a negation, a condition or a future.
func (p *place) isHedgedInOtherLanguage() bool {
	const near = 24 // bytes
	before, after := " "+strings.Join(p.lead, " "), ""
	if p.runsOn {
		after = strings.Join(p.tail, " ") + " "
	}
	return len(before+after) > 1 && containsOneOf(before[max(0, len(before)-near):]+" "+after[:min(len(after), 2*near)], foreignMarkingVerbs) &&
		containsOneOf(" "+strings.ToLower(p.before)+" "+after, foreignHedges)
}

// containsOneOf takes parts that are parted by "|".
func containsOneOf(s, parts string) bool {
	for part := range strings.SplitSeq(parts, "|") {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
