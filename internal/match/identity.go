package match

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Identity is what two texts share if they are the same item: the text without
// its label, emphasis, letter case, spacing and final punctuation.
func Identity(text string) string {
	_, rest := CutLabel(text)
	if identity := fold(rest); identity != "" {
		return withoutNextLabel(identity)
	}
	if identity := fold(text); identity != "" {
		return identity
	}
	return text
}

// withoutNextLabel cuts the number from "tests must pass before task 3", which
// changes whenever the tasks are renumbered.
func withoutNextLabel(identity string) string {
	rest := strings.TrimRight(identity, digits)
	if len(rest) < len(identity) && (strings.HasSuffix(rest, " before task ") || strings.HasSuffix(rest, " before phase ")) {
		return rest
	}
	return identity
}

func fold(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	pendingSpace := false
	for _, r := range norm.NFC.String(strings.ReplaceAll(s, "**", "")) {
		switch {
		case r == '`':
		case unicode.IsSpace(r):
			pendingSpace = out.Len() > 0
		default:
			if pendingSpace {
				out.WriteByte(' ')
			}
			pendingSpace = false
			out.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.TrimRight(out.String(), ".:。 ")
}
