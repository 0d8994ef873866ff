package live_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

const tasksAreThePlan = "are the plan's steps, so create no copies"

var (
	loadTaskTools = loadTools("TaskList,TaskGet,TaskCreate,TaskUpdate")
	listTasks     = use("TaskList", object{})
	threeOpenRows = []string{"#1 [pending] 1. Add the store", "#2 [pending] 2. Wire the router", "#3 [pending] 3. Write the manual"}
)

// plainClaude has no task tools unless its settings turn them on.
func plainClaude(t *testing.T, hasPiTodos bool) *claude {
	t.Parallel()
	c := newClaude(t)
	c.Env = slices.DeleteFunc(c.Env, func(v string) bool { return strings.HasPrefix(v, "CLAUDE_CODE_ENABLE_TODO_TOOLS=") })
	if !hasPiTodos {
		if err := os.RemoveAll(c.Path(".pi")); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

// claudeWithTasks has the steps of threeSteps as the tasks 1, 2 and 3.
func claudeWithTasks(t *testing.T, hasPiTodos bool) *claude {
	c := plainClaude(t, hasPiTodos)
	c.write("PLAN.md", threeSteps)
	c.Run("todosync", "hook", "install", "claude", "--tasks")
	c.Run("todosync", "mirror", "PLAN.md")
	return c
}

func withAndWithoutPiTodos(t *testing.T, test func(t *testing.T, hasPiTodos bool)) {
	t.Parallel()
	t.Run("beside pi-todos", func(t *testing.T) { test(t, true) })
	t.Run("alone", func(t *testing.T) { test(t, false) })
}

// newSession is prompt for a model that remembers nothing. It loads the task tools first.
func (c *claude) newSession(script ...step) turn {
	c.t.Helper()
	c.hasSession = false
	return c.prompt("Go", append([]step{loadTaskTools}, script...)...)
}

// listName returns the list that the project's local settings name.
func (c *claude) listName() string {
	c.t.Helper()
	return gjson.Get(testkit.Read(c.t, c.Path(".claude/settings.local.json")), "env.CLAUDE_CODE_TASK_LIST_ID").Str
}

// lastResult returns what the model's last call gave it, without the reminders that follow.
func lastResult(req request) string {
	content := req.body.Get(`messages.#.content|@flatten|#(type=="tool_result")#|@reverse|0.content`)
	if content.IsArray() {
		content = content.Get("0.text")
	}
	result, _, _ := strings.Cut(content.Str, "<system-reminder>")
	return strings.TrimSpace(result)
}

// wantRows follows listTasks. It checks every row that the model was shown, but for its section, and then answers as next does.
func (c *claude) wantRows(next step, rows ...string) step {
	return after(func(req request) {
		if got, want := strings.ReplaceAll(lastResult(req), " · Cache", ""), strings.Join(rows, "\n"); got != want {
			c.t.Errorf("TaskList gave\n%s\nwant\n%s", got, want)
		}
	}, next)
}

// wantBoxesNow checks PLAN.md in mid-turn, and then answers as next does.
func (c *claude) wantBoxesNow(boxes string, next step) step {
	return after(func(request) { c.wantBoxes("PLAN.md", boxes) }, next)
}

func TestClaudeListsAPlanCompletesAStepAndKeepsTheList(t *testing.T) {
	withAndWithoutPiTodos(t, func(t *testing.T, hasPiTodos bool) {
		c := plainClaude(t, hasPiTodos)
		c.write("PLAN.md", threeSteps)
		if hasPiTodos { // without it there is nowhere to mirror yet
			c.Run("todosync", "mirror", "PLAN.md")
		}
		c.Run("todosync", "hook", "install", "claude", "--tasks")
		if !hasPiTodos {
			c.Run("todosync", "mirror", "PLAN.md")
		}
		run := c.newSession(listTasks,
			c.wantRows(completeTask(2), threeOpenRows...),
			c.wantBoxesNow("-x-", createTask("Write the manual")), createTask("Tidy up"), completeTask(4), say("So far."))
		c.wantText("the first request", run.first(), briefingOnPlan, tasksAreThePlan)
		c.wantBoxes("PLAN.md", "-x-")
		c.wantText("the log", c.Run("todosync", "log"), "2. Wire the router · task 2 in session")

		run = c.newSession(listTasks, c.wantRows(completeTask(5), "#1 [pending] 1. Add the store", "#2 [completed] 2. Wire the router",
			"#3 [pending] 3. Write the manual", "#4 [completed] Write the manual", "#5 [pending] Tidy up"), say("So far."))
		c.wantText("the new session's first request", run.first(), briefingOnPlan+" (1/3 done)", tasksAreThePlan)
		c.wantBoxes("PLAN.md", "-x-")
		if hasPiTodos {
			c.wantTodos("open", "Add the store", "done", "Wire the router", "done", "Tidy up")
			if len(c.todos()) != 5 {
				t.Errorf("want three todos for the plan and two for the model's own tasks: %q", c.todos())
			}
		} else if _, err := os.Stat(c.Path(".pi/todos")); err == nil {
			t.Error("a todo directory was created")
		}
		c.Run("todosync", "check")

		// Only a tick that is in the journal can be undone, and the old call must not tick again.
		c.Run("todosync", "undo")
		c.prompt("Go on", listTasks, after(func(req request) { c.wantText("TaskList", lastResult(req), "#2 [pending]") }, say("So far.")))
		c.wantBoxes("PLAN.md", "---")
	})
}

func TestAPlanEditMovesNoStatusInClaudesList(t *testing.T) {
	withAndWithoutPiTodos(t, func(t *testing.T, hasPiTodos bool) {
		c := claudeWithTasks(t, hasPiTodos)
		c.write("PLAN.md", threeSteps+"- [ ] Measure the hit rate\n- [ ] Announce it\n")
		c.Run("todosync", "mirror")
		c.newSession(completeTask(1), use("TaskUpdate", object{"taskId": "2", "status": "in_progress"}), say("So far."))
		c.wantBoxes("PLAN.md", "x----")

		// One step is inserted above, two change places, one is reworded and one is removed.
		c.write("PLAN.md", "# Cache\n\n- [ ] Read the code\n- [ ] Wire the router\n- [x] Add the store\n- [ ] Write the user manual\n- [ ] Announce it\n")
		c.prompt("Go on", listTasks,
			c.wantRows(completeTask(3), "#1 [completed] 3. Add the store", "#2 [in_progress] 2. Wire the router",
				"#3 [pending] 4. Write the user manual", "#5 [pending] 5. Announce it", "#6 [pending] 1. Read the code"),
			c.wantBoxesNow("--xx-", completeTask(4)), say("So far."))
		c.wantBoxes("PLAN.md", "--xx-")
	})
}

func TestClaudeCompletesTheStepThatItMeantAfterAnEditInMidTurn(t *testing.T) {
	const edited = "- [ ] Read the code\n- [ ] Write the user manual\n- [ ] Wire the router\n"
	editors := map[string]func(c *claude) step{
		"by the model": func(c *claude) step {
			return use("Edit", object{"file_path": c.Path("PLAN.md"), "old_string": strings.TrimPrefix(threeSteps, "# Cache\n\n"), "new_string": edited})
		},
		"from outside": func(c *claude) step {
			return after(func(request) {
				if err := os.WriteFile(c.Path("PLAN.md"), []byte("# Cache\n\n"+edited), 0o666); err != nil {
					c.t.Error(err)
				}
			}, c.shell("true"))
		},
	}
	t.Parallel()
	for name, edit := range editors {
		t.Run(name, func(t *testing.T) {
			c := claudeWithTasks(t, false)
			c.args = []string{"--allowedTools", "Edit"}
			c.newSession(listTasks, use("Read", object{"file_path": c.Path("PLAN.md")}), edit(c), completeTask(3),
				c.wantBoxesNow("-x-", completeTask(1)), listTasks,
				c.wantRows(say("So far."), "#2 [pending] 3. Wire the router", "#3 [completed] 2. Write the user manual", "#4 [pending] 1. Read the code"))
			c.wantBoxes("PLAN.md", "-x-")
		})
	}
}

func TestAStepThatClaudeAddsIsInItsListAtOnce(t *testing.T) {
	c := claudeWithTasks(t, false)
	c.args = []string{"--allowedTools", "Edit"}
	c.newSession(use("Read", object{"file_path": c.Path("PLAN.md")}),
		use("Edit", object{"file_path": c.Path("PLAN.md"), "old_string": "- [ ] Add the store", "new_string": "- [ ] Read the code\n- [x] Add the store"}), listTasks,
		c.wantRows(say("So far."), "#1 [completed] 2. Add the store", "#2 [pending] 3. Wire the router", "#3 [pending] 4. Write the manual", "#4 [pending] 1. Read the code"))
}

func TestClaudesSubagentCompletesAStep(t *testing.T) {
	c := claudeWithTasks(t, true)
	c.model.expect(childLane, loadTaskTools, completeTask(2), c.wantBoxesNow("-x-", say("Helped.")))
	c.newSession(delegate("Wire the router", false), listTasks,
		c.wantRows(say("So far."), "#1 [pending] 1. Add the store", "#2 [completed] 2. Wire the router", "#3 [pending] 3. Write the manual"))
	c.wantBoxes("PLAN.md", "-x-")
	c.wantTodos("open", "Add the store", "done", "Wire the router")
}

// In a subdirectory Claude Code reads only the local settings, so the list's hook must be there too.
func TestClaudeStartedInASubdirectoryCompletesAStep(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"--tasks", "--tasks --local"} {
		t.Run(flags, func(t *testing.T) {
			c := plainClaude(t, true)
			c.mirrorPlan()
			c.Run("todosync", strings.Fields("hook install claude "+flags)...)
			c.write("src/main.go", "")
			c.dir = c.Path("src")
			run := c.newSession(listTasks, c.wantRows(completeTask(2), threeOpenRows...), say("So far."))
			c.wantText("the first request", run.first(), tasksAreThePlan)
			c.wantBoxes("PLAN.md", "-x-")
		})
	}
}

func TestAnApprovedPlanIsInClaudesListAtOnce(t *testing.T) {
	withAndWithoutPiTodos(t, func(t *testing.T, hasPiTodos bool) {
		c := plainClaude(t, hasPiTodos)
		c.Run("todosync", "hook", "install", "claude", "--tasks")
		// The model is told that its tasks begin with the addresses that it was just given.
		run := c.approve(threeSteps, loadTaskTools, listTasks, c.wantRows(completeTask(2), threeOpenRows...), say("So far."))
		c.wantText("the last request", run.last(), "\n2. Wire the router\n", tasksAreThePlan)
		c.wantBoxes(".pi/plans/*.md", "-x-")
	})
}

func TestClaudeHasNoPlanTasksAfterUninstalling(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"the hook": {"hook", "uninstall", "claude"}, "the list": {"hook", "install", "claude", "--tasks=false"}} {
		t.Run(name, func(t *testing.T) {
			c := claudeWithTasks(t, true)
			c.newSession(completeTask(1), createTask("Tidy up"), say("So far."))
			list := c.listName()
			c.Run("todosync", args...)

			c.hasSession = false
			c.wantNoText("the first request", c.prompt("Go", say("Hello.")).first(), tasksAreThePlan, "TaskUpdate")

			// The user can still reach the model's own task, by the list's name.
			c.Env = append(c.Env, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_TASK_LIST_ID="+list)
			c.newSession(listTasks, c.wantRows(completeTask(2), "#4 [pending] Tidy up"), say("So far."))
			c.wantBoxes("PLAN.md", "x--")
			c.wantTodos("done", "Add the store", "open", "Wire the router", "open", "Tidy up")
		})
	}
}
