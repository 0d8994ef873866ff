package bridge_test

import (
	"maps"
	"os"
	"strings"
	"testing"
)

const briefingOnPlan = `todosync tracks the plan "PLAN.md"`

// prompt sends the event, then adds the prompt as pi does. It returns the briefing.
func (c *caller) prompt(words string) string {
	c.t.Helper()
	c.fields["params"] = map[string]string{"prompt": words}
	answer := c.send("prompt")
	c.hear(words)
	return answer.Get("briefing").Str
}

// briefedCaller has been briefed on PLAN.md, and has replied.
func briefedCaller(t *testing.T) *caller {
	c := newCaller(t)
	c.write("PLAN.md", threeSteps)
	c.quiet("start")
	contains(t, "the first briefing", c.prompt("Go"), briefingOnPlan+" (0/3 done)")
	c.say("Looking.")
	c.quiet("sync")
	return c
}

func TestWhenAPromptIsBriefed(t *testing.T) {
	resume := func(c *caller) { delete(c.fields, "state"); c.quiet("start") }
	for name, test := range map[string]struct {
		play func(c *caller)
		want string
	}{
		"no news":                {func(*caller) {}, ""},
		"a tick":                 {func(c *caller) { c.Run("todosync", "done", "1") }, ""},
		"a new step":             {func(c *caller) { c.write("PLAN.md", "- [ ] First\n"+threeSteps) }, `2 "Add the cache"`},
		"a compaction":           {func(c *caller) { delete(c.fields, "lastBriefing") }, briefingOnPlan},
		"a resume with no news":  {resume, ""},
		"a resume after a tick":  {func(c *caller) { c.Run("todosync", "done", "1"); resume(c) }, "(1/3 done)"},
		"a move to an older one": {func(c *caller) { c.fields["lastBriefing"] = "older steps"; c.quiet("tree") }, briefingOnPlan},
		"a finished plan":        {func(c *caller) { c.Run("todosync", "done", "1-3"); resume(c) }, ""},
		"a sub-agent":            {func(c *caller) { c.fields["nested"] = true; delete(c.fields, "lastBriefing") }, ""},
		"a draft in plan-mode":   {func(c *caller) { c.fields["commands"] = []string{"plan"}; delete(c.fields, "lastBriefing") }, ""},
		"a mirror that has failed": {func(c *caller) {
			_ = os.RemoveAll(c.Path(".pi/todos/.todosync"))
			c.write(".pi/todos/.todosync", "a file in the way")
			c.Run("todosync", "use", "PLAN.md", "--provider", "off")
			c.write("PLAN.md", "- [ ] First\n"+threeSteps)
		}, `2 "Add the cache"`},
	} {
		t.Run(name, func(t *testing.T) {
			c := briefedCaller(t)
			test.play(c)
			if got := c.prompt("Go on"); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("the briefing is %q, want %q", got, test.want)
			}
		})
	}
}

func TestAPromptThatNamesAPlanIsBriefedOnIt(t *testing.T) {
	c := briefedCaller(t)
	c.write("docs/plan.md", "- [ ] Paint\n")
	equal(t, "the briefing for a skill's example", []string{c.prompt(`<skill name="plans">Such as docs/plan.md</skill> Go on`)}, "")
	contains(t, "the briefing", c.prompt("Work through docs/plan.md"), `1 "Paint"`)
}

func TestACompactionInTheMiddleOfARunIsFollowedByOneBriefing(t *testing.T) {
	c := briefedCaller(t)
	c.prompt("Go on")
	c.round()
	c.add(`"type": "compaction"`)
	delete(c.fields, "lastBriefing")
	contains(t, "the briefing", c.quiet("sync").Get("briefing").Str, briefingOnPlan)
	c.round()
	equal(t, "the next round's", []string{c.quiet("sync").Get("briefing").Str}, "")
}

func TestTheModelIsToldOfAWaitOnce(t *testing.T) {
	c := briefedCaller(t)
	c.write("PLAN.md", "- [ ] First\n"+threeSteps)
	c.say("[DONE:2]")
	ended := c.send("sync")
	contains(t, "the notification", ended.Get("notify").Str, "[DONE:2] waits")
	contains(t, "the next prompt's briefing", c.prompt("Go on"), `"Wire it in" [DONE:PLAN:3]`)
	equal(t, "the other briefings", []string{ended.Get("briefing").Str, c.prompt("And on")}, "", "")
}

func TestTheFirstExtensionGetsTheBriefingInEachRequest(t *testing.T) {
	c := newCaller(t)
	delete(c.fields, "mode")
	c.write("PLAN.md", threeSteps)
	c.quiet("start")
	c.hear("Go")
	contains(t, "the first request", c.quiet("sync").Get("reminder").Str, briefingOnPlan)
	c.round()
	contains(t, "the second", c.quiet("sync").Get("reminder").Str, briefingOnPlan)
	contains(t, "the second, after a poll", c.quiet("poll").Get("reminder").Str, briefingOnPlan)
	c.say("So far.")
	equal(t, "the answer at the end", []string{c.quiet("sync").Get("reminder").Str}, "")
}

func TestTheCheckComesOnlyWhereItCostsNoAnswer(t *testing.T) {
	for name, test := range map[string]struct {
		fields                map[string]any
		env                   string
		isTerminated, isGiven bool
	}{
		"a terminal":                        {fields: map[string]any{"mode": "tui"}, isGiven: true},
		"an editor":                         {isGiven: true},
		"pi -p":                             {fields: map[string]any{"mode": "print"}},
		"pi --mode json":                    {fields: map[string]any{"mode": "json"}},
		"a foreground child":                {fields: map[string]any{"nested": true}},
		"a background child":                {env: "PI_SUBAGENT_CHILD=1"},
		"a tool's terminate":                {isTerminated: true},
		"the first extension on a terminal": {fields: map[string]any{"mode": "", "columns": 80}, isGiven: true},
		"the first extension elsewhere":     {fields: map[string]any{"mode": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t)
			maps.Copy(c.fields, test.fields)
			c.Env = append(c.Env, strings.Fields(test.env)...)
			c.tasks(`{"action": "create", "subject": "Tidy up"}`)
			if c.round(); !test.isTerminated {
				c.say("The answer.")
			}
			if check := c.quiet("sync").Get("check"); check.Exists() != test.isGiven {
				t.Errorf("the check is %q", check.Str)
			}
		})
	}
}
