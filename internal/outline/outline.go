// Package outline tells a plan's units of work from the rest of its text. It is pure.
package outline

import "slices"

// A Kind is a sort of Markdown block.
type Kind uint8

// The kinds of block. A list item that is nested in another is no block.
const (
	Paragraph Kind = iota
	Heading
	Numbered // an item of a numbered list
	Bullet   // an item of another list
	Box      // an item that has a box already
	Table
)

// A Block is the first line of a heading, a paragraph, a list item or a table.
type Block struct {
	Kind   Kind
	Level  int    // of a heading
	Number int    // of a numbered item
	Text   string // without the heading's marks or the item's bullet
}

// A Doubt says why a plan has no units of work.
type Doubt uint8

// The doubts. With none, and no units, the plan has nothing like an outline.
const (
	NotWork     Doubt = iota + 1 // nothing says that the outline is the work
	TwoOutlines                  // no outline has a clear lead
	PartOfWork                   // the outline leaves out sections that may be work too
	InTable                      // the work is the rows of a table
)

// An Outline is a plan's units of work, or a doubt. Its numbers are indexes of blocks.
type Outline struct {
	Units []int
	Doubt Doubt
	// At is the first unit, or where the doubtful outline begins. Other is the
	// second of TwoOutlines, or the first heading that PartOfWork leaves out.
	At, Other int
}

// Find picks the units of work among a plan's blocks. It takes near-linear time.
func Find(blocks []Block) Outline {
	sections := findSections(blocks)
	all := findSeries(blocks, sections)
	candidates := outermost(all, len(blocks))
	best, parts := choose(candidates)
	if best == nil {
		return nearest(all)
	}
	found := Outline{At: parts[0].start()}
	second, leftOut := findSecond(best, candidates), findLeftOut(best, parts, sections)
	switch {
	case best.form == tableRows:
		found.Doubt = InTable
	case second >= 0:
		found.Doubt, found.Other = TwoOutlines, second
	case leftOut >= 0:
		found.Doubt, found.Other = PartOfWork, leftOut
	default:
		for _, s := range parts {
			for _, m := range s.members {
				found.Units = append(found.Units, m.block)
			}
		}
		slices.Sort(found.Units)
	}
	return found
}

// nearest points to the series that a reader might have taken for the work.
func nearest(all []*series) (found Outline) {
	for _, s := range all {
		isOpen := s.role < roleBackground
		if isOpen && (s.form >= numberedItems || s.form == bullets && s.role >= roleApproach) {
			return Outline{Doubt: NotWork, At: s.start()}
		}
		if s.form >= numberedItems && found.Doubt == 0 {
			found = Outline{Doubt: NotWork, At: s.start()}
		}
	}
	return found
}
