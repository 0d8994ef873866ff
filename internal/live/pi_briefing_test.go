package live_test

import (
	"strings"
	"testing"
)

func TestPiIsBriefedAfterACompactionInTheMiddleOfARun(t *testing.T) {
	t.Parallel()
	p := newPi(t)
	p.Run("todosync", "hook", "install", "pi")
	p.mirrorPlan()
	// Of the model's 128,000 tokens this leaves 14,000, which two long results fill.
	p.write(".pi/settings.json", `{"compaction": {"reserveTokens": 114000, "keepRecentTokens": 1000}}`)
	p.model.expect(summaryLane, say("The story so far."), say("The turn so far."))
	long := p.shell("seq -f %040g 700")
	run := p.print("Carry on", long, long, p.shell("true"), p.shell("true"), say("Wire the router [DONE:2]"))
	for i, req := range run.in(mainLane) {
		if n := strings.Count(req.text(), briefingOnPlan); n != 1 || strings.Contains(req.text(), "so far.") != (i > 1) {
			t.Errorf("request %d holds %d briefings, and the summary: %t", i+1, n, strings.Contains(req.text(), "so far."))
		}
	}
	// From the second request after the compaction, the briefing is a saved message, and no longer the last.
	p.wantNoText("the last message", run.exchange[len(run.exchange)-1].body.Get("messages.@reverse.0").Raw, "todosync")
	p.wantBoxes("PLAN.md", "-x-")
}
