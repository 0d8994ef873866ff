package live_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// commitAllButLocalSettings gives a new work tree what a team would share.
func (c *claude) commitAllButLocalSettings() {
	c.t.Helper()
	c.write(".gitignore", ".claude/settings.local.json\n.claude/worktrees\n")
	c.Run("git", "add", ".")
	c.Run("git", "commit", "-qm", "Plan")
}

// startInLinkedWorkTree adds the work tree ../linked, whose plan has a further step above the others.
func (c *claude) startInLinkedWorkTree() {
	c.t.Helper()
	c.commitAllButLocalSettings()
	c.dir = filepath.Join(filepath.Dir(c.Dir), "linked")
	c.Run("git", "worktree", "add", "-q", c.dir)
	testkit.Write(c.t, filepath.Join(c.dir, "PLAN.md"), "# Cache\n\n- [ ] Read the code\n- [ ] Add the store\n- [ ] Wire the router\n- [ ] Write the manual\n")
}

func TestClaudeCompletesAStepAfterEnterWorktree(t *testing.T) {
	withAndWithoutPiTodos(t, func(t *testing.T, hasPiTodos bool) {
		c := claudeWithTasks(t, hasPiTodos)
		c.commitAllButLocalSettings()
		c.newSession(loadTools("EnterWorktree"), use("EnterWorktree", object{"name": "cache"}), completeTask(2), listTasks,
			c.wantRows(say("So far."), "#1 [pending] 1. Add the store", "#2 [completed] 2. Wire the router", "#3 [pending] 3. Write the manual"))
		c.wantBoxes(".claude/worktrees/cache/PLAN.md", "-x-")

		c.newSession(say("Back in the main work tree."))
		c.wantBoxes("PLAN.md", "---")
		c.wantText("status", c.Run("todosync", "status"), "2. Wire the router · finished in .claude/worktrees/cache")
	})
}

// Claude Code lays the main work tree's local settings over those of a linked one.
func TestClaudeInALinkedWorkTreeTicksThereWhicheverListItHas(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		inMain, inLinked bool
		secondRow, boxes string
	}{
		"main":   {true, false, "#2 [pending] 2. Wire the router", "--x-"},
		"both":   {true, true, "#2 [pending] 2. Wire the router", "--x-"},
		"linked": {false, true, "#2 [pending] 2. Add the store", "-x--"},
	} {
		t.Run(name, func(t *testing.T) {
			c := plainClaude(t, true)
			c.mirrorPlan()
			c.Run("todosync", "hook", "install", "claude", fmt.Sprint("--tasks=", test.inMain))
			c.startInLinkedWorkTree()
			if test.inLinked {
				c.Try("todosync", "-C", c.dir, "hook", "install", "claude", "--tasks") // it may refuse beside the main work tree's list
			}
			c.newSession(listTasks, after(func(req request) { c.wantText("TaskList", lastResult(req), test.secondRow) }, completeTask(2)), say("So far."))
			c.wantBoxes("../linked/PLAN.md", test.boxes)
			c.wantBoxes("PLAN.md", "---")
		})
	}
}

func TestInstallingInALinkedWorkTreeSaysWhoseListClaudeShows(t *testing.T) {
	c := claudeWithTasks(t, false)
	c.startInLinkedWorkTree()
	out := c.Try("todosync", "-C", c.dir, "hook", "install", "claude", "--tasks")
	c.wantText("what install said", out.Stdout+out.Stderr, "main work tree")
}

func TestClaudeInALinkedWorkTreeIsToldThatItsTasksAreThePlan(t *testing.T) {
	c := claudeWithTasks(t, false)
	c.commitAllButLocalSettings()
	c.dir = filepath.Join(filepath.Dir(c.Dir), "linked")
	c.Run("git", "worktree", "add", "-q", c.dir)
	run := c.newSession(listTasks, c.wantRows(c.shell("todosync status"), threeOpenRows...), say("So far."))
	c.wantText("the first request", run.first(), briefingOnPlan, tasksAreThePlan)
	c.wantNoText("the request after the command", run.last(), "no task list is named")
}
