package bridge_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/tasks/channel"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
)

// A caller plays the extension's part without pi, for a session named "s1".
type caller struct {
	*project
	entries []json.RawMessage
	fields  map[string]any
	flags   []string
	file    string // if set, the session is in this file
}

func newCaller(t *testing.T) *caller {
	t.Helper()
	t.Parallel()
	c := &caller{project: newProject(t), fields: map[string]any{"version": 1, "mode": "rpc", "activeTools": []string{"tasks"}}}
	c.entries = append(c.entries, fmt.Appendf(nil, `{"type": "session", "version": 3, "id": "s1", "cwd": %q}`, c.Dir))
	c.Run("todosync", "init")
	return c
}

// add appends an entry, given without its braces and links.
func (c *caller) add(fields string) {
	parent := "null"
	if n := len(c.entries); n > 1 {
		parent = fmt.Sprintf(`"e%d"`, n-1)
	}
	c.entries = append(c.entries, fmt.Appendf(nil, `{"id": "e%d", "parentId": %s, %s}`, len(c.entries), parent, fields))
}

func (c *caller) say(words string) {
	c.add(fmt.Sprintf(`"type": "message", "message": {"role": "assistant", "content": [{"type": "text", "text": %q}]}`, words))
}

func (c *caller) hear(prompt string) {
	c.add(fmt.Sprintf(`"type": "message", "message": {"role": "user", "content": %q}`, prompt))
}

// round adds a call of a tool and its result, after which the model is awaited.
func (c *caller) round() {
	c.add(`"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall", "name": "bash"}]}`)
	c.add(`"type": "message", "message": {"role": "toolResult", "toolName": "bash"}`)
}

func (c *caller) approve(path string) {
	c.add(fmt.Sprintf(`"type": "custom", "customType": "plannotator-execute", "data": {"lastSubmittedPath": %q}`, path))
}

// raw fails the test unless the hook exits 0 with one JSON object.
func (c *caller) raw(stdin []byte, args ...string) gjson.Result {
	c.t.Helper()
	cmd := c.Command("todosync", append([]string{"hook", "pi"}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil || !json.Valid(out) || !gjson.ParseBytes(out).IsObject() {
		c.t.Fatalf("hook pi %q: %v: %s", args, err, out)
	}
	return gjson.ParseBytes(out)
}

func (c *caller) send(event string) gjson.Result {
	c.t.Helper()
	c.fields["session"] = map[string]any{"id": "s1", "entries": c.entries}
	if c.file != "" {
		c.fields["session"] = map[string]any{"id": "s1", "file": c.file}
	}
	payload, err := json.Marshal(c.fields)
	if err != nil {
		c.t.Fatal(err)
	}
	answer := c.raw(payload, append(c.flags, event)...)
	if state := answer.Get("state"); state.Exists() {
		c.fields["state"] = json.RawMessage(state.Raw)
	}
	for _, entry := range answer.Get("entries").Array() {
		c.add(`"type": "custom", ` + strings.Trim(entry.Raw, "{}") + "}")
	}
	if words := answer.Get("briefing"); words.Exists() {
		c.fields["lastBriefing"] = words.Str
	}
	return answer
}

func (c *caller) tasks(params string) gjson.Result {
	c.t.Helper()
	c.fields["params"] = json.RawMessage(params)
	return c.send("tasks").Get("result")
}

// quiet sends an event that must bring no notification.
func (c *caller) quiet(event string) gjson.Result {
	c.t.Helper()
	answer := c.send(event)
	if answer.Get("notify").Exists() {
		c.t.Fatalf("%s notified: %s", event, answer.Get("notify"))
	}
	return answer
}

func widgetOf(answer gjson.Result) (lines []string) {
	for _, line := range answer.Get("widget").Array() {
		lines = append(lines, line.Str)
	}
	return lines
}

func TestBadCallsExitZeroAndChangeNothing(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", threeSteps)
	before := testkit.Snapshot(t, c.Dir)
	const sound = `{"version": 1, "session": {"id": "s1"}}`
	for _, call := range [][]string{
		{"", "sync"}, {"[]", "sync"}, {`{"version": 2, "session": {"id": "s1"}}`, "sync"}, {`{"version": 1, "session": 7}`, "tree"},
		{`{"version": 1, "session": {"id": "s1", "file": "gone.jsonl"}}`, "sync"}, {sound, "later"}, {sound}, {sound, "sync", "--later"},
	} {
		if answer := c.raw([]byte(call[0]), call[1:]...); answer.Get("widget").Exists() {
			t.Errorf("%q: %s", call, answer.Raw)
		}
	}
	for _, tool := range []string{"tasks", "todo_parent"} {
		contains(t, tool, c.raw([]byte("{"), tool).Get("result.text").Str, "Error: cannot read the hook's payload")
	}
	if after := testkit.Snapshot(t, c.Dir); after != before {
		t.Errorf("files were written:\n%s", after)
	}
}

func TestAnUnapprovedPlanIsMirroredUnlessItIsProseOrADraft(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", "# Ideas\n1. Think\n2. Act\n")
	equal(t, "the widget for prose", widgetOf(c.quiet("start")))
	c.write("PLAN.md", "- [ ] Ship it\n")
	c.fields["tools"] = map[string][]string{"plannotator_submit_plan": nil}
	c.quiet("sync")
	equal(t, "the todos beside plannotator", c.todos())

	delete(c.fields, "tools")
	c.quiet("sync")
	equal(t, "the todos", c.todos(), "open 1. Ship it")
	c.fields["plannotator"] = map[string]string{"phase": "planning"}
	c.write("PLAN.md", "- [ ] A first thought\n")
	c.quiet("sync")
	equal(t, "the todos while the plan is drafted anew", c.todos(), "open 1. Ship it")
}

func TestAPlanThatChangesWhileIdleIsOnlyShown(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", "- [ ] Ship it\n")
	c.approve("PLAN.md")
	c.quiet("start")
	c.write("PLAN.md", "") // half saved
	c.quiet("poll")
	c.write("PLAN.md", "- [x] Ship it\n")
	equal(t, "the widget", widgetOf(c.quiet("poll")), "PLAN.md  1/1 done", "  ✓ 1. Ship it")
	equal(t, "the todos", c.todos(), "open 1. Ship it @s1")
	c.quiet("sync")
	equal(t, "the todos after a turn", c.todos(), "done 1. Ship it")
}

func TestABusyGuardIsNoFailureAndLosesNoMarker(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", "- [ ] Ship it\n")
	c.quiet("start")
	guard, err := lock.Acquire(t.Context(), c.Path(".pi/todos"), 0)
	if err != nil {
		t.Fatal(err)
	}
	c.say("[DONE:1]")
	equal(t, "the widget", widgetOf(c.quiet("sync")), "PLAN.md  0/1 done", "  ○ 1. Ship it")
	if err := guard.Release(); err != nil {
		t.Fatal(err)
	}
	c.quiet("sync")
	equal(t, "the todos", c.todos(), "done 1. Ship it")
}

func TestAnOldSessionsMarkersNeverTickANewerPlan(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", threeSteps)
	c.say("[DONE:1]")
	c.quiet("start")
	c.say("[DONE:2]")
	c.quiet("sync")
	c.say("[DONE:3]") // pi was killed before this one was applied
	c.quiet("start")
	equal(t, "the todos", c.todos(), "open 1. Add the cache", "done 2. Wire it in", "done 3. Document it")
}

func TestADeletedPlanIsOneWarningAndStopsNoList(t *testing.T) {
	c := newCaller(t)
	c.approve("gone.md")
	contains(t, "the notification", c.send("start").Get("notify").Str, "gone.md is missing")
	c.tasks(`{"action": "create", "subject": "Tidy up"}`)
	c.quiet("sync")
	equal(t, "the todos", c.todos(), "open 1. Tidy up")
}

func TestTheListAndTheWidgetWorkWhileTheMirrorIsOff(t *testing.T) {
	c := newCaller(t)
	c.write("PLAN.md", threeSteps)
	c.say("[DONE:1]")
	c.quiet("start")
	c.Run("todosync", "reopen", "1")
	if err := os.RemoveAll(c.Path(".pi/todos")); err != nil {
		t.Fatal(err)
	}
	c.write(".pi/todos", "a file")
	c.say("[DONE:2]")
	contains(t, "the notification", c.send("sync").Get("notify").Str, ".pi/todos is not a directory")
	contains(t, "the result", c.tasks(`{"action": "create", "subject": "Tidy up"}`).Get("text").Str, "Created")
	equal(t, "the widget", widgetOf(c.quiet("sync")),
		"PLAN.md  1/3 done", "  ○ 1. Add the cache", "  ✓ 2. Wire it in", "  ○ 3. Document it", "", "tasks  0/1 done", "  ○ 1. Tidy up")

	c.write("PLAN.md", "- [ ] Start over\n")
	contains(t, "the next plan's notification", c.send("sync").Get("notify").Str, ".pi/todos is not a directory")
}

func TestBrokenSettingsAreReportedOnce(t *testing.T) {
	c := newCaller(t)
	c.write(".pi/todosync.json", "{")
	first := c.send("start")
	contains(t, "the notification", first.Get("notify").Str, "not valid JSON")
	contains(t, "the tools", first.Get("tools.#.name").Raw, "tasks")
	c.quiet("sync")
	contains(t, "the result", c.tasks(`{"action": "list"}`).Get("text").Str, "not valid JSON")
}

func TestADamagedListIsNeverRestoredOver(t *testing.T) {
	c := newCaller(t)
	c.Run("todosync", "task", "create", "Tidy up", "--list", "s1")
	c.quiet("start")
	const file = ".pi/todosync/lists/s1.json"
	c.write(file, "{ torn")
	contains(t, "the notification", c.send("tree").Get("notify").Str, "damaged")
	result := c.tasks(`{"action": "clear"}`)
	if !result.Get("isError").Bool() || result.Get("details").Exists() || c.read(file) != "{ torn" {
		t.Errorf("result %s, file %q", result.Raw, c.read(file))
	}
	equal(t, "the todos", c.todos(), "open 1. Tidy up")
}

func TestAMoveNeverUndoesAChangeThatPiHasNotSeen(t *testing.T) {
	c := newCaller(t)
	c.tasks(`{"action": "create", "subject": "Mine"}`)
	c.Run("todosync", "task", "create", "A child's", "--list", "s1")
	answer := c.send("tree")
	contains(t, "the notification", answer.Get("notify").Str, "stays as it is")
	equal(t, "the entry", subjects(answer.Get("entries.0.data")), "Mine pending", "A child's pending")

	c.entries = c.entries[:1]
	equal(t, "the widget after a move to the root", widgetOf(c.quiet("tree")))
}

func TestAResumedSessionKeepsWhatWasWrittenWhileItWasClosed(t *testing.T) {
	c := newCaller(t)
	c.Run("todosync", "task", "create", "Mine", "--list", "s1")
	c.quiet("start")
	c.Run("todosync", "task", "create", "A child's", "--list", "s1")
	delete(c.fields, "state")
	equal(t, "the entry", subjects(c.quiet("start").Get("entries.0.data")), "Mine pending", "A child's pending")
}

func TestALongForkIsRestoredOnceItHasBeenRead(t *testing.T) {
	c := newCaller(t)
	snapshot := c.Run("todosync", "task", "create", "Inherited", "--list", "s0", "--json")
	c.add(`"type": "custom", "customType": "todosync-tasks", "data": ` + strings.TrimSpace(snapshot))
	c.say(strings.Repeat("word ", 2<<20))
	c.file = filepath.Join(c.tmp, "s1.jsonl")
	testkit.Write(t, c.file, fmt.Sprintf("%s\n%s\n%s\n", c.entries[0], c.entries[1], c.entries[2]))

	patient := c.Env
	c.Env = append(slices.Clone(patient), "TODOSYNC_HOOK_READ_WAIT=0s")
	if answer := c.quiet("start"); answer.Get("widget").Exists() || !answer.Get("tools").Exists() {
		t.Fatalf("before the session is read: %s", answer.Raw)
	}
	c.Env = patient
	eventually(t, "the widget", func() []string { return widgetOf(c.quiet("sync")) }, "tasks  0/1 done", "  ○ 1. Inherited")
	equal(t, "the todos", c.todos(), "open 1. Inherited")
}

func TestAForkThatRunsInsideItsParentTakesNothing(t *testing.T) {
	c := newCaller(t)
	snapshot := c.Run("todosync", "task", "create", "The parent's", "--list", "s0", "--json")
	c.entries[0] = []byte(`{"type": "session", "version": 3, "id": "s1", "parentSession": "s0.jsonl"}`)
	c.add(`"type": "custom", "customType": "todosync-tasks", "data": ` + snapshot)
	c.fields["nested"] = true
	before := c.todoFiles()
	equal(t, "the widget", widgetOf(c.quiet("start")))
	if after := c.todoFiles(); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("the todos became %q", after)
	}
}

func TestRequestsAreAnsweredOnlyWhereTheListIsOurs(t *testing.T) {
	const rpivState = `"type": "custom", "customType": "rpiv-todo-state", "data": {"tasks": [], "nextId": 1}`
	for name, test := range map[string]struct {
		todoField, entry string
		hasList, answers bool
	}{
		"no other tool":              {answers: true},
		"pi-todos":                   {todoField: "title", answers: true},
		"rpiv-todo, unused":          {todoField: "subject"},
		"rpiv-todo, unused, and one": {todoField: "subject", hasList: true, answers: true},
		"rpiv-todo, used, and one":   {todoField: "subject", entry: rpivState, hasList: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t)
			c.fields["tools"] = map[string][]string{"todo": {test.todoField}}
			if test.entry != "" {
				c.add(test.entry)
			}
			if test.hasList {
				c.Run("todosync", "task", "create", "Mine", "--list", "s1")
			}
			c.Env = append(c.Env, "PI_SUBAGENTS_TEMP_ROOT="+filepath.Join(c.tmp, "root"))
			root := channel.Roots(func(name string) string {
				return map[string]string{"PI_SUBAGENTS_TEMP_ROOT": filepath.Join(c.tmp, "root")}[name]
			})[0]
			requests := filepath.Join(root, "run", "requests")
			if err := os.MkdirAll(requests, 0o700); err != nil {
				t.Fatal(err)
			}
			testkit.Write(t, filepath.Join(requests, "todo-parent-1-a.json"),
				`{"type": "todo.parent.request", "orchestratorSessionId": "s1", "params": {"action": "create", "subject": "A child's"}}`)
			answer := c.quiet("poll")
			waiting, _ := os.ReadDir(requests)
			applied := strings.Contains(answer.Get("entries").Raw, "A child's")
			if applied != test.answers || (len(waiting) == 0) != test.answers || answer.Get("watch.channels.0").Exists() != test.answers {
				t.Errorf("%d requests wait after %s", len(waiting), answer.Raw)
			}
		})
	}
}

func TestAToolNameThatIsTakenIsLeftAlone(t *testing.T) {
	c := newCaller(t)
	c.Env = append(c.Env, "PI_SUBAGENT_CHILD=1")
	contains(t, "a child's tools", c.quiet("start").Get("tools.#.name").Raw, `["tasks","todo_parent"]`)
	c.fields["tools"] = map[string][]string{"todo_parent": nil}
	contains(t, "its tools beside pi-todo-parent", c.quiet("start").Get("tools.#.name").Raw, `["tasks"]`)

	c.fields["params"] = map[string]string{"action": "list"}
	contains(t, "the result with no parent", c.send("todo_parent").Get("result.text").Str, "PI_SUBAGENT_PARENT_SESSION is not set")
}

func TestNoTickClosesTodosAndLeavesThePlan(t *testing.T) {
	c := newCaller(t)
	c.flags = []string{"--no-tick"}
	c.write("PLAN.md", "- [ ] Ship it\n")
	c.say("[DONE:1]")
	c.quiet("sync")
	equal(t, "the todos and the plan", append(c.todos(), c.read("PLAN.md")), "done 1. Ship it", "- [ ] Ship it\n")
}

func TestTheWidgetFitsPiAndHoldsOnlyText(t *testing.T) {
	c := newCaller(t)
	c.Env = append(c.Env, "NO_COLOR=1")
	c.fields["columns"] = 40
	c.write("PLAN.md", strings.Repeat("- [x] Old\n", 30)+"- [ ] \x1b[2JNow "+strings.Repeat("word ", 40)+"\n"+strings.Repeat("- [ ] Later\n", 30))
	lines := widgetOf(c.quiet("start"))
	all := strings.Join(lines, "\n")
	if len(lines) != 10 || strings.Contains(all, "\x1b") || !strings.Contains(all, "Now word") {
		t.Errorf("the widget is:\n%s", all)
	}
	for _, line := range lines {
		if len([]rune(line)) > 38 {
			t.Errorf("pi would wrap %q", line)
		}
	}
}

func TestMarkersForOtherWorkLeavePLANAlone(t *testing.T) {
	planMode := func(c *caller, steps string, executing bool) {
		c.add(fmt.Sprintf(`"type": "custom", "customType": "plan-mode", "data": {"todos": [%s], "executing": %t}`, steps, executing))
	}
	for name, play := range map[string]func(c *caller){
		"a second plan-mode plan": func(c *caller) {
			planMode(c, `{"text": "Parse"}`, true)
			c.say("[DONE:1]")
			planMode(c, "", false)
			planMode(c, `{"text": "Render"}`, true)
		},
		"a recap of plan-mode's steps": func(c *caller) {
			planMode(c, `{"text": "Parse"}`, true)
			c.send("sync")
			planMode(c, "", false)
			c.say("All finished. [DONE:1]")
		},
		"a child": func(c *caller) {
			c.Env = append(c.Env, "PI_SUBAGENT_CHILD=1")
			c.say("[DONE:1]")
		},
		"a prompt that names another plan": func(c *caller) {
			c.hear("work through docs/plan.md")
			c.say("[DONE:1]")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t)
			c.write("PLAN.md", threeSteps)
			c.write("docs/plan.md", "- [ ] Paint\n")
			c.quiet("start")
			play(c)
			c.send("sync")
			equal(t, "PLAN.md", []string{c.read("PLAN.md")}, threeSteps)
			contains(t, "the journal", c.Run("todosync", "log"), "[DONE:1]")
		})
	}
}

func TestAChildTicksThePlanThatItsPromptNames(t *testing.T) {
	c := newCaller(t)
	c.Env = append(c.Env, "PI_SUBAGENT_CHILD=1")
	c.write("PLAN.md", threeSteps)
	c.write("docs/plan.md", "- [ ] Paint\n")
	c.quiet("start")
	c.hear("Do step 1 of docs/plan.md")
	c.say("[DONE:1]")
	c.quiet("sync")
	equal(t, "the plans", []string{c.read("PLAN.md"), c.read("docs/plan.md")}, threeSteps, "- [x] Paint\n")
}
