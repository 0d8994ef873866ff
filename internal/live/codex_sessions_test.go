package live_test

import (
	"testing"
)

func TestCodexApprovesWithAClearContext(t *testing.T) {
	t.Parallel()
	c := startCodex(t, "")
	working := after(func(req request) {
		c.wantText("the new thread's request", req.text(), "approved-plan.md", "todosync saved the approved plan as .pi/plans/cache.md", "2. Wire the router")
	}, say("Wire the router [DONE:2]"))
	c.answerProposal(threeSteps+"\nThe last step ends in [DONE:3]\n", "2", working)
	c.wantBoxes(".pi/plans/*.md", "-x-")
}

func TestCodexRewindsAndForks(t *testing.T) {
	t.Parallel()
	for name, modelName := range map[string]string{"code mode": "", "direct calls": codexWithoutScripts} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCodex(t, modelName)
			c.mirrorPlan()
			tasks := []string{"Sketch the schema", "Try the importer"}
			c.prompt("Make a list", append(c.writeList(tasks...), say("Add the store [DONE:1]"))...)
			c.prompt("Go on", append(c.completeFirst(tasks...), say("Wire the router [DONE:2]"))...)
			c.wantTodos("done", tasks[0])
			c.Run("todosync", "reopen", "1", "2")

			c.ask("thread/revert", object{"threadId": c.thread, "beforeTurnId": c.turns[1]})
			c.prompt("Try again", say("Wire the router [DONE:2]"))
			c.wantTodos("open", tasks[0], "open", tasks[1])
			c.wantBoxes("PLAN.md", "-x-")

			c.thread = c.ask("thread/fork", object{"threadId": c.thread}).Get("thread.id").Str
			c.prompt("Go on here", append(c.completeFirst(tasks...), say("So far."))...)
			c.wantTodos("done", tasks[0], "open", tasks[1])
			c.wantBoxes("PLAN.md", "-x-")
			status := c.Try("todosync", "status")
			c.wantText("status", status.Stdout, tasks[1])
			c.wantNoText("status", status.Stdout+status.Stderr, "script", "todosync:")
		})
	}
}

func TestCodexIsBriefedAfterACompactionInsideATurn(t *testing.T) {
	t.Parallel()
	c := startCodex(t, codexWithoutScripts)
	c.mirrorPlan()
	c.model.expect(summaryLane, say("The story so far. Write the manual [DONE:3]"))
	fills := func(req request) reply { return reply{text: fillsCodexsContext, calls: c.shell("true")(req).calls} }
	last := c.prompt("Carry on", fills, say("Add the store [DONE:1]")).last()
	c.wantText("the request after the compaction", last, "The story so far", briefingOnPlan)
	c.wantBoxes("PLAN.md", "x--")
}

func TestCodexWithoutScriptsIsCheckedOnItsMCPList(t *testing.T) {
	t.Parallel()
	c := startCodex(t, codexWithoutScripts, "--nudge")
	script := append(c.callMCP(object{"action": "create", "subject": "Sketch the schema"}), c.shell("true"), say("All done."), say("It is still open."))
	c.wantText("the last request", c.prompt("Make a task", script...).last(), "[todo check]", "the mcp__todosync__todo tool")
}

// The shell's cell of the manual's table shows little unless the sandbox is on.
func TestCodexExecKeepsGitReadOnly(t *testing.T) {
	t.Parallel()
	c := startCodex(t, "")
	c.write("docs/plans/cache.md", threeSteps)
	const command = `test -w .git || test -w "$HOME" || echo "read""-only"; todosync use cache && todosync done 1 && todosync next`
	c.serve()
	c.stopServer()
	last := c.play(c.command(c.program, "exec", "Carry on"), c.shell(command), say("Write the manual [DONE:3]")).last()
	c.wantText("the command's output", last, "read-only", "1/3 done", "2. Wire the router", `"exit_code":0`)
	c.wantNoText("the command's output", last, "todosync: ")
	c.wantBoxes("docs/plans/cache.md", "x-x")
}

func TestACodexSubagentLeavesItsParentsListAlone(t *testing.T) {
	t.Parallel()
	c := startCodex(t, "")
	c.mirrorPlan()
	c.model.expect(childLane, append(c.writeList("Read the logs"), say("Write the manual [DONE:3]"))...)
	delegate := func(tool string, args object) step {
		return func(request) reply { return reply{calls: []call{{tool: tool, namespace: "collaboration", args: args}}} }
	}
	c.prompt("Make a list", append(c.writeList("Sketch the schema"),
		delegate("spawn_agent", object{"task_name": "logs", "message": "Read the logs"}), delegate("wait_agent", object{}), say("So far."))...)
	c.wantTodos("open", "Sketch the schema")
	c.wantNoText("the todos", toJSON(c.todos()), "Read the logs")
	c.wantBoxes("PLAN.md", "---")
}
