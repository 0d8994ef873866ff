package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// cutBullet removes "-", "*", "+", "1." or "1)" from the start of s.
func cutBullet(s string) (rest string, ordered, ok bool) {
	if s != "" && (s[0] == '-' || s[0] == '*' || s[0] == '+') {
		return s[1:], false, true
	}
	rest = strings.TrimLeft(s, "0123456789")
	if digits := len(s) - len(rest); digits > 0 && digits <= 9 && rest != "" && (rest[0] == '.' || rest[0] == ')') {
		return rest[1:], true, true
	}
	return s, false, false
}

// A box is the brackets that open a list item, well formed or not.
type box struct {
	inside string
	after  string // the rest of the line
	// isMarker is true for a marker such as [DONE:1] that was typed in the box's place.
	isMarker bool
}

// cutBox reads short brackets at the start of s. Links and labels are not boxes.
func cutBox(s string) (box, bool) {
	if s == "" || s[0] != '[' {
		return box{}, false
	}
	end := strings.IndexByte(s[:min(len(s), 12)], ']')
	if end < 0 {
		return box{}, false
	}
	b := box{inside: s[1:end], after: s[end+1:]}
	symbols := strings.TrimFunc(b.inside, func(r rune) bool { return isBlank(r) || r == '\uFE0F' })
	return b, utf8.RuneCountInString(symbols) <= 1 && (!startsLink(b.after) || symbols == "")
}

// cutItemBox reads what follows a list item's bullet: a box, or a marker in its place.
func cutItemBox(s string) (box, bool) {
	if b, ok := cutBox(s); ok || !strings.HasPrefix(s, "[") {
		return b, ok
	}
	inside, after, closed := strings.Cut(s[1:], "]")
	word, address, _ := strings.Cut(inside, ":")
	// Every address has a digit, which the placeholder in [DONE:n] lacks.
	isMarker := closed && strings.EqualFold(strings.TrimFunc(word, isBlank), "done") && strings.ContainsAny(address, "0123456789")
	return box{inside: inside, after: after, isMarker: true}, isMarker && !startsLink(after)
}

// startsLink reports whether s makes a link of the brackets before it.
func startsLink(s string) bool { return s != "" && strings.IndexByte("([:", s[0]) >= 0 }

func (b box) state() (provider.State, bool) {
	if b.isMarker {
		return provider.Done, true
	}
	switch b.inside {
	case "x", "X":
		return provider.Done, true
	case "/", "-", "~":
		return provider.Active, true
	}
	r, size := utf8.DecodeRuneInString(b.inside)
	return provider.Open, size == len(b.inside) && isBlank(r)
}

// text returns what follows the box and Kiro's optional star, if a blank parts them.
func (b box) text() (string, bool) {
	after := strings.TrimPrefix(b.after, "*")
	return text.Trim(after), startsBlank(after)
}

func (b box) hasText() bool {
	_, known := b.state()
	stepText, parted := b.text()
	return known && parted && stepText != ""
}

// hasOtherBullet is true for a box after a word processor's bullet.
func hasOtherBullet(s string) bool {
	if s[0] < utf8.RuneSelf {
		return false
	}
	rest := strings.TrimLeft(s, "•◦▪‣·●○–—−")
	b, ok := cutBox(trimBlanks(rest))
	return len(rest) < len(s) && ok && b.hasText()
}

// isColouredStep is true for a step that a terminal's colour codes hide, as in
// output that was redirected to a file.
func isColouredStep(s string) bool {
	head, rest, found := strings.Cut(s, "\x1b[")
	if !found {
		return false
	}
	var plain strings.Builder
	plain.WriteString(head)
	for piece := range strings.SplitSeq(rest, "\x1b[") {
		plain.WriteString(strings.TrimPrefix(strings.TrimLeft(piece, "0123456789;"), "m"))
	}
	afterBullet, _, hasBullet := cutBullet(trimBlanks(plain.String()))
	b, hasBox := cutItemBox(trimBlanks(afterBullet))
	return hasBullet && hasBox && b.hasText()
}

// heading returns the text and level of a "# Heading" line. Other lines have level 0.
func heading(s string) (title string, level int) {
	rest := strings.TrimLeft(s, "#")
	level = len(s) - len(rest)
	if level == 0 || level > 6 || !startsBlank(rest) {
		return "", 0
	}
	rest = text.Trim(rest)
	if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
		rest = text.Trim(open)
	}
	return rest, level
}

// isRule reports whether s is a thematic break or a heading's underline.
func isRule(s string) bool {
	if s == "" || strings.IndexByte("-*_=", s[0]) < 0 {
		return false
	}
	return strings.Trim(s, s[:1]+" \t") == "" && strings.Count(s, s[:1]) >= 3
}

// interruptsParagraph reports whether s starts a quotation, a table or HTML.
func interruptsParagraph(s string) bool {
	if s[0] == '>' || s[0] == '|' {
		return true
	}
	for _, tag := range [...]string{"<!--", "</", "<details", "<summary", "<div", "<table", "<pre", "<p>"} {
		if strings.HasPrefix(s, tag) {
			return true
		}
	}
	return false
}

// isBoldLine is true for "**Phase 2**", which plans use as a heading.
func isBoldLine(s string) bool {
	s = strings.TrimSuffix(text.Trim(s), ":")
	return strings.HasPrefix(s, "**") && strings.HasSuffix(s, "**")
}

func isConflictLine(s string) bool {
	return (strings.HasPrefix(s, "<<<<<<<") || strings.HasPrefix(s, ">>>>>>>")) && startsBlank(s[7:])
}
