package plan

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A line is one line of the plan without its line end.
type line struct {
	text        string
	start, next int // offsets of this line and the following one
}

// lines yields the lines of doc from an offset. LF, CRLF and CR all end one.
func lines(doc string, from int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start := from; start < len(doc); {
			end := start
			for end < len(doc) && doc[end] != '\n' && doc[end] != '\r' {
				end++
			}
			next := min(end+1, len(doc))
			if strings.HasPrefix(doc[end:], "\r\n") {
				next++
			}
			if !yield(line{doc[start:end], start, next}) {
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

// isBlank reports whether r is white space that does not end a line.
func isBlank(r rune) bool {
	return r == ' ' || r == '\t' || r > unicode.MaxASCII && unicode.Is(unicode.Zs, r)
}

// A span is a range of offsets into the plan's text.
type span struct{ start, end int }
