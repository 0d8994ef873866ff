package live_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func sayAndUse(text string, next step) step {
	return func(req request) reply { return reply{text: text, calls: next(req).calls} }
}

func (o *openCode) wantBriefings(what, text string, want int) {
	o.t.Helper()
	if got := strings.Count(text, briefingOnPlan); got != want {
		o.t.Errorf("%s holds %d briefings, want %d", what, got, want)
	}
}

// replaceTodosync puts a script in its place on OpenCode's PATH, or nothing if that is empty.
func (o *openCode) replaceTodosync(script string) {
	o.t.Helper()
	program := filepath.Join(o.Home, "bin", "todosync")
	err := os.RemoveAll(program)
	if err == nil && script != "" {
		err = os.WriteFile(program, []byte("#!/bin/sh\n"+script+"\n"), 0o777)
	}
	if err != nil {
		o.t.Fatal(err)
	}
}

func TestOpenCodeIsBriefedAgainOnlyWhenItHasForgotten(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	o.mirrorPlan()
	o.message("build", "Carry on", say("Looking."))
	o.wantBriefings("a prompt with no news", o.message("build", "And now", say("Still looking.")).first(), 1)

	o.write("PLAN.md", strings.Replace(threeSteps, "- [ ]", "- [ ] Read the code\n- [ ]", 1))
	edited := o.message("build", "I changed the plan", say("Noted."))
	o.wantBriefings("a prompt after an edit", edited.first(), 2)
	o.post("revert", object{"messageID": gjson.Get(edited.stdout, "info.parentID").Str})
	undone := o.message("build", "Once more", say("Noted.")).first()
	o.wantNoText("a prompt after an undo", undone, "I changed the plan")
	o.wantText("a prompt after an undo", undone, `3 "Wire the router"`)

	o.model.expect(summaryLane, say("The story so far. Write the manual [DONE:4]"))
	requests := o.message("build", "Go on", sayAndUse(longContext, o.shell("true")), o.shell("true"), say("[DONE:3]")).in(mainLane)
	for i := 1; i < 3; i++ {
		_, afterSummary, _ := strings.Cut(requests.textAt(i), "The story so far")
		o.wantText("a request after a compaction within a turn", afterSummary, briefingOnPlan)
	}
	o.settle()
	o.wantBoxes("PLAN.md", "--x-")
}

func TestOpenCodeForkRepeatsNoMarkerAndNoTodo(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	o.mirrorPlan()
	tasks := []string{"Sketch the schema", "Try the importer"}
	o.message("build", "Carry on", todoWrite(0, tasks...), say("Add the store [DONE:1]"))
	o.prompt("Thanks", say("Welcome."))
	o.Run("todosync", "reopen", "1")

	o.session = o.post("fork", object{}).Get("id").Str
	write := after(func(request) { o.wantTodos("open", tasks[0], "open", tasks[1]) }, todoWrite(1, tasks...))
	o.prompt("Try another way", write, say("Wire the router [DONE:2]"))
	o.wantBoxes("PLAN.md", "-x-")
	o.wantTodos("done", tasks[0], "open", tasks[1])
	if log := o.Run("todosync", "log", "--json"); gjson.Get(log, "entries.#.action").Raw != `["ticked","reopened","ticked"]` {
		t.Errorf("the copied marker was dealt with again: %s", log)
	}
}

// An undo puts back the todo files that name the parent.
func TestOpenCodeUndoInAForkMintsNoTodo(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	tasks := []string{"Sketch the schema", "Try the importer"}
	o.prompt("Carry on", todoWrite(0, tasks...), say("Listed."))
	o.session = o.post("fork", object{}).Get("id").Str
	undone := o.prompt("Try another way", todoWrite(1, tasks...), say("Tried."))
	o.post("revert", object{"messageID": gjson.Get(undone.stdout, "info.parentID").Str})
	o.wantTodos("open", tasks[0])
	o.prompt("Try a third way", todoWrite(2, tasks...), say("Tried."))
	if o.wantTodos("done", tasks[0], "done", tasks[1]); len(o.todos()) != 2 {
		t.Errorf("want two todos: %q", o.todos())
	}
}

// This is the headless command, which exits as soon as the turn has ended.
func TestOpenCodeRunWithSubagents(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	o.mirrorPlan()
	o.replaceTodosync("sleep 0.3; exec " + testkit.Binary(t) + ` "$@"`) // slow enough to be left behind
	delegate := func(prompt string) step {
		return use("task", object{"description": "Help", "prompt": prompt, "subagent_type": "general"})
	}
	o.model.expect(childLane, say("Found it [DONE:1]"), say("Wire the router [DONE:2]"))
	run := o.play(o.command(o.program, "run", "Carry on"), delegate("Find the bug"), delegate("Do step 2 of PLAN.md"), say("Write the manual [DONE:3]"))
	o.wantBoxes("PLAN.md", "-xx")
	o.wantBriefings("a sub-agent's request", run.in(childLane).textAt(0), 0)
	o.wantText("the log", o.Run("todosync", "log"), "sub-agent")
	o.wantNoText("the output", run.stdout+run.stderr, "todosync")
}

func TestOpenCodeCarriesOnWhateverTodosyncDoes(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	o.mirrorPlan()
	calls := filepath.Join(o.Home, "calls")
	for _, script := range []string{"", "echo not JSON", "echo null", "exit 2", "echo called >>" + calls + "; exec sleep 60"} {
		o.replaceTodosync(script)
		o.wantText("the reply", o.message("build", "Carry on", todoWrite(0, "Sketch the schema"), say("Add the store [DONE:1]")).stdout, "Add the store")
	}
	o.settle()
	// The call for the previous turn's end may have been the one that hung.
	if n := strings.Count(testkit.Read(t, calls), "called"); n > 2 {
		t.Errorf("a todosync that hangs was called %d times", n)
	}
	o.wantBoxes("PLAN.md", "---")

	o.replaceTodosync("exec " + testkit.Binary(t) + ` "$@"`)
	o.wantBriefings("a prompt once it runs again", o.prompt("And now", say("Fine.")).first(), 1)
	o.wantTodos("open", "Sketch the schema")
}

// A turn here has more messages than the plugin sends unasked, and the export is more than a pipe holds.
func TestOpenCodeLargeSession(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	o.mirrorPlan()
	script := []step{todoWrite(0, "Sketch the schema")}
	for i := range 22 {
		script = append(script, use("read", object{"filePath": fmt.Sprintf("notes%d.txt", i)}))
		o.write(fmt.Sprintf("notes%d.txt", i), strings.Repeat("a line of the notes\n", 500))
	}
	script[1] = sayAndUse("Add the store [DONE:1]", script[1])
	o.message("build", "Carry on", append(script, say("Read."))...)
	undone := o.prompt("Next", say("Wire the router [DONE:2]"))
	o.wantBoxes("PLAN.md", "xx-")
	o.post("revert", object{"messageID": gjson.Get(undone.stdout, "info.parentID").Str})
	o.settle()

	o.write("PLAN.md", threeSteps)
	if err := os.Symlink(o.program, filepath.Join(o.Home, "bin", "opencode")); err != nil {
		t.Fatal(err)
	}
	manual := testkit.Read(t, filepath.Join(testkit.Root(), "docs", "opencode.md"))
	recipe := regexp.MustCompile("(?s)```sh\n(opencode export .*?)```").FindStringSubmatch(manual)[1]
	o.play(o.command("/bin/sh", "-ec", strings.ReplaceAll(recipe, "SESSION", o.session)))
	if size := len(testkit.Read(t, o.Path("session.json"))); size < 256<<10 {
		t.Errorf("the export has only %d bytes", size)
	}
	o.wantBoxes("PLAN.md", "x--")
	o.wantTodos("open", "Sketch the schema")
}
