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

// readCursorTodos replaces the steps with the front matter's todos, if it has any.
func (p *Plan) readCursorTodos(front span) error {
	source := p.file.Text[:front.end]
	if !strings.Contains(source, "todos") {
		return nil
	}
	if strings.Count(source, "content:") > MaxSteps {
		return errTooManySteps
	}
	document, starts := todosOnly(source)
	var header struct{ Todos yaml.Node }
	format := frontmatter.NewFormat("---", "---", yaml.Unmarshal)
	if _, err := frontmatter.Parse(strings.NewReader(document), &header, format); err != nil {
		return problem.New("cannot read the todos in the front matter of %s: %s", p.opts.Name, strings.Join(strings.Fields(err.Error()), " ")).
			Hint("correct the YAML: indent with spaces, and quote text that holds a colon")
	}
	if header.Todos.Kind != yaml.SequenceNode {
		return nil
	}
	reader := cursorReader{Plan: p, lineStarts: starts}
	for _, todo := range header.Todos.Content {
		reader.add(todo)
	}
	if len(reader.steps) > MaxSteps {
		return errTooManySteps
	}
	if len(reader.steps) > 0 {
		p.Steps, p.Warnings = reader.steps, reader.warnings
	}
	return nil
}

// todosOnly returns front matter in which every key but todos is blanked, since
// Cursor leaves text unquoted that is not valid YAML. Lines keep their numbers
// and columns; starts holds their offsets in source.
func todosOnly(source string) (document string, starts []int) {
	// YAML would take the last three for line ends.
	spaces := strings.NewReplacer("\u00A0", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")
	var out strings.Builder
	out.WriteString("---\n")
	inTodos := false
	for l := range lines(source, 0) {
		starts = append(starts, l.start)
		if !startsBlank(l.text) && strings.IndexByte("-#]", l.text[0]) < 0 || strings.HasPrefix(l.text, "---") {
			key, _, _ := strings.Cut(l.text, ":")
			inTodos = strings.Trim(key, `"' `) == "todos"
		}
		if inTodos {
			out.WriteString(spaces.Replace(l.text))
		}
		out.WriteByte('\n')
	}
	return out.String() + "---\n", starts
}

type cursorReader struct {
	*Plan
	lineStarts []int
	steps      []Step
	warnings   []provider.Warning
}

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

func (r *cursorReader) offset(node *yaml.Node) int {
	offset := r.lineStarts[min(node.Line, len(r.lineStarts))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(r.file.Text[offset:])
		offset += size
	}
	return offset
}

func (r *cursorReader) statusMark(status *yaml.Node) mark {
	start := r.offset(status)
	if status.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
		start++
	}
	m := mark{span: span{start, start + len(status.Value)}, isStatus: true}
	if status.Kind != yaml.ScalarNode || start > len(r.file.Text) || !strings.HasPrefix(r.file.Text[start:], status.Value) {
		return mark{} // an alias, a block or an escape: the value is not there to replace
	}
	if status.Value == "" && status.Style == 0 {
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
