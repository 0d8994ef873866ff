package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/adrg/frontmatter"
	"go.yaml.in/yaml/v3"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// maxYAMLValues is ample for MaxSteps todos. The parser needs some hundred bytes
// for each value, however short, so a file of commas could take gigabytes.
const maxYAMLValues = 10 * MaxSteps

// readCursorTodos replaces the steps with the front matter's todos, if it has any.
func (p *Plan) readCursorTodos(front span) error {
	block, firstLine := findTodos(p.file.Text[:front.end])
	source := p.file.Text[block.start:block.end]
	if source == "" {
		return nil
	}
	if strings.Count(source, "content:") > MaxSteps {
		return errTooManySteps
	}
	if countYAMLValues(source) > maxYAMLValues {
		return problem.New("the todos in the front matter of %s are over the limit of 500,000 values", p.opts.Name).Hint(splitHint)
	}
	// Blank lines stand for the other keys, so that errors name the right line.
	// YAML would take the last three of these characters for line ends.
	spaces := strings.NewReplacer("\u00A0", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")
	document := "---\n" + strings.Repeat("\n", firstLine-1) + spaces.Replace(text.WithLF(source)) + "---\n"
	var root yaml.Node
	if _, err := frontmatter.Parse(strings.NewReader(document), &root, frontmatter.NewFormat("---", "---", yaml.Unmarshal)); err != nil {
		return problem.New("cannot read the todos in the front matter of %s: %s", p.opts.Name, strings.Join(strings.Fields(err.Error()), " ")).
			Hint("correct the YAML: indent with spaces, and quote text that holds a colon")
	}
	if len(root.Content) == 0 || len(root.Content[0].Content) < 2 || root.Content[0].Content[1].Kind != yaml.SequenceNode {
		return nil
	}
	todos := root.Content[0].Content[1].Content
	if len(todos) > MaxSteps {
		return errTooManySteps
	}
	reader := cursorReader{Plan: p, reached: position{block.start, firstLine, 1}}
	for _, todo := range todos {
		reader.add(todo)
	}
	if len(reader.steps) > 0 {
		p.Steps, p.Warnings = reader.steps, nil
	}
	p.Warnings = append(p.Warnings, reader.warnings...)
	return nil
}

// findTodos returns the lines of the todos key. Only those are parsed, since
// Cursor leaves text in other keys unquoted that is not valid YAML.
func findTodos(front string) (block span, firstLine int) {
	number := 0
	for l := range lines(front, 0) {
		number++
		if startsBlank(l.text) || strings.IndexByte("-#]", l.text[0]) >= 0 && !strings.HasPrefix(l.text, "---") {
			continue
		}
		if firstLine > 0 {
			return span{block.start, l.start}, firstLine
		}
		if key, _, found := strings.Cut(l.text, ":"); found && strings.EqualFold(strings.Trim(key, `"' `), "todos") {
			block.start, firstLine = l.start, number
		}
	}
	return span{}, 0
}

// countYAMLValues counts the punctuation that can begin a value.
func countYAMLValues(source string) (count int) {
	for i := range len(source) {
		switch source[i] {
		case ',', '[', '{', ':':
			count++
		case '-', '?':
			if i+1 == len(source) || source[i+1] <= ' ' || source[i+1] >= utf8.RuneSelf {
				count++
			}
		}
	}
	return count
}

type cursorReader struct {
	*Plan
	reached  position
	steps    []Step
	warnings []provider.Warning
}

// A position is an offset into the plan, and YAML's name for it.
type position struct{ offset, line, column int }

func (r *cursorReader) add(todo *yaml.Node) {
	fields := map[string]*yaml.Node{}
	for i := 0; todo.Kind == yaml.MappingNode && i+1 < len(todo.Content); i += 2 {
		fields[strings.ToLower(todo.Content[i].Value)] = todo.Content[i+1]
	}
	content := fields["content"]
	if content == nil || content.Kind != yaml.ScalarNode || text.Trim(content.Value) == "" {
		r.warnAt(todo, `give it a "content"`, "not a step: this todo has no content")
		return
	}
	first, details, _ := strings.Cut(text.Trim(content.Value), "\n\n")
	step := Step{Line: todo.Line, Item: provider.Item{
		Number: len(r.steps) + 1, State: provider.Open,
		Text: clean(strings.ReplaceAll(first, "\n", " ")), Details: clean(details),
	}}
	step.Label, _ = match.CutLabel(step.Text)
	if id := fields["id"]; id != nil {
		step.Key = id.Value
	}
	if status := fields["status"]; status != nil {
		step.State, step.mark = r.state(status), r.statusMark(status)
	} else {
		step.mark = r.missingStatusMark(todo)
	}
	r.steps = append(r.steps, step)
}

func (r *cursorReader) state(status *yaml.Node) provider.State {
	switch strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(status.Value)) {
	case "completed", "complete", "done":
		return provider.Done
	case "in_progress":
		return provider.Active
	case "cancelled", "canceled":
		return provider.Dropped
	case "pending", "":
	default:
		r.warnAt(status, "use pending, in_progress, completed or cancelled", "unknown status \""+text.Shorten(status.Value, 40)+"\" is taken for pending")
	}
	return provider.Open
}

func (r *cursorReader) warnAt(node *yaml.Node, hint, message string) {
	if len(r.warnings) < maxWarnings {
		r.warnings = append(r.warnings, provider.Warning{File: r.opts.Name, Line: node.Line, Message: message, Hint: hint})
	}
}

// offset finds a node in the plan's text. Nodes must be asked for in order.
func (r *cursorReader) offset(node *yaml.Node) int {
	at := &r.reached
	if at.line < node.Line {
		for l := range lines(r.file.Text, at.offset) {
			if *at = (position{l.next, at.line + 1, 1}); at.line == node.Line {
				break
			}
		}
	}
	for ; at.column < node.Column; at.column++ {
		_, size := utf8.DecodeRuneInString(r.file.Text[at.offset:])
		at.offset += size
	}
	return at.offset
}

func (r *cursorReader) statusMark(status *yaml.Node) mark {
	start := r.offset(status)
	if status.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
		start++
	}
	m := mark{span: span{start, start + len(status.Value)}, isStatus: true}
	isPlain := status.Style&^(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0 && status.Anchor == ""
	if status.Kind != yaml.ScalarNode || !isPlain || start > len(r.file.Text) || !strings.HasPrefix(r.file.Text[start:], status.Value) {
		return mark{} // an alias, a block or an escape: the value is not there to replace
	}
	if status.Value == "" && status.Style == 0 {
		if !strings.HasSuffix(r.file.Text[:start], ":") {
			return mark{}
		}
		m.before = " "
	}
	return m
}

// missingStatusMark inserts a status as the todo's first key.
func (r *cursorReader) missingStatusMark(todo *yaml.Node) mark {
	firstKey := todo.Content[0]
	start := r.offset(firstKey)
	m := mark{span: span{start, start}, isStatus: true, before: "status: ", after: ", "}
	if todo.Style&yaml.FlowStyle == 0 {
		for l := range lines(r.file.Text, start) {
			m.after = r.file.Text[l.start+len(l.text):l.next] + strings.Repeat(" ", firstKey.Column-1)
			break
		}
	}
	return m
}
