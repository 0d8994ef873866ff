package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// withoutStatusTag cuts the tag that says what became of a step from the start
// of its text: "✅", "[done]", "Blocked:" or "**UPDATED**". The label stays.
//
// Only rewordings are read without the tag. Two steps may differ in nothing else,
// and each must first find its own text.
func withoutStatusTag(text string) string {
	_, tagged := CutLabel(text)
	rest := strings.TrimLeftFunc(tagged, func(r rune) bool { return r == ' ' || r == '*' || isEmoji(r) })
	if end := strings.IndexAny(rest, "]):* "); end > 0 && rest[end] != ' ' {
		word := strings.TrimLeft(rest[:end], "[(*")
		// Bold alone may stress a word of the step, as in "**Pending** orders".
		isSetOff := rest[end] != '*' || strings.HasPrefix(rest[end:], "**:") || word == strings.ToUpper(word)
		word = strings.ToLower(word)
		if isSetOff && (isStatusWord(word) || isEditWord(word)) {
			rest = strings.TrimLeft(rest[end:], "]):* ")
		}
	}
	if rest == strings.TrimLeft(tagged, "* ") || !strings.ContainsFunc(rest, unicode.IsLetter) {
		return text
	}
	return text[:len(text)-len(tagged)] + rest
}

func isEmoji(r rune) bool { return r == '\uFE0F' || r != utf8.RuneError && unicode.Is(unicode.So, r) }
