package transcript

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/plan"
)

const (
	writeTodos   = "write_todos"
	geminiRewind = "$rewindTo"
	// Gemini CLI writes a message again as it grows, and the later line
	// replaces the earlier. This many are held back in case that happens.
	geminiWindow = 16
)

type geminiState struct {
	Recent []geminiMessage `json:",omitempty"`
}

// A geminiMessage is what one message adds to the state.
type geminiMessage struct {
	ID              string
	Prompt, IsCheck bool      `json:",omitzero"`
	Steps           []int     `json:",omitempty"`
	Rewound         int64     `json:",omitzero"`
	At              time.Time `json:",omitzero"`
	Tools           []string  `json:",omitempty"`
	List            snapshot  `json:",omitzero"`
}

func isGemini(e entry) bool {
	return e.Get("sessionId").Type == gjson.String && (e.Get("projectHash").Exists() || e.Get("startTime").Exists()) ||
		e.Get("type").Str == "gemini"
}

func readGemini(s *state, e entry) {
	if s.ID == "" {
		s.ID = str(e.Result, "sessionId")
	}
	if isGeminiRewind(e) {
		s.Rewound = e.start
	} else if all := e.Get("$set.messages"); all.IsArray() {
		replaceGeminiMessages(s, e, all)
	} else {
		readGeminiMessage(s, e.Result)
	}
}

func isGeminiRewind(e entry) bool { return e.Get(geminiRewind).Type == gjson.String }

func replaceGeminiMessages(s *state, e entry, all gjson.Result) {
	finishGemini(s)
	before := s.Markers.Other
	s.List, s.Markers, s.Run, s.Rewound = snapshot{}, markerLog{}, run{}, e.start
	offset := e.start
	for message := range elements(all) {
		if offset++; !e.undone.contain(offset) {
			readGeminiMessage(s, message)
		}
	}
	finishGemini(s)
	// A marker that is only listed again keeps its key.
	for step, now := range s.Markers.Other {
		if old := before[step]; old.Message == now.Message {
			now.Name = old.Name
			s.Markers.Other[step] = now
		}
	}
}

func readGeminiMessage(s *state, v gjson.Result) {
	m := geminiMessage{ID: str(v, "id"), Rewound: s.Rewound}
	if m.ID == "" {
		return
	}
	switch text := textOf(v.Get("content")); v.Get("type").Str {
	case "user":
		m.Prompt, m.IsCheck = text != "", isCheck(text) // tool results have no text
	case "gemini":
		m.Steps, m.At = plan.Markers(text), timeOf(v)
		for c := range elements(v.Get("toolCalls")) {
			m.Tools = append(m.Tools, str(c, "name"))
			if c.Get("name").Str == writeTodos && c.Get("status").Str == "success" {
				m.List = geminiList(c.Get("args"))
			}
		}
	}
	recent := s.Gemini.Recent
	if i := slices.IndexFunc(recent, func(old geminiMessage) bool { return old.ID == m.ID }); i >= 0 {
		m.Rewound = recent[i].Rewound
		recent[i] = m
		return
	}
	if len(recent) >= geminiWindow {
		recent[0].replay(s)
	}
	s.Gemini.Recent = keepLast(append(recent, m), geminiWindow)
}

func geminiList(args gjson.Result) snapshot {
	return snapshot{Tool: writeTodos, Shape: shapeTodos, Title: "description", JSON: args.Get("todos").Raw}
}

func (m geminiMessage) replay(s *state) {
	if m.Prompt {
		s.Run.begin(m.IsCheck)
	}
	s.markCounted(m.Steps, m.Rewound, m.ID, m.At)
	for _, tool := range m.Tools {
		s.Run.call(m.ID, tool)
	}
	if m.List.Shape != shapeNone {
		s.List = m.List
	}
}

func finishGemini(s *state) {
	for _, m := range s.Gemini.Recent {
		m.replay(s)
	}
	s.Gemini.Recent = nil
}

func pendingGemini(s *state, c call, response gjson.Result) bool {
	if c.Tool == writeTodos && response.Get("error").Type != gjson.Null {
		return true
	}
	s.List = geminiList(c.input())
	return c.Tool == writeTodos && s.List.readable()
}

// geminiBranch finds the messages that were rewound. The nth message of a line
// that lists them all is taken to start n bytes into it.
func geminiBranch(in *jsonLines, at position) (branch, error) {
	if found, err := rewound(in, at, geminiRewind, isGeminiRewind); !found {
		return branch{resumes: true}, err
	}
	starts := map[string]int64{} // of the messages that are rewound to; 0 until seen
	err := in.entries(func(e entry) {
		if isGeminiRewind(e) {
			starts[str(e.Result, geminiRewind)] = 0
		}
	})
	if err != nil {
		return branch{}, err
	}
	var undone spans
	history := at.first.start + 1 // where the current list of messages starts
	isLive := func(start int64) bool { return start >= history && !undone.contain(start) }
	see := func(message gjson.Result, offset int64) {
		id := str(message, "id")
		if start, wanted := starts[id]; wanted && !isLive(start) {
			starts[id] = offset
		}
	}
	err = in.entries(func(e entry) {
		if isGeminiRewind(e) {
			start := starts[str(e.Result, geminiRewind)]
			if !isLive(start) {
				start = history
			}
			undone = undone.add(start, e.start)
		} else if all := e.Get("$set.messages"); all.IsArray() {
			history = e.start + 1
			for i, message := range all.Array() {
				see(message, history+int64(i))
			}
		} else {
			see(e.Result, e.start)
		}
	})
	return branch{undone: undone}, err
}
