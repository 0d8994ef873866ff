package bridge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func (c *caller) command(args string) gjson.Result {
	c.t.Helper()
	c.fields["params"] = map[string]string{"args": args}
	return c.send("command")
}

func (c *caller) pick(option gjson.Result) gjson.Result {
	c.t.Helper()
	c.fields["params"] = json.RawMessage(option.Get("params").Raw)
	return c.send("command")
}

func TestTheCommandChoosesAmongSeveralPlans(t *testing.T) {
	c := newCaller(t)
	c.write("docs/plans/it's auth.md", "- [ ] Log in\n")
	c.write("docs/plans/billing.md", "- [ ] Charge\n")
	c.write("docs/plans/old.md", "- [x] Past\n")
	c.quiet("start")
	options := c.command("").Get("ask.options")
	equal(t, "the options", []string{options.Get("#.label").Raw}, `["docs/plans/billing.md  0/1 done","docs/plans/it's auth.md  0/1 done"]`)
	equal(t, "the widget", widgetOf(c.pick(options.Get("1"))), "docs/plans/it's auth.md  0/1 done", "  ○ 1. Log in")
	contains(t, "the briefing", c.prompt("Go"), `1 "Log in"`)
	for _, typed := range []string{"bill", `@"docs/plans/billing.md"`} {
		contains(t, "the answer", c.command("use "+typed).Get("say").Str, "Using docs/plans/billing.md")
	}
	equal(t, "the plan", []string{c.command("").Get("say").Str}, "docs/plans/billing.md  0/1 done\n  ○ 1. Charge")

	c.fields["mode"] = "print"
	contains(t, "the answer with no UI", c.command("use").Get("say").Str, "docs/plans/billing.md  0/1 done · current")
}

func TestTheCommandTicksOnlyTheStepThatWasPicked(t *testing.T) {
	c := newCaller(t)
	const plan = "- [ ] 2. Tokens\n  - [ ] Parse\n- [ ] 1. Styles\x1b[2J\n- [ ] Docs\n"
	c.write("PLAN.md", plan)
	c.quiet("start")
	options := c.command("done").Get("ask.options").Array()

	c.write("PLAN.md", "- [ ] First\n"+plan)
	contains(t, "the notification", c.pick(options[3]).Get("notify").Str, "nothing was ticked")
	equal(t, "the plan", []string{c.read("PLAN.md")}, "- [ ] First\n"+plan)

	c.write("PLAN.md", plan)
	if say := c.pick(options[2]).Get("say").Str; strings.Contains(say+options[2].Get("label").Str, "\x1b") {
		t.Errorf("a step's text is not only text in %q", say)
	}
	c.pick(options[1])
	equal(t, "the plan", []string{c.read("PLAN.md")}, "- [x] 2. Tokens\n  - [x] Parse\n- [x] 1. Styles\x1b[2J\n- [ ] Docs\n")
}

func TestTheCommandSaysEachTimeWhatIsWrong(t *testing.T) {
	c := newCaller(t)
	contains(t, "the notification with no plan", c.command("").Get("notify").Str, "no plan")
	c.write("PLAN.md", threeSteps)
	for args, want := range map[string]string{"done 1 9": "no step 9", "done ,": "no step is named", "use nothing": "nothing", "hide it": "unknown arguments"} {
		for range 2 {
			contains(t, args, c.command(args).Get("notify").Str, want)
		}
	}
	equal(t, "the plan", []string{c.read("PLAN.md")}, threeSteps)
	c.write(".pi/todosync.json", "{")
	for range 2 {
		contains(t, "the notification with broken settings", c.command("").Get("notify").Str, "not valid JSON")
	}
}
