package match

import "strings"

const strike = "~~"

// withoutStrike returns the text that a struck step had before it was struck:
// "1.2 Add the cache" for "1.2 ~~Add the cache~~ (not needed)". Any other text
// is returned as it is.
//
// [Identity] must keep the strike marks. A stored todo records that it mirrors the
// nth text of one identity, and a change to Identity would change that n.
func withoutStrike(text string) string {
	opening, rest, _ := strings.Cut(text, strike)
	struck, reason, closed := strings.Cut(rest, strike)
	if !closed || fold(struck) == "" || !isOnlyLabelAndTags(opening) {
		return text
	}
	// In "~~Add~~ Remove the cache" one word was corrected, and the step stands.
	if !strings.Contains(struck, " ") && startsWithWord(strings.TrimSpace(reason)) {
		return text
	}
	return opening + struck
}

// isOnlyLabelAndTags is true for "", "**Step 1: " and "T012 [P] ".
func isOnlyLabelAndTags(opening string) bool {
	_, rest := CutLabel(opening)
	for {
		if rest = strings.TrimLeft(rest, "*_ "); !strings.HasPrefix(rest, "[") {
			return rest == ""
		}
		_, rest, _ = strings.Cut(rest, "]")
	}
}

func byStrike(s *side, i int) string {
	if text := s.items[i].Text; withoutStrike(text) != text {
		return "struck"
	}
	return "plain"
}

// pairByStrike keeps a struck step apart from its plain copy when one of the
// two is added or removed. If their number is unchanged, a strike may have moved.
func (m *matcher) pairByStrike(g group) {
	if len(g.before) != len(g.after) {
		m.pairUnique(g, byStrike)
	}
}
