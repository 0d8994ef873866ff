package plan

import (
	"fmt"
	"strings"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// maxDepth keeps addresses short. A deeper box counts as one at this depth.
const maxDepth = 12

// An openSubstep is a sub-step under which further lines may be nested.
type openSubstep struct{ index, indent int }

// nestedLine reads a line under a step for its sub-steps. b is nil unless the line is an item with a box.
func (s *scanner) nestedLine(l line, indent int, b *box, isProse bool) {
	item := &s.item
	if !item.isStep {
		return
	}
	if isProse && item.substepWraps {
		s.substeps[len(s.substeps)-1].textSpan.end = textEnd(l)
		return
	}
	item.substepWraps = false
	for n := len(item.substeps); n > 0 && (indent < item.substeps[n-1].indent+2 || b != nil && n == maxDepth); n-- {
		item.substeps = item.substeps[:n-1]
	}
	if b == nil || !s.checkBox(*b, true) {
		return
	}
	sub := s.newStep(l, *b)
	sub.Depth, sub.parent = len(item.substeps)+1, -1
	sub.stepMark = s.Steps[item.index].mark.start
	if n := len(item.substeps); n > 0 {
		sub.parent = item.substeps[n-1].index
	}
	item.substeps = append(item.substeps, openSubstep{len(s.substeps), indent})
	item.substepWraps = true
	s.substeps = append(s.substeps, sub)
}

func textEnd(l line) int { return l.start + len(strings.TrimRightFunc(l.text, text.IsSpace)) }

// unwrap joins the lines of a paragraph.
func unwrap(paragraph string) string {
	if !strings.ContainsAny(paragraph, "\r\n") {
		return clean(paragraph)
	}
	var joined strings.Builder
	for l := range lines(paragraph, 0) {
		if l.start > 0 {
			joined.WriteByte(' ')
		}
		joined.WriteString(text.Trim(l.text))
	}
	return clean(joined.String())
}

// attachSubsteps numbers the sub-steps of the steps that the plan ended up with,
// and leaves out the others. A sub-step is optional or cancelled if its parent is.
func (p *Plan) attachSubsteps() {
	all, at := p.substeps, 0
	numbers := make([]int, len(all))
	p.substeps = all[:0]
	for i, sub := range all {
		for at < len(p.Steps) && p.Steps[at].mark.start < sub.stepMark {
			at++
		}
		if at == len(p.Steps) || p.Steps[at].mark.start != sub.stepMark {
			continue
		}
		numbers[i] = len(p.Steps) + len(p.substeps) + 1
		sub.Number = numbers[i]
		if sub.parent < 0 {
			sub.parent = at + 1
		} else {
			sub.parent = numbers[sub.parent]
		}
		sub.Text = unwrap(p.file.Text[sub.textSpan.start:sub.textSpan.end])
		sub.readStrike()
		parent := p.box(sub.parent)
		sub.Optional = sub.Optional || parent.Optional
		if parent.State == provider.Dropped && sub.State != provider.Done {
			sub.State = provider.Dropped
		}
		p.substeps = append(p.substeps, sub)
	}
}

// listSubsteps gives each step's Item its sub-steps, once they are complete.
func (p *Plan) listSubsteps() {
	items := make([]provider.Item, len(p.substeps))
	var step *Step
	for i, sub := range p.substeps {
		if sub.Depth == 1 {
			step = p.box(sub.parent)
		}
		items[i] = sub.Item
		step.Substeps = items[i-len(step.Substeps) : i+1 : i+1]
	}
}

// warnOfOpenSubsteps gives one warning for all the sub-steps that are open under ticked steps.
func (p *Plan) warnOfOpenSubsteps() {
	var first *Step
	var parent, count int
	for i := range p.substeps {
		if step := p.book().Step(p.substeps[i].Number); p.box(step).State == provider.Done && progress.IsDue(&p.substeps[i].Item) {
			count++
			if first == nil {
				first, parent = &p.substeps[i], step
			}
		}
	}
	if first == nil {
		return
	}
	others := ""
	if count > 1 {
		others = fmt.Sprintf(" (%d sub-steps are open under ticked steps)", count)
	}
	hint := `if it is finished, run "` + p.book().Command("done", first.Address) + `"`
	p.warnOf(TopicOpenSubsteps, first.Line, hint, "%q is open under ticked step %d%s", text.Shorten(first.Text, 60), parent, others)
}
