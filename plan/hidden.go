package plan

import (
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/text"
)

// frontMatter returns the lines from an opening "---" to the closing one.
func frontMatter(doc string) span {
	start, innerLines := -1, 0
	hasKey, likeProse := false, false
	for l := range lines(doc, 0) {
		trimmed := text.Trim(l.text)
		switch {
		case start < 0 && trimmed == "":
		case start < 0 && trimmed == "---":
			start = l.start
		case start < 0:
			return span{}
		case trimmed == "---" && l.text[0] == '-':
			// A plan may also open with a rule, and have another further down.
			if likeProse && !hasKey {
				return span{}
			}
			return span{start, l.next}
		default:
			likeProse = likeProse || innerLines == 0 && (trimmed == "" || trimmed[0] == '#')
			hasKey = hasKey || isYAMLKey(l.text)
			innerLines++
		}
	}
	return span{}
}

func isYAMLKey(s string) bool {
	key, _, found := strings.Cut(s, ":")
	return found && key != "" && unicode.IsLower(rune(key[0])) && !strings.Contains(key, " ")
}

// These bound the work on a file of fences that never close.
const (
	maxFenceDepth = 10_000
	maxWasted     = 2 * MaxSize // bytes searched in vain
)

// A hider finds where code fences and HTML comments end. One that is never
// closed hides nothing.
type hider struct {
	doc      string
	unclosed map[int]bool // offsets of fences known to have no end
	wasted   int
	// The next "-->" and the next blank line, kept so that none is sought twice.
	nextClosing, nextBlank int
}

type fence struct {
	start, length int
	char          byte
	bare          bool // it names no language
}

func parseFence(l line) (fence, bool) {
	s := trimBlanks(l.text)
	if rest, _, ok := cutBullet(s); ok && startsBlank(rest) {
		s = trimBlanks(rest)
	}
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(s, s[:1])
	f := fence{start: l.start, length: len(s) - len(info), char: s[0], bare: text.Trim(info) == ""}
	return f, strings.IndexByte(info, f.char) < 0
}

// fenceEnd returns the offset after the line that closes opening, or 0.
func (h *hider) fenceEnd(opening fence, from int) int {
	if h.unclosed[opening.start] || h.wasted >= maxWasted {
		return 0
	}
	open := []fence{opening}
	for l := range lines(h.doc, from) {
		f, ok := parseFence(l)
		if !ok || f.char != opening.char || f.length < open[len(open)-1].length {
			continue
		}
		// Models nest fences of equal length, so a fence that names a language opens a new level.
		if f.bare {
			open = open[:len(open)-1]
		} else {
			open = append(open, f)
		}
		if len(open) == 0 {
			return l.next
		}
		if len(open) > maxFenceDepth {
			break
		}
	}
	h.wasted += len(h.doc) - from
	if h.unclosed == nil {
		h.unclosed = map[int]bool{}
	}
	for _, f := range open {
		h.unclosed[f.start] = true
	}
	return 0
}

// commentEnd returns the offset after a comment that l leaves open, or 0. One that
// opens in the middle of a line must close in that paragraph, or a step that
// mentions "<!--" would hide all steps up to an arrow in some diagram.
func (h *hider) commentEnd(l line) int {
	if strings.IndexByte(l.text, '<') < 0 {
		return 0
	}
	start := strings.LastIndex(l.text, "<!--")
	if start < 0 || strings.Contains(l.text[start+2:], "-->") || strings.Count(l.text[:start], "`")%2 == 1 {
		return 0
	}
	if h.nextClosing < l.next {
		h.nextClosing = len(h.doc)
		if length := strings.Index(h.doc[l.next:], "-->"); length >= 0 {
			h.nextClosing = l.next + length
		}
	}
	if h.nextClosing == len(h.doc) {
		return 0
	}
	if isMidLine := text.Trim(l.text[:start]) != ""; isMidLine && h.paragraphEnd(l) < h.nextClosing {
		return 0
	}
	return h.nextClosing + len("-->")
}

func (h *hider) paragraphEnd(l line) int {
	if h.nextBlank < l.next {
		h.nextBlank = len(h.doc)
		for below := range lines(h.doc, l.next) {
			if text.Trim(below.text) == "" {
				h.nextBlank = below.start
				break
			}
		}
	}
	return h.nextBlank
}
