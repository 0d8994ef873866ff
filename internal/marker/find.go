package marker

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxMarkers = 50_000
	maxContext = 400 // bytes that are read on each side of a marker
	wrapWidth  = 56  // a line of this length may have been wrapped
)

// Find returns the markers of text in order, at most 50,000 of them. Markers of
// equal Spelling are given once, as a report if one of them is a report. Only
// reports with different words are given again.
func Find(text string) []Marker {
	if !hasOpening(text) {
		return nil
	}
	f := finder{first: map[string]int{}, reported: map[[2]string]bool{}}
	for l := range lines(text) {
		f.read(l)
		if len(f.first)+f.repeats >= maxMarkers {
			break
		}
	}
	return slices.DeleteFunc(f.markers, func(m Marker) bool { return m.Text == "" })
}

// A finder collects the markers of one text, line by line.
type finder struct {
	markers  []Marker           // one that a later report replaced is empty
	first    map[string]int     // the index in markers, by spelling
	reported map[[2]string]bool // by spelling and words
	repeats  int                // how many markers repeat a spelling with other words

	above              line // the line before; without text if a marker below may not take its words
	aboveHasMarkers    bool
	aboveFollowsMarker bool // above stands directly under a line with markers

	leadIn       line   // the heading, or line ending in a colon, that introduces the present line
	leadInReason string // why markers under leadIn are no reports, once isLeadInRead
	isLeadInRead bool
	underLeadIn  int // how many lines leadIn has introduced
}

func (f *finder) read(l line) {
	hasMarkers := hasOpening(l.text)
	// The line above gives no words if it is under "Next steps:", ends a list, or
	// stands closer to an earlier marker.
	if hasMarkers && (f.whyNotUnderLeadIn() != "" || l.afterBlank && (f.above.isItem || f.aboveFollowsMarker)) {
		f.above.text = ""
	}
	leavesList := f.underLeadIn > 0 && !l.isItem && (l.afterBlank || f.above.isItem)
	if l.indent <= f.leadIn.indent && (leavesList || f.leadIn.isItem) {
		f.leadIn, f.isLeadInRead = line{}, false
	}
	f.underLeadIn++
	if hasMarkers && !f.readQuotedStep(l) {
		f.readMarkers(l)
	}
	f.aboveFollowsMarker = f.aboveHasMarkers && !l.afterBlank
	f.aboveHasMarkers = hasMarkers
	f.above = l
	if hasMarkers || l.isFenced || l.text[0] == '>' {
		f.above.text = ""
	}
	isHeading := l.text[0] == '#' || strings.HasPrefix(l.text, "**") && strings.HasSuffix(l.text, "**") && !l.isItem
	end, _ := utf8.DecodeLastRuneInString(strings.TrimRight(l.text, "*_"))
	if !l.isFenced && (end == ':' || end == '：' || isHeading && !hasMarkers) {
		f.leadIn, f.isLeadInRead, f.underLeadIn = l, false, 0
	}
}

func (f *finder) whyNotUnderLeadIn() string {
	if !f.isLeadInRead {
		text := f.leadIn.text
		_, sentence := lastSentences(strings.TrimRight(text[max(0, len(text)-maxContext):], ".:：*_"))
		f.leadInReason, f.isLeadInRead = whyNotUnder(clauses(sentence)), true
	}
	return f.leadInReason
}

// readQuotedStep reads l if it is only a step's text in quotation marks and a marker,
// which is how an agent is told to repeat a marker. The text is data, so it is not
// judged as a sentence, and a marker within it is no report.
func (f *finder) readQuotedStep(l line) bool {
	opening, closing := `"`, `"`
	if strings.HasPrefix(l.text, "“") {
		opening, closing = "“", "”"
	}
	rest, isOpened := strings.CutPrefix(l.text, opening)
	if l.isFenced || !isOpened {
		return false
	}
	var markers []Marker
	var last locatedMarker
	for next, more := nextMarker(rest, 0); more && len(markers) < maxMarkers; next, more = nextMarker(rest, next.end) {
		next.NoReport = quoted
		markers, last = append(markers, next.Marker), next
	}
	words, isClosed := strings.CutSuffix(strings.TrimRight(rest[:last.start], " \t\u00a0`*"), closing)
	// Quotation marks within the text must be escaped or nested, unlike those of `"A" is not "B"`.
	inner := strings.Index(words, opening)
	if !isClosed || inner > 0 && !strings.ContainsAny(words[inner-1:inner], " \\(=`") || strings.Trim(rest[last.end:], ".`*") != "" {
		return false
	}
	if unescaped, err := strconv.Unquote(`"` + words + `"`); err == nil {
		words = unescaped
	}
	own := &markers[len(markers)-1]
	own.Words, own.NoReport = cutWords(words, 0), f.whyNotUnderLeadIn()
	for _, m := range markers {
		f.add(m)
	}
	return true
}

func (f *finder) readMarkers(l line) {
	next, more := nextMarker(l.text, 0)
	lineReason := whyNotInLine(l)
	p := place{above: f.above.text, endsInMarker: strings.HasSuffix(strings.TrimRight(l.text, " .!*_`)|"), "]")}
	for from := 0; more && len(f.first)+f.repeats < maxMarkers; {
		// Adjacent markers stand in one place, and are judged together.
		group, end := []Marker{next.Marker}, next.end
		p.setBefore(l.text[from:next.start], from > 0)
		for {
			next, more = nextMarker(l.text, end)
			if !more || !isAdjacent(l.text[end:next.start], len(p.leads) > 0) || len(group) == maxMarkers {
				break
			}
			group, end = append(group, next.Marker), next.end
		}
		if !more {
			next.start = len(l.text)
		}
		p.setAfter(l.text[end:next.start], more)
		from, p.addresses = end, group[0].Addresses
		reason := lineReason
		if reason == "" {
			reason = p.whyNot()
		}
		if reason == "" && f.whyNotUnderLeadIn() != "" && !p.hasDoneSign() {
			reason = f.whyNotUnderLeadIn()
		}
		group[0].Words = p.takeWords()
		p.earlierReason, p.above = reason, ""
		for _, m := range group {
			m.NoReport = reason
			f.add(m)
		}
	}
}

// isAdjacent reports whether gap only joins two markers. A comma after a marker
// that has words before it may begin a new clause, so it does not join.
func isAdjacent(gap string, hasLead bool) bool {
	switch strings.Trim(gap, " \t\n,`*_\"'/&+、") {
	case "", "and", "or", "nor":
		return !hasLead || !strings.Contains(gap, ",")
	}
	return false
}

func (f *finder) add(m Marker) {
	spelling := m.Spelling()
	at, seen := f.first[spelling]
	switch {
	case len(f.first)+f.repeats >= maxMarkers:
		return
	case !seen:
		f.first[spelling] = len(f.markers)
	case m.NoReport != "":
		return
	case f.markers[at].NoReport != "":
		f.markers[at] = Marker{}
		f.first[spelling] = len(f.markers)
	case m.Words == "" || f.reported[[2]string{spelling, m.Words}]:
		return
	case f.markers[at].Words == "":
		f.markers[at].Words = m.Words
		f.reported[[2]string{spelling, m.Words}] = true
		return
	default:
		f.repeats++
	}
	f.markers = append(f.markers, m)
	if m.NoReport == "" {
		f.reported[[2]string{spelling, m.Words}] = true
	}
}

func hasOpening(text string) bool {
	start, _ := nextOpening(text)
	return start >= 0
}
