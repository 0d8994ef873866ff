package codex_test

import (
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
)

func TestEdges(t *testing.T) {
	script := CodexItem(`"type":"custom_tool_call","name":"exec","input":"await tools.update_plan({plan})"`)
	RunCases(t, [][3]string{
		{"Codex in code mode", CodexHeader + CodexPlan("c", "A") + CodexUpdated("c") + script, "warning 0: the newest list was set by a script, and cannot be read"},
		{"Codex explains, with no plan", CodexHeader + CodexPlan("c1", "A") + CodexUpdated("c1") +
			CodexItem(`"type":"function_call","name":"update_plan","call_id":"c2","arguments":"{}"`) + CodexUpdated("c2"), "list update_plan; 1 open A"},
		{"Codex after code mode", CodexHeader + script + CodexPlan("c", "A"), "list update_plan; 1 open A"},
		{"Codex rolls back twice", CodexHeader + CodexMessage("user", "a") + CodexPlan("c1", "A") + CodexMessage("user", "b") + CodexPlan("c2", "B") +
			CodexMessage("user", "c") + CodexRollsBack(1) + CodexRollsBack(1), "list update_plan; 1 open A"},
		{"Codex rolls back everything", CodexHeader + CodexMessage("user", "a") + CodexPlan("c", "A") + CodexRollsBack(99), ""},
	})
}
