package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const todoWrite = "TodoWrite"

// ExitPlanMode is the tool that has a plan approved.
const ExitPlanMode = "ExitPlanMode"

// A reader holds the list that the Task tools build up, in the order of its ids.
type reader struct {
	Tasks []transcript.Task `json:",omitempty"`
	// Command names the newest message if that is a slash command, whose expansion may follow.
	Command string `json:",omitzero"`
	// HasMessage is true once a message has shown whose transcript this is.
	HasMessage bool `json:",omitzero"`
	// Parents names the lines that the newest prompts followed. A second prompt after one of them is a rewind.
	Parents []string `json:",omitempty"`
}

func recognise(e transcript.Entry) bool {
	switch e.Get("type").Str {
	case "":
		return false
	case "user", "assistant":
		return e.Get("message.content").Exists()
	case "summary":
		return e.Get("leafUuid").Exists()
	case "file-history-snapshot":
		return true
	}
	return e.Get("sessionId").Type == gjson.String
}

// Read replays in file order. Following parent links would lose parallel
// calls, which sit on side branches.
func (r *reader) Read(s *transcript.State, e transcript.Entry) {
	if s.ID == "" {
		s.ID = transcript.FirstStr(e.Result, "sessionId", "session_id")
	}
	if s.Cwd == "" {
		s.Cwd = transcript.Str(e.Result, "cwd")
	}
	kind := e.Get("type").Str
	if kind == "attachment" && e.Get("attachment.type").Str == "hook_additional_context" && transcript.IsCheck(e.Get("attachment.content.0").Str) {
		s.Run.Begin(true)
	}
	isMessage := kind == "user" || kind == "assistant"
	if !isMessage || e.Get("parent_tool_use_id").Str != "" || !r.isOwn(s, e) {
		return
	}
	content := e.Get("message.content")
	isExpansion := r.expandsCommand(e)
	r.Command = ""
	if kind == "user" {
		r.readUser(s, e, content, isExpansion)
		return
	}
	if found := transcript.MarkersIn(content); len(found) > 0 {
		s.MarkCounted(transcript.Message{Markers: found, At: e.Time(), CopyName: copyName(e, content), WorkTree: WorkTreeOf(transcript.Str(e.Result, "cwd"))})
	}
	if s.IsSubagent {
		return // its calls work on its parent's list
	}
	for block := range transcript.Elements(content) {
		if block.Get("type").Str != "tool_use" {
			continue
		}
		tool := transcript.Str(block, "name")
		s.Run.Call(transcript.MessageName(transcript.Str(e.Result, "message.id"), e), tool)
		if isTaskTool(tool) {
			s.Run.Touch(taskUpdate)
		}
		if isTaskTool(tool) || tool == todoWrite || tool == ExitPlanMode {
			s.Calls.Begin(transcript.ToolCall{ID: transcript.Str(block, "id"), Tool: tool, Input: block.Get("input").Raw, Start: e.Start})
		}
	}
}

// isOwn reports whether a message is of the transcript's own agent. A file that
// begins with a sub-agent's message is that sub-agent's. Its lines bear the
// parent's session id, so it gets an id of its own.
func (r *reader) isOwn(s *transcript.State, e transcript.Entry) bool {
	isSidechain, isFirst := e.Get("isSidechain").Bool(), !r.HasMessage
	r.HasMessage = true
	switch {
	case isSidechain && isFirst && e.Get("agentId").Str != "":
		s.IsSubagent, s.ID = true, "agent-"+transcript.Str(e.Result, "agentId")+"-"+s.ID
	case !isSidechain && s.IsSubagent:
		// Older versions mix sub-agents' lines into the parent's file. This is such a file, so
		// what was read of it so far was not the session's own.
		s.IsSubagent, s.ID = false, transcript.FirstStr(e.Result, "sessionId", "session_id")
		s.Relist(func() {})
	}
	return isSidechain == s.IsSubagent
}

// copyName is made from what a fork keeps of a line. An id alone would not do:
// other programs that write this format reuse ids such as "msg_1".
func copyName(e transcript.Entry, content gjson.Result) string {
	id, at := transcript.FirstStr(e.Result, "message.id", "uuid"), e.Time()
	if id == "" || at.IsZero() {
		return ""
	}
	return transcript.Digest(id, at.UnixNano(), transcript.TextOf(content))
}

// expandsCommand reports whether e holds the text of the slash command that the
// user has just typed. A skill that the model loads is a meta line too.
func (r *reader) expandsCommand(e transcript.Entry) bool {
	if r.Command == "" || !e.Get("isMeta").Bool() || e.Get("sourceToolUseID").Exists() {
		return false
	}
	parent := e.Get("parentUuid").Str
	return parent == "" || parent == r.Command
}

func (r *reader) readUser(s *transcript.State, e transcript.Entry, content gjson.Result, isExpansion bool) {
	var results []gjson.Result
	for block := range transcript.Elements(content) {
		if block.Get("type").Str == "tool_result" {
			results = append(results, block)
		}
	}
	if s.IsSubagent && len(results) > 0 {
		// A forked sub-agent's prompt stands beside the result of the call that began it.
		if prompt, _ := userWords(transcript.TextOf(content)); s.Turn() == 0 && prompt != "" {
			s.BeginTurn(transcript.MentionedPaths(prompt), e.Time())
		}
		return
	}
	for _, block := range results {
		// A line has one structured result. With several blocks, it is unknown whose that is.
		var result gjson.Result
		if len(results) == 1 {
			if result = e.Get("toolUseResult"); !result.Exists() {
				result = e.Get("tool_use_result")
			}
		}
		r.readResult(s, e, block, result)
	}
	if len(results) > 0 {
		return
	}

	text := transcript.TextOf(content)
	// Approving with "clear context" opens a new session that holds the plan.
	approved := transcript.Str(e.Result, "planContent")
	feedback, isFeedback := strings.CutPrefix(text, "Stop hook feedback:")
	switch {
	case e.Get("isCompactSummary").Bool():
		return
	case isFeedback, transcript.IsCheck(text):
		s.Run.Begin(transcript.IsCheck(strings.TrimSpace(feedback)))
	case isExpansion:
		prompt, _ := userWords(text)
		s.Mention(transcript.MentionedPaths(prompt))
	case e.Get("isMeta").Bool():
	case isNotification(text): // the run that waited for the task goes on
	case approved != "":
		s.Run.Begin(false)
		s.BeginTurn(nil, e.Time()) // the text is the plan's, not the user's
	default:
		s.Run.Begin(false)
		if prompt, ok := userWords(text); ok && !e.Get("isSynthetic").Bool() {
			s.BeginTurn(transcript.MentionedPaths(prompt), e.Time())
			r.noteRewind(s, e.Get("parentUuid").Str)
			if isCommand(prompt) {
				r.Command = transcript.MessageName(transcript.Str(e.Result, "uuid"), e)
			}
		}
	}
	if approved != "" {
		s.Approve(transcript.Approval{Kind: transcript.ApprovedText, Key: transcript.Digest(approved), Text: approved, Executing: true})
	}
}

// noteRewind counts a prompt that has the same parent as an earlier one: the user has rewound,
// and the model's context has lost turns as in a compaction.
func (r *reader) noteRewind(s *transcript.State, parent string) {
	const maxParents = 100
	switch name := transcript.Digest(parent)[:8]; {
	case parent == "":
	case slices.Contains(r.Parents, name):
		s.Compactions++
	default:
		r.Parents = append(r.Parents[max(0, len(r.Parents)-maxParents+1):], name)
	}
}

func isCommand(prompt string) bool {
	prompt = strings.TrimSpace(prompt)
	return strings.HasPrefix(prompt, "<command-message>") || strings.HasPrefix(prompt, "<command-name>")
}

// isNotification reports whether a message only says that a background task has ended.
func isNotification(text string) bool {
	_, isPrompt := userWords(text)
	return !isPrompt && strings.Contains(text, "<task-notification>")
}

// userWords leaves out what Claude Code sends in the user's name.
func userWords(text string) (prompt string, ok bool) {
	if strings.HasPrefix(text, "[Request interrupted by user") {
		return "", false
	}
	// A sub-agent's result may itself quote the closing tag.
	const opening, closing = "<task-notification>", "</task-notification>"
	if last := strings.LastIndex(text, closing); last >= 0 && strings.HasPrefix(text, opening) {
		text = opening + text[last:]
	}
	return transcript.WithoutElements(text, "system-reminder", "task-notification", "ide_opened_file", "ide_selection",
		"local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-input", "bash-stdout", "bash-stderr")
}

func (r *reader) readResult(s *transcript.State, e transcript.Entry, block, result gjson.Result) {
	id := transcript.Str(block, "tool_use_id")
	c, called := s.Calls.Take(id)
	said := transcript.TextOf(block.Get("content"))
	if !called {
		c = transcript.ToolCall{ID: id, Tool: toolOf(result, said), Start: e.Start}
	}
	if c.Tool == "" || s.Calls.IsFinished(id) {
		return
	}
	s.Calls.Finish(id)
	if !block.Get("is_error").Bool() && result.Type != gjson.String {
		r.apply(s, c, result, said)
	}
}

// toolOf names the tool of a result whose call is lost, or returns "".
func toolOf(result gjson.Result, said string) string {
	switch {
	case result.Get("newTodos").IsArray():
		return todoWrite
	case createdID(said) != "" && result.Get("task").IsObject():
		return taskCreate
	case result.Get("updatedFields").IsArray() && result.Get("taskId").Exists():
		return taskUpdate
	case saysApproved(said) && result.Get("plan").Exists():
		return ExitPlanMode
	}
	return ""
}

func saysApproved(said string) bool { return strings.HasPrefix(said, "User has approved") }

// apply replays a call that did not fail, and reports whether its shape
// is known.
func (r *reader) apply(s *transcript.State, c transcript.ToolCall, result gjson.Result, said string) bool {
	switch c.Tool {
	case todoWrite:
		s.SetList(c, todoWriteList(c, result))
		return true
	case ExitPlanMode:
		if result.Get("awaitingLeaderApproval").Bool() || result.Get("isAgent").Bool() {
			return true
		}
		if !saysApproved(said) && !result.Get("plan").Exists() && !result.Get("filePath").Exists() {
			return false
		}
		// The user can edit the plan while approving it, so the result comes first.
		approval := transcript.Approval{
			Kind: transcript.ApprovedText, Executing: true,
			Text: cmp.Or(transcript.Str(result, "plan"), transcript.Str(c.Arguments(), "plan")),
			Path: cmp.Or(transcript.Str(result, "filePath"), transcript.Str(c.Arguments(), "planFilePath")),
		}
		approval.Key = cmp.Or(c.ID, transcript.Digest(approval.Text))
		s.Approve(approval)
		return true
	}
	return r.applyTaskCall(s, c, result, said)
}

func todoWriteList(c transcript.ToolCall, result gjson.Result) transcript.RawList {
	todos := c.Arguments().Get("todos")
	if !todos.IsArray() {
		todos = result.Get("newTodos")
	}
	return transcript.RawList{Tool: todoWrite, Shape: transcript.ShapeTodos, Title: "content", JSON: todos.Raw}
}

// Finish counts a TodoWrite that has no result yet: it has not failed.
func (r *reader) Finish(s *transcript.State) {
	for _, c := range s.Calls.Open {
		if list := todoWriteList(c, gjson.Result{}); c.Tool == todoWrite && list.Readable() {
			s.SetList(c, list)
		}
	}
	r.encodeTasks(s)
}

// ReadCall replays a call that a hook reports.
func (r *reader) ReadCall(s *transcript.State, c transcript.ToolCall, response gjson.Result) bool {
	said := transcript.TextOf(response)
	switch {
	case strings.HasPrefix(said, "Error"):
		return true
	case c.Tool == todoWrite && !todoWriteList(c, response).Readable():
		return false
	case !isTaskTool(c.Tool):
		return r.apply(s, c, response, said)
	}
	s.Run.Touch(taskUpdate)
	// If earlier tasks are unknown, report no list: mirroring a part of one would drop the rest.
	partial := r.lacksTasksBefore(c, response, said)
	known := r.applyTaskCall(s, c, response, said)
	r.encodeTasks(s)
	_, hasFirst := r.search("1")
	if hasNoTranscript := s.Offset == 0; partial || hasNoTranscript && !hasFirst {
		s.List = transcript.RawList{Tool: taskUpdate}
	}
	return known
}
