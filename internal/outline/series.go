package outline

import "strings"

// A form is the way in which a series is written. The later forms are the stronger signs of work.
type form uint8

const (
	tableRows form = iota
	bullets
	plainBold
	plainHeadings
	numberedItems
	numberedBold
	numberedHeadings
)

// A member is a block that may be a unit of work.
type member struct {
	block, end    int // end is the block after its details
	name          name
	namesCriteria bool
}

// A kind is what the members of a series have in common.
type kind struct {
	form  form
	level int // of headings
	class wordClass
}

// A series is a run of like blocks that belong together: one list, or headings numbered in order.
type series struct {
	kind
	members []member
	actions int // how many members read as things to do
	// in and lastIn hold the first and the last member, and label is that of the last.
	in, lastIn *section
	label      label
	// role is that of the section, or of the line that leads in to the series.
	role  role
	score int
}

func (s *series) start() int { return s.members[0].block }

func (s *series) append(m member) {
	s.members = append(s.members, m)
	if m.name.isAction {
		s.actions++
	}
}

// isActions reports whether most members read as things to do. Few verbs are
// known, so for bullets under "Approach" it is enough that the first one does.
func (s *series) isActions() bool {
	return 2*s.actions > len(s.members) || s.form == bullets && s.role == roleApproach && s.members[0].name.isAction
}

type seriesFinder struct {
	blocks   []Block
	sections []*section
	all      []*series
	latest   map[kind]*series
}

// findSeries returns the series in the order in which they begin.
func findSeries(blocks []Block, sections []*section) []*series {
	f := seriesFinder{blocks: blocks, sections: sections, latest: map[kind]*series{}}
	for i, b := range blocks {
		switch in := sections[i]; {
		case in.block == i:
			f.addTitle(in)
		case b.Kind == Paragraph:
			f.addParagraph(i)
		case b.Kind == Numbered:
			m := member{block: i, end: i + 1, name: readName(b.Text)}
			l, _ := cutLabel(b.Text)
			m.name.isAction = m.name.isAction || classOf(l.word) == unitWord
			f.add(kind{form: numberedItems}, m, label{number: []int{b.Number}}, in)
		case b.Kind == Bullet:
			f.addBullet(i)
		case b.Kind == Table:
			f.add(kind{form: tableRows}, member{block: i, end: i + 1, name: readName(b.Text)}, label{}, in)
		}
	}
	return f.all
}

func (f *seriesFinder) addTitle(s *section) {
	text := f.blocks[s.block].Text
	k := kind{form: numberedHeadings, level: s.level, class: classOf(s.label.word)}
	m := member{block: s.block, end: s.end, name: s.name, namesCriteria: NamesCriteria(text)}
	switch {
	case s.isTop && s.label.word != "step" && (s.headings > 0 || k.class != unitWord):
		return // the plan's title
	case s.level == boldLevel && !s.name.isAction && endsWithColon(text):
		return // a caption such as "**Before:**"
	case s.level == boldLevel:
		k.form = plainBold
	case s.label.number == nil:
		k.form = plainHeadings
	}
	// A heading over "**File:** store.go", or over its own "Fix", is a thing to do.
	if below := s.block + 1; s.name.role == roleUnknown && below < s.end {
		m.name.isAction = m.name.isAction || s.holdsWork || isFileField(f.blocks[below])
	}
	f.add(k, m, s.label, s.parent)
}

func isFileField(b Block) bool {
	field, _, _ := strings.Cut(strings.TrimPrefix(b.Text, "**"), "**")
	return b.Kind == Paragraph && strings.HasPrefix(b.Text, "**") && wordRole(strings.ToLower(strings.TrimRight(field, ":： "))) == roleFiles
}

func endsWithColon(s string) bool {
	s = strings.TrimRight(s, "* ")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

// addParagraph adds a paragraph that begins like "**1. Add it**", "Step 1: Add it" or "**store.go** gets".
func (f *seriesFinder) addParagraph(i int) {
	text, in := f.blocks[i].Text, f.sections[i]
	m := member{block: i, end: headingOf(in).textEnd}
	isBold := strings.HasPrefix(text, "**")
	l, title := cutLabel(text)
	title, _, _ = strings.Cut(strings.TrimPrefix(title, "**"), "**")
	k := kind{form: numberedBold, class: classOf(l.word)}
	switch {
	case l.number != nil && (isBold || k.class == unitWord):
		if s := f.latest[k]; s != nil && l.follows(s.label) && headingOf(s.lastIn) == headingOf(in) {
			in = s.lastIn // a bold line such as "**Why:**" is a detail of the member above it
		}
		m.name = readName(title)
		f.add(k, m, l, in)
	case isBold:
		if m.name = readName(title); m.name.isAction {
			f.add(kind{form: plainBold, level: boldLevel}, m, label{}, headingOf(in))
		}
	}
}

// headingOf returns the section itself, or for that of a bold line the one around it.
func headingOf(s *section) *section {
	if s.level == boldLevel {
		return s.parent
	}
	return s
}

// addBullet adds an item. One such as "- Step 1: Add it" is numbered by its label.
func (f *seriesFinder) addBullet(i int) {
	k, text := kind{form: bullets}, f.blocks[i].Text
	l, _ := cutLabel(text)
	if classOf(l.word) == unitWord {
		k = kind{form: numberedItems, class: unitWord}
	}
	m := member{block: i, end: i + 1, name: readName(text)}
	m.name.isAction = m.name.isAction && (text[0] != '`' || strings.Contains(text, " ")) // a path alone only refers to a file
	f.add(k, m, l, f.sections[i])
}

func (f *seriesFinder) add(k kind, m member, l label, in *section) {
	s := f.latest[k]
	if s != nil {
		last := &s.members[len(s.members)-1]
		last.end = min(last.end, m.block)
	}
	if s == nil || !s.continuesWith(m, l, in) {
		s = &series{kind: k, in: in, role: in.role}
		if lead := f.leadIn(m.block); k.level == 0 && overrides(lead, in.role) {
			s.role = lead.role
		}
		f.all = append(f.all, s)
		f.latest[k] = s
	}
	s.append(m)
	s.label, s.lastIn = l, in
}

// continuesWith reports whether a block of the series' kind is its next member.
func (s *series) continuesWith(m member, l label, in *section) bool {
	isAdjacent := s.members[len(s.members)-1].block == m.block-1
	switch {
	case s.form == tableRows:
		return false
	case s.form == bullets:
		return isAdjacent
	case in == s.lastIn:
		return s.level > 0 || isAdjacent || l.follows(s.label)
	case !l.follows(s.label) || (in.role >= roleBackground) != (s.role >= roleBackground) && !isNext(s, l, in):
		return false
	}
	// Numbering that runs on joins sections. "5.1" follows "4.2" whatever the two are about.
	return len(l.number) == 1 || in.role.isWork() == s.role.isWork()
}

// isNext reports whether a heading's number goes on with the work under a
// heading such as "Tests", which would not begin an outline.
func isNext(s *series, l label, in *section) bool {
	return s.level > 0 && s.role < roleBackground && in.role != roleAside && len(l.number) == 1 && l.number[0] == s.label.number[0]+1
}

// leadIn reads the line above a list, if it is one such as "Steps:" or "There are two causes:".
func (f *seriesFinder) leadIn(block int) name {
	in := f.sections[block]
	if block == 0 || f.blocks[block-1].Kind != Paragraph || in.block == block-1 {
		return name{}
	}
	text := f.blocks[block-1].Text
	if !endsWithColon(text) {
		return name{}
	}
	n := readName(text[strings.LastIndex(text, ". ")+1:])
	switch {
	case n.isPure && n.role.isWork() && in.role == roleUnknown && !in.isTop:
		return name{role: roleApproach} // the steps of this section, which may be one of many
	case n.isPure:
		return n
	case in.role.isWork(), len(text) > 60 && in.isTop && in.headings == 0:
		return name{} // a sentence is a weaker sign than these sections
	case !n.mentionsWork && n.role >= roleBackground:
		return n
	}
	return name{}
}
