package codex

import (
	"github.com/todosync/todosync/internal/transcript"
)

// An execReader reads the output of "codex exec --json".
type execReader struct{}

func recogniseExec(e transcript.Entry) bool {
	switch e.Get("type").Str {
	case "thread.started", "turn.started", "item.started", "item.updated", "item.completed":
		return true
	}
	return false
}

func (*execReader) Read(s *transcript.State, e transcript.Entry) {
	switch e.Get("type").Str {
	case "thread.started":
		if s.ID == "" {
			s.ID = transcript.Str(e.Result, "thread_id")
		}
	case "turn.started":
		s.Run.Begin(false)
		s.BeginTurn(nil, e.Time())
	case "item.started", "item.updated", "item.completed":
		item := e.Get("item")
		switch item.Get("type").Str {
		case "todo_list":
			s.List = transcript.RawList{Tool: updatePlan, Shape: transcript.ShapeTodos, Title: "text", JSON: item.Get("items").Raw}
		case "agent_message":
			// A resumed thread numbers its items from 0 again, so the text is part of the name.
			text := item.Get("text")
			s.MarkNamed(transcript.Message{Markers: transcript.MarkersIn(text), At: e.Time()}, s.Run.Number, item.Get("id").Str, transcript.TextOf(text))
		}
	}
}
