package match

import (
	"strings"
	"unicode"
)

const digits = "0123456789"

// CutLabel splits a leading label from a text: "1.", "#1" and "Step 1:" give "1",
// and "2.3" and "T012" give themselves. Without one, label is empty.
func CutLabel(text string) (label, rest string) {
	// "#3" counts a list, where "#4711" names an issue.
	if s, found := strings.CutPrefix(text, "#"); found {
		if label, rest, _ = strings.Cut(s, " "); rest != "" && label != "" && len(label) <= 2 && strings.Trim(label, digits) == "" {
			return label, rest
		}
	}
	s := strings.TrimLeft(text, "*_[(")
	worded := false
	for _, word := range [...]string{"step ", "task ", "phase ", "unit "} {
		if len(s) > len(word) && s[0]|0x20 == word[0] && strings.EqualFold(s[:len(word)], word) {
			s, worded = s[len(word):], true
		}
	}
	letters := 0
	for letters < len(s) && letters < 4 && s[letters] >= 'A' && s[letters] <= 'Z' {
		letters++
	}
	number := cutNumber(s[letters:])
	if number == "" {
		return "", text
	}
	label = s[:letters+len(number)]
	after := strings.TrimLeft(s[len(label):], "*_")
	if worded {
		after = strings.TrimPrefix(after, " ")
	}
	rest = strings.TrimLeft(after, ".:)]：-–—")
	punctuated := len(rest) < len(after)
	rest = strings.TrimLeft(rest, "*_")
	if !worded && (rest == "" || rest[0] != ' ' || after[0] == '-') {
		return "", text
	}

	// "3 retries", "S3 bucket" and "SHA256 sums" begin with a word, not a label.
	isLabel := punctuated || strings.Contains(number, ".")
	if letters > 0 && !worded {
		isLabel = number[0] == '0' || label[:letters] == "T" || letters == 1 && (after[0] == '.' || after[0] == ')')
	}
	if !isLabel {
		return "", text
	}
	return label, strings.TrimLeft(rest, " ")
}

// cutNumber returns a leading "12", "1.2.3", "1.2a" or "2B.1".
func cutNumber(s string) string {
	rest := strings.TrimLeft(s, digits)
	if len(rest) == len(s) {
		return ""
	}
	if len(rest) > 2 && unicode.IsLetter(rune(rest[0])) && rest[0] < 0x80 && rest[1] == '.' && isDigit(rest[2]) {
		rest = rest[1:]
	}
	for len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		rest = strings.TrimLeft(rest[1:], digits)
	}
	if len(rest) > 1 && rest[0] >= 'a' && rest[0] <= 'z' && strings.IndexByte(" .:)", rest[1]) >= 0 {
		rest = rest[1:]
	}
	return s[:len(s)-len(rest)]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
