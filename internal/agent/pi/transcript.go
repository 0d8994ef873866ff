package pi

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

// TodoTool is a name that five extensions give their tool. The shapes of the results tell them apart.
const TodoTool = "todo"

// ListEntry is the type of the custom entry that records a change to todosync's own list
// when no tool result holds it.
const ListEntry = "todosync-tasks"

type reader struct {
	TipID string `json:",omitzero"` // the id of the last entry replayed
	// Pinned is true once rpiv-todo has written a state entry, which from then
	// on outranks its tool results.
	Pinned   bool               `json:",omitzero"`
	PlanMode transcript.RawList `json:",omitzero"`
}

func isHeader(e transcript.Entry) bool {
	return e.Get("type").Str == "session" && e.Get("id").Type == gjson.String
}

func (r *reader) Read(s *transcript.State, e transcript.Entry) {
	r.TipID = transcript.Str(e.Result, "id")
	switch e.Get("type").Str {
	case "session":
		r.TipID = ""
		if s.ID == "" {
			s.ID, s.Cwd = transcript.Str(e.Result, "id"), transcript.Str(e.Result, "cwd")
			s.ParentPath = transcript.Str(e.Result, "parentSession")
		}
	case "message":
		message := e.Get("message")
		role := message.Get("role").Str
		if role == "user" || role == "toolResult" || role == "assistant" {
			s.AwaitsModel = role != "assistant"
		}
		if role == "toolResult" {
			r.readResult(s, e, message)
		} else {
			ReadMessage(s, e, message, entryName)
		}
	case "custom_message":
		s.AwaitsModel = readCustomMessage(s, e.Get("content")) || s.AwaitsModel
	case "custom":
		r.readCustom(s, e)
	case "compaction":
		s.Compactions++
	}
}

// entryName names an entry in all sessions: ids are short, but a fork keeps both
// the id and the time.
func entryName(e transcript.Entry) string {
	return transcript.MessageName(transcript.Str(e.Result, "id"), e) + " " + transcript.Str(e.Result, "timestamp")
}

// ReadMessage reads any of pi's messages but a tool result. The keys of its
// markers are made from what name returns.
func ReadMessage(s *transcript.State, e transcript.Entry, message gjson.Result, name func(transcript.Entry) string) {
	content := message.Get("content")
	switch message.Get("role").Str {
	case "user":
		text := transcript.TextOf(content)
		isCheck := transcript.IsCheck(text)
		s.Run.Begin(isCheck)
		if !isCheck {
			s.BeginTurn(transcript.MentionedPaths(UserWords(text)), timeOf(e, message))
		}
		// plannotator takes the steps from the file again at each prompt.
		if p := s.Plan; p != nil && p.Kind == transcript.ApprovedFile && p.Executing && p.Text == "" {
			p.Turn = s.Turn()
		}
	case "custom", "hookMessage":
		readCustomMessage(s, content)
	case "assistant":
		if found := transcript.MarkersIn(content); len(found) > 0 {
			s.MarkNamed(transcript.Message{Markers: found, At: timeOf(e, message)}, name(e))
		}
		for block := range transcript.Elements(content) {
			if block.Get("type").Str == "toolCall" {
				s.Run.Call(strconv.FormatInt(e.Start, 10), transcript.Str(block, "name"))
			}
		}
	case "system":
		for tool := range transcript.Elements(message.Get("toolsRemoved")) {
			s.Run.Offer(transcript.Str(tool, "name"), false)
		}
		for tool := range transcript.Elements(message.Get("toolsAdded")) {
			s.Run.Offer(transcript.Str(tool, "name"), true)
		}
	}
}

func timeOf(e transcript.Entry, message gjson.Result) time.Time {
	if at := e.Time(); !at.IsZero() {
		return at
	}
	return transcript.TimeOf(message.Get("timestamp"))
}

// UserWords leaves out the skills and files that pi puts into a prompt, but for
// the names of the files, which the user gave.
func UserWords(text string) string {
	text, _ = transcript.WithoutElements(text, "skill")
	words, _ := transcript.WithoutElements(text, "file")
	var names strings.Builder
	for {
		_, file, found := strings.Cut(text, "<file name=")
		if !found {
			return names.String() + words
		}
		name, _, _ := strings.Cut(file, ">")
		names.WriteString(name + "\n")
		_, text, _ = strings.Cut(file, "</file>")
	}
}

// readCustomMessage lets only a check begin a run. Extensions send other
// messages in the middle of one.
func readCustomMessage(s *transcript.State, content gjson.Result) (isCheck bool) {
	if isCheck = transcript.IsCheck(transcript.TextOf(content)); isCheck {
		s.Run.Begin(true)
	}
	return isCheck
}

func (r *reader) readResult(s *transcript.State, e transcript.Entry, message gjson.Result) {
	switch message.Get("toolName").Str {
	case TodoTool:
		r.readTodoResult(s, message)
	case transcript.OwnTool:
		readOwnList(s, message.Get("details"))
		if op := message.Get("details.op"); op.Get("toStatus").Str != op.Get("fromStatus").Str {
			s.SetCompleted(op.Get("id").String(), op.Get("toStatus").Str == "completed")
		}
	case "plannotator_mark_done":
		readMarkDone(s, e, message.Get("details"))
	default:
		for nested := range transcript.Elements(message.Get("nestedCalls.calls")) {
			s.Run.Touch(transcript.Str(nested, "name"))
		}
	}
}

func (r *reader) readTodoResult(s *transcript.State, message gjson.Result) {
	details := message.Get("details")
	if tasks, ok := NumberedList(details, "tasks", "subject"); ok {
		if !r.Pinned {
			SetNumbered(s, tasks)
		}
	} else if todos, ok := NumberedList(details, "todos", "text"); ok {
		SetNumbered(s, todos)
	} else if !message.Get("isError").Bool() && details.Get("op").Str != "view" {
		readPhases(s, details)
	}
}

// SetNumbered replaces the list. It counts the times that the list was cleared, since ids then start again.
func SetNumbered(s *transcript.State, list transcript.RawList) {
	isEmpty := func(l transcript.RawList) bool { return strings.Trim(l.JSON, "[] ") == "" }
	list.Clears = s.List.Clears
	if isEmpty(list) && !isEmpty(s.List) {
		list.Clears++
	}
	s.List = list
}

// NumberedList reads a list that has a nextId. pi-todos' results, which only
// echo the todo files, have none.
func NumberedList(details gjson.Result, key, title string) (transcript.RawList, bool) {
	array := details.Get(key)
	return transcript.RawList{Tool: TodoTool, Shape: transcript.ShapeTasks, Title: title, JSON: array.Raw},
		array.IsArray() && details.Get("nextId").Type == gjson.Number
}

func readPhases(s *transcript.State, data gjson.Result) {
	if phases := data.Get("phases"); phases.IsArray() {
		s.List = transcript.RawList{Tool: TodoTool, Shape: transcript.ShapePhases, Title: "content", JSON: phases.Raw}
	}
}

func readOwnList(s *transcript.State, data gjson.Result) {
	if _, ok := NumberedList(data, "tasks", ""); ok && data.Get("version").Type == gjson.Number {
		s.OwnList = data.Raw
	}
}

func (r *reader) readCustom(s *transcript.State, e transcript.Entry) {
	data := e.Get("data")
	switch kind := e.Get("customType").Str; kind {
	case "rpiv-todo-state", "pi-todo-state", "todo/v1":
		if tasks, ok := NumberedList(data, "tasks", "subject"); ok {
			SetNumbered(s, tasks)
			r.Pinned = true
		}
	case "user_todo_edit":
		readPhases(s, data)
	case ListEntry:
		readOwnList(s, data)
	case "plannotator", "plannotator-execute", "plannotator-handoff":
		readPlannotator(s, e, kind, data)
	case "plan-mode":
		r.readPlanMode(s, e, data)
	}
}

// Finish lets plan-mode's steps stand for a list that the session lacks.
func (r *reader) Finish(s *transcript.State) {
	if s.List.Shape == transcript.ShapeNone {
		s.List = r.PlanMode
	}
}
