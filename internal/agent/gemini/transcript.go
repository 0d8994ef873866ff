package gemini

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const (
	rewind = "$rewindTo"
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
	// AfterID counts towards the place of a compression's acknowledgement. It is 1 at a line that
	// sets the session's id, and goes up with each new message until it is past acknowledgementPlace.
	AfterID int `json:",omitzero"`
	// Copying is true from a compression's summary to the end of its copies.
	Copying bool `json:",omitzero"`
	// IsReloaded is true from a resume or a rewind to the model's next message.
	IsReloaded bool `json:",omitzero"`
	// Tracked holds the task tracker's tasks.
	Tracked []transcript.Task `json:",omitempty"`

	// newest is the newest message of the user or the model, once the held ones are replayed.
	newest message
}

// A message is what one message adds to the state.
type message struct {
	transcript.Message
	BeginsRun, BeginsTurn, IsCheck bool     `json:",omitzero"`
	IsSummary                      bool     `json:",omitzero"`
	Paths                          []string `json:",omitempty"`
	// Ending is the end of what the model said.
	Ending string `json:",omitzero"`
	// IsNotice is true for a line that only the user is shown.
	IsNotice bool `json:",omitzero"`
	calls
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
		s.Rewound = e.Start
		r.Copying, r.IsReloaded = false, true
	} else if all := e.Get("$set.messages"); all.IsArray() {
		r.replaceMessages(s, e, all)
	} else if e.Get("$set.sessionId").Exists() {
		r.AfterID = 1
		r.Copying, r.IsReloaded = false, true
	} else if r.Copying && e.Get("$patch.removeIds").Exists() {
		// The compression ends by removing the original messages. That is not replayed, since only they hold the list.
		r.Copying = false
	}
}

func isRewind(e transcript.Entry) bool { return e.Get(rewind).Type == gjson.String }

func (r *reader) replaceMessages(s *transcript.State, e transcript.Entry, all gjson.Result) {
	r.replayHeld(s)
	s.Rewound = e.Start
	r.Copying, r.Tracked = false, nil
	s.Relist(func() {
		offset := e.Start
		for v := range transcript.Elements(all) {
			offset++
			if id := transcript.Str(v, "id"); id != "" && !e.Undone.Contain(offset) {
				r.readMessage(s, id, v)
			}
		}
		r.replayHeld(s)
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
	default:
		m.IsNotice = true
	}
	if earlier >= 0 {
		m.Rewound = r.Recent[earlier].Rewound
		m.IsCopy = m.IsCopy && r.Recent[earlier].IsCopy
		r.Recent[earlier] = m
		return
	}
	if len(r.Recent) >= window {
		r.replay(s, &r.Recent[0])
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
	m.BeginsRun = true
	m.IsCheck, m.IsCopy = transcript.IsCheck(text), r.Copying
	if prompt, ok := userWords(text); ok {
		m.BeginsTurn = true
		m.Paths, m.At = transcript.MentionedPaths(prompt), transcript.TimeOf(v.Get("timestamp"))
	}
}

// userWords leaves out what Gemini CLI sends in the user's name, and the files that a prompt names with @.
func userWords(text string) (prompt string, isPrompt bool) {
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	prompt, isPrompt = transcript.WithoutElements(text, "session_context", "hook_context")
	return prompt, isPrompt && !transcript.IsCheck(text)
}

func (r *reader) readModel(m *message, v gjson.Result, mayBeCopy bool) {
	content, toolCalls := v.Get("content"), v.Get("toolCalls")
	if m.Markers = transcript.MarkersIn(content); len(m.Markers) > 0 {
		m.At = transcript.TimeOf(v.Get("timestamp"))
	}
	m.calls, m.Ending = readCalls(toolCalls), endingOf(transcript.TextOf(content))

	acknowledges := strings.Contains(content.Raw, acknowledgement) && transcript.TextOf(content) == acknowledgement
	m.IsCopy = mayBeCopy && (content.IsArray() || acknowledges) && !toolCalls.Exists() && !v.Get("model").Exists()
	switch last := len(r.Recent) - 1; {
	case !m.IsCopy:
		r.Copying, r.IsReloaded = false, false
	case !r.Copying && (acknowledges || r.AfterID == acknowledgementPlace):
		// Only now is it clear that the message before this one was a summary.
		r.Copying = true
		if last >= 0 && r.Recent[last].BeginsRun {
			r.Recent[last].IsCopy, r.Recent[last].IsSummary = true, true
		}
	}
}

func endingOf(text string) string {
	const kept = 48
	text = strings.TrimSpace(text)
	return strings.Clone(strings.ToValidUTF8(text[max(0, len(text)-kept):], ""))
}

func (r *reader) replay(s *transcript.State, m *message) {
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
	r.replayCalls(s, m)
}

func (r *reader) replayHeld(s *transcript.State) {
	for _, m := range r.Recent {
		r.replay(s, &m)
		if !m.IsNotice {
			r.newest = m
		}
	}
	r.Recent = nil
}

// Finish replays the messages that were held back.
func (r *reader) Finish(s *transcript.State) {
	r.replayHeld(s)
	s.AwaitsSubagent, s.IsReloaded = r.newest.AwaitsSubagent, r.IsReloaded
	if s.List.Tool != writeTodos {
		r.listTracked(s)
	}
}

// Holds reports whether the chat already has the end of a hook's text, which then is not read
// again. That text joins all the messages of a turn, so reading it would move a marker from
// before an approval or a check to after it.
func (r *reader) Holds(text string) bool {
	return r.newest.Ending != "" && strings.HasSuffix(strings.TrimSpace(text), r.newest.Ending)
}

// findBranch finds the messages that were rewound. One line can list all the messages. So that
// a span can cover some of them, the nth is given the offset n bytes into that line.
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
