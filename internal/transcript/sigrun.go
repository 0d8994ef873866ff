package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

func isSigrun(e entry) bool {
	return e.Get("kind").Type == gjson.String && e.Get("id").Type == gjson.Number && e.Get("conversationId").Type == gjson.Number
}

func readSigrun(s *state, e entry) {
	if !isSigrun(e) {
		return
	}
	// Conversation ids are small numbers that every store hands out, and a
	// fork's export begins with its parent's entries.
	s.ID = strings.Join([]string{formatSigrun, s.Origin, e.Get("conversationId").Raw}, "-")
	message := e.Get("model.0")
	switch e.Get("kind").Str {
	case "pi.reset":
		if s.List.Shape != shapeNone {
			emptied := s.List
			emptied.JSON = "[]"
			s.setNumbered(emptied)
		}
		s.Markers = markerLog{}
		s.Run.begin(false)
	case "pi.tool-result":
		tasks, ok := numberedList(message.Get("details"), "tasks", "subject")
		if ok && message.Get("role").Str == "toolResult" && message.Get("toolName").Str == piTool && message.Get("isError").Type == gjson.False {
			s.setNumbered(tasks)
		}
	case "pi.user", "pi.assistant", "pi.system":
		readPiMessage(s, e, message, s.Origin+" "+e.Get("id").Raw)
	}
}
