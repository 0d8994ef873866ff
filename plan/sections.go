package plan

import (
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/outline"
)

// A Section is a heading that has steps under it.
type Section struct {
	Title string
	// Label is the heading's own numbering, if it has one: "Task 2: Parser" and
	// "2. Setup" both give "2".
	Label string
	// First and Last are the numbers of its first and last step, the steps of its
	// sub-headings included. An example may have a number between them.
	First, Last int
}

// An openHeading is a heading whose section has not ended yet.
type openHeading struct {
	level int
	title string
	// section is the heading's index in Plan.Sections, or -1 until it has a step.
	section int
	// holdsCriteria is true if the boxes under the heading are criteria.
	holdsCriteria bool
}

// openSection ends the sections that a new heading closes, and begins its own.
func (s *scanner) openSection(level int, title string, at int) {
	if level <= s.sectionText.level {
		s.endSectionText(at)
	}
	for len(s.headings) > 0 && s.headings[len(s.headings)-1].level >= level {
		s.headings = s.headings[:len(s.headings)-1]
	}
	holdsCriteria := outline.NamesCriteria(title)
	if len(s.headings) > 0 && !holdsCriteria {
		// "Task 1" and "To-dos" are work even under criteria. A plan's title says nothing of its sections.
		above := s.headings[len(s.headings)-1]
		isNumbered := strings.IndexFunc(title, unicode.IsDigit) > 0 && address.HeadingLabel(title) != ""
		holdsCriteria = above.holdsCriteria && above.level > 1 && !isNumbered && !outline.NamesSteps(title)
	}
	s.headings = append(s.headings, openHeading{level, title, -1, holdsCriteria})
}

// isCriterion reports whether a box with that indentation stands under a heading
// that names criteria, or follows a line such as "**Acceptance criteria:**".
func (s *scanner) isCriterion(indent int) bool {
	return s.leadIn.namesCriteria && indent >= s.leadIn.minIndent || len(s.headings) > 0 && s.headings[len(s.headings)-1].holdsCriteria
}

// A leadIn is the last line before a run of boxes.
type leadIn struct {
	namesCriteria bool
	minIndent     int // of the boxes that it introduces
}

// addToSections puts a step under each heading above it. There are at most six.
func (s *scanner) addToSections(number int) {
	for i := range s.headings {
		h := &s.headings[i]
		if h.section < 0 {
			h.section = len(s.Sections)
			s.Sections = append(s.Sections, Section{Title: h.title, Label: address.HeadingLabel(h.title), First: number})
		}
		s.Sections[h.section].Last = number
	}
}

// An openSectionText is the text under a heading whose first box repeats the
// heading, as AddBoxes writes it. That text says how to do the step.
type openSectionText struct{ level, index, start int }

// endSectionText gives the open section text to its step. The scanner calls it at the
// next step, and at a heading that is no deeper than the text's own.
func (s *scanner) endSectionText(end int) {
	if open := s.sectionText; open.level > 0 && open.start < end {
		body := strings.TrimSuffix(strings.TrimRight(dedent(s.doc[open.start:end], 0), "\n"), "\n\n---")
		s.Steps[open.index].SectionText = strings.TrimLeft(body, "\n")
	}
	s.sectionText = openSectionText{}
}
