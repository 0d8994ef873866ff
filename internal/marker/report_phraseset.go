package marker

import (
	"slices"
	"strings"
	"sync"
)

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
