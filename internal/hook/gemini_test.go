package hook_test

import (
	"testing"

	"github.com/todosync/todosync/internal/agent/agenttest"
)

const (
	briefing = `todosync tracks the plan "PLAN.md"`
	resumed  = `{"$set":{"sessionId":"s1"}}` + "\n"
)

func (p project) askGemini(prompt string) string {
	return p.send(p.event("BeforeAgent", object{"prompt": prompt}), "gemini").Context.Text
}

func TestGeminisResumeTicksNoOldMarker(t *testing.T) {
	p := newMirrored(t, threeSteps)
	p.record(agenttest.GeminiHeader + agenttest.GeminiSays("m1", "user", "Go") + agenttest.GeminiSays("m2", "gemini", "[DONE:1]") + resumed)
	p.write("../home/empty.jsonl", agenttest.GeminiHeader)
	wantEmpty(t, p.send(p.event("SessionStart", object{"source": "resume", "transcript_path": "~/empty.jsonl"}), "gemini"))
	wantText(t, p.askGemini("Go on"), briefing)
	p.wantTicked("PLAN.md")
}

func TestGeminiIsBriefedAgainAfterAResumeOrARewind(t *testing.T) {
	for name, line := range map[string]string{"resume": resumed, "rewind": agenttest.GeminiRewinds("m1")} {
		t.Run(name, func(t *testing.T) {
			p := newMirrored(t, threeSteps)
			turn := agenttest.GeminiSays("m1", "user", "Go") + agenttest.GeminiSays("m2", "gemini", "Gone.")
			p.record(agenttest.GeminiHeader)
			wantText(t, p.askGemini("Go"), briefing)
			p.record(turn)
			wantSilence(t, p.askGemini("Go on"))
			p.record(line)
			wantText(t, p.askGemini("Go on"), briefing)
			p.record(agenttest.GeminiSays("m3", "user", "Go on") + agenttest.GeminiSays("m4", "gemini", "Gone."))
			wantSilence(t, p.askGemini("Go on"))
		})
	}
}

func TestGeminisBriefingAfterACompressionGoesToTheParent(t *testing.T) {
	for name, setUp := range map[string]string{"with todos": "todosync mirror PLAN.md", "without": "rm -r .pi/todos; todosync use PLAN.md"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("PLAN.md", threeSteps)
			p.sh(setUp)
			edit := func() string {
				return p.send(p.event("AfterTool", object{"tool_name": "replace", "tool_response": object{}}), "gemini").Context.Text
			}
			p.record(agenttest.GeminiHeader)
			wantText(t, p.askGemini("Go"), briefing)
			wantSilence(t, edit())
			p.record(resumed + agenttest.GeminiSays("c1", "user", "<state_snapshot>So far</state_snapshot>") +
				agenttest.GeminiCalls("m1", agenttest.GeminiCall("invoke_agent", "scheduled", "{}", "null")))
			wantSilence(t, edit())
			p.record(agenttest.GeminiCalls("m2", agenttest.GeminiCall("replace", "scheduled", "{}", "null")))
			wantText(t, edit(), briefing)
			wantSilence(t, edit())
		})
	}
}

func TestAGeminiSubagentGetsNoReminder(t *testing.T) {
	p := newProject(t)
	p.write(".pi/todosync.json", `{"reminderRounds": 1}`)
	read := p.event("AfterTool", object{"tool_name": "read_file"})
	p.record(agenttest.GeminiHeader + agenttest.GeminiWrites("m1", "Read") + agenttest.GeminiCalls("m2", agenttest.GeminiCall("invoke_agent", "scheduled", "{}", "null")))
	wantEmpty(t, p.send(read, "gemini", "--nudge"))
	p.record(agenttest.GeminiCalls("m3", agenttest.GeminiCall("read_file", "scheduled", "{}", "null")))
	wantText(t, p.send(read, "gemini", "--nudge").Context.Text, "[todo reminder]")
}

// A hook that an earlier version installed does not match exit_plan_mode.
func TestAnApprovalThatGeminiWasNotToldOfTakesNoOtherPlansMarker(t *testing.T) {
	p := newMirrored(t, threeSteps)
	p.write("../home/shed.md", "- [ ] Buy paint\n- [ ] Paint the shed\n")
	p.record(agenttest.GeminiHeader)
	wantText(t, p.askGemini("Go"), briefing)
	approves := agenttest.GeminiCall("exit_plan_mode", "success", "{}", encode("Plan approved: "+p.Home+"/shed.md"))
	p.record(agenttest.GeminiSays("m1", "user", "Go") + agenttest.GeminiCalls("m2", approves) + agenttest.GeminiSays("m3", "gemini", "Write tests [DONE:2]"))
	wantEmpty(t, p.send(p.event("AfterAgent", nil), "gemini"))
	p.wantTicked(".pi/plans/shed.md")
	p.wantTicked("PLAN.md", "Write tests")
}
