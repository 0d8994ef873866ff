package transcript

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/plan"
)

const (
	piTool  = "todo"  // five extensions use this name; the shape tells them apart
	ownTool = "tasks" // todosync's
)

type piState struct {
	TipID string `json:",omitzero"` // the id of the last entry replayed
	// Pinned is true once rpiv-todo has written a state entry, which from then
	// on outranks its tool results.
	Pinned   bool     `json:",omitzero"`
	OwnList  string   `json:",omitzero"`
	PlanMode snapshot `json:",omitzero"`
}

func isPi(e entry) bool {
	return e.Get("type").Str == "session" && e.Get("id").Type == gjson.String
}

func readPi(s *state, e entry) {
	s.Pi.TipID = str(e.Result, "id")
	switch e.Get("type").Str {
	case "session":
		s.Pi.TipID = ""
		if s.ID == "" {
			s.ID, s.Cwd, s.ParentPath = str(e.Result, "id"), str(e.Result, "cwd"), str(e.Result, "parentSession")
		}
	case "message":
		message := e.Get("message")
		if message.Get("role").Str == "toolResult" {
			readPiResult(s, e, message)
		} else {
			readPiMessage(s, e, message, piName(e))
		}
	case "custom_message":
		readCustomMessage(s, e.Get("content"))
	case "custom":
		readPiCustom(s, e)
	}
}

// piName names an entry in all sessions: ids are short, but a fork keeps both
// the id and the time.
func piName(e entry) string {
	return messageName(str(e.Result, "id"), e) + " " + str(e.Result, "timestamp")
}

// readPiMessage reads any of pi's messages but a tool result.
func readPiMessage(s *state, e entry, message gjson.Result, name string) {
	content := message.Get("content")
	switch message.Get("role").Str {
	case "user":
		s.prompt(textOf(content))
		if s.Plan != nil && s.Plan.Executing && !s.Plan.Numbered.IsZero() {
			s.Plan.Numbered = timeOf(e.Result)
		}
	case "custom", "hookMessage":
		readCustomMessage(s, content)
	case "assistant":
		if steps := plan.Markers(textOf(content)); len(steps) > 0 {
			s.markNamed(steps, timeOf(e.Result), name)
		}
		for block := range elements(content) {
			if block.Get("type").Str == "toolCall" {
				s.Run.call(name, str(block, "name"))
			}
		}
	case "system":
		for tool := range elements(message.Get("toolsRemoved")) {
			put(&s.Run.Offered, str(tool, "name"), false)
		}
		for tool := range elements(message.Get("toolsAdded")) {
			put(&s.Run.Offered, str(tool, "name"), true)
		}
	}
}

// readCustomMessage lets only a check begin a run. Extensions send other
// messages in the middle of one.
func readCustomMessage(s *state, content gjson.Result) {
	if isCheck(textOf(content)) {
		s.Run.begin(true)
	}
}

func readPiResult(s *state, e entry, message gjson.Result) {
	switch message.Get("toolName").Str {
	case piTool:
		readTodoResult(s, message)
	case ownTool:
		readOwnList(s, message.Get("details"))
	case "plannotator_mark_done":
		readMarkDone(s, e, message.Get("details"))
	default:
		for nested := range elements(message.Get("nestedCalls.calls")) {
			s.Run.touch(str(nested, "name"))
		}
	}
}

func readTodoResult(s *state, message gjson.Result) {
	details := message.Get("details")
	if tasks, ok := numberedList(details, "tasks", "subject"); ok {
		if !s.Pi.Pinned {
			s.setNumbered(tasks)
		}
	} else if todos, ok := numberedList(details, "todos", "text"); ok {
		s.setNumbered(todos)
	} else if !message.Get("isError").Bool() && details.Get("op").Str != "view" {
		readPhases(s, details)
	}
}

// setNumbered counts the times that the list was cleared, since ids then start again.
func (s *state) setNumbered(list snapshot) {
	isEmpty := func(l snapshot) bool { return strings.Trim(l.JSON, "[] ") == "" }
	if list.Clears = s.List.Clears; isEmpty(list) && !isEmpty(s.List) {
		list.Clears++
	}
	s.List = list
}

// numberedList reads a list that has a nextId. pi-todos' results, which only
// echo the todo files, have none.
func numberedList(details gjson.Result, key, title string) (snapshot, bool) {
	array := details.Get(key)
	return snapshot{Tool: piTool, Shape: shapeTasks, Title: title, JSON: array.Raw},
		array.IsArray() && details.Get("nextId").Type == gjson.Number
}

func readPhases(s *state, data gjson.Result) {
	if phases := data.Get("phases"); phases.IsArray() {
		s.List = snapshot{Tool: piTool, Shape: shapePhases, Title: "content", JSON: phases.Raw}
	}
}

func readOwnList(s *state, data gjson.Result) {
	if _, ok := numberedList(data, "tasks", ""); ok && data.Get("version").Type == gjson.Number {
		s.Pi.OwnList = data.Raw
	}
}

func readPiCustom(s *state, e entry) {
	data := e.Get("data")
	switch kind := e.Get("customType").Str; kind {
	case "rpiv-todo-state", "pi-todo-state", "todo/v1":
		if tasks, ok := numberedList(data, "tasks", "subject"); ok {
			s.setNumbered(tasks)
			s.Pi.Pinned = true
		}
	case "user_todo_edit":
		readPhases(s, data)
	case "todosync-tasks":
		readOwnList(s, data)
	case "plannotator", "plannotator-execute", "plannotator-handoff":
		readPlannotator(s, e, kind, data)
	case "plan-mode":
		readPlanMode(s, e, data)
	}
}

func finishPi(s *state) {
	if s.List.Shape == shapeNone {
		s.List = s.Pi.PlanMode
	}
}
