package plan

import (
	"strings"

	"github.com/todosync/todosync/internal/outline"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

const boxHint = `write a step as "- [ ] text"; a box holds a space, x, /, - or ~`

// These keep the steps from outgrowing the file.
const (
	maxHeading = 1000 // characters; every step under it carries it
	maxIndent  = 80   // columns in details; a tab makes four
)

// A scanner finds the steps in one pass over the lines. It is not a Markdown
// library because those cost more to start than a whole mirror does, and follow
// CommonMark on nested fences where the writers of plans do not.
type scanner struct {
	*Plan
	hider
	boxes []plannotatorBox // those not yet passed

	lineNumber  int
	hiddenUntil int
	hiddenIn    string
	heading     string
	headings    []openHeading
	paragraph   string // the previous line, if an underline would make it a heading
	leadIn      leadIn
	item        openItem
}

// An openItem is the checkbox item whose lines are being read.
type openItem struct {
	open    bool
	isStep  bool // false for a near miss, which still holds what is nested under it
	index   int
	indent  int
	wraps   bool // its first paragraph has not ended
	wrapped []byte
	details span
}

func scanMarkdown(p *Plan, front span, boxes []plannotatorBox) error {
	s := scanner{Plan: p, hider: hider{doc: p.file.Text}, boxes: boxes, hiddenUntil: front.end, hiddenIn: "front matter"}
	p.Steps = make([]Step, 0, len(boxes))
	passed := 0 // how many of plannotator's boxes are in their sections
	for l := range lines(s.doc, 0) {
		s.lineNumber++
		hidden := l.start < s.hiddenUntil
		if isConflictLine(l.text) && (!hidden || l.start < front.end) {
			return problem.New("%s:%d: the plan holds git conflict markers", p.opts.Name, s.lineNumber).
				Hint("resolve the conflict, then run the command again")
		}
		if hidden {
			s.hiddenLine(l)
		} else {
			s.visibleLine(l)
		}
		for p.opts.Plannotator && passed < len(boxes) && boxes[passed].at < l.next {
			passed++
			s.addToSections(passed)
		}
		if len(p.Steps) > MaxSteps {
			return errTooManySteps
		}
	}
	s.closeItem()
	return nil
}

func (s *scanner) hiddenLine(l line) {
	s.addDetail(l)
	for ; len(s.boxes) > 0 && s.boxes[0].at < l.next; s.boxes = s.boxes[1:] {
		if b := s.boxes[0]; b.at >= l.start {
			step := b.step(len(s.Steps) + 1)
			step.Example, step.Heading = true, s.heading
			s.Steps = append(s.Steps, step)
			if !s.opts.Plannotator {
				s.warn(s.lineNumber, "indent the line, and it takes no number",
					"the box on line %d is an example inside %s: it keeps number %d and gets no todo", s.lineNumber, s.hiddenIn, step.Number)
			}
		}
	}
}

func (s *scanner) visibleLine(l line) {
	indent, content := cutIndent(l.text)
	above := s.paragraph
	s.paragraph = ""
	if content == "" {
		s.item.wraps = false
		return
	}
	nested := s.item.open && indent >= s.item.indent+2
	opening, isFence := parseFence(l)
	title, level := heading(content)
	isHeading := level > 0
	afterBullet, _, hasBullet := cutBullet(content)
	var b box
	var hasBox bool
	if hasBullet {
		b, hasBox = cutItemBox(trimBlanks(afterBullet))
	} else {
		b, hasBox = cutBox(content)
	}
	isItem := hasBullet && (startsBlank(afterBullet) || hasBox)
	isProse := !isFence && !isHeading && !isItem && !hasBox && !isRule(content) && !interruptsParagraph(content)
	if !hasBox && !nested && isColouredStep(content) {
		s.warn(s.lineNumber, "remove the colour codes", "not a step: a terminal's colour codes stand before the box")
	}

	switch {
	case isProse && s.item.wraps && (nested || !isBoldLine(content) && !hasOtherBullet(content)):
		s.item.wrapped = append(append(s.item.wrapped, ' '), text.Trim(content)...)
	case nested:
		s.item.wraps = false
		s.addDetail(l)
		if isItem && hasBox {
			s.checkNestedBox(b)
		}
	default:
		s.closeItem()
		if !hasBox {
			s.leadIn = leadIn{namesCriteria: (isProse || isItem) && outline.NamesCriteria(content)}
			if isItem {
				s.leadIn.minIndent = indent + 2
			}
		}
		switch {
		case isHeading:
			s.setHeading(level, title)
		case above != "" && isRule(content) && content[0] == '=':
			s.setHeading(1, text.Trim(above))
		case above != "" && isRule(content) && content[0] == '-':
			s.setHeading(2, text.Trim(above))
		case isItem && hasBox:
			s.openItem(l, indent, b)
		case hasBox && b.hasText(), hasOtherBullet(content):
			s.warn(s.lineNumber, boxHint, "not a step: the box needs one of the bullets -, *, +, 1. or 1)")
		case isProse && indent == 0:
			s.paragraph = content
		}
	}

	if isFence {
		s.hiddenUntil, s.hiddenIn = s.fenceEnd(opening, l.next), "a code fence"
	} else if end := s.commentEnd(l); end > 0 {
		s.hiddenUntil, s.hiddenIn, s.item.wraps = end, "an HTML comment", false
	}
}

func (s *scanner) setHeading(level int, title string) {
	s.heading = clean(text.Shorten(title, maxHeading))
	s.openSection(level, s.heading)
}

func (s *scanner) openItem(l line, indent int, b box) {
	state, known := b.state()
	stepText, parted := b.text()
	switch {
	case !known && !parted:
		return // "- [a]b" was never meant as a box
	case !known:
		s.warn(s.lineNumber, boxHint, "not a step: %q is not a box that todosync knows", "["+b.inside+"]")
	case !parted:
		s.warn(s.lineNumber, boxHint, "not a step: a space must follow the box")
	case stepText == "":
		s.warn(s.lineNumber, boxHint, "not a step: the box has no text")
	default:
		end := l.offsetOf(b.after) - 1
		s.item = openItem{open: true, isStep: true, index: len(s.Steps), indent: indent, wraps: true}
		s.Steps = append(s.Steps, Step{
			Item: provider.Item{Number: len(s.Steps) + 1, Text: stepText, State: state, Heading: s.heading, Criterion: s.isCriterion(indent)},
			Line: s.lineNumber,
			mark: mark{span: span{end - len(b.inside), end}, isMarker: b.isMarker},
		})
		if !s.opts.Plannotator {
			s.addToSections(len(s.Steps))
		}
		return
	}
	s.item = openItem{open: true, indent: indent}
}

func (s *scanner) checkNestedBox(b box) {
	if !s.item.isStep || !b.hasText() {
		return
	}
	step := &s.Steps[s.item.index]
	if state, _ := b.state(); state != provider.Done && step.State == provider.Done {
		nestedText, _ := b.text()
		s.warn(s.lineNumber, "tick it, or unindent it to make it a step",
			"%q is open under ticked step %d", text.Shorten(clean(nestedText), 60), step.Number)
	}
}

func (s *scanner) addDetail(l line) {
	if !s.item.isStep {
		return
	}
	if s.item.details.end == 0 {
		s.item.details.start = l.start
	}
	s.item.details.end = l.next
}

func (s *scanner) closeItem() {
	item := s.item
	s.item = openItem{}
	if !item.isStep {
		return
	}
	step := &s.Steps[item.index]
	firstLine := step.Text
	if step.Text = clean(firstLine + string(item.wrapped)); step.Text != firstLine {
		step.Alias = firstLine
	}
	if item.details.end > 0 {
		step.Details = dedent(s.doc[item.details.start:item.details.end])
	}
}

// dedent moves nested lines to the margin, with spaces for indentation.
func dedent(nested string) string {
	margin, _ := cutIndent(nested)
	var out strings.Builder
	out.Grow(len(nested) + 3*strings.Count(nested, "\t") + 1)
	for l := range lines(nested, 0) {
		indent, rest := cutIndent(l.text)
		if rest = strings.TrimRightFunc(rest, text.IsSpace); rest != "" {
			out.WriteString(strings.Repeat(" ", min(max(indent-margin, 0), maxIndent)))
			out.WriteString(rest)
		}
		out.WriteByte('\n')
	}
	return clean(strings.TrimRight(out.String(), "\n"))
}
