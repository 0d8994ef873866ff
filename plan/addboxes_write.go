package plan

import (
	"strings"

	"github.com/todosync/todosync/internal/outline"
	"github.com/todosync/todosync/internal/text"
)

// listEnd is Markdown's way to end a list without showing anything.
const listEnd = "<!-- -->"

// A boxWriter collects the insertions that give blocks a box, in the file's order.
type boxWriter struct {
	doc    string
	blocks []outline.Block
	places []place

	edits    []text.Edit
	inserted int   // bytes
	marks    []int // the offset of each new box's mark in the edited text
}

func (w *boxWriter) write(unit int) {
	b, at := w.blocks[unit], w.places[unit]
	newline, box := w.newlineAt(at), "[ ] "
	if outline.IsFinished(b.Text) {
		box = "[x] "
	}
	if b.Kind == outline.Heading {
		w.insert(at.end, newline+newline+"- ")
		w.insertBox(at.end, box)
		w.insert(at.end, b.Text+newline)
		if w.isIndentedBelow(at) {
			w.insert(at.end, newline+listEnd+newline)
		}
		return
	}
	if w.isBox(unit+1) && outline.NamesCriteria(b.Text) {
		return // a title such as "**4. Verification**" needs no box: the boxes under it are its criteria
	}
	if w.isBox(unit - 1) {
		// Otherwise the new box would be one more of the criteria above it.
		w.insert(at.start, w.doc[at.start:w.indentEnd(at)]+listEnd+newline+newline)
	}
	if b.Kind == outline.Paragraph {
		w.insert(at.text, "- ")
	}
	w.insertBox(at.text, box)
	switch {
	case b.Kind == outline.Paragraph && w.wouldJoinBelow(at, isBoldLine(b.Text)):
		w.insert(at.end, newline)
	case unit+1 < len(w.places) && w.places[unit+1].touchesItem:
		w.insert(w.places[unit+1].start, newline)
	}
}

func (w *boxWriter) isBox(block int) bool {
	return block >= 0 && block < len(w.blocks) && w.blocks[block].Kind == outline.Box
}

func (w *boxWriter) insert(at int, s string) {
	w.inserted += len(s)
	if last := len(w.edits) - 1; last >= 0 && w.edits[last].Start == at {
		w.edits[last].New += s
		return
	}
	w.edits = append(w.edits, text.Edit{Start: at, End: at, New: s})
}

func (w *boxWriter) insertBox(at int, box string) {
	w.marks = append(w.marks, at+w.inserted+len("["))
	w.insert(at, box)
}

func (w *boxWriter) indentEnd(at place) int {
	_, content := cutIndent(w.doc[at.start:at.end])
	return at.end - len(content)
}

// newlineAt returns the line end of a block, or that of the line above if the block ends the file.
func (w *boxWriter) newlineAt(at place) string {
	for _, newline := range [...]string{"\r\n", "\r", "\n"} {
		if strings.HasPrefix(w.doc[at.end:], newline) || at.end == len(w.doc) && strings.HasSuffix(w.doc[:at.start], newline) {
			return newline
		}
	}
	return "\n"
}

// isIndentedBelow reports whether the next text would nest under a box at the margin.
func (w *boxWriter) isIndentedBelow(at place) bool {
	for l := range lines(w.doc, at.end) {
		if indent, content := cutIndent(l.text); content != "" {
			return indent >= 2
		}
	}
	return false
}

// wouldJoinBelow reports whether the next line would become part of the step's
// text, although it does not go on with the paragraph's sentence.
func (w *boxWriter) wouldJoinBelow(at place, isWhole bool) bool {
	for l := range lines(w.doc, at.end) {
		if l.start > at.end {
			_, content := cutIndent(l.text)
			_, isFence := parseFence(l)
			return content != "" && !isFence && isPlainProse(content) && (isWhole || !startsLowerCase(content))
		}
	}
	return false
}

// wroteExactly reports whether the edited text has a step for each new box, and
// no other step but criteria. A unit such as "4. Verification" may be a criterion itself.
func (w *boxWriter) wroteExactly(steps []Step) bool {
	marks := w.marks
	for _, step := range steps {
		if len(marks) > 0 && marks[0] == step.mark.start && !step.Example {
			marks = marks[1:]
			if step.Criterion && !outline.NamesCriteria(step.Text) {
				return false
			}
		} else if !step.Example && !step.Criterion {
			return false
		}
	}
	return len(marks) == 0 && hasWork(steps)
}
