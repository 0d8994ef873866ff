package plan

import (
	"github.com/todosync/todosync/internal/outline"
)

// warnOfNoSteps says why a plan has no steps, or none but criteria, and whether AddBoxes would help.
func (p *Plan) warnOfNoSteps() {
	if hasWork(p.Steps) {
		return
	}
	const hint = `write each step as "- [ ] Add the cache"`
	b := p.boxOutline()
	line := func(block int) int { return b.places[block].line }
	switch {
	case b.data != nil:
		lead := "no steps"
		if p.hasSteps() {
			lead = "no steps but criteria"
		}
		p.warnOf(TopicNoSteps, line(b.found.At),
			`run "`+p.book().Command("mirror --add-boxes")+`" to write boxes into that outline`,
			"%s: the outline that begins here has no boxes (mirror --add-boxes adds %d)", lead, b.boxes)
	case p.hasSteps() && b.found.Doubt != outline.InTable && b.found.Doubt != outline.TwoOutlines:
		// A list of criteria alone is a plan.
	case b.isTooLarge:
		p.warnOf(TopicNoSteps, 0, splitHint, "no steps found, and the plan is too large to add boxes to")
	case len(b.found.Units) > 0:
		p.warnOf(TopicNoSteps, line(b.found.At), hint, "no steps found: boxes in the outline that begins here would not be read as its steps")
	case b.found.Doubt == outline.InTable:
		p.warnOf(TopicNoSteps, line(b.found.At), `write a line such as "- [ ] Add the cache" for each row, outside the table`,
			"no steps found: the work seems to be the rows of this table, and a row cannot hold a box")
	case b.found.Doubt == outline.TwoOutlines:
		p.warnOf(TopicNoSteps, line(b.found.At), hint, "no steps found: the work could be the outline that begins here or the one on line %d", line(b.found.Other))
	case b.found.Doubt == outline.PartOfWork:
		p.warnOf(TopicNoSteps, line(b.found.At), hint, "no steps found: the outline that begins here may be only a part of the work, without the section on line %d", line(b.found.Other))
	case b.found.Doubt == outline.NotWork:
		p.warnOf(TopicNoSteps, line(b.found.At), hint+`, or put the work under a heading such as "Steps"`,
			"no steps found: nothing says that the outline that begins here is the work to do")
	default:
		p.warnOf(TopicNoSteps, 0, hint, "no steps found")
	}
}
