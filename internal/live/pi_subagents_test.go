package live_test

import (
	"context"
	"slices"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// Each child does some work and ends with its parent's list open, which is when a check would come.
func TestPiSubagentsReachTheirParentsListAndKeepTheirAnswers(t *testing.T) {
	t.Parallel()
	const (
		shellCommand = "todosync task update 1 --status completed --parent"
		instruction  = `run "todosync task update ID --status completed --parent"`
	)
	loadInChildren := []string{".pi/extensions/todosync.ts"}
	byShell := []step{use("bash", object{"command": shellCommand})}
	byTool := []step{
		use("todo_parent", object{"action": "update", "id": 1, "status": "completed"}),
		use("tasks", object{"action": "create", "subject": "The child's own"}), use("bash", object{"command": "true"}),
	}
	for name, test := range map[string]struct {
		launch   object
		settings object
		script   []step
		told     string
	}{
		"in the background with no setting": {object{"async": true}, object{}, byShell, instruction},
		"in the foreground with no setting": {object{"async": false}, object{}, byShell, ""},
		"in a worktree with the setting":    {object{"async": false, "worktree": true}, object{"defaultSubagentOnlyExtensions": loadInChildren}, byShell, instruction},
		"in the foreground with every tool": {
			object{"async": false}, object{"defaultSubagentOnlyExtensions": loadInChildren, "agentOverrides": object{"worker": object{"tools": "inherit"}}},
			byTool, "with todo_parent",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPi(t)
			p.Run("todosync", "hook", "install", "pi")
			p.mirrorPlan()
			p.write(".pi/settings.json", toJSON(object{"packages": []string{testkit.NodeModule(t, "pi-subagents")}, "subagents": test.settings}))
			p.write(".gitignore", ".pi/todos/\n") // pi-subagents makes a worktree only from a clean tree
			p.Run("git", "add", ".")
			p.Run("git", "commit", "-qm", "Set pi up")
			test.launch["agent"], test.launch["task"] = "worker", "Do task 1 "+piChildMark
			script := append(p.writeList("Sketch the schema", "Try the importer"), use("subagents_enable", object{}), use("subagent", test.launch))
			answer := say("The schema is sketched. [DONE:1]")
			if test.launch["async"] == true { // the child ends only once its parent has gone on, so that it wakes the parent
				parentWentOn, goOn := context.WithCancel(t.Context())
				defer goOn()
				script = append(script, after(func(request) { goOn() }, say("It is under way.")))
				answer = after(func(request) { <-parentWentOn.Done() }, answer)
			}
			p.model.expect(childLane, append(slices.Clone(test.script), answer)...)
			run := p.print("Delegate", append(script, say("The worker is back."))...)

			p.wantText("the child's first request", run.in(childLane).textAt(0), test.told)
			p.wantNoText("the child's first request", run.in(childLane).textAt(0), briefingOnPlan)
			p.wantText("the parent's last request", run.last(), "The schema is sketched.")
			p.wantText("the output of pi -p", run.stdout, "The worker is back.")
			p.wantTodos("done", "Sketch the schema", "open", "Try the importer")
			p.wantBoxes("PLAN.md", "---")
		})
	}
}
