package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A label is the numbering that a title begins with: "2.", "B)", "Step 1.2:" or "第二步".
type label struct {
	// word is in lower case, and empty if the number stands alone.
	word string
	// number has one element for each part: "1.2a" gives 1, 2, 1. It is nil if there is no label.
	number []int
}

func (l label) follows(previous label) bool { return slices.Compare(l.number, previous.number) > 0 }

// A wordClass says what the word of a label counts.
type wordClass uint8

const (
	noWord    wordClass = iota
	otherWord           // "Tab 1"
	unitWord            // "Step 1", "PR 2"
	issueWord           // "Bug 1": the work, if the plan shows no other
	asideWord           // "Option A", "Test 1": never the work
)

func classOf(word string) wordClass {
	switch word {
	case "":
		return noWord
	case "part", "parte", "partie", "teil", "часть", "pr", "commit", "patch", "batch", "wave", "sprint", "track", "stream", "slice", "chunk",
		"unit", "item", "package", "wp", "ws", "day", "week", "iteration", "priority", "story", "feature", "improvement", "component", "file", "edit", "update":
		return unitWord
	case "bug", "issue", "problem", "gap", "finding", "problema", "проблема", "问题", "問題":
		return issueWord
	case "plan", "ac", "q", "case", "案":
		return asideWord
	}
	switch r := wordRole(word); {
	case r.isWork():
		return unitWord
	case r > roleFiller:
		return asideWord
	}
	return otherWord
}

// cutLabel splits a title's label from the rest. Unlike a step's label, its word may be of any language.
func cutLabel(title string) (label, string) {
	s := trimDecoration(title)
	if number, rest := cutNumber(strings.TrimPrefix(s, "第")); number != nil {
		for _, counter := range [...]string{"步", "阶段", "階段", "段階", "部分", "단계"} {
			if after, found := strings.CutPrefix(strings.TrimPrefix(rest, " "), counter); found {
				return label{"step", number}, trimSeparator(after)
			}
		}
		isDigits := s[0] >= '0' && s[0] <= '9'
		if isSetOff(rest) || isDigits && strings.HasPrefix(rest, " ") && (len(number) > 1 || startsUpperCase(rest[1:])) {
			return label{"", number}, trimSeparator(rest)
		}
	}
	// The word may be two, as in "Work package 1".
	for rest, words := s, 0; words < 2; words++ {
		end := strings.IndexFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) || hanDigit(r) > 0 })
		if end <= 0 {
			break
		}
		word := strings.ToLower(rest[:end])
		rest = strings.TrimLeft(rest[end:], " \u00A0#-")
		number, after := cutNumber(rest)
		if number != nil && (isSetOff(after) || after == "" || after[0] == ' ' && words == 0 && classOf(word) == unitWord && !NamesCriteria(after)) {
			return label{word, number}, trimSeparator(after)
		}
	}
	return label{}, title
}

// cutNumber reads "12", "1.2", "2b", "1-2", "B", "B2", "IV", "②" or "十二".
func cutNumber(s string) (number []int, rest string) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case r >= '①' && r <= '⑳':
		return []int{int(r-'①') + 1}, "." + s[size:]
	case hanDigit(r) > 0:
		return cutHanNumber(s)
	case r >= 'A' && r <= 'Z':
		numeral := s[:len(s)-len(strings.TrimLeft(s, "IVX"))]
		if value := slices.Index([]string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"}, numeral); value >= 0 {
			number, s = []int{value + 1}, s[len(numeral):]
		} else {
			number, s = []int{int(r-'A') + 1}, s[1:]
		}
		if len(s) > 1 && s[0] == '.' && isDigit(s[1]) {
			s = s[1:]
		}
	}
	for len(number) < 4 && s != "" && isDigit(s[0]) {
		value, length := 0, 0
		for ; length < len(s) && isDigit(s[length]); length++ {
			value = value*10 + int(s[length]-'0')
		}
		if length > 5 || length == 4 && value > 1900 && value < 2100 && strings.HasPrefix(s[4:], "-") { // a date
			return nil, s
		}
		number, s = append(number, value), s[length:]
		if len(s) > 1 && (s[0] == '.' || s[0] == '-') && isDigit(s[1]) {
			s = s[1:]
		} else if s != "" && s[0]|0x20 >= 'a' && s[0]|0x20 <= 'h' && (len(s) == 1 || strings.IndexByte(".:) ", s[1]) >= 0) {
			return append(number, int(s[0]|0x20-'a')+1), s[1:]
		}
	}
	return number, s
}

func cutHanNumber(s string) (number []int, rest string) {
	value := 0
	for range 3 {
		r, size := utf8.DecodeRuneInString(s)
		switch digit := hanDigit(r); digit {
		case 0:
			return []int{value}, s
		case 10:
			value = max(value, 1) * 10
		default:
			value += digit
		}
		s = s[size:]
	}
	return []int{value}, s
}

// hanDigit returns 1 to 10 for a Chinese numeral, and otherwise 0.
func hanDigit(r rune) int {
	if r < '一' {
		return 0
	}
	return (strings.IndexRune("一二三四五六七八九十", r) + len("一")) / len("一")
}

// isSetOff reports whether the text after a number begins with punctuation that ends a label.
func isSetOff(s string) bool {
	s = strings.TrimLeft(s, "*_")
	spaced := strings.TrimLeft(s, " \u00A0")
	r, size := utf8.DecodeRuneInString(spaced)
	next, _ := utf8.DecodeRuneInString(spaced[size:])
	switch r {
	case '.':
		return len(spaced) == len(s) && (next >= utf8.RuneSelf || !unicode.IsLower(next))
	case '-':
		return next == ' ' || next == '-'
	}
	return strings.ContainsRune(":)]：）】、．–—·(（+&\uFE0F\u20E3", r)
}

func trimSeparator(s string) string {
	return strings.TrimLeft(s, "*_ \u00A0.:)]-：）】、．–—·\uFE0F\u20E3")
}

// trimDecoration removes the emphasis marks and emoji before a title.
func trimDecoration(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return r != '`' && !unicode.IsLetter(r) && !unicode.IsNumber(r) || r == 'ℹ' })
}

func startsUpperCase(s string) bool { return strings.IndexFunc(s, unicode.IsUpper) == 0 }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
