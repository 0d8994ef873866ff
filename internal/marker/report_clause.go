package marker

import (
	"iter"
	"slices"
	"strings"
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
		if s == "" {
			return
		}
		c, start := make(clause, 0, strings.Count(s, " ")+1), 0 // All clauses share one array.
		flush := func(next int) bool {
			ok := len(c) == 0 || yield(start, slices.Clip(c))
			c, start = c[len(c):], next
			return ok
		}
		for i := 0; i < len(s); {
			r, size := utf8.DecodeRuneInString(s[i:])
			switch {
			case r == ' ':
			case isWordRune(r):
				size = wordSize(s[i:])
				word := strings.ToLower(s[i : i+size])
				if isConjunction(word) && !flush(i) {
					return
				}
				c = appendWord(c, word)
			case unicode.Is(unicode.So, r):
				c = append(c, string(r))
			case strings.ContainsRune(pauses, r), r == '-' && (i+1 == len(s) || s[i+1] == ' ' || s[i+1] == '>'):
				if !flush(i) {
					return
				}
			}
			i += size
		}
		flush(0)
	}
}

// wordSize returns the bytes of the word that s begins with. Apostrophes, dots and
// hyphens are part of a word if more of the word follows them.
func wordSize(s string) (size int) {
	for i, r := range s {
		if isWordRune(r) {
			size = i + utf8.RuneLen(r)
		} else if r != '\'' && r != '’' && r != '.' && r != '-' {
			break
		}
	}
	return size
}

func isConjunction(word string) bool {
	return word == "and" || word == "but" || word == "so" || word == "because" || word == "though" || word == "although"
}

func clauses(s string) (all []clause) {
	for _, c := range eachClause(s) {
		all = append(all, c)
	}
	return all
}

func appendWord(c clause, word string) clause {
	if strings.Contains(word, "’") {
		word = strings.ReplaceAll(word, "’", "'")
	}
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

func isNumber(word string) bool { return strings.ContainsAny(word[:min(len(word), 2)], digits) }
