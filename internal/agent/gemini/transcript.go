package gemini

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const (
	writeTodos = "write_todos"
	rewind     = "$rewindTo"
	// Gemini CLI writes a message again as it grows, and the later line
	// replaces the earlier. This many are held back in case that happens.
	window = 16
)

// Compression appends a line that sets the session's id, a summary in the
// user's name, this acknowledgement, and copies of the messages that it keeps.
const (
	acknowledgement      = "Got it. Thanks for the additional context!"
	acknowledgementPlace = 3
)

type reader struct {
	Recent []message `json:",omitempty"`
	// AfterID is 1 at a line that sets the session's id, and goes up with each
	// new message until it is past acknowledgementPlace.
	AfterID int `json:",omitzero"`
	// Copying is true from a compression's summary to the end of its copies.
	Copying bool `json:",omitzero"`
}

// A message is what one message adds to the state.
type message struct {
	transcript.Message
	BeginsRun, BeginsTurn, IsCheck bool               `json:",omitzero"`
	IsSummary                      bool               `json:",omitzero"`
	Paths                          []string           `json:",omitempty"`
	Tools                          []string           `json:",omitempty"`
	List                           transcript.RawList `json:",omitzero"`
}

func recognise(e transcript.Entry) bool {
	return e.Get("sessionId").Type == gjson.String && (e.Get("projectHash").Exists() || e.Get("startTime").Exists()) ||
		e.Get("type").Str == "gemini"
}

func (r *reader) Read(s *transcript.State, e transcript.Entry) {
	if s.ID == "" {
		s.ID, s.IsSubagent = transcript.Str(e.Result, "sessionId"), e.Get("kind").Str == "subagent"
	}
	if id := transcript.Str(e.Result, "id"); id != "" {
		r.readMessage(s, id, e.Result)
	} else if isRewind(e) {
		s.Rewound, r.Copying = e.Start, false
	} else if all := e.Get("$set.messages"); all.IsArray() {
		r.replaceMessages(s, e, all)
	} else if e.Get("$set.sessionId").Exists() {
		r.AfterID, r.Copying = 1, false
	} else if r.Copying && e.Get("$patch.removeIds").Exists() {
		r.Copying = false // the originals stay as they are, since only they hold the list
	}
}

func isRewind(e transcript.Entry) bool { return e.Get(rewind).Type == gjson.String }

func (r *reader) replaceMessages(s *transcript.State, e transcript.Entry, all gjson.Result) {
	r.Finish(s)
	s.Rewound, r.Copying = e.Start, false
	s.Relist(func() {
		offset := e.Start
		for v := range transcript.Elements(all) {
			offset++
			if id := transcript.Str(v, "id"); id != "" && !e.Undone.Contain(offset) {
				r.readMessage(s, id, v)
			}
		}
		r.Finish(s)
	})
	r.Copying = false
}

func (r *reader) readMessage(s *transcript.State, id string, v gjson.Result) {
	m := message{Message: transcript.Message{ID: id, Rewound: s.Rewound}}
	earlier := slices.IndexFunc(r.Recent, func(old message) bool { return old.ID == id })
	if earlier < 0 && r.AfterID > 0 {
		r.AfterID = min(r.AfterID+1, acknowledgementPlace+1)
	}
	switch v.Get("type").Str {
	case "user":
		r.readUser(&m, v)
	case "gemini":
		r.readModel(&m, v, earlier < 0 || r.Recent[earlier].IsCopy)
	}
	if earlier >= 0 {
		m.Rewound, m.IsCopy = r.Recent[earlier].Rewound, r.Recent[earlier].IsCopy && m.IsCopy
		r.Recent[earlier] = m
		return
	}
	if len(r.Recent) >= window {
		r.Recent[0].replay(s)
		r.Recent = slices.Delete(r.Recent, 0, 1)
	}
	r.Recent = append(r.Recent, m)
}

func (r *reader) readUser(m *message, v gjson.Result) {
	text := transcript.TextOf(v.Get("content"))
	if text == "" { // a tool's result
		return
	}
	m.IsSummary = !r.Copying && strings.HasPrefix(strings.TrimSpace(text), "<state_snapshot>")
	r.Copying = r.Copying || m.IsSummary
	m.BeginsRun, m.IsCheck, m.IsCopy = true, transcript.IsCheck(text), r.Copying
	// The files that a prompt names with @ are attached to it.
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	if prompt, ok := transcript.WithoutElements(text, "session_context", "hook_context"); ok && !m.IsCheck {
		m.BeginsTurn, m.Paths, m.At = true, transcript.MentionedPaths(prompt), transcript.TimeOf(v.Get("timestamp"))
	}
}

func (r *reader) readModel(m *message, v gjson.Result, mayBeCopy bool) {
	content, calls := v.Get("content"), v.Get("toolCalls")
	if m.Markers = transcript.MarkersIn(content); len(m.Markers) > 0 {
		m.At = transcript.TimeOf(v.Get("timestamp"))
	}
	for c := range transcript.Elements(calls) {
		m.Tools = append(m.Tools, transcript.Str(c, "name"))
		if c.Get("name").Str == writeTodos && c.Get("status").Str == "success" {
			m.List = listOf(c.Get("args"))
		}
	}

	acknowledges := strings.Contains(content.Raw, acknowledgement) && transcript.TextOf(content) == acknowledgement
	m.IsCopy = mayBeCopy && (content.IsArray() || acknowledges) && !calls.Exists() && !v.Get("model").Exists()
	switch last := len(r.Recent) - 1; {
	case !m.IsCopy:
		r.Copying = false
	case !r.Copying && (acknowledges || r.AfterID == acknowledgementPlace):
		// Only now is it clear that the message before this one was a summary.
		if r.Copying = true; last >= 0 && r.Recent[last].BeginsRun {
			r.Recent[last].IsCopy, r.Recent[last].IsSummary = true, true
		}
	}
}

func listOf(args gjson.Result) transcript.RawList {
	return transcript.RawList{Tool: writeTodos, Shape: transcript.ShapeTodos, Title: "description", JSON: args.Get("todos").Raw}
}

func (m *message) replay(s *transcript.State) {
	if m.IsSummary {
		s.Compactions++
	}
	if m.BeginsRun && !m.IsCopy {
		s.Run.Begin(m.IsCheck)
	}
	if m.BeginsTurn && !m.IsCopy {
		s.BeginTurn(m.Paths, m.At)
	}
	if len(m.Markers) > 0 {
		s.MarkCounted(m.Message)
	}
	for _, tool := range m.Tools {
		s.Run.Call(m.ID, tool)
	}
	if m.List.Shape != transcript.ShapeNone {
		s.List = m.List
	}
}

// Finish replays the messages that were held back.
func (r *reader) Finish(s *transcript.State) {
	for _, m := range r.Recent {
		m.replay(s)
	}
	r.Recent = nil
}

// ReadCall replays a call that a hook reports.
func (r *reader) ReadCall(s *transcript.State, c transcript.ToolCall, response gjson.Result) bool {
	if c.Tool == writeTodos && response.Get("error").Type != gjson.Null {
		return true
	}
	s.List = listOf(c.Arguments())
	return c.Tool == writeTodos && s.List.Readable()
}

// findBranch finds the messages that were rewound. The nth message of a line
// that lists them all is taken to start n bytes into it.
func findBranch(in *transcript.Lines, at transcript.Position) (transcript.Branch, error) {
	if found, err := transcript.Rewound(in, at, rewind, isRewind); !found {
		return transcript.Branch{Resumes: true}, err
	}
	starts := map[string]int64{} // of the messages that are rewound to; 0 until seen
	err := in.Entries(func(e transcript.Entry) {
		if isRewind(e) {
			starts[transcript.Str(e.Result, rewind)] = 0
		}
	})
	if err != nil {
		return transcript.Branch{}, err
	}
	var undone transcript.Spans
	history := at.First.Start + 1 // where the current list of messages starts
	isLive := func(start int64) bool { return start >= history && !undone.Contain(start) }
	see := func(v gjson.Result, offset int64) {
		id := transcript.Str(v, "id")
		if start, wanted := starts[id]; wanted && !isLive(start) {
			starts[id] = offset
		}
	}
	err = in.Entries(func(e transcript.Entry) {
		if isRewind(e) {
			start := starts[transcript.Str(e.Result, rewind)]
			if !isLive(start) {
				start = history
			}
			undone = undone.Add(start, e.Start)
		} else if all := e.Get("$set.messages"); all.IsArray() {
			history = e.Start + 1
			for i, v := range all.Array() {
				see(v, history+int64(i))
			}
		} else {
			see(e.Result, e.Start)
		}
	})
	return transcript.Branch{Undone: undone}, err
}
