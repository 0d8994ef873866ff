package plan

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// A listItem is an item of a numbered list that has no box.
type listItem struct {
	at, line, indent int
	section          int
	heading          string
}

func (s *scanner) noteListItem(l line, indent int, afterBullet string) {
	content := trimBlanks(afterBullet)
	if content != "" && len(s.Steps) == 0 && len(s.lists) <= MaxSteps {
		s.lists = append(s.lists, listItem{l.offsetOf(content), s.lineNumber, indent, s.section, s.heading})
	}
}

// AddBoxes returns the plan's bytes with an open box in each item of its
// numbered list. A plan that has steps, or no such list, is returned as it is.
func (p *Plan) AddBoxes() []byte {
	var edits []text.Edit
	for _, item := range p.listToBox() {
		edits = append(edits, text.Edit{Start: item.at, End: item.at, New: "[ ] "})
	}
	return p.file.Apply(edits)
}

// listToBox picks the outermost numbered items, and leaves out lists whose
// heading says that they are not work, unless nothing else is left.
func (p *Plan) listToBox() []listItem {
	if len(p.lists) == 0 || slices.ContainsFunc(p.Steps, func(s Step) bool { return !s.Example }) {
		return nil
	}
	var outermost []listItem
	for _, item := range p.lists {
		last := len(outermost) - 1
		if last < 0 || outermost[last].section != item.section || item.indent < outermost[last].indent+2 {
			outermost = append(outermost, item)
		}
	}
	work := slices.DeleteFunc(slices.Clone(outermost), func(item listItem) bool { return isBackground(item.heading) })
	if len(work) == 0 {
		return outermost
	}
	return work
}

func isBackground(heading string) bool {
	words := strings.Fields(strings.ToLower(strings.Trim(heading, "*:")))
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "context", "background", "contents", "goals", "non-goals", "risks", "questions", "notes",
		"assumptions", "alternatives", "considered", "references", "decisions", "constraints", "scope":
		return len(words) <= 3
	}
	return false
}
