package pi

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
)

var errNoLeaf = errors.New("it has no entry with the id")

// findBranch follows parent links from the leaf. It reads backwards and takes the
// nearest earlier entry with the parent's id, so it needs no index, cannot
// loop, and can stop as soon as it meets the branch that the checkpoint holds.
func findBranch(in *transcript.Lines, at transcript.Position) (transcript.Branch, error) {
	noLeaf := problem.New("%w %q", errNoLeaf, at.Leaf).Hint("give the id of an entry, or leave out --leaf to follow the last one")
	if at.First.Get("version").Num < 2 { // no ids yet, so one straight line
		if at.Leaf != "" {
			return transcript.Branch{}, noLeaf
		}
		return transcript.Branch{Resumes: true}, nil
	}

	// Usually the new entries follow the checkpoint's last, and that one, which
	// may be huge, need not be read again.
	if saved := at.Saved; saved != nil && saved.TipIsLast && tipID(saved) != "" {
		w := walk{wanted: at.Leaf, start: in.Size()}
		if err := in.Backward(saved.Offset, w.visit); err != nil {
			return transcript.Branch{}, err
		}
		if w.wanted == tipID(saved) || w.wanted == "" && !w.found {
			w.Resumes = true
			return w.end(saved.Offset), nil
		}
	}

	w := walk{wanted: at.Leaf, start: in.Size(), saved: at.Saved}
	if err := in.Backward(at.First.Start+1, w.visit); err != nil {
		return transcript.Branch{}, err
	}
	if !w.found && at.Leaf != "" {
		return transcript.Branch{}, noLeaf
	}
	w.Orphaned = w.wanted != ""
	return w.end(at.First.Start + 1), nil
}

// tipID returns the id of the last entry that a checkpoint's state has replayed.
func tipID(saved *transcript.State) string {
	if r, ok := saved.Reader.(*reader); ok {
		return r.TipID
	}
	return ""
}

// A walk goes from the leaf towards the root.
type walk struct {
	transcript.Branch
	// wanted is the id of the next entry to find. Before the leaf is found, "" matches any entry.
	wanted string
	// found is true once the leaf is found, and start is the offset of the earliest entry found.
	found bool
	start int64
	// passed is true if a line before start was not on the branch, and is not in Undone yet.
	passed bool
	// saved is the checkpoint's state, until the walk reaches the lines that it covers.
	saved *transcript.State
}

func (w *walk) visit(l transcript.Line) (more bool) {
	var e transcript.Entry
	id := gjson.Get(l.Text, "id")
	ok := id.Type == gjson.String && (w.wanted == "" || id.Str == w.wanted)
	if ok {
		e, ok = l.Entry()
	}
	parent := e.Get("parentId")
	if !ok || !parent.Exists() && isHeader(e) {
		w.passed = w.passed || l.Text != ""
		return true
	}
	w.skipFrom(l.End)
	if w.saved != nil && l.Start < w.saved.Offset {
		w.Resumes, w.saved = l.Start == w.saved.Tip, nil
	}
	w.wanted, w.found, w.start = parent.Str, true, l.Start
	return w.wanted != "" && !w.Resumes
}

// skipFrom records the lines from offset up to the earliest entry found as undone, if any were passed.
func (w *walk) skipFrom(offset int64) {
	if w.passed {
		w.Undone = append(w.Undone, transcript.Span{Start: offset, End: w.start})
		w.passed = false
	}
}

// end returns the branch, which has no more entries at or after floor.
func (w *walk) end(floor int64) transcript.Branch {
	w.passed = floor < w.start
	w.skipFrom(floor)
	slices.Reverse(w.Undone)
	return w.Branch
}
