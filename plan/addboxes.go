package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/text"
)

// A listItem is an outermost item of a numbered list that has no box.
type listItem struct {
	at, line, indent int
	section          int
	heading          string
	// boxLine is set for a heading such as "Step 1: Add the cache" that has no
	// numbered list under it: the step to write after the heading.
	boxLine string
}

func (s *listFinder) noteStepHeading(l line, title string) {
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(title, "*_")), " ")
	if label, rest := match.CutLabel(title); label == "" || rest == "" || len(s.lists) > MaxSteps ||
		word != "step" && word != "task" && word != "phase" {
		return
	}
	end := l.start + len(l.text)
	newline := cmp.Or(s.doc[end:l.next], "\n")
	s.lists = append(s.lists, listItem{
		at: end, line: s.lineNumber, section: s.section, heading: s.heading,
		boxLine: newline + newline + "- [ ] " + title + newline,
	})
}

func (s *listFinder) noteListItem(l line, indent int, afterBullet string) {
	content := trimBlanks(afterBullet)
	last := len(s.lists) - 1
	if content != "" && last >= 0 && s.lists[last].section == s.section && s.lists[last].boxLine != "" {
		s.lists, last = s.lists[:last], last-1 // the list under the heading is the work
	}
	nested := last >= 0 && s.lists[last].section == s.section && indent >= s.lists[last].indent+2
	if content != "" && !nested && len(s.lists) <= MaxSteps {
		s.lists = append(s.lists, listItem{at: l.offsetOf(content), line: s.lineNumber, indent: indent, section: s.section, heading: s.heading})
	}
}

// AddBoxes returns the plan's bytes with an open box in each item of its
// numbered list, and under each heading like "Step 1: ..." that has no such list.
// A plan that has steps, or neither of those, is returned as it is.
func (p *Plan) AddBoxes() []byte {
	var edits []text.Edit
	for _, item := range p.listToBox() {
		edits = append(edits, text.Edit{Start: item.at, End: item.at, New: cmp.Or(item.boxLine, "[ ] ")})
	}
	return p.file.Apply(edits)
}

// listToBox leaves out lists whose heading says that they are not work, unless
// nothing else is left.
func (p *Plan) listToBox() []listItem {
	if p.hasSteps() {
		return nil
	}
	lists := findLists(p.file.Text)
	work := slices.DeleteFunc(slices.Clone(lists), func(item listItem) bool { return isBackground(item.heading) })
	if len(work) == 0 {
		return lists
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

type listFinder struct {
	hider
	lists               []listItem
	lineNumber, section int
	heading             string
}

func findLists(doc string) []listItem {
	s, hiddenUntil := listFinder{hider: hider{doc: doc}}, frontMatter(doc).end
	for l := range lines(doc, 0) {
		s.lineNumber++
		if l.start < hiddenUntil {
			continue
		}
		if opening, isFence := parseFence(l); isFence {
			hiddenUntil = s.fenceEnd(opening, l.next)
			continue
		}
		indent, content := cutIndent(l.text)
		if title, level := heading(content); level > 0 {
			s.heading, s.section = title, s.section+1
			s.noteStepHeading(l, title)
		} else if rest, ordered, _ := cutBullet(content); ordered && startsBlank(rest) {
			s.noteListItem(l, indent, rest)
		}
		hiddenUntil = s.commentEnd(l)
	}
	return s.lists
}
