package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/adrg/frontmatter"
	"go.yaml.in/yaml/v3"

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
	todosYAML := p.file.Text[block.start:block.end]
	if todosYAML == "" {
		return nil
	}
	if strings.Count(todosYAML, "content:") > MaxSteps {
		return errTooManySteps
	}
	if countYAMLValues(todosYAML) > maxYAMLValues {
		return problem.New("the todos in the front matter of %s are over the limit of 500,000 values", p.opts.Name).Hint(splitHint)
	}
	// YAML would take the last three of these characters for line ends.
	spaces := strings.NewReplacer("\u00A0", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")
	// Blank lines stand for the other keys, so that errors name the right line.
	document := "---\n" + strings.Repeat("\n", firstLine-1) + spaces.Replace(text.WithLF(todosYAML)) + "---\n"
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
	reader := cursorReader{Plan: &Plan{opts: p.opts, file: p.file}, reached: position{block.start, firstLine, 1}}
	for _, todo := range todos {
		reader.add(todo)
	}
	if len(reader.Steps) > 0 {
		p.Steps, p.substeps, p.Sections, p.Warnings = reader.Steps, nil, nil, nil
	}
	p.Warnings = append(p.Warnings, reader.Warnings...)
	return nil
}

// findTodos returns the lines of the todos key. Only those are parsed, since
// Cursor leaves text in other keys unquoted that is not valid YAML.
func findTodos(front string) (block span, firstLine int) {
	number := 0
	for l := range lines(front, 0) {
		number++
		// An indented line, a list item, a comment and a closing bracket begin no key.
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
func countYAMLValues(s string) (count int) {
	for i := range len(s) {
		switch s[i] {
		case ',', '[', '{', ':':
			count++
		case '-', '?':
			if i+1 == len(s) || s[i+1] <= ' ' || s[i+1] >= utf8.RuneSelf {
				count++
			}
		}
	}
	return count
}

// A cursorReader fills a Plan of its own, since the Markdown checklist is kept if no todo turns out to be a step.
type cursorReader struct {
	*Plan
	reached position
}

func (r *cursorReader) add(todo *yaml.Node) {
	fields := map[string]*yaml.Node{}
	for i := 0; todo.Kind == yaml.MappingNode && i+1 < len(todo.Content); i += 2 {
		fields[strings.ToLower(todo.Content[i].Value)] = todo.Content[i+1]
	}
	content := fields["content"]
	if content == nil || content.Kind != yaml.ScalarNode || text.Trim(content.Value) == "" {
		r.warnOf(TopicNearMiss, todo.Line, `give it a "content"`, "not a step: this todo has no content")
		return
	}
	first, details, _ := strings.Cut(text.Trim(content.Value), "\n\n")
	step := Step{Line: todo.Line, Item: provider.Item{
		Number: len(r.Steps) + 1, State: provider.Open,
		Text: clean(strings.ReplaceAll(first, "\n", " ")), Details: clean(details),
	}}
	if id := fields["id"]; id != nil {
		step.Key = id.Value
	}
	if status := fields["status"]; status != nil {
		step.State, step.mark = r.state(status), r.statusMark(status)
	} else {
		step.mark = r.missingStatusMark(todo)
	}
	r.Steps = append(r.Steps, step)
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
		r.warn(status.Line, "use pending, in_progress, completed or cancelled", `unknown status "%s" is taken for pending`, text.Shorten(status.Value, 40))
	}
	return provider.Open
}
