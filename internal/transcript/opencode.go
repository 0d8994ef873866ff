package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/todosync/todosync/plan"
)

// An export reaches this reader as its header and then one entry a message.
func isOpenCode(e entry) bool {
	info := e.Get("info")
	return strings.HasPrefix(info.Get("id").Str, "ses") || info.Get("id").Exists() && info.Get("directory").Exists() ||
		info.Get("role").Exists() && e.Get("parts").IsArray()
}

func readOpenCode(s *state, e entry) {
	parts := e.Get("parts")
	if !parts.Exists() {
		parts = e.Get("content")
	}
	role := firstStr(e.Result, "info.role", "role", "type")
	switch role {
	case "":
		s.ID, s.Cwd = cmp.Or(s.ID, str(e.Result, "info.id")), cmp.Or(s.Cwd, str(e.Result, "info.directory"))
	case "user":
		s.prompt(textOf(parts))
	case "assistant":
		name := messageName(firstStr(e.Result, "info.id", "id"), e)
		s.markNamed(plan.Markers(textOf(parts)), time.Time{}, name)
		for part := range elements(parts) {
			if part.Get("type").Str != "tool" {
				continue
			}
			tool := firstStr(part, "tool", "name")
			s.Run.call(name, tool)
			if tool == "todowrite" && part.Get("state.status").Str == "completed" {
				todos := cmp.Or(part.Get("state.input.todos").Raw, part.Get("state.metadata.todos").Raw)
				s.List = snapshot{Tool: tool, Shape: shapeTodos, Title: "content", JSON: todos}
			}
		}
	}
}
