package transcript

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

var errNoLeaf = errors.New("it has no entry with the id")

// piBranch follows parent links from the leaf. It reads backwards and takes the
// nearest earlier entry with the parent's id, so it needs no index, cannot
// loop, and can stop as soon as it meets the branch that the checkpoint holds.
func piBranch(in *jsonLines, at position) (branch, error) {
	noLeaf := problem.New("%w %q", errNoLeaf, at.leaf).Hint("give the id of an entry, or leave out --leaf to follow the last one")
	if at.first.Get("version").Num < 2 { // no ids yet, so one straight line
		if at.leaf != "" {
			return branch{}, noLeaf
		}
		return branch{resumes: true}, nil
	}

	// Usually the new entries follow the checkpoint's last, and that one, which
	// may be huge, need not be read again.
	if saved := at.saved; saved != nil && saved.TipIsLast && saved.Pi.TipID != "" {
		w := piWalk{wanted: at.leaf, start: in.size}
		if err := in.backward(saved.Offset, w.visit); err != nil {
			return branch{}, err
		}
		if w.wanted == saved.Pi.TipID || w.wanted == "" && !w.found {
			w.resumes = true
			return w.end(saved.Offset), nil
		}
	}

	w := piWalk{wanted: at.leaf, start: in.size, saved: at.saved}
	if err := in.backward(at.first.start+1, w.visit); err != nil {
		return branch{}, err
	}
	if !w.found && at.leaf != "" {
		return branch{}, noLeaf
	}
	w.orphaned = w.wanted != ""
	return w.end(at.first.start + 1), nil
}

// A piWalk goes from the leaf towards the root.
type piWalk struct {
	branch
	wanted string // the next id; before the leaf is found, "" is any
	found  bool
	start  int64 // of the earliest entry found
	passed bool  // a line before that one is not on the branch
	saved  *state
}

func (w *piWalk) visit(l line) (more bool) {
	var e entry
	id := gjson.Get(l.text, "id")
	ok := id.Type == gjson.String && (w.wanted == "" || id.Str == w.wanted)
	if ok {
		e, ok = l.entry()
	}
	if !ok || isPi(e) {
		w.passed = w.passed || l.text != ""
		return true
	}
	w.skipFrom(l.end)
	if w.saved != nil && l.start < w.saved.Offset {
		w.resumes, w.saved = l.start == w.saved.Tip, nil
	}
	w.wanted, w.found, w.start = e.Get("parentId").Str, true, l.start
	return w.wanted != "" && !w.resumes
}

func (w *piWalk) skipFrom(offset int64) {
	if w.passed {
		w.undone, w.passed = append(w.undone, span{offset, w.start}), false
	}
}

// end returns the branch, which has no more entries at or after floor.
func (w *piWalk) end(floor int64) branch {
	w.passed = floor < w.start
	w.skipFrom(floor)
	slices.Reverse(w.undone)
	return w.branch
}
