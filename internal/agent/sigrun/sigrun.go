// Package sigrun reads the conversations that sigrun exports. They hold pi's messages.
package sigrun

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/transcript"
)

// Name is the agent's name, by which users know it too.
const Name = "sigrun"

// Format is an exported conversation.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Name}, Recognise: recognise, NewReader: func() transcript.Reader { return &reader{} }, Portable: true,
	}
}

type reader struct{}

func recognise(e transcript.Entry) bool {
	return e.Get("kind").Type == gjson.String && e.Get("id").Type == gjson.Number && e.Get("conversationId").Type == gjson.Number
}

func (*reader) Read(s *transcript.State, e transcript.Entry) {
	if !recognise(e) {
		return
	}
	// Conversation ids are small numbers that every store hands out, and a
	// fork's export begins with its parent's entries.
	s.ID = strings.Join([]string{Name, s.Origin, e.Get("conversationId").Raw}, "-")
	message := e.Get("model.0")
	switch e.Get("kind").Str {
	case "pi.reset":
		if s.List.Shape != transcript.ShapeNone {
			emptied := s.List
			emptied.JSON = "[]"
			pi.SetNumbered(s, emptied)
		}
		s.ForgetMessages()
		s.Run.Begin(false)
	case "pi.tool-result":
		tasks, ok := pi.NumberedList(message.Get("details"), "tasks", "subject")
		if ok && message.Get("role").Str == "toolResult" && message.Get("toolName").Str == pi.TodoTool && message.Get("isError").Type == gjson.False {
			pi.SetNumbered(s, tasks)
		}
	case "pi.user", "pi.assistant", "pi.system":
		pi.ReadMessage(s, e, message, func(e transcript.Entry) string { return s.Origin + " " + e.Get("id").Raw })
	}
}
