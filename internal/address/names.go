package address

import (
	"slices"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/match"
)

// This file reads names. A name is a word and a label, as in "Task 2". A further name
// narrows it: "Task 2 Step 3".

// IsStepWord reports whether a word in lower case is one that usually stands before a label.
func IsStepWord(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return word == "step" || word == "task" || word == "phase" || word == "unit" || word == "item"
}

// Join makes addresses of the words of a list. A label keeps the last word before
// it, so "tasks 1 2" gives "tasks 1" and "tasks 2". A name with another word
// narrows the one before it, so "task 1 step 2 3" gives two steps of that task.
func Join(words []string) (addresses []string) {
	var scope []string // words and labels in turn, as in "task", "1", "step"
	for i, word := range words {
		followsWord := len(scope)%2 == 1
		if followsWord || i+1 == len(words) || strings.ContainsFunc(word, isNoLetter) || IsTodoID(word) {
			if !followsWord && len(scope) > 0 {
				scope = scope[:len(scope)-1]
			}
			addresses = append(addresses, strings.Join(append(slices.Clip(scope), word), " "))
			if len(scope) > 0 {
				scope = append(scope, word)
			}
			continue
		}
		isSame := func(earlier string) bool { return nameKey(earlier, "") == nameKey(word, "") }
		if at := slices.IndexFunc(scope, isSame); at >= 0 {
			scope = scope[:at-at%2]
		} else if len(scope) > 0 {
			addresses = addresses[:len(addresses)-1]
		}
		scope = append(scope, word)
	}
	return addresses
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

func nameKey(word, label string) string {
	return strings.TrimSuffix(strings.ToUpper(word), "S") + " " + strings.ToUpper(label)
}

// readNames reads an address of several words.
func (r reader) readNames(address string) (found []Meaning, err error) {
	words := strings.Fields(address)
	if len(words)%2 == 1 || len(words) == 0 {
		return nil, nil
	}
	word, label := strings.ToLower(words[0]), strings.TrimRight(words[1], ".:")
	isStep := strings.TrimSuffix(word, "s") == "step"
	found = r.named(word, label)
	switch {
	// Steps that are themselves called "Step 3" keep the meanings of a bare 3.
	case len(words) == 2 && isStep && (len(found) != 1 || found[0].Heading == ""):
		return r.readWord(label, true)
	case len(found) == 0 && len(words) == 2 && IsStepWord(word) && len(r.named(word, "")) == 0:
		if r.isCommand {
			r.by = ByLabel
		}
		return r.readWord(label, true)
	}
	for ; len(words) > 2 && len(found) > 0; words = words[2:] {
		if len(found) > 1 {
			return nil, nil
		}
		found = r.namedWithin(found[0], words[2], strings.TrimRight(words[3], ".:"))
	}
	return found[:min(len(found), maxMeanings)], nil
}

// named returns the headings that begin with a name, else the boxes. The label may
// be a range. With no label it returns something if any name has that word.
func (b *Book) named(word, label string) []Meaning {
	if b.names == nil {
		b.indexNames()
	}
	found := b.names[nameKey(word, label)]
	if from, to, isRange := strings.Cut(label, "-"); isRange && len(found) == 0 {
		return b.span(b.named(word, from), b.named(word, to))
	}
	return found
}

// namedWithin is like named, among what a heading or a box holds.
func (b *Book) namedWithin(outer Meaning, word, label string) (found []Meaning) {
	if from, to, isRange := strings.Cut(label, "-"); isRange {
		return b.span(b.namedWithin(outer, word, from), b.namedWithin(outer, word, to))
	}
	for _, section := range b.sections {
		if section.First >= outer.First && section.Last <= outer.Last && nameOf(section.Title) == nameKey(word, label) {
			found = append(found, section.meaning())
		}
	}
	inner := b.children[outer.First]
	if outer.IsGroup {
		inner = b.Boxes(outer)
	}
	for _, n := range inner {
		if strings.EqualFold(b.boxes[n-1].Label, label) {
			found = append(found, single(n, ByLabel))
		}
	}
	return found
}

func (b *Book) span(firsts, lasts []Meaning) []Meaning {
	if len(firsts) != 1 || len(lasts) != 1 || firsts[0].First > lasts[0].Last || b.depth(firsts[0].First) != b.depth(lasts[0].Last) {
		return nil
	}
	return []Meaning{{First: firsts[0].First, Last: lasts[0].Last, IsGroup: true, how: "range"}}
}

func (b *Book) indexNames() {
	b.names = map[string][]Meaning{}
	add := func(title string, m Meaning) {
		name := nameOf(title)
		if known := b.names[name]; name != "" && (len(known) == 0 || known[0].how == m.how) {
			word, _, _ := strings.Cut(name, " ")
			b.names[name] = append(known, m)
			b.names[word+" "] = []Meaning{m}
		}
	}
	for _, section := range b.sections {
		add(section.Title, section.meaning())
	}
	for i, box := range b.boxes {
		if !box.IsExample {
			add(box.Text, single(i+1, ByLabel))
		}
	}
}

// nameOf returns the name that a heading or a box begins with, as a key, or "".
func nameOf(title string) string {
	word, rest, _ := strings.Cut(strings.TrimLeftFunc(title, isDecoration), " ")
	label := strings.TrimRight(rest[:len(rest)-len(strings.TrimLeft(rest, labelCharacters))], ".")
	isLetters := len(label) <= len("VIII") && label == strings.ToUpper(label) // "Phase A", "Part II"
	if word == "" || strings.ContainsFunc(word, isNoLetter) || label == "" || !isLetters && !strings.ContainsAny(label, digits) {
		return ""
	}
	return nameKey(word, label)
}

const labelCharacters = digits + ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Label returns a step's own numbering, such as "1.2", "T012" or "TASK-001", or "".
func Label(stepText string) string {
	word, _, _ := strings.Cut(stepText, " ")
	word = strings.Trim(word, "*_`[]().:")
	at := strings.LastIndexByte(word, '-')
	if at > 0 && at < len(word)-1 && strings.Trim(word[at+1:], digits) == "" && strings.Trim(word, labelCharacters+"-") == "" &&
		word[0] != '-' && !strings.Contains(word, "--") && !strings.Contains(word, "..") {
		return word
	}
	label, _ := match.CutLabel(stepText)
	return label
}

// HeadingLabel returns a heading's own numbering: "Task 2: Parser" and "2. Setup" both give "2".
func HeadingLabel(title string) string {
	title = strings.TrimLeftFunc(title, isDecoration)
	label, _ := match.CutLabel(title)
	if word, rest, found := strings.Cut(title, " "); found && label == "" {
		// In a heading, unlike a step, "Task 2" is a label with no colon after it.
		number, _, _ := strings.Cut(rest, " ")
		label, _ = match.CutLabel(word + " " + number + ":")
	}
	return label
}

// isDecoration is true for emphasis marks, blanks and the parts of an emoji.
func isDecoration(r rune) bool {
	return r == '*' || r == '_' || unicode.IsSpace(r) ||
		r > unicode.MaxASCII && (r == 'ℹ' || unicode.In(r, unicode.S, unicode.M, unicode.Cf))
}
