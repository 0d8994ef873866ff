// Package opencode reads the sessions that OpenCode exports, and holds its plugin
// and what is kept of the messages that the plugin sends.
package opencode

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
)

// Name is the agent's name, and Title the name by which users know it.
const (
	Name  = "opencode"
	Title = "OpenCode"
)

// OpenCode's words for two tools, and for a call that has succeeded.
const (
	todoWrite = "todowrite"
	planExit  = "plan_exit"
	completed = "completed"
)

// Format is what "opencode export" prints, and an [Abridged] one.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Title}, Recognise: recognise, NewReader: func() transcript.Reader { return &reader{} },
		Branch: findBranch, CutShort: cutShort,
	}
}

func cutShort(head string) error {
	if !strings.HasPrefix(gjson.Get(head, "info.id").Str, "ses") {
		return nil
	}
	return problem.New("OpenCode loses the end of a large export that it writes into a pipe").
		Hint(`run "opencode export SESSION > session.json", and give todosync that file`)
}

type reader struct {
	// FirstUndone is the id of the first message that the user has undone. It and all later
	// messages are still exported, and OpenCode keeps the list that they wrote.
	FirstUndone string `json:",omitzero"`
	Undone      bool   `json:",omitzero"` // that message has been read
}

// An export reaches this reader as its header and then one entry a message.
func recognise(e transcript.Entry) bool {
	info := e.Get("info")
	return strings.HasPrefix(info.Get("id").Str, "ses") || info.Get("id").Exists() && info.Get("directory").Exists() ||
		info.Get("role").Exists() && e.Get("parts").IsArray()
}

// findBranch is for an export whose keys were reordered, so that the reader
// would learn of an undo only after the messages.
func findBranch(in *transcript.Lines, at transcript.Position) (b transcript.Branch, err error) {
	b.Resumes = true
	if !at.First.Get("parts").Exists() {
		return b, nil
	}
	var header transcript.Entry
	err = in.Backward(at.First.Start, func(l transcript.Line) bool {
		e, ok := l.Entry()
		if ok && !header.Exists() {
			header = transcript.Entry{Result: gjson.Parse(strings.Clone(e.Raw)), Start: e.Start}
		}
		firstUndone := header.Get("info.revert.messageID").Str
		if ok && firstUndone != "" && e.Get("info.id").Str == firstUndone {
			b.Undone = b.Undone.Add(e.Start, header.Start)
		}
		return b.Undone == nil && (firstUndone != "" || !header.Exists())
	})
	return b, err
}

func (r *reader) Read(s *transcript.State, e transcript.Entry) {
	parts := e.Get("parts")
	if !parts.Exists() {
		parts = e.Get("content")
	}
	info := e.Get("info")
	if !info.Exists() {
		info = e.Result // newer exports do not wrap a message's fields
	}
	role := transcript.FirstStr(e.Result, "info.role", "role", "type")
	id, at := transcript.FirstStr(e.Result, "info.id", "id"), transcript.TimeOf(info.Get("time.created"))
	r.Undone = r.Undone || id != "" && id == r.FirstUndone
	switch role {
	case "":
		s.ID, s.Cwd = cmp.Or(s.ID, transcript.Str(e.Result, "info.id")), cmp.Or(s.Cwd, transcript.Str(e.Result, "info.directory"))
		s.IsSubagent = s.IsSubagent || e.Get("info.parentID").Str != ""
		s.ParentPath = cmp.Or(s.ParentPath, transcript.Str(e.Result, "forkedFrom"))
		r.FirstUndone = cmp.Or(r.FirstUndone, transcript.Str(e.Result, "info.revert.messageID"))
	case "user":
		if plan := transcript.Str(e.Result, "approvedPlan"); plan != "" && !r.Undone {
			s.Approve(transcript.Approval{Kind: transcript.ApprovedText, Key: id, Text: plan, Executing: true})
		}
		prompt, isPrompt := userWords(parts)
		if isPrompt {
			s.Run.Begin(transcript.IsCheck(prompt))
		}
		if isPrompt && !r.Undone && !transcript.IsCheck(prompt) {
			s.BeginTurn(transcript.MentionedPaths(prompt), at)
		}
	case "assistant":
		name := transcript.MessageName(id, e)
		switch {
		case r.Undone:
		case !isSummary(info):
			s.MarkNamed(markedMessage(parts, at), name)
		case !info.Get("error").Exists():
			s.Compactions++
		}
		for part := range transcript.Elements(parts) {
			if part.Get("type").Str != "tool" {
				continue
			}
			tool := transcript.FirstStr(part, "tool", "name")
			s.Run.Call(name, tool)
			if tool == todoWrite && part.Get("state.status").Str == completed {
				todos := cmp.Or(part.Get("state.input.todos").Raw, part.Get("state.metadata.todos").Raw)
				s.List = transcript.RawList{Tool: tool, Shape: transcript.ShapeTodos, Title: "content", JSON: todos}
			}
		}
	}
}

func isSummary(info gjson.Result) bool {
	return info.Get("summary").Type == gjson.True || info.Get("agent").Str == "compaction"
}

// markedMessage returns a message's markers. A fork gives each message a new id and keeps its
// time, so CopyName is made from the time.
func markedMessage(parts gjson.Result, at time.Time) transcript.Message {
	m := transcript.Message{Markers: transcript.MarkersIn(parts), At: at}
	if len(m.Markers) > 0 && !at.IsZero() {
		m.CopyName = transcript.Digest(Name, at.UnixMilli(), m.Markers[0].Words)
	}
	return m
}

// userWords leaves out what OpenCode sends in the user's name: attached files,
// and the messages that ask for a compaction and to go on after it.
func userWords(parts gjson.Result) (prompt string, ok bool) {
	if !parts.IsArray() {
		return transcript.TextOf(parts), true
	}
	var texts []string
	for part := range transcript.Elements(parts) {
		if !part.Get("synthetic").Bool() && part.Get("type").Str != "compaction" {
			texts = append(texts, transcript.TextOf(part.Get("text")))
		}
	}
	return strings.Join(texts, "\n"), len(texts) > 0
}
