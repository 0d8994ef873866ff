package marker

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A line is a line of text, joined with the lines that it was wrapped onto.
type line struct {
	text       string // without indentation and bullet
	indent     int
	isItem     bool
	isFenced   bool
	afterBlank bool
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// lines yields the lines of text that are not blank, without a terminal's colour codes.
func lines(text string) iter.Seq[line] {
	if strings.Contains(text, "\x1b") {
		text = colourCode().ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return func(yield func(line) bool) {
		var held line
		var parts []string
		flush := func() bool {
			held.text, parts = strings.Join(parts, "\n"), parts[:0]
			return held.text == "" || yield(held)
		}
		fence, afterBlank := "", false
		for raw := range strings.Lines(text) {
			trimmed := strings.TrimSpace(raw)
			if trimmed == "" {
				afterBlank = true
				continue
			}
			l := line{text: withoutBullet(trimmed), indent: strings.Index(raw, trimmed[:1]), afterBlank: afterBlank, isFenced: fence != ""}
			l.isItem = len(l.text) < len(trimmed)
			afterBlank = false
			if fence == "" {
				fence = openingFence(l.text)
				l.isFenced = fence != ""
			} else if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
			if len(parts) == 0 || l.afterBlank || l.isItem || l.isFenced || held.isFenced || !isWrapped(parts[len(parts)-1], l.text) {
				if !flush() {
					return
				}
				held = l
			}
			parts = append(parts, l.text)
		}
		flush()
	}
}

func withoutBullet(s string) string {
	rest := strings.TrimLeft(s, "-*+•")
	if number := strings.TrimLeft(s, digits); len(number) < len(s) && strings.IndexAny(number, ".)") == 0 {
		rest = number[1:]
	}
	if len(rest) < len(s) && strings.IndexAny(rest, " \t") == 0 {
		return strings.TrimSpace(rest)
	}
	return s
}

// openingFence returns the backticks or tildes with which s opens a code fence.
func openingFence(s string) string {
	info := strings.TrimLeft(s, s[:1])
	if (s[0] == '`' || s[0] == '~') && len(s)-len(info) >= 3 && !strings.ContainsAny(info, s[:1]+"^") {
		return s[:len(s)-len(info)]
	}
	return ""
}

// isWrapped reports whether next continues a sentence that the line above began.
func isWrapped(above, next string) bool {
	last, _ := utf8.DecodeLastRuneInString(above)
	first, _ := utf8.DecodeRuneInString(next)
	firstWord, _, _ := strings.Cut(next, " ")
	switch {
	case strings.ContainsRune(".!?:|。", last), strings.ContainsRune("#>", rune(above[0])), strings.ContainsRune("#>|", first), strings.HasSuffix(firstWord, ":"):
		return false
	case last == ']':
		return unicode.IsLower(first) && (len(above) >= wrapWidth && !strings.HasSuffix(next, "]") || conditions.opens(clause{firstWord}))
	case above[0] == '[' && first == '[':
		return false
	}
	return unicode.IsLower(first) || last == ',' || unicode.IsLower(last) && len(above) >= wrapWidth ||
		unendingWords.opens(clause{above[strings.LastIndexByte(above, ' ')+1:]})
}
