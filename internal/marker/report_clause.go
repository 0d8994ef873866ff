package marker

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A clause is the lower-case words of a part of a sentence, with contractions
// written out. A symbol such as "✅" is a word.
type clause []string

// sentenceEnd returns the offset after the first sentence of s, or -1 if that
// sentence does not end in s.
func sentenceEnd(s string) int {
	for i, r := range s {
		switch r {
		case '。', '！', '？':
			return i + utf8.RuneLen(r)
		case '.', '!', '?':
			rest := strings.TrimLeft(s[i+1:], "*_`\"')”")
			word := strings.ToLower(s[max(0, i-3):i])
			if (rest == "" || rest[0] == ' ' || rest[0] == '\n') && word != "e.g" && word != "i.e" && word != " vs" {
				return len(s) - len(rest)
			}
		}
	}
	return -1
}

// lastSentences returns the last whole sentence of s, and the text after it.
func lastSentences(s string) (whole, rest string) {
	for end := sentenceEnd(s); end >= 0; end = sentenceEnd(s) {
		whole, s = s[:end], s[end:]
	}
	return whole, s
}

const pauses = ",;:()|—–→…，、；：（）"

// eachClause yields the clauses of a sentence with their offsets. A conjunction
// begins a clause.
func eachClause(s string) iter.Seq2[int, clause] {
	return func(yield func(int, clause) bool) {
		var c clause
		start, wordStart := 0, -1
		flush := func(next int) bool {
			ok := len(c) == 0 || yield(start, c)
			c, start = nil, next
			return ok
		}
		s += " "
		for i, r := range s {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || wordStart >= 0 && strings.ContainsRune("'’.-", r) {
				if wordStart < 0 {
					wordStart = i
				}
				continue
			}
			if wordStart >= 0 {
				word := strings.TrimRight(strings.ToLower(s[wordStart:i]), "'’.-")
				if (word == "and" || word == "but" || word == "so" || word == "because" || word == "though" || word == "although") && !flush(wordStart) {
					return
				}
				c, wordStart = appendWord(c, word), -1
			}
			if unicode.Is(unicode.So, r) {
				c = append(c, string(r))
			} else if (strings.ContainsRune(pauses, r) || r == '-' && (s[i+1] == ' ' || s[i+1] == '>')) && !flush(i) {
				return
			}
		}
		flush(0)
	}
}

func clauses(s string) (all []clause) {
	for _, c := range eachClause(s) {
		all = append(all, c)
	}
	return all
}

func appendWord(c clause, word string) clause {
	word = strings.ReplaceAll(word, "’", "'")
	switch word {
	case "won't":
		return append(c, "will", "not")
	case "can't", "cannot":
		return append(c, "can", "not")
	case "let's":
		return append(c, "let", "me")
	}
	if strings.Contains(word, "'") {
		for _, short := range [...][2]string{{"n't", "not"}, {"'ll", "will"}, {"'d", "would"}, {"'m", "am"}, {"'re", "are"}, {"'s", "is"}, {"'ve", "have"}} {
			if stem, found := strings.CutSuffix(word, short[0]); found {
				return append(c, stem, short[1])
			}
		}
	}
	return append(c, word)
}

// phrases is a set of phrases by their first word. It is built at its first use.
type phrases func() map[string][]clause

// newPhrases takes phrases that are parted by commas.
func newPhrases(list string) phrases {
	return sync.OnceValue(func() map[string][]clause {
		set := map[string][]clause{}
		for phrase := range strings.SplitSeq(list, ",") {
			words := strings.Fields(phrase)
			set[words[0]] = append(set[words[0]], words)
		}
		return set
	})
}

// length returns the number of words of the longest phrase that c begins with.
func (p phrases) length(c clause) (n int) {
	if len(c) > 0 {
		for _, phrase := range p()[c[0]] {
			if len(phrase) <= len(c) && slices.Equal(phrase, c[:len(phrase)]) {
				n = max(n, len(phrase))
			}
		}
	}
	return n
}

func (p phrases) opens(c clause) bool { return p.length(c) > 0 }

func (p phrases) in(c clause) bool { return p.index(c) >= 0 }

func (p phrases) index(c clause) int {
	for i := range c {
		if p.opens(c[i:]) {
			return i
		}
	}
	return -1
}

func (p phrases) ends(c clause) bool {
	for n := 1; n <= min(len(c), 4); n++ {
		if p.length(c[len(c)-n:]) == n {
			return true
		}
	}
	return false
}

// skip returns c without the phrases and numbers that it begins with.
func (p phrases) skip(c clause) clause {
	for len(c) > 0 && (p.opens(c) || isNumber(c[0])) {
		c = c[max(p.length(c), 1):]
	}
	return c
}

func isNumber(word string) bool { return strings.ContainsAny(word[:min(len(word), 2)], digits) }
