package transcript

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

// piBranch follows parent links from the leaf. It reads backwards and takes the
// nearest earlier entry with the parent's id, so it needs no index, cannot
// loop, and can stop as soon as it meets the branch that the checkpoint holds.
func piBranch(src *source, at position) (branch, error) {
	noLeaf := problem.New("%w %q", ErrNoLeaf, at.leaf).Hint("give the id of an entry, or leave out --leaf to follow the last one")
	if at.first.Get("version").Num < 2 { // no ids yet, so one straight line
		if at.leaf != "" {
			return branch{}, noLeaf
		}
		return branch{resumes: true}, nil
	}
	var b branch
	wanted, found, kept := at.leaf, false, src.size // kept is where the branch starts so far
	skipFrom := func(start int64) {
		if start < kept {
			b.undone = append(b.undone, span{start, kept})
		}
	}
	err := src.backward(at.first.start+1, func(l line) bool {
		id := gjson.Get(l.text, "id")
		if id.Type != gjson.String || wanted != "" && id.Str != wanted {
			return true
		}
		e, ok := l.entry()
		if !ok || isPi(e) {
			return true
		}
		skipFrom(l.end)
		b.resumes = at.saved != nil && l.start == at.saved.Tip
		if at.saved != nil && l.start < at.saved.Offset {
			at.saved = nil
		}
		wanted, found, kept = e.Get("parentId").Str, true, l.start
		return wanted != "" && !b.resumes
	})
	if err == nil && !found && at.leaf != "" {
		err = noLeaf
	}
	if !b.resumes {
		skipFrom(at.first.start + 1)
		b.orphaned = wanted != ""
	}
	slices.Reverse(b.undone)
	return b, err
}
