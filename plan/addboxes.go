package plan

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// A listItem is an outermost item of a numbered list that has no box.
type listItem struct {
	at, line, indent int
	section          int
	heading          string
}

func (s *scanner) noteListItem(l line, indent int, afterBullet string) {
	content := trimBlanks(afterBullet)
	last := len(s.lists) - 1
	nested := last >= 0 && s.lists[last].section == s.section && indent >= s.lists[last].indent+2
	if content != "" && !nested && !s.hasStep && len(s.lists) <= MaxSteps {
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

// listToBox leaves out lists whose heading says that they are not work, unless
// nothing else is left.
func (p *Plan) listToBox() []listItem {
	if p.hasSteps() {
		return nil
	}
	work := slices.DeleteFunc(slices.Clone(p.lists), func(item listItem) bool { return isBackground(item.heading) })
	if len(work) == 0 {
		return p.lists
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
