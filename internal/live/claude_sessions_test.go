package live_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func hookedClaude(t *testing.T, flags ...string) *claude {
	t.Parallel()
	c := newClaude(t)
	c.Run("todosync", append([]string{"hook", "install", "claude"}, flags...)...)
	return c
}

func createTask(subject string) step {
	return use("TaskCreate", object{"subject": subject, "description": "To do."})
}

func delegate(prompt string, inBackground bool) step {
	return use("Agent", object{"description": "Help", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": inBackground})
}

func TestClaudesSubagentSharesTheListAndAForkDoesNot(t *testing.T) {
	c := hookedClaude(t)
	isLive := after(func(request) { c.wantTodos("done", "Parent's first", "open", "Child's") }, say("Helped."))
	c.model.expect(childLane, loadTools("TaskCreate,TaskUpdate"), createTask("Child's"), completeTask(1), isLive)
	c.prompt("Go", append(c.writeList("Parent's first"), delegate("Help", false), createTask("Parent's second"), say("So far."))...)
	parents := []string{"done", "Parent's first", "open", "Child's", "open", "Parent's second"}
	c.wantTodos(parents...)
	c.wantText("status", c.Run("todosync", "status"), "Child's", "1/3")

	c.args = []string{"--fork-session"}
	c.prompt("Go on", c.shell("true"), after(func(request) { c.wantTodos(parents...) }, createTask("Fork's")), say("So far."))
	c.wantTodos(append(parents, "open", "Fork's")...)
}

func TestClaudesNamedListSpansSessions(t *testing.T) {
	c := hookedClaude(t)
	c.Env = append(c.Env, "CLAUDE_CODE_TASK_LIST_ID=our list")
	c.write(".pi/todosync.json", `{"followTasks": true}`)
	c.prompt("Go", append(c.writeList("Add the store", "Wire the router", "Write the manual", "Tidy up"), completeTask(1), say("So far."))...)

	c.mirrorPlan()
	c.hasSession = false
	c.model.expect(childLane, loadTools("TaskUpdate"), completeTask(3), say("Helped."))
	c.prompt("Go", loadTools("TaskList,TaskUpdate"), delegate("Help", false), use("TaskList", object{}), completeTask(2), say("So far."))
	c.wantBoxes("PLAN.md", "-x-") // other agents completed the other tasks
	c.wantTodos("open", "Tidy up")
	if n := len(c.todos()); n != 7 {
		t.Errorf("want three todos for the plan and four for the list: %q", c.todos())
	}
}

func TestClaudeInAWorkTreeTicksThereAndKeepsItsList(t *testing.T) {
	c := hookedClaude(t)
	c.mirrorPlan()
	c.Run("git", "add", "PLAN.md", ".claude")
	c.Run("git", "commit", "-qm", "Plan")
	c.prompt("Go", append(c.writeList("First task"), loadTools("EnterWorktree"), use("EnterWorktree", object{"name": "cache"}),
		createTask("Second task"), completeTask(1), say("Add the store [DONE:1]"))...)
	c.wantTodos("done", "First task", "open", "Second task")
	c.wantBoxes(".claude/worktrees/cache/PLAN.md", "x--")
	c.wantBoxes("PLAN.md", "---")
}

func TestClaudeInAWorkTreeTicksThePlanThatItHadApproved(t *testing.T) {
	c := hookedClaude(t)
	c.Run("git", "add", ".claude")
	c.Run("git", "commit", "-qm", "Hook")
	c.approve(threeSteps, loadTools("EnterWorktree"), use("EnterWorktree", object{"name": "cache"}), say("Wire the router [DONE:2]"))
	c.wantBoxes(".pi/plans/*.md", "-x-")
}

func TestClaudesCheckWaitsForBackgroundTasks(t *testing.T) {
	c := hookedClaude(t, "--nudge")
	c.args = []string{"--output-format", "stream-json", "--verbose"}
	// The sub-agent ends only when the parent's first turn has.
	c.write(".claude/settings.local.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch stopped"}]}]}}`)
	c.model.expect(childLane, c.shell("until [ -e stopped ]; do sleep 0.1; done"), say("Helped."))
	hasNoCheck := after(func(req request) { c.wantNoText("the request that waited", req.text(), "[todo check]") }, say("It is back."))
	run := c.prompt("Go", append(c.writeList("First task"), delegate("Help", true), say("Waiting."), hasNoCheck, say("It is still open."))...)
	c.wantText("the last request", run.last(), "[todo check]")
	c.wantNoText("what Claude Code said", run.stdout+run.last(), "Stop hook feedback", "hook error", "blocking error")
}

// The plugin is installed as a user would, from a marketplace at a local path.
func TestClaudesPluginWorksInASubdirectoryAndBesideTheHook(t *testing.T) {
	t.Parallel()
	c := newClaude(t)
	source := filepath.Join(c.Home, "todosync")
	if err := os.CopyFS(filepath.Join(source, ".claude-plugin"), os.DirFS(filepath.Join(testkit.Root(), ".claude-plugin"))); err != nil {
		t.Fatal(err)
	}
	c.Run(c.program, "plugin", "validate", source)
	c.Run(c.program, "plugin", "marketplace", "add", source)
	c.Run(c.program, "plugin", "install", "todosync@todosync")
	c.mirrorPlan()
	c.write("src/main.go", "")
	c.dir = c.Path("src")
	const tool = "mcp__plugin_todosync_todosync__todo"
	run := c.prompt("Go", append(c.writeList("First task"), loadTools(tool), use(tool, object{"action": "create", "subject": "Kept task"}), say("Add the store [DONE:1]"))...)
	c.wantText("the first request", run.first(), `todosync tracks the plan "../PLAN.md"`)
	c.wantBoxes("PLAN.md", "x--")
	c.wantTodos("open", "First task", "open", "Kept task")

	c.Run("todosync", "hook", "install", "claude")
	c.dir, c.hasSession = c.Dir, false
	if n := strings.Count(c.prompt("Go", say("Wire the router [DONE:2]")).first(), briefingOnPlan); n != 1 {
		t.Errorf("%d briefings from the plugin and the hook", n)
	}
	c.wantBoxes("PLAN.md", "xx-")
	installed := gjson.Get(testkit.Read(t, c.Path(".claude/settings.json")), "hooks|@ugly").Raw
	if packaged := gjson.Get(testkit.Read(t, filepath.Join(source, ".claude-plugin", "plugin.json")), "hooks|@ugly").Raw; packaged != installed {
		t.Errorf("the plugin has the hooks\n%s\nand an installation\n%s", packaged, installed)
	}
}

func TestClaudeStartedInANewWorkTree(t *testing.T) {
	for name, committed := range map[string]string{".claude/worktrees/cache/PLAN.md": "PLAN.md", "PLAN.md": ".claude"} {
		t.Run(committed, func(t *testing.T) {
			c := hookedClaude(t)
			c.mirrorPlan()
			c.Run("git", "add", ".claude", committed)
			c.Run("git", "commit", "-qm", "Hook")
			c.args = []string{"--worktree", "cache"}
			c.wantText("the first request", c.prompt("Go", append(c.writeList("First task"), say("[DONE:1]"))...).first(), `1 "Add the store"`)
			c.wantTodos("open", "First task")
			c.wantBoxes(name, "x--")
		})
	}
}

func TestAMarkerFromADiscardedWorkTreeWaits(t *testing.T) {
	c := hookedClaude(t)
	c.mirrorPlan()
	c.Run("git", "add", "PLAN.md", ".claude")
	c.Run("git", "commit", "-qm", "Plan")
	leave := func(request) reply {
		return reply{"Add the store [DONE:1]", []call{{tool: "ExitWorktree", args: object{"action": "remove", "discard_changes": true}}}}
	}
	c.prompt("Go", loadTools("EnterWorktree,ExitWorktree"), use("EnterWorktree", object{"name": "cache"}), leave, say("It is gone."))
	c.wantBoxes("PLAN.md", "---")
	c.wantText("the log", c.Run("todosync", "log", "--waiting"), "written in the work tree .claude/worktrees/cache")
}
