package hook_test

import (
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent/agenttest"
)

func TestAScriptsListOutlastsItsHook(t *testing.T) {
	p := newProject(t)
	p.record(agenttest.CodexHeader + agenttest.CodexMessage("user", "Go") + agenttest.CodexScript("c1", `await tools["update_plan"]({plan})`))
	wantEmpty(t, p.send(p.called("exec-1", "update_plan", list("plan", "step", "completed", "pending"), "Plan updated"), "codex"))
	p.record(agenttest.CodexItem(`"type":"custom_tool_call_output","call_id":"c1"`) +
		agenttest.CodexScript("c2", `await tools.exec_command({cmd: "grep tools.update_plan.enabled config.toml"})`))
	wantText(t, p.send(p.stop("Bye"), "codex", "--nudge").Reason, "[todo check]", "#2 Fix")
	if out := p.sh(`todosync status; todosync mirror "$HOME/s1.jsonl"`); !strings.Contains(out, "Fix") || strings.Contains(out, "script") {
		t.Errorf("a command does not find the list:\n%s", out)
	}

	// This script fails before it sets a list.
	p.record(agenttest.CodexScript("c3", "await tools.update_plan({plan: unknown})"))
	wantEmpty(t, p.send(p.stop("Bye"), "codex"))
	p.wantTodos("1. Read: done", "2. Fix: open")
}

func TestAnApprovedCopyIsReadHoweverItWasSaved(t *testing.T) {
	p := newProject(t)
	p.record(agenttest.CodexHeader)
	prompt := "Read the approved plan at " + p.Home + "/approved-plan.md and implement it."
	approve := p.event("UserPromptSubmit", object{"prompt": prompt})
	wantText(t, p.send(approve, "codex").Notice, "approved-plan.md: cannot read the approved plan")

	p.write("../home/approved-plan.md", "\xff\xfe"+strings.Join(strings.Split("# Cache\r\n- [ ] Read\r\n", ""), "\x00")+"\x00")
	wantText(t, p.send(approve, "codex").Context.Text, ".pi/plans/cache.md", "1. Read")
	p.record(agenttest.CodexMessage("user", prompt) + agenttest.CodexMessage("assistant", "[DONE:1]"))
	p.sh(`rm "$HOME/approved-plan.md"`)
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "codex"))
	p.wantTodos("1. Read: done")
}
