package transcript

import (
	"sort"
	"strings"
)

// A Position is what a format needs in order to find the active branch.
type Position struct {
	First Entry  // the entry by which the format was recognised
	Saved *State // the checkpoint's state, or nil
	Leaf  string
}

// A Branch says which entries to replay.
type Branch struct {
	Undone   Spans
	Resumes  bool // it continues the saved state; else the replay starts over
	Orphaned bool // it starts at an entry whose parent is missing
}

// Spans are ranges of offsets, in order and apart. Each excludes its end.
type Spans []Span

// A Span is a range of offsets.
type Span struct{ Start, End int64 }

// Contain reports whether offset is in one of the spans.
func (s Spans) Contain(offset int64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].End > offset })
	return i < len(s) && s[i].Start <= offset
}

// Add appends a span that ends after all the others, and merges it with those that it overlaps.
func (s Spans) Add(start, end int64) Spans {
	for len(s) > 0 && s[len(s)-1].End >= start {
		start = min(start, s[len(s)-1].Start)
		s = s[:len(s)-1]
	}
	return append(s, Span{start, end})
}

// Rewound reports whether an entry after the checkpoint undoes earlier ones.
// Only lines that hold word need a closer look.
func Rewound(in *Lines, at Position, word string, isRewind func(Entry) bool) (found bool, err error) {
	from := at.First.Start
	if at.Saved != nil {
		from = at.Saved.Offset
	}
	err = in.forward(from, func(l Line) bool {
		if strings.Contains(l.Text, word) {
			e, ok := l.Entry()
			found = ok && isRewind(e)
		}
		return !found
	})
	return found, err
}
