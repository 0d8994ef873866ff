package marker

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/plan"
)

const (
	maxText = 80   // characters of Marker.Text
	maxBody = 4096 // bytes between a marker's brackets that are still read
	digits  = "0123456789"
)

// A Marker is one [DONE:…] in a text, with what the text says about it.
type Marker struct {
	// Text is the marker as written, with its brackets, cut to about 80 characters.
	Text string `json:"text"`
	// Plan is the plan's name or path, as written.
	Plan string `json:"plan,omitempty"`
	// Addresses name the steps, as in "2", "1-3", "2.1", "T002", "@5", "3." or "task 2".
	// They are nil if the marker cannot be read.
	Addresses []string `json:"addresses,omitempty"`
	// Words are the words beside the marker that say what was finished.
	Words string `json:"words,omitempty"`
	// NoReport is empty for a report. Otherwise it is the reason why the marker
	// is none, as a lower-case clause.
	NoReport string `json:"noReport,omitempty"`
}

// Spelling is equal for markers that differ only in letter case and spacing.
// For a marker that [plan.Markers] recognises it is the bare number, since the keys
// in the journal were made from that number. Any other spelling begins with a bracket.
func (m Marker) Spelling() string {
	if numbers := plan.Markers(m.Text); len(numbers) == 1 {
		return strconv.Itoa(numbers[0])
	}
	if m.Addresses == nil {
		return "[?" + strings.ToLower(strings.Join(strings.Fields(m.Text), ""))
	}
	return strings.ToLower("[" + m.Plan + ":" + strings.Join(m.Addresses, ",") + "]")
}

// parse reads a marker from its whole text and from its body, which is the part
// between "DONE" and the closing bracket. It returns false for a placeholder.
func parse(text, body string) (Marker, bool) {
	m := Marker{Text: shortened(text)}
	if len(body) > maxBody {
		numbers := plan.Markers(text)
		if len(numbers) == 0 {
			return m, true
		}
		body = ":" + strconv.Itoa(numbers[0])
	}
	body = strings.TrimSuffix(strings.ReplaceAll(body, "：", ":"), `\`)
	body, hasColon := strings.CutPrefix(body, ":")
	colon := strings.LastIndexByte(body, ':')
	name, steps := strings.TrimSpace(body[:max(colon, 0)]), body[colon+1:]
	if isPlaceholder(steps) || strings.ContainsAny(name, "<{") {
		return m, false
	}
	if hasColon {
		m.Addresses = parseAddresses(steps)
	}
	if m.Addresses != nil && !strings.EqualFold(name, "step") {
		m.Plan = strings.Clone(strings.Trim(name, "`\"'"))
	}
	return m, true
}

// shortened copies a marker's text and cuts it, without changing what
// plan.Markers finds in it.
func shortened(text string) string {
	if len(text) <= maxText {
		return strings.Clone(strings.ToValidUTF8(text, "?"))
	}
	kept := []rune(text[:min(len(text), 4*maxText+4)])
	if len(kept) <= maxText {
		return string(kept)
	}
	if numbers := plan.Markers(text); len(numbers) == 1 {
		return "[DONE:" + strconv.Itoa(numbers[0]) + "]"
	}
	return string(kept[:maxText-2]) + "…]"
}

// isPlaceholder reports whether steps stands for any step, as "n" and "<step>" do.
func isPlaceholder(steps string) bool {
	if strings.ContainsAny(steps, `<{$%[`) || strings.Contains(steps, `\d`) {
		return true
	}
	names := strings.FieldsFunc(strings.ToLower(steps), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(names) == 0 {
		return strings.ContainsAny(steps, ".…#_*")
	}
	// "n, m" and "step n" have the form of addresses, but "x y" is two words.
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(steps)), address.IsStepWord)
	if len(words) > 1 && !strings.ContainsAny(steps, ",-–.…") {
		return false
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		switch name {
		case "n", "m", "x", "y", "i", "k", "nn", "nnn", "xx", "xxx", "txxx", "tnnn", "n1", "n2", "id", "num", "number", "index",
			"label", "address", "position", "range", "stepnumber", "stepid", "taskid":
			return false
		}
		return !address.IsStepWord(name)
	})
}

// parseAddresses returns nil unless all of steps is a list of addresses.
func parseAddresses(steps string) []string {
	steps = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(",;&，、", r):
			return ','
		case strings.ContainsRune("–—‑−", r):
			return '-'
		case r >= '０' && r <= '９':
			return r - '０' + '0'
		case r == '#':
			return ' '
		}
		return r
	}, steps)
	var words []string
	for part := range strings.SplitSeq(steps, ",") {
		list := ""
		for field := range strings.FieldsSeq(part) {
			word := strings.ToLower(field)
			switch stepWord := strings.TrimRight(word, digits); {
			case word == "and", address.IsStepWord(word) && strings.HasSuffix(list, "-"):
			case word == "to" || word == "through":
				list += "-"
			case strings.HasSuffix(list, "-") || strings.HasSuffix(list, "@") || field[0] == '-':
				list += field
			case address.IsStepWord(stepWord):
				list += " " + strings.TrimSuffix(stepWord, "s") + " " + word[len(stepWord):]
			default:
				list += " " + field
			}
		}
		words = append(words, strings.Fields(list)...)
	}
	if len(words) > 0 && address.IsStepWord(words[len(words)-1]) {
		words = words[:len(words)-1] // "2 steps"
	}
	if slices.ContainsFunc(words, func(word string) bool { return !isAddress(word) && !address.IsStepWord(word) }) {
		return nil
	}
	addresses := address.Join(words)
	for i, name := range addresses {
		// "Step 2" is how writers say a plain 2, also where a heading has that name.
		if label, isStep := strings.CutPrefix(name, "step "); isStep && !strings.Contains(label, " ") {
			addresses[i] = label
		}
	}
	return addresses
}

// isAddress reports whether s has the shape of a position, a label or a range.
func isAddress(s string) bool {
	const inner = digits + "abcdefghijklmnopqrstuvwxyz.-@"
	s = strings.ToLower(s)
	return strings.ContainsAny(s, digits) && strings.Trim(s, inner) == "" && !strings.Contains(s, "..") && !strings.Contains(s, "--") &&
		s[0] != '-' && s[0] != '.' && !strings.HasSuffix(s, "-") && !strings.HasSuffix(s, "@")
}

// nextOpening returns the offsets of the first "[DONE" in text that a colon or a
// number follows, and of that colon or number. Both are -1 if there is none.
func nextOpening(text string) (start, body int) {
	isBlank := func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) }
	for {
		skipped := strings.IndexByte(text[start:], '[')
		if skipped < 0 {
			return -1, -1
		}
		start += skipped + 1
		rest := strings.TrimLeftFunc(text[start:], isBlank)
		if len(rest) < 5 || rest[0]|0x20 != 'd' || !strings.EqualFold(rest[:4], "done") {
			continue
		}
		rest = strings.TrimLeftFunc(rest[4:], isBlank)
		number, _, _ := strings.Cut(rest[:min(len(rest), 12)], "]")
		if strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "：") ||
			strings.ContainsAny(number, digits) && strings.Trim(number, digits+`#-=.,T \`) == "" {
			return start - 1, len(text) - len(rest)
		}
	}
}

// A locatedMarker is a marker with its offsets in a line.
type locatedMarker struct {
	Marker
	start, end int
}

// unclosedBody matches the part of an unclosed marker that a warning quotes: a word
// that has a digit or touches the colon. A bare "[DONE:" in prose has no such word.
var unclosedBody = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[:：]([ \t]*(?i:step )?[\pL@#:./_-]*\pN|\pL)([\pL\pN@:.,/_-]*[\pL\pN])?`)
})

// nextMarker returns the first marker of line that begins at or after from.
func nextMarker(line string, from int) (locatedMarker, bool) {
	for {
		start, body := nextOpening(line[from:])
		if start < 0 {
			return locatedMarker{}, false
		}
		start, body = from+start, from+body
		rest := line[body:]
		if next, _ := nextOpening(rest); next >= 0 {
			rest = rest[:next]
		}
		if start > from && line[start-1] == '\\' {
			start--
		}
		// In "[DONE:4 see [1]" the closing bracket is not the marker's.
		closing := strings.IndexAny(rest, "]\n")
		if closing < 0 || rest[closing] == '\n' || strings.Contains(rest[:closing], " [") {
			word := unclosedBody().FindString(rest)
			from = body + len(word)
			if m, ok := parse(line[start:from], word); ok && word != "" {
				return locatedMarker{Marker{Text: m.Text}, start, from}, true
			}
			continue
		}
		from = body + closing + 1
		if m, ok := parse(line[start:from], rest[:closing]); ok {
			return locatedMarker{m, start, from}, true
		}
	}
}
