package live_test

import (
	"path/filepath"
	"testing"
	"time"
)

func (c *claude) openTerminal() *console {
	c.t.Helper()
	screen := c.openConsole(c.command(c.program, "--permission-mode", "manual"))
	screen.await("manual mode on")
	return screen
}

// converse enters a prompt, and returns when the reply that follows the script is drawn. Claude Code
// draws only the cells that change, so the reply must be of letters that are not yet on the screen.
func (c *claude) converse(screen *console, end string, script ...step) exchange {
	c.t.Helper()
	c.model.expect(mainLane, append(script, say(end))...)
	screen.submit("Carry on", end)
	return c.model.finish()
}

// awaitCollection returns once Claude Code has deleted every task's file.
func (c *claude) awaitCollection() {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		files, _ := filepath.Glob(filepath.Join(c.Home, ".claude/tasks", c.listName(), "[0-9]*.json"))
		if len(files) == 0 {
			return
		} else if time.Now().After(deadline) {
			c.t.Fatalf("Claude Code has not deleted %q", files)
		}
	}
}

func TestClaudesListSurvivesClearAndStaysDeletedOnceFinished(t *testing.T) {
	c := claudeWithTasks(t, true)
	// Claude Code itself draws nothing new once it has cleared.
	announce := object{"type": "command", "command": `echo '{"systemMessage": "ωωω"}'`}
	c.writeHome(".claude/settings.json", toJSON(object{"hooks": object{"SessionStart": []object{{"matcher": "clear", "hooks": []object{announce}}}}}))
	screen := c.openTerminal()
	c.converse(screen, "ααα", loadTaskTools, completeTask(1))
	screen.submit("/clear", "ωωω")
	first := c.converse(screen, "βββ", loadTaskTools, listTasks,
		c.wantRows(completeTask(2), "#1 [completed] 1. Add the store", "#2 [pending] 2. Wire the router", "#3 [pending] 3. Write the manual"), completeTask(3)).first()
	c.wantText("the request after /clear", first, briefingOnPlan+" (1/3 done)", tasksAreThePlan)
	c.wantNoText("the request after /clear", first, "ααα")

	c.awaitCollection()
	c.Run("todosync", "mirror")
	c.converse(screen, "γγγ", listTasks, c.wantRows(c.shell("true"), "No tasks found"))
	c.wantBoxes("PLAN.md", "xxx")
	c.wantTodos("done", "Add the store", "done", "Wire the router", "done", "Write the manual")
	c.Run("todosync", "check")

	c.write("PLAN.md", "# Cache\n\n- [ ] Read the code\n- [x] Add the store\n- [x] Wire the router\n- [x] Write the manual\n")
	c.Run("todosync", "mirror")
	c.converse(screen, "δδδ", listTasks, c.wantRows(completeTask(4), "#4 [pending] 1. Read the code"))
	c.wantBoxes("PLAN.md", "xxxx")
}

func TestClaudesDeletedListStaysDeletedThoughNoStepWasTicked(t *testing.T) {
	c := claudeWithTasks(t, false)
	c.Run("todosync", "hook", "install", "claude", "--no-tick")
	screen := c.openTerminal()
	c.converse(screen, "ααα", loadTaskTools, completeTask(1), completeTask(2), completeTask(3))
	c.awaitCollection()
	c.Run("todosync", "mirror")
	c.converse(screen, "βββ", listTasks, c.wantRows(c.shell("true"), "No tasks found"))
	c.wantBoxes("PLAN.md", "---")
	c.wantText("status", c.Run("todosync", "status"), `run "todosync done PLAN.md:1"`)
}
