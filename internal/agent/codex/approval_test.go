package codex_test

import (
	"fmt"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/transcript"
)

func begins(mode string) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"task_started","collaboration_mode_kind":%q}}`+"\n", mode)
}

func asks(mode, prompt string) string { return begins(mode) + CodexMessage("user", prompt) }

func proposes(plan string) string {
	return asks("plan", "Plan it") + CodexMessage("assistant", "Here.\n<proposed_plan>\n"+plan+"\n</proposed_plan>")
}

const implement = "Implement the plan."

func TestWhatApprovesAProposal(t *testing.T) {
	const approvedB = `plan text text="B\n" executing`
	yes, no := asks("default", implement), CodexMessage("assistant", "No.")
	RunCases(t, [][3]string{
		{"nothing yet", CodexHeader + proposes("B"), ""},
		{"the dialog", CodexHeader + proposes("B") + yes, approvedB},
		{"typed", CodexHeader + proposes("B") + asks("default", "implement the plan\n"), approvedB},
		{"from the editor", CodexHeader + proposes("B") + asks("default", "## Open tabs:\n- a.md\n## My request for Codex:\n"+implement), approvedB},
		{"a revision", CodexHeader + proposes("A") + proposes("B") + yes, approvedB},
		{"after a question", CodexHeader + proposes("B") + asks("plan", "Is it hard?") + no + yes, approvedB},
		{"still in plan mode", CodexHeader + proposes("B") + asks("plan", implement), ""},
		{"after other work", CodexHeader + proposes("B") + asks("default", "Fix the typo") + no + yes, ""},
		{"other words", CodexHeader + proposes("B") + asks("default", "Implement the plan in PLAN.md"), ""},
		{"no proposal", CodexHeader + yes, ""},
		{"tags in a sentence", CodexHeader + CodexMessage("assistant", "I write <proposed_plan>B</proposed_plan> tags.") + yes, ""},
		{"a summary's copy", CodexHeader + CodexSummary("<proposed_plan>\nB\n</proposed_plan>") + yes, ""},
		{"a sub-agent's copy", `{"type":"session_meta","payload":{"id":"s2","thread_source":"subagent"}}` + "\n" + proposes("B") + yes, ""},
		{"rolled back", CodexHeader + proposes("B") + yes + CodexRollsBack(1), ""},
		{"a new thread without a copy", CodexHeader + CodexItem(`"type":"function_call_output","name":"proposed_plan","output":"B\n"`) + yes, approvedB},
		{"another file", CodexHeader + asks("default", "Read the approved plan at /home/me/notes.md and implement it."), ""},
		{"a marker in the proposal", CodexHeader + CodexMessage("assistant", "Did it [DONE:1]\n<proposed_plan>\nIt is in. [DONE:2]\n</proposed_plan>"), "markers 1"},
	})
}

func TestAPromptsApprovalKeepsItsKey(t *testing.T) {
	for before, prompt := range map[string]string{
		CodexHeader + proposes("B"): implement,
		CodexHeader:                 "Read the approved plan at /home/me/.codex/attachments/1/approved-plan.md and implement it.",
	} {
		read := func(content, pending string) *transcript.Session {
			return MustRead(t, Save(t, content), transcript.Options{PendingPrompt: pending})
		}
		early, late, both := read(before+begins("default"), prompt), read(before+asks("default", prompt), ""), read(before+asks("default", prompt), prompt)
		if early.Plan == nil || late.Plan == nil || *early.Plan != *late.Plan || *both.Plan != *late.Plan || !early.JustApproved || late.Mentions != nil {
			t.Errorf("%s: %+v became %+v, and %+v with both; it names %v", prompt, early.Plan, late.Plan, both.Plan, late.Mentions)
		}
	}
}

func TestAHooksCheckBeginsARunAndNoTurn(t *testing.T) {
	s := ReadText(t, CodexHeader+asks("default", "Go")+CodexPlan("c", "A")+CodexMessage("user", `<hook_prompt hook_run_id="stop:3:hooks.json">[todo check] See a.md</hook_prompt>`))
	if WantTurns(t, s, "1 turns"); !s.Activity.IsCheck || s.Activity.Rounds != 0 {
		t.Errorf("the activity is %+v", s.Activity)
	}
}

func TestPlanModeOffersNoListTool(t *testing.T) {
	for mode, want := range map[string]bool{"plan": false, "default": true} {
		if s := ReadText(t, CodexHeader+CodexPlan("c", "A")+asks(mode, "Go on")); s.Activity.Offers("update_plan") != want {
			t.Errorf("in %s mode the tools are %v", mode, s.Activity.Offered)
		}
	}
}
