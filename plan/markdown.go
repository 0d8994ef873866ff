package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/outline"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// These limits keep the parsed steps from taking far more memory than the file.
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
	boxes []plannotatorBox // plannotator's boxes that hiddenLine has not passed yet

	lineNumber     int
	hiddenUntil    int    // the offset at which the open fence, comment or front matter ends
	hiddenIn       string // which of the three it is, for warnings
	heading        string
	headings       []openHeading
	paragraph      string // the previous line, if an underline would make it a heading
	paragraphStart int
	leadIn         leadIn
	item           openItem
	sectionText    openSectionText
	// underHeading is true until a line with text follows a heading.
	underHeading bool

	// tags holds the X of each "[X]" in the texts of the steps before tagsReadUntil.
	tags          [utf8.RuneSelf]bool
	tagsReadUntil int
	backticked    []backtickedBox
}

// An openItem is the checkbox item whose lines are being read.
type openItem struct {
	open    bool
	isStep  bool // false for a near miss, which still holds what is nested under it
	index   int
	indent  int
	wraps   bool // its first paragraph has not ended
	details span
	end     int // of its last line
	// opensSection is true if it is the first thing under its heading.
	opensSection bool

	substeps     []openSubstep // outermost first
	substepWraps bool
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
		if len(p.Steps) > MaxSteps || len(p.substeps) > MaxSteps {
			return errTooManySteps
		}
	}
	s.closeItem()
	s.endSectionText(len(s.doc))
	s.checkBackticked()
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
		s.item.wraps, s.item.substepWraps = false, false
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
	var itemBox *box
	if isItem && hasBox {
		itemBox = &b
	} else {
		s.checkOtherLine(content)
	}
	underHeading := s.underHeading
	s.underHeading = false

	switch {
	case isProse && s.item.wraps && (nested || !isBoldLine(content) && !hasOtherBullet(content)):
		s.Steps[s.item.index].textSpan.end = textEnd(l)
		s.item.end = l.next
	case nested:
		s.item.wraps = false
		s.addDetail(l)
		s.nestedLine(l, indent, itemBox, isProse)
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
			s.setHeading(level, title, l.start)
		case above != "" && isRule(content) && content[0] == '=':
			s.setHeading(1, text.Trim(above), s.paragraphStart)
		case above != "" && isRule(content) && content[0] == '-':
			s.setHeading(2, text.Trim(above), s.paragraphStart)
		case itemBox != nil:
			s.openItem(l, indent, b, underHeading)
		case isProse && indent == 0:
			s.paragraph, s.paragraphStart = content, l.start
		}
	}

	if isFence {
		s.hiddenUntil, s.hiddenIn = s.fenceEnd(opening, l.next), "a code fence"
	} else if end := s.commentEnd(l); end > 0 {
		s.hiddenUntil, s.hiddenIn = end, "an HTML comment"
		s.item.wraps, s.item.substepWraps = false, false
	}
}

func (s *scanner) setHeading(level int, title string, at int) {
	s.heading, s.underHeading = clean(text.Shorten(title, maxHeading)), true
	s.openSection(level, s.heading, at)
}

func (s *scanner) openItem(l line, indent int, b box, opensSection bool) {
	_, known := b.state()
	if _, parted := b.text(); !known && !parted {
		return // "- [a]b" was never meant as a box
	}
	s.item = openItem{open: true, indent: indent}
	if !s.checkBox(b, false) {
		return
	}
	s.endSectionText(l.start)
	s.item = openItem{open: true, isStep: true, index: len(s.Steps), indent: indent, wraps: true, end: l.next, opensSection: opensSection}
	step := s.newStep(l, b)
	step.Number, step.Heading, step.Criterion = len(s.Steps)+1, s.heading, s.isCriterion(indent)
	s.Steps = append(s.Steps, step)
	if !s.opts.Plannotator {
		s.addToSections(len(s.Steps))
	}
}

// newStep returns a step or a sub-step as far as its first line tells.
func (s *scanner) newStep(l line, b box) Step {
	state, _ := b.state()
	firstLine, _ := b.text()
	end := l.offsetOf(b.after) - 1
	return Step{
		Item:     provider.Item{Text: firstLine, State: state, Optional: strings.HasPrefix(b.after, "*")},
		Line:     s.lineNumber,
		mark:     mark{span: span{end - len(b.inside), end}, isMarker: b.isMarker},
		textSpan: span{textEnd(l) - len(firstLine), textEnd(l)},
	}
}

func (s *scanner) addDetail(l line) {
	if !s.item.isStep {
		return
	}
	if s.item.details.end == 0 {
		s.item.details.start = l.start
	}
	s.item.details.end, s.item.end = l.next, l.next
}

func (s *scanner) closeItem() {
	item := s.item
	s.item = openItem{}
	if !item.isStep {
		return
	}
	step := &s.Steps[item.index]
	firstLine := step.Text
	step.Text = unwrap(s.doc[step.textSpan.start:step.textSpan.end])
	if step.Text != firstLine {
		step.Alias = firstLine
	}
	if item.details.end > 0 {
		margin, _ := cutIndent(s.doc[item.details.start:])
		step.Details = dedent(s.doc[item.details.start:item.details.end], margin)
	}
	step.readStrike()
	if item.opensSection && step.Text == step.Heading {
		s.sectionText = openSectionText{s.headings[len(s.headings)-1].level, item.index, item.end}
	}
}

// dedent moves nested lines to the margin, with spaces for indentation.
func dedent(nested string, margin int) string {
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
