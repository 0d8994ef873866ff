package outline

import "strings"

// boldLevel is the level of a bold line that stands for a heading.
const boldLevel = 7

// A section is a heading or a bold line with the blocks under it, or the whole plan.
type section struct {
	block, end int // its title, and the block after its last
	textEnd    int // the next heading of any level, or the end of the plan
	level      int
	parent     *section
	label      label
	name       name
	// role is that of the section's content: from its own name, or from a section above it.
	role role
	// isTop is true for the whole plan and for its title.
	isTop bool
	// isPartial is true if the role comes from a name such as "Backend changes", which may be one of several.
	isPartial bool
	// These count the headings directly inside: all, and those whose name says nothing.
	headings, unnamed int
	// holdsWork is true if a section directly inside has a name such as "Fix".
	holdsWork bool
}

// findSections returns the innermost section of each block. A title is in its own section.
func findSections(blocks []Block) []*section {
	open := &section{block: -1, end: len(blocks), textEnd: len(blocks), isTop: true}
	sections, title := make([]*section, len(blocks)), findTitle(blocks)
	for i, b := range blocks {
		if level := levelOf(b); level > 0 {
			if level < boldLevel {
				headingOf(open).textEnd = i
			}
			for ; open.level >= level; open = open.parent {
				open.end = i
			}
			open = newSection(b, open, i == title)
			open.block, open.level = i, level
			open.end, open.textEnd = len(blocks), len(blocks)
			open.parent.count(open)
		}
		sections[i] = open
	}
	return sections
}

func (s *section) count(inner *section) {
	s.holdsWork = s.holdsWork || inner.name.isPure && inner.name.role.isWork()
	if inner.level < boldLevel {
		s.headings++
		if inner.name.role == roleUnknown {
			s.unnamed++
		}
	}
}

// isTopic reports whether a section's name, such as "Backend", says nothing about its text.
func (s *section) isTopic() bool {
	return s.name.role == roleUnknown && !s.isTop && classOf(s.label.word) != unitWord
}

func levelOf(b Block) int {
	if b.Kind == Paragraph && isBoldTitle(b.Text) {
		if l, _ := cutLabel(b.Text); l.number == nil {
			return boldLevel
		}
	}
	return b.Level
}

func isBoldTitle(s string) bool {
	inside, after, _ := strings.Cut(strings.TrimPrefix(s, "**"), "**")
	return strings.HasPrefix(s, "**") && inside != "" && strings.Trim(after, ":： ") == "" && len(inside) < len(s)-2
}

// findTitle returns the index of the plan's title, or -1. The title is the first heading, if
// all others are deeper, or if it is of level 1 and has no label. In a plan without headings
// it is an opening bold line.
func findTitle(blocks []Block) int {
	title := -1
	for i, b := range blocks {
		switch {
		case b.Kind != Heading:
		case title < 0:
			title = i
			if l, _ := cutLabel(b.Text); b.Level == 1 && l.number == nil {
				return title
			}
		case b.Level <= blocks[title].Level:
			return -1
		}
	}
	if title < 0 && len(blocks) > 0 && levelOf(blocks[0]) == boldLevel {
		return 0
	}
	return title
}

func newSection(b Block, parent *section, isTitle bool) *section {
	l, title := cutLabel(b.Text)
	if inner, rest := cutLabel(title); l.word == "" && classOf(inner.word) > otherWord {
		l, title = inner, rest // in "3. Phase 1: Store", the 3 only counts chapters
	}
	s := &section{parent: parent, label: l, name: readName(title)}
	own := s.name
	switch class := classOf(l.word); {
	case isTitle:
		own.isPure = own.isPure && l.number == nil
	case class == asideWord:
		own = name{role: roleAside, isPure: true}
	case class == unitWord:
		own = name{role: roleWork, isPure: parent.role != roleBackground}
	}
	// A title names the plan's subject, so "Fix the test runner" says nothing about its sections.
	s.isTop = isTitle && (!own.isPure || own.role < roleBackground || b.Level == 1 && own.mentionsWork)
	if s.isTop {
		return s
	}
	s.role, s.isPartial = parent.role, parent.isPartial
	if overrides(own, parent.role) {
		s.role = own.role
		s.isPartial = own.role == roleFiles || own.role.isWork() && !own.isPure && !parent.role.isWork()
	}
	return s
}

// overrides reports whether a name decides the role of its text, inside a section with the outer role.
func overrides(inner name, outer role) bool {
	switch {
	case inner.role == roleUnknown, outer >= roleChecks:
		return false
	case outer == roleBackground:
		return inner.isPure && inner.role >= roleApproach
	case outer.isWork() && inner.role < roleWork:
		return inner.isPure
	}
	return true
}
