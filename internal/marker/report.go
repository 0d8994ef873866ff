package marker

import (
	"slices"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/address"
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
	case containsOneOf(start, []string{"[ ]", `[ \]`, "☐", "⬜", "🔲"}), strings.Contains(l.text, "| [ ]"), strings.Contains(l.text, " - [ ] "):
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
	case isState(last), isState(first) && !isDone(last), isUnfinished(last), stateOpeners.opens(linkWords.skip(last)),
		planWords.in(last) && !doneWords.in(last) && !isPast(last[0]) && !markingNow.in(last):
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
// A marker is either a tag on a description of work ("Add the cache [DONE:2]") or
// an object that its sentence talks about ("I almost wrote [DONE:2]"). A tag is a
// report unless the sentence says that the step is open; the description itself
// may hold any word. An object is a report only in a few known forms.
func (p *place) whyNot() string {
	verb := p.markingVerb()
	isObject := verb >= 0 || p.isNeededByLead()
	switch {
	case strings.Count(p.before, "~~")%2 == 1 && strings.Contains(p.after, "~~"):
		return retracted
	case p.isQuoted(), p.isInCodeSample():
		return quoted
	case p.isAsked(), isObject && slices.ContainsFunc(p.leads, questionOpeners.in):
		return questioned
	case p.isHedgedInOtherLanguage():
		return withheld
	case endsInFaultyMarker(p.lead), len(p.leads) == 1 && !p.leadIsParted && isUndoing(p.lead):
		return retracted
	case slices.ContainsFunc(p.leads, isAboutSyntax), len(p.leads) == 0 && isAboutSyntax(p.tail):
		return explained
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
	before := p.previous + p.before
	opening := openQuote(before)
	if opening < 0 {
		return false
	}
	after := p.after + p.following
	closing := strings.IndexAny(after, `"”`)
	return (closing >= 0 || p.reachesNext) && strings.ContainsFunc(before[opening:]+after[:max(closing, 0)], unicode.IsLetter) &&
		!strings.Contains(strings.ToLower(before[:opening]), "committed")
}

// openQuote returns the offset of the quotation mark that is open at the end of s, or -1.
func openQuote(s string) int {
	at := max(strings.LastIndexByte(s, '"'), strings.LastIndex(s, "“"))
	if at < 0 || strings.Contains(s[at:], "”") {
		return -1
	}
	beginsWord := at == 0 || strings.ContainsAny(s[at-1:at], " \n(=`*")
	if s[at] == '"' && (strings.Count(s, `"`)%2 == 0 || !beginsWord) {
		return -1
	}
	return at
}

// isInCodeSample reports whether the marker shares its backticks with other words,
// in the middle of a sentence or as an example.
func (p *place) isInCodeSample() bool {
	opening := strings.LastIndexByte(p.before, '`')
	inside, outside, _ := strings.Cut(p.after, "`")
	if strings.Count(p.before, "`")%2 == 0 || p.sharesSentence || !strings.ContainsFunc(p.before[opening:]+inside, unicode.IsLetter) {
		return false
	}
	introduction := slices.Concat(clauses(p.before[:opening])...)
	return exampleOpeners.ends(introduction) || strings.ContainsFunc(outside, unicode.IsLetter) && !isDone(introduction)
}

// isAsked reports whether the marker's own clause is a question.
func (p *place) isAsked() bool {
	endsClause := len(p.tails) == 0 || len(p.tails) == 1 && (p.runsOn || len(p.tail) == 1)
	return endsClause && strings.ContainsAny(p.after, "?？") || questionOpeners.opens(linkWords.skip(p.lead))
}

// whyNotAfterVerb judges a marker that is the object of a verb. It is a report
// only if the writer is marking the step with these very words.
func (p *place) whyNotAfterVerb(verb int) string {
	opening, sentence := linkWords.skip(p.lead[:verb]), slices.Concat(slices.Concat(p.leads, p.tails)...)
	word := p.lead[verb : verb+1]
	afterI := opening[slices.Index(opening, "i")+1:]
	isWriter := len(ownOpeners.skip(afterI)) == 0 && !subordinators.in(opening) || copulas.ends(opening)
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
// It is a report only if the words next to it say that it is done.
func (p *place) whyNotAsNoun() string {
	switch {
	case futures.in(p.lead), conditions.ends(p.lead):
		return promised
	case slices.ContainsFunc(p.tails, isCompletion):
		return "" // "With that, [DONE:4] is complete."
	case !p.runsOn && !refusals.in(p.lead) && !modals.in(p.lead) && presentations.ends(p.lead):
		return "" // "That takes care of [DONE:2]."
	}
	return explained
}

// whyNotByTail judges what the words after the marker say about the marker.
func (p *place) whyNotByTail(isObject bool) string {
	if len(p.tail) == 0 {
		return ""
	}
	said, rest := subjectWords.skip(p.tail), slices.Concat(p.tails...)
	followsDone := slices.ContainsFunc(p.leads, isDone)
	switch {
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
		}
		if futures.in(p.tail) || conditions.in(p.tail) {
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
		if len(p.tails) == 0 && strings.ContainsAny(p.previous, digits) && slices.ContainsFunc(clauses(p.previous), p.saysOwnStepIsOpen) {
			return withheld // "Step 2 is not done. [DONE:2]"
		}
		if !p.sharesSentence || strings.ContainsAny(p.before, ";|") {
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
	case p.followsCondition(), p.followsOtherWork(), (ownPlans.inBeforeDone(all) || all[0] == "will") && !endsDone:
		return promised
	case p.sharesSentence && !isDone(all) && !slices.Contains(all, "but") && !strings.ContainsAny(p.before, ";|"):
		return p.earlierReason // "I will write [DONE:1] for this and [DONE:2] for that."
	}
	return ""
}

// followsCondition is true for "If the tests pass: [DONE:2]", and not for "If the
// cache is cold, fall back to disk [DONE:2]".
func (p *place) followsCondition() bool {
	first, lead := p.leads[0], p.lead
	if isCondition(lead) && (p.leadIsParted || len(p.tails) > 0 || slices.Contains(lead, "then")) {
		return true
	}
	describesWork := len(lead) > 2 && !doneWords.in(lead) && !futures.opens(lead)
	return len(p.leads) > 1 && isCondition(first) && first[0] != "after" && !strings.Contains(p.before, ";") && !describesWork
}

// followsOtherWork is true for "First the tests, then [DONE:2]" and "One more test and it is [DONE:2]".
func (p *place) followsOtherWork() bool {
	switch last := p.lead[len(p.lead)-1]; {
	case last == "then", isOnly(p.lead, laterTimes):
		return true
	case last == "and", p.lead[0] == "and" && linkingVerbs.ends(p.lead) && slices.Contains(p.leads[0], "more"):
		return len(p.leads) > 1 && !isDone(slices.Concat(p.leads...))
	}
	return slices.Contains(p.lead, "then") && slices.Contains(p.lead, "only")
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
	switch word {
	case "wrote", "rewrote", "made", "ran", "did", "got", "took", "went", "found", "split":
		return true
	}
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
	return slices.ContainsFunc(c, p.isOwnAddress) && isUnfinished(c)
}

// namesOtherStep reports whether c says "step 3" beside a marker for another step.
func (p *place) namesOtherStep(c clause) bool {
	at := slices.IndexFunc(c, address.IsStepWord) + 1
	return at > 0 && at < len(c) && isNumber(c[at]) && !p.isOwnAddress(c[at])
}

// isHedgedInOtherLanguage reports whether a verb such as "mark" is near the marker
// in a sentence that has a negation, a condition or a future.
func (p *place) isHedgedInOtherLanguage() bool {
	const near = 24 // bytes
	if len(p.lead) == 0 && !p.runsOn {
		return false
	}
	before, after := " "+strings.Join(p.lead, " "), ""
	if p.runsOn {
		after = strings.Join(p.tail, " ") + " "
	}
	return containsOneOf(before[max(0, len(before)-near):]+" "+after[:min(len(after), 2*near)], foreignMarkingVerbs) &&
		containsOneOf(" "+strings.ToLower(p.before)+" "+after, foreignHedges)
}

func splitParts(list string) []string { return strings.Split(list, "|") }

func containsOneOf(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
