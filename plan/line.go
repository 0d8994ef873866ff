package plan

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A line is one line of the plan without its line end.
type line struct {
	text        string
	start, next int // offsets of this line and the following one
}

// lines yields the lines of source from an offset. LF, CRLF and CR all end one.
func lines(source string, from int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start := from; start < len(source); {
			end := start
			for end < len(source) && source[end] != '\n' && source[end] != '\r' {
				end++
			}
			next := min(end+1, len(source))
			if strings.HasPrefix(source[end:], "\r\n") {
				next++
			}
			if !yield(line{source[start:end], start, next}) {
				return
			}
			start = next
		}
	}
}

// offsetOf returns where a suffix of the line begins in the plan.
func (l line) offsetOf(suffix string) int { return l.start + len(l.text) - len(suffix) }

// cutIndent removes leading blanks, and measures them.
func cutIndent(s string) (columns int, rest string) {
	for i, r := range s {
		switch {
		case r == '\t':
			columns += 4 - columns%4
		case r == '\u3000':
			columns += 2
		case isBlank(r):
			columns++
		case r != '\uFEFF': // left by joining files that each have a BOM
			return columns, s[i:]
		}
	}
	return columns, ""
}

func trimBlanks(s string) string { return strings.TrimLeftFunc(s, isBlank) }

func startsBlank(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return s == "" || isBlank(r)
}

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
	isLink := b.after != "" && strings.IndexByte("([:", b.after[0]) >= 0
	return b, utf8.RuneCountInString(symbols) <= 1 && (!isLink || symbols == "")
}

func (b box) state() (provider.State, bool) {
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

// heading returns the text of a "# Heading" line.
func heading(s string) (string, bool) {
	rest := strings.TrimLeft(s, "#")
	if level := len(s) - len(rest); level == 0 || level > 6 || !startsBlank(rest) {
		return "", false
	}
	rest = text.Trim(rest)
	if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
		rest = text.Trim(open)
	}
	return rest, true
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

// clean gives text one spelling, however an editor saved it.
func clean(s string) string {
	plain := true
	for i := 0; i < len(s) && plain; i++ {
		plain = s[i] != '\t' && s[i] <= unicode.MaxASCII
	}
	if plain {
		return s
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r == '\t' || r == '\u00A0' || r == '\u202F' || r == '\u2007' {
			return ' '
		}
		return r
	}, s))
}
