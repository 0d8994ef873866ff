package transcript

import (
	"time"

	"github.com/todosync/todosync/plan"
)

func isCodexExec(e entry) bool {
	switch e.Get("type").Str {
	case "thread.started", "turn.started", "item.started", "item.updated", "item.completed":
		return true
	}
	return false
}

func readCodexExec(s *state, e entry) {
	switch e.Get("type").Str {
	case "thread.started":
		if s.ID == "" {
			s.ID = str(e.Result, "thread_id")
		}
	case "turn.started":
		s.Run.begin(false)
	case "item.started", "item.updated", "item.completed":
		item := e.Get("item")
		switch item.Get("type").Str {
		case "todo_list":
			s.List = snapshot{Tool: updatePlan, Shape: shapeTodos, Title: "text", JSON: item.Get("items").Raw}
		case "agent_message":
			// A resumed thread numbers its items from 0 again, so the text is part of the name.
			text := item.Get("text").Str
			s.markNamed(plan.Markers(text), time.Time{}, s.Run.Number, item.Get("id").Str, text)
		}
	}
}
