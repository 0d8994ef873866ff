package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/plan"
)

const (
	todoWrite    = "TodoWrite"
	exitPlanMode = "ExitPlanMode"
)

func isClaude(e entry) bool {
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

// readClaude replays in file order. Following parent links would lose parallel
// calls, which sit on side branches.
func readClaude(s *state, e entry) {
	if s.ID == "" {
		s.ID = firstStr(e.Result, "sessionId", "session_id")
	}
	if s.Cwd == "" {
		s.Cwd = str(e.Result, "cwd")
	}
	kind := e.Get("type").Str
	if kind != "user" && kind != "assistant" || e.Get("isSidechain").Bool() || e.Get("parent_tool_use_id").Str != "" {
		return
	}
	content := e.Get("message.content")
	if kind == "user" {
		readClaudeUser(s, e, content)
		return
	}
	if steps := plan.Markers(textOf(content)); len(steps) > 0 {
		s.markCounted(steps, 0, "", timeOf(e.Result))
	}
	for block := range elements(content) {
		if block.Get("type").Str != "tool_use" {
			continue
		}
		tool := str(block, "name")
		s.Run.call(messageName(str(e.Result, "message.id"), e), tool)
		if isTaskTool(tool) {
			s.Run.touch(taskUpdate)
		}
		if isTaskTool(tool) || tool == todoWrite || tool == exitPlanMode {
			s.Calls.open(call{ID: str(block, "id"), Tool: tool, Input: block.Get("input").Raw, Start: e.start})
		}
	}
}

func readClaudeUser(s *state, e entry, content gjson.Result) {
	var results []gjson.Result
	for block := range elements(content) {
		if block.Get("type").Str == "tool_result" {
			results = append(results, block)
		}
	}
	for _, block := range results {
		// The structured result is the line's, so it cannot serve two blocks.
		var result gjson.Result
		if len(results) == 1 {
			if result = e.Get("toolUseResult"); !result.Exists() {
				result = e.Get("tool_use_result")
			}
		}
		readClaudeResult(s, e, block, result)
	}
	if len(results) > 0 {
		return
	}

	text := textOf(content)
	if feedback, ok := strings.CutPrefix(text, "Stop hook feedback:"); ok {
		s.prompt(strings.TrimSpace(feedback))
	} else if isCheck(text) || !e.Get("isMeta").Bool() && !e.Get("isCompactSummary").Bool() {
		s.prompt(text)
	}
	// Approving with "clear context" opens a new session that holds the plan.
	if approved := str(e.Result, "planContent"); approved != "" {
		s.approve(Approval{By: ByClaude, Key: digest(approved), Text: approved, Executing: true})
	}
}

func readClaudeResult(s *state, e entry, block, result gjson.Result) {
	id := str(block, "tool_use_id")
	c, called := s.Calls.take(id)
	said := textOf(block.Get("content"))
	if !called {
		c = call{ID: id, Tool: claudeToolOf(result, said), Start: e.start}
	}
	if c.Tool == "" || s.Calls.finished(id) {
		return
	}
	s.Calls.finish(id)
	if !block.Get("is_error").Bool() && result.Type != gjson.String {
		applyClaude(s, c, result, said)
	}
}

// claudeToolOf names the tool of a result whose call is lost, or returns "".
func claudeToolOf(result gjson.Result, said string) string {
	switch {
	case result.Get("newTodos").IsArray():
		return todoWrite
	case createdID(said) != "" && result.Get("task").IsObject():
		return taskCreate
	case result.Get("updatedFields").IsArray() && result.Get("taskId").Exists():
		return taskUpdate
	case saysApproved(said) && result.Get("plan").Exists():
		return exitPlanMode
	}
	return ""
}

func saysApproved(said string) bool { return strings.HasPrefix(said, "User has approved") }

// applyClaude replays a call that did not fail, and reports whether its shape
// is known.
func applyClaude(s *state, c call, result gjson.Result, said string) bool {
	switch c.Tool {
	case todoWrite:
		s.setList(c, todoWriteList(c, result))
		return true
	case exitPlanMode:
		if result.Get("awaitingLeaderApproval").Bool() || result.Get("isAgent").Bool() {
			return true
		}
		if !saysApproved(said) && !result.Get("plan").Exists() && !result.Get("filePath").Exists() {
			return false
		}
		// The user can edit the plan while approving it, so the result comes first.
		approval := Approval{
			By: ByClaude, Executing: true,
			Text: cmp.Or(str(result, "plan"), str(c.input(), "plan")),
			Path: cmp.Or(str(result, "filePath"), str(c.input(), "planFilePath")),
		}
		approval.Key = cmp.Or(c.ID, digest(approval.Text))
		s.approve(approval)
		return true
	}
	return applyTaskCall(s, c, result, said)
}

func todoWriteList(c call, result gjson.Result) snapshot {
	todos := c.input().Get("todos")
	if !todos.IsArray() {
		todos = result.Get("newTodos")
	}
	return snapshot{Tool: todoWrite, Shape: shapeTodos, Title: "content", JSON: todos.Raw}
}

// finishClaude counts a TodoWrite that has no result yet: it has not failed.
func finishClaude(s *state) {
	for _, c := range s.Calls.Open {
		if list := todoWriteList(c, gjson.Result{}); c.Tool == todoWrite && list.readable() {
			s.setList(c, list)
		}
	}
	s.encodeTasks()
}

func pendingClaude(s *state, c call, response gjson.Result) bool {
	said := textOf(response)
	switch {
	case strings.HasPrefix(said, "Error"):
		return true
	case c.Tool == todoWrite && !todoWriteList(c, response).readable():
		return false
	case !isTaskTool(c.Tool):
		return applyClaude(s, c, response, said)
	}
	s.Run.touch(taskUpdate)
	// A change to a list that is not all there would drop the rest of it.
	partial := s.Claude.lacksTasksBefore(c, response, said)
	known := applyTaskCall(s, c, response, said)
	s.encodeTasks()
	if _, hasFirst := s.Claude.search("1"); partial || s.Offset == 0 && !hasFirst {
		s.List = snapshot{Tool: taskUpdate}
	}
	return known
}
