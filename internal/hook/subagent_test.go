package hook_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

const billing = "docs/plans/billing.md"

// newTwoPlanProject has PLAN.md in use, and a billing plan that is only found.
func newTwoPlanProject(t *testing.T) project {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.write(billing, "- [ ] Add invoices\n- [ ] Add refunds\n")
	p.sh("todosync mirror PLAN.md")
	return p
}

func TestASubagentsResultIsNoPrompt(t *testing.T) {
	p := newTwoPlanProject(t)
	p.send(p.submit("Go"), "claude")
	p.record(prompt("Go"))
	for _, result := range []string{"I saw " + billing, "It ends with </task-notification>, says " + billing} {
		notification := "<task-notification>\n<result>" + result + "</result>\n</task-notification>"
		wantEmpty(t, p.send(p.submit(notification), "claude"))
		p.record(prompt(notification))
	}
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "claude"))
	p.wantTicked("PLAN.md", "Add the cache")
}

// subagentStop writes a sub-agent's transcript, and returns the payload of its end.
func (p project) subagentStop(fields object, lines ...string) string {
	path := filepath.Join(p.Home, "agent-a1.jsonl")
	if len(lines) > 0 {
		var own strings.Builder
		for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
			own.WriteString(`{"isSidechain":true,"agentId":"a1",` + line[1:] + "\n")
		}
		testkit.Write(p.t, path, own.String())
	}
	payload := object{"agent_id": "a1", "agent_type": "general-purpose", "agent_transcript_path": path}
	maps.Copy(payload, fields)
	return p.event("SubagentStop", payload)
}

func TestASubagentTicksThePlanThatItsPromptNamed(t *testing.T) {
	p := newTwoPlanProject(t)
	p.send(p.submit("Go"), "claude")
	p.record(prompt("Go"))
	task, last := prompt("Do step 1 of "+billing), object{"last_assistant_message": "[DONE:1]"}
	wantEmpty(t, p.send(p.subagentStop(last, task), "claude"))
	p.wantTicked(billing, "Add invoices")
	p.wantTicked("PLAN.md")

	p.sh("todosync undo")
	p.send(p.subagentStop(last, task, said("[DONE:1]")), "claude")
	p.wantTicked(billing)

	// The parent keeps its own plan, and its own count of markers.
	p.send(p.stop("[DONE:1]"), "claude")
	p.wantTicked("PLAN.md", "Add the cache")
}

func TestASubagentWithoutAPlanIsInTheLog(t *testing.T) {
	p := newTwoPlanProject(t)
	p.record(prompt("Work on PLAN.md"))
	p.send(p.subagentStop(nil, prompt("Look around"), said("[DONE:1]")), "claude")
	p.wantTicked("PLAN.md")
	wantText(t, p.sh("todosync log"), "ignored", "sub-agent")
}

func TestASubagentHasNoListAndNoNudge(t *testing.T) {
	p := newProject(t)
	p.record(prompt("Go"), round("t1", "TodoWrite", todoWrite("pending"), object{}))
	p.send(p.stop("Bye"), "claude")
	stop := p.subagentStop(nil, prompt("Fix it"), round("t2", "TodoWrite", todoWrite("completed", "in_progress"), object{}), round("t3", "Bash", object{}, object{}))
	wantEmpty(t, p.send(stop, "claude", "--nudge"))
	p.wantTodos("1. Read: open")
}

func TestCompactionIsNoSubagent(t *testing.T) {
	p := newTwoPlanProject(t)
	const summary = "Cached. [DONE:PLAN:1]"
	wantEmpty(t, p.send(p.subagentStop(object{"last_assistant_message": summary}), "claude"))
	wantEmpty(t, p.send(p.subagentStop(object{"agent_type": ""}, prompt("Sum up PLAN.md"), said(summary)), "claude"))
	p.wantTicked("PLAN.md")
}
