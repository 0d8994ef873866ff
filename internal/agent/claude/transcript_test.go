package claude_test

import (
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
)

func TestEdges(t *testing.T) {
	RunCases(t, [][3]string{
		{"TodoWrite with no result yet", ClaudeCall("m", "t", "TodoWrite", `{"todos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"TodoWrite with no call", ClaudeResult("t", `{"newTodos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"results out of order", ClaudeCall("m", "t1", "TodoWrite", `{"todos":[]}`) + ClaudeCall("m", "t2", "TodoWrite", `{"todos":[{"content":"A"}]}`) +
			ClaudeResult("t2", "{}") + ClaudeResult("t1", "{}"), "list TodoWrite; 1 open A"},
		{"TaskList shows a subagent's work", ClaudeCall("m", "t", "TaskList", "{}") + ClaudeResult("t", `{"tasks":[{"id":"2","subject":"B","status":"completed"}]}`),
			"list TaskUpdate; 2 done B key=2"},
		{"an empty TaskList", ClaudeCall("m", "t", "TaskList", "{}") + ClaudeResult("t", `{"tasks":[]}`), ""},
		{"awaiting a leader", ClaudeCall("m", "t", "ExitPlanMode", "{}") + ClaudeResult("t", `{"plan":"P","awaitingLeaderApproval":true}`), ""},
		{"approved with clear context", `{"type":"user","planContent":"P","message":{"content":"Implement the following plan:"}}`, `plan text text="P" executing`},
	})
}
