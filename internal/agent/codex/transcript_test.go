package codex_test

import (
	"fmt"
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

func TestOnlyTheUsersWordsBeginTurns(t *testing.T) {
	event := func(text string) string {
		return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"user_message","message":%q}}`+"\n", text)
	}
	s := ReadText(t, CodexHeader+CodexMessage("user", "# AGENTS.md instructions: rules.md")+
		CodexMessage("user", "work on a.md")+event("work on a.md")+CodexMessage("assistant", "[DONE:1]")+
		CodexSummary("So far: [DONE:3]")+
		`{"type":"compacted","payload":{"message":"[DONE:4]","replacement_history":[{"type":"message","role":"user","content":"old.md"}]}}`+"\n"+
		CodexMessage("user", "Another language model started to solve this problem. See summary.md")+
		CodexMessage("assistant", "[DONE:2]")+
		CodexMessage("user", "## Open tabs:\n- tab.md\n## My request for Codex:\nnow b.md")+CodexMessage("user", "[todo check] check.md"))
	WantTurns(t, s, "2 turns; a.md@1; b.md@2; [DONE:1]@1; [DONE:2]@1")
	if s.Compactions != 1 {
		t.Errorf("%d compactions, want 1", s.Compactions)
	}
}

func TestTheHeaderTellsASubagent(t *testing.T) {
	for fields, want := range map[string]bool{`"source":"cli"`: false, `"source":{"subagent":{"other":"x"}}`: true, `"thread_source":"subagent"`: true} {
		if s := ReadText(t, `{"type":"session_meta","payload":{"id":"s2",`+fields+"}}\n"+CodexHeader); s.IsSubagent != want {
			t.Errorf("%s: IsSubagent is %v", fields, s.IsSubagent)
		}
	}
}
