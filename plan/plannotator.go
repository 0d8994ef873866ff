package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A plannotatorBox is a line that plannotator counts as a step.
type plannotatorBox struct {
	at   int // offset of the mark
	line int
	done bool
	text string
}

// plannotatorBoxes applies plannotator's rule, which knows nothing of Markdown:
// "-" or "*" in column 0, blanks, a box with a space, x or X, a blank, and text.
func plannotatorBoxes(file text.File) ([]plannotatorBox, error) {
	doc := file.Text
	var boxes []plannotatorBox
	number, resume := 0, 0
	if file.HasBOM() {
		resume = 1 // plannotator takes the byte order mark for the first line's first character
	}
	hasSeparators := strings.Contains(doc, "\u2028") || strings.Contains(doc, "\u2029")
	for l := range lines(doc, 0) {
		number++
		for rest := l.text; rest != ""; {
			if start := l.offsetOf(rest); start >= resume {
				if b, end, ok := readPlannotatorBox(doc, start); ok {
					b.line, resume = number, end
					boxes = append(boxes, b)
					if len(boxes) > MaxSteps {
						return nil, errTooManySteps
					}
				}
			}
			if !hasSeparators {
				break
			}
			rest = rest[min(lineLength(rest)+len("\u2028"), len(rest)):]
		}
	}
	return boxes, nil
}

func readPlannotatorBox(doc string, start int) (b plannotatorBox, end int, ok bool) {
	if doc[start] != '-' && doc[start] != '*' {
		return b, 0, false
	}
	blank := func(r rune) bool { return r != '\n' && text.IsSpace(r) }
	rest := strings.TrimLeftFunc(doc[start+1:], blank)
	if len(rest) < 4 || rest[0] != '[' || rest[2] != ']' || strings.IndexByte(" xX", rest[1]) < 0 {
		return b, 0, false
	}
	content := strings.TrimLeftFunc(rest[3:], blank)
	length := lineLength(content)
	b = plannotatorBox{at: len(doc) - len(rest) + 1, done: rest[1] != ' ', text: text.Trim(content[:length])}
	return b, len(doc) - len(content) + length, len(content) < len(rest)-3 && b.text != ""
}

// lineLength measures s up to what JavaScript takes for a line end.
func lineLength(s string) int {
	for i := range len(s) {
		switch s[i] {
		case '\n', '\r':
			return i
		case 0xE2:
			if r, _ := utf8.DecodeRuneInString(s[i:]); r == '\u2028' || r == '\u2029' {
				return i
			}
		}
	}
	return len(s)
}

func (b plannotatorBox) step(number int) Step {
	step := Step{
		Item: provider.Item{Number: number, Text: b.text, State: provider.Open},
		Line: b.line,
		mark: mark{span: span{b.at, b.at + 1}},
	}
	if b.done {
		step.State = provider.Done
	}
	return step
}

// numberLikePlannotator replaces the steps with plannotator's. A step that both tools count
// takes only its number, text and state from plannotator. An open step that plannotator
// misses gets a warning.
func (p *Plan) numberLikePlannotator(boxes []plannotatorBox) {
	const hint = `write it as "- [ ] text" at the margin, or use --numbering todosync`
	ours, at := p.Steps, 0
	p.Steps = make([]Step, len(boxes))
	for i, b := range boxes {
		p.Steps[i] = b.step(i + 1)
	}
	for _, own := range ours {
		for at < len(boxes) && boxes[at].at < own.mark.start {
			at++
		}
		switch {
		case at < len(boxes) && boxes[at].at == own.mark.start:
			own.Number, own.Alias = at+1, ""
			own.Text, own.State = p.Steps[at].Text, p.Steps[at].State
			own.Example, own.Optional = false, own.Struck
			p.Steps[at] = own
		case progress.IsDue(&own.Item):
			p.warnOf(TopicNearMiss, own.Line, hint, "plannotator does not count line %d as a step", own.Line)
		}
	}
}

// compareWithPlannotator warns at the first step that todosync and plannotator number differently.
func (p *Plan) compareWithPlannotator(boxes []plannotatorBox) {
	const hint = `this matters only if plannotator runs the plan: then write each step as "- [ ] text" at the margin, or set "numbering": "plannotator" in .pi/todosync.json`
	i := 0
	for i < len(boxes) && i < len(p.Steps) && boxes[i].at == p.Steps[i].mark.start {
		i++
	}
	switch {
	case i < len(p.Steps) && (i == len(boxes) || p.Steps[i].mark.start < boxes[i].at):
		cause, remedy := "", hint
		switch {
		case p.Steps[i].mark.isMarker:
			cause, remedy = " (a marker stands in place of its box)", `replace the marker with "[x]"`
		case p.Steps[i].Line == 1 && p.file.HasBOM():
			cause = " (a byte order mark stands before it)"
		}
		p.warnOf(TopicNumbering, p.Steps[i].Line, remedy, "plannotator does not count line %d%s, so its step numbers differ from here on", p.Steps[i].Line, cause)
	case i < len(boxes):
		p.warnOf(TopicNumbering, boxes[i].line, hint, "plannotator counts line %d as a step, so its step numbers differ from here on", boxes[i].line)
	}
}
