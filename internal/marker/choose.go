package marker

import (
	"slices"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/match"
)

// A Reading is one thing that a report may mean.
type Reading struct {
	// Target is equal for readings that lead to the same steps today.
	Target string
	// Text is the text of the step, steps or heading as the writer saw it. It is
	// empty if that version of the plan could not be read.
	Text string
	// Weak is true for a reading that counts only when the words point to it.
	Weak bool
}

// maxTextSize is how many bytes of a reading's text are compared.
const maxTextSize = 2000

// Choose returns the index of the reading that a marker means, given the words beside
// the marker. If the readings that count all have one Target, it returns the first.
// Otherwise the words decide. They must be the whole text of only one Target, or else
// clearly fit one Target's text while no other Target matches a word that this text
// lacks. In any doubt ok is false.
func Choose(words string, readings []Reading) (index int, ok bool) {
	strong := func(i int) bool { return !readings[i].Weak }
	if index, ok = onlyTarget(readings, strong); ok && !slices.ContainsFunc(readings, func(r Reading) bool { return r.Weak }) {
		return index, true
	}
	if index, ok = onlyTarget(readings, func(i int) bool { return isWholeText(words, readings[i].Text) }); ok {
		return index, true
	}
	said := termsOf(withoutCheckResults(words))
	texts, shared := make([][]string, len(readings)), make([][]string, len(readings))
	for i, r := range readings {
		texts[i] = termsOf(r.Text)
		shared[i] = without(said, without(said, texts[i]))
	}
	// sharesMore reports whether the words share a term with reading i that j lacks.
	sharesMore := func(i, j int) bool { return len(without(shared[i], shared[j])) > 0 }
	fits := func(i int) bool { return isClearFit(shared[i], said, texts[i]) }
	counts := func(i int) bool {
		// A weak reading counts if the words fit it or hold half of its text, unless
		// they fit a strong reading better.
		if strong(i) {
			return true
		}
		if len(shared[i]) == 0 || !fits(i) && 2*size(shared[i]) < size(texts[i]) {
			return false
		}
		for j := range readings {
			if strong(j) && sharesMore(j, i) && !sharesMore(i, j) {
				return false
			}
		}
		return true
	}
	hasStrong := slices.ContainsFunc(readings, func(r Reading) bool { return !r.Weak })
	if index, ok = onlyTarget(readings, counts); ok && (hasStrong || fits(index)) {
		return index, true
	}
	return onlyTarget(readings, func(i int) bool {
		for j, other := range readings {
			if other.Target == readings[i].Target {
				continue
			}
			// Only the terms that the other text lacks can tell the two apart.
			if !isClearFit(without(shared[i], texts[j]), without(said, texts[j]), without(texts[i], texts[j])) {
				return false
			}
			if sharesMore(j, i) && (strong(j) || fits(j)) {
				return false
			}
		}
		return fits(i)
	})
}

// isWholeText reports whether words are text, with or without its label, but for
// letter case, punctuation and Markdown marks.
func isWholeText(words, text string) bool {
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s[:min(len(s), maxTextSize)]), func(r rune) bool { return !isWordRune(r) && !unicode.IsMark(r) })
	}
	said, all := split(words), split(text)
	label := len(all) - len(said)
	return len(said) > 0 && label >= 0 && slices.Equal(said, all[label:]) && !slices.ContainsFunc(all[:label], func(word string) bool { return !isLabel(word) })
}

// withoutCheckResults drops each clause such as "all tests pass", which would
// otherwise point to any step about tests.
func withoutCheckResults(words string) string {
	kept := slices.DeleteFunc(clauses(words), func(c clause) bool { return checkResults.opens(commonWords.skip(c)) })
	return strings.Join(slices.Concat(kept...), " ")
}

// onlyTarget returns the first reading that counts, if all that count have one Target.
func onlyTarget(readings []Reading, counts func(index int) bool) (index int, ok bool) {
	for i, r := range readings {
		switch {
		case !counts(i):
		case !ok:
			index, ok = i, true
		case r.Target != readings[index].Target:
			return 0, false
		}
	}
	return index, ok
}

// without returns the terms that the sorted list others lacks.
func without(terms, others []string) []string {
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool {
		_, found := slices.BinarySearch(others, term)
		return found
	})
}

// isClearFit reports whether the shared terms are a large part of what was said
// or of a step's text, so that they are not shared by chance.
func isClearFit(shared, said, text []string) bool {
	n, shorter, longer := size(shared), min(size(said), size(text)), max(size(said), size(text))
	if n <= 1 {
		return n > 0 && (n >= size(said) || 2*n >= shorter && longer <= 4)
	}
	return 2*n >= shorter
}

// size counts terms as words. Chinese and Japanese give overlapping pairs of
// characters, about two for each word.
func size(terms []string) (words float64) {
	for _, term := range terms {
		words++
		if strings.ContainsFunc(term, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
			words -= 0.5
		}
	}
	return words
}

// termsOf returns the sorted, distinct roots of the words that can tell text from another
// step's. A label gives none, but "Task 2" names a heading and is one term.
func termsOf(text string) []string {
	var roots []string
	terms := match.Terms(text[:min(len(text), maxTextSize)])
	for i, term := range terms {
		switch {
		case i > 0 && isNumber(term.Root) && (terms[i-1].Spelling == "task" || terms[i-1].Spelling == "phase"):
			roots = append(roots, terms[i-1].Spelling+" "+term.Root)
		case term.Generic, commonWords.opens(clause{term.Spelling}), len(term.Root) == 1, isLabel(term.Spelling):
		case term.Root == "完成", term.Root == "完了", term.Root == "実装", term.Root == "实现", term.Root == "添加", term.Root == "追加":
		case strings.TrimFunc(term.Root, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }) != "":
			roots = append(roots, term.Root)
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// isLabel is true for "2" and "t002", and not for "404" or "s3".
func isLabel(word string) bool {
	number := strings.TrimPrefix(word, "t")
	return strings.Trim(number, digits) == "" && (len(number) <= 2 || len(number) < len(word))
}
