package plan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/text"
)

// A near miss is a line that was meant as a step and is none. Each cause has a
// hint of its own, so that output can fold the warnings that share one.

const writeAsStep = `write it as "- [ ] text"`

func (s *scanner) nearMiss(line int, cause, hint string) {
	s.warnOf(TopicNearMiss, line, hint, "not a step: %s", cause)
}

// checkBox reports whether an item's brackets make it a step or a sub-step, and warns of a near miss.
func (s *scanner) checkBox(b box, isNested bool) bool {
	_, known := b.state()
	stepText, parted := b.text()
	switch {
	case !known && (!parted || s.isTag(b, isNested)):
	case !known:
		s.nearMiss(s.lineNumber, `"[`+b.inside+`]" is not a box that todosync knows`, writeAsStep+"; a box holds a space, x, /, - or ~")
	case !parted:
		s.nearMiss(s.lineNumber, "a space must follow the box", writeAsStep+", with a space after the box")
	case stepText == "":
		s.nearMiss(s.lineNumber, "the box has no text", writeAsStep+", or delete the line")
	default:
		return true
	}
	return false
}

// isTag is true for brackets that were never meant as a box: a reference such as "[1]",
// "[a]" in a step's details, and "[P]" where the steps carry that tag, as Spec Kit's do.
func (s *scanner) isTag(b box, isNested bool) bool {
	r, size := utf8.DecodeRuneInString(b.inside)
	if size != len(b.inside) || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return false
	}
	for ; s.tagsReadUntil < len(s.Steps); s.tagsReadUntil++ {
		for piece := range strings.SplitSeq(s.Steps[s.tagsReadUntil].Text, "[") {
			if len(piece) > 1 && piece[0] < utf8.RuneSelf && piece[1] == ']' {
				s.tags[piece[0]] = true
			}
		}
	}
	return isNested || unicode.IsDigit(r) || r < utf8.RuneSelf && s.tags[r]
}

// checkOtherLine looks at a line that is not a list item with a box, and warns if it seems to be meant as one.
func (s *scanner) checkOtherLine(content string) {
	if !strings.ContainsAny(content, "[［☐⬜🔲") {
		return
	}
	if b, hasBox := cutBox(content); hasBox && b.hasText() || hasOtherBullet(content) {
		s.nearMiss(s.lineNumber, "the box needs one of the bullets -, *, +, 1. or 1)", writeAsStep+", with a bullet")
		return
	}
	if isColouredStep(content) {
		s.nearMiss(s.lineNumber, "a terminal's colour codes stand before the box", "remove the colour codes")
		return
	}
	if content[0] == '|' {
		for cell := range strings.SplitSeq(content, "|") {
			if _, mark, _ := cutDisguisedBox(cell); mark == ' ' {
				s.nearMiss(s.lineNumber, "the box is in a row of a table", writeAsStep+", in a list outside the table")
				return
			}
		}
		return
	}
	switch lead, mark, rest := cutDisguisedBox(content); {
	case mark == 0 && hasBoxAmongWords(content):
		s.nearMiss(s.lineNumber, "words stand before the box", "put the box directly after the bullet")
	case mark == 0 || strings.Trim(rest, "`*_ ") == "":
	case strings.Contains(lead, "`"):
		if len(s.backticked) <= maxWarnings {
			s.backticked = append(s.backticked, backtickedBox{s.lineNumber, mark})
		}
	case strings.Contains(lead, `\`):
		s.nearMiss(s.lineNumber, "a backslash escapes the box, as some formatters write it", "remove the backslashes, and set the formatter to keep task lists")
	case mark == 'x' || mark == 'X': // such a line is as often prose about finished work as it is a step
	case strings.Contains(lead, "#"):
		s.nearMiss(s.lineNumber, "the box is in a heading", writeAsStep+", under the heading")
	case !strings.HasSuffix(lead, "["):
		s.nearMiss(s.lineNumber, "a symbol stands for the box", writeAsStep+", with ASCII brackets")
	default:
		s.nearMiss(s.lineNumber, "other marks stand between the bullet and the box", writeAsStep+", with the box first")
	}
}

// hasBoxAmongWords finds an open box after a label, as in "- T002 [ ] Routes", or
// at the end of an item or a heading. In a sentence or in code, a box is only mentioned.
func hasBoxAmongWords(s string) bool {
	const maxLabelWords = 2
	before, after, found := strings.Cut(strings.ReplaceAll(strings.ReplaceAll(s, "\u00A0", " "), "[/]", "[ ]"), " [ ]")
	if !found || !startsBlank(after) || s[0] == '>' || strings.Count(before, "`")%2 == 1 || strings.HasSuffix(before, "=") {
		return false
	}
	rest, _, hasBullet := cutBullet(before)
	isItem := hasBullet && startsBlank(rest) || s[0] == '#'
	if isItem {
		before = strings.TrimLeft(rest, "#")
	}
	isOfLabel := func(r rune) bool {
		return unicode.IsDigit(r) || unicode.Is(unicode.So, r) || strings.ContainsRune(".):", r)
	}
	isLabel := len(strings.Fields(before)) <= maxLabelWords && strings.ContainsFunc(before, isOfLabel)
	return isLabel || isItem && text.Trim(after) == ""
}

// cutDisguisedBox finds a box after nothing but Markdown's marks. lead ends with
// the box's first character, and mark is 0 if there is no box.
func cutDisguisedBox(s string) (lead string, mark byte, rest string) {
	rest = strings.TrimLeftFunc(s, func(r rune) bool { return isBlank(r) || strings.ContainsRune("-*+_`#\\0123456789.)、", r) })
	opening, size := utf8.DecodeRuneInString(rest)
	lead, rest = s[:len(s)-len(rest)+size], rest[size:]
	switch opening {
	case '☐', '⬜', '🔲':
		return lead, ' ', rest
	case '[', '［':
		inside, size := utf8.DecodeRuneInString(rest)
		rest = strings.TrimPrefix(rest[size:], `\`)
		closing, size := utf8.DecodeRuneInString(rest)
		if _, known := (box{inside: string(inside)}).state(); known && (closing == ']' || closing == '］') && !startsLink(rest[size:]) {
			if isBlank(inside) {
				inside = ' '
			}
			return lead, byte(inside), rest[size:]
		}
	}
	return "", 0, ""
}

// A backtickedBox is a line such as "- `[ ]` text".
type backtickedBox struct {
	line int
	mark byte
}

// checkBackticked warns of boxes in backticks, unless they form a legend: different
// marks, each shown once, in a plan that has steps.
func (s *scanner) checkBackticked() {
	marks := map[byte]bool{}
	for _, b := range s.backticked {
		marks[b.mark] = true
	}
	if len(marks) > 1 && len(marks) == len(s.backticked) && len(s.Steps) > 0 {
		return
	}
	for _, b := range s.backticked {
		s.nearMiss(b.line, "the box is written in backticks", "remove the backticks")
	}
}
