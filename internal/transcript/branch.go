package transcript

import (
	"sort"
	"strings"
)

// A position is what a format needs in order to find the active branch.
type position struct {
	first entry  // the entry by which the format was recognised
	saved *state // the checkpoint's state, or nil
	leaf  string
}

// A branch says which entries to replay.
type branch struct {
	undone   spans
	resumes  bool // it continues the saved state; else the replay starts over
	orphaned bool
}

// spans are ranges of offsets, in order and apart. Each excludes its end.
type spans []span

type span struct{ start, end int64 }

func (s spans) contain(offset int64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].end > offset })
	return i < len(s) && s[i].start <= offset
}

// add appends a span that ends after all the others, and may swallow some.
func (s spans) add(start, end int64) spans {
	for len(s) > 0 && s[len(s)-1].end >= start {
		start = min(start, s[len(s)-1].start)
		s = s[:len(s)-1]
	}
	return append(s, span{start, end})
}

// rewound reports whether an entry after the checkpoint undoes earlier ones.
// Only lines that hold word need a closer look.
func rewound(in *jsonLines, at position, word string, isRewind func(entry) bool) (found bool, err error) {
	from := at.first.start
	if at.saved != nil {
		from = at.saved.Offset
	}
	err = in.forward(from, func(l line) bool {
		if strings.Contains(l.text, word) {
			e, ok := l.entry()
			found = ok && isRewind(e)
		}
		return !found
	})
	return found, err
}
