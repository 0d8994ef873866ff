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

func TestOnlyTheUsersWordsBeginTurns(t *testing.T) {
	with := func(field, line string) string { return "{" + field + "," + line[1:] }
	s := ReadText(t, ClaudeUser("<ide_opened_file>open.md</ide_opened_file>\nwork on a.md")+ClaudeSays("[DONE:1]")+
		`{"type":"system","subtype":"compact_boundary","content":"[DONE:7]"}`+"\n"+
		with(`"isCompactSummary":true`, ClaudeUser("So far: summary.md [DONE:8]"))+
		`{"type":"summary","leafUuid":"u","summary":"[DONE:9]"}`+"\n"+
		with(`"isMeta":true`, ClaudeUser("skill.md"))+with(`"isSidechain":true`, ClaudeUser("child.md"))+
		ClaudeUser("Stop hook feedback:\nsee hook.md")+ClaudeUser("[todo check] check.md")+ClaudeUser("[Request interrupted by user]")+
		ClaudeUser("<task-notification>wrote notes.md</task-notification>")+ClaudeSays("[DONE:2]")+
		ClaudeUser("<command-name>/go</command-name><command-args>b.md</command-args>")+
		with(`"planContent":"P"`, ClaudeUser("Implement the following plan: edit README.md")))
	WantTurns(t, s, "3 turns; a.md@1; b.md@2; [DONE:1]@1; [DONE:2]@1")
}
