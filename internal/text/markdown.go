package text

import (
	"regexp"
	"strings"
	"sync"
)

var inlineMarkdown = sync.OnceValue(func() (m struct{ code, link, strong, emphasis *regexp.Regexp }) {
	m.code = regexp.MustCompile("`+([^`]+)`+|\\\\([[:punct:]])")
	m.link = regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()\s]*\)`)
	m.strong = regexp.MustCompile(`\*\*([^\s/](?:.*?\S)??)\*\*|~~(.+?)~~`)
	m.emphasis = regexp.MustCompile(`(^|[\s(])(?:\*([\pL\pN\x00][^*]*)\*|__?([\pL\pN\x00][^_]*)__?)($|[\s),:;!?]|\.$|\. )`)
	return m
})

// WithoutMarkdown removes the marks of emphasis, code and links from a line that
// [Line] has cleaned. What they enclose stays, and so do the stars of a glob.
func WithoutMarkdown(s string) string {
	if !strings.ContainsAny(s, "*_`~[\\") {
		return s
	}
	// Code is set aside behind a NUL, which a cleaned line lacks, so that no mark in it counts.
	m, literals := inlineMarkdown(), []string(nil)
	s = m.code.ReplaceAllStringFunc(s, func(span string) string {
		literals = append(literals, m.code.ReplaceAllString(span, "$1$2"))
		return "\x00"
	})
	if len(literals) > 0 {
		literals = outsideLinkTargets(s, literals)
	}
	s = m.link.ReplaceAllString(s, "$1")
	s = m.strong.ReplaceAllString(s, "$1$2")
	s = m.emphasis.ReplaceAllString(s, "$1$2$3$4")
	var out strings.Builder
	for i, piece := range strings.Split(s, "\x00") {
		if i > 0 {
			out.WriteString(literals[i-1])
		}
		out.WriteString(piece)
	}
	return Trim(out.String())
}

// outsideLinkTargets returns the literals whose NULs in s are not in a link's target.
// The others are removed with the target, and must not take the place of later ones.
func outsideLinkTargets(s string, literals []string) (kept []string) {
	from := 0
	for _, link := range inlineMarkdown().link.FindAllStringSubmatchIndex(s, -1) {
		textEnd, end := link[3], link[1]
		before, inTarget := strings.Count(s[from:textEnd], "\x00"), strings.Count(s[textEnd:end], "\x00")
		kept = append(kept, literals[:before]...)
		literals, from = literals[before+inTarget:], end
	}
	return append(kept, literals...)
}
