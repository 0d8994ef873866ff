package plan

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A position is a byte offset into the plan, with the line and column that YAML gives it.
type position struct{ offset, line, column int }

// offset finds a node in the plan's text. Nodes must be asked for in order.
func (r *cursorReader) offset(node *yaml.Node) int {
	at := &r.reached
	if at.line < node.Line {
		for l := range lines(r.file.Text, at.offset) {
			*at = position{l.next, at.line + 1, 1}
			if at.line == node.Line {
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
