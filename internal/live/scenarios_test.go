package live_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// An agent drives one real program, in which todosync's hook is installed and the todo tool is on.
type agent interface {
	// prompt gives the session one more prompt, and returns when the turn has ended.
	prompt(text string, script ...step) turn
	// compact has the model's context replaced by a summary, and then does as prompt.
	compact(summary, text string, script ...step) turn
	// writeList returns the replies that make the agent's own list, with every task open.
	writeList(tasks ...string) []step
	// completeFirst returns the replies that complete the first task of that list.
	completeFirst(tasks ...string) []step
	// shell returns the reply that runs a command, in the agent's sandbox if it has one.
	shell(command string) step
	// approve has the model propose a plan and the user approve it. The script follows the approval.
	approve(plan string, script ...step) turn
	// callMCP adds todosync's MCP server to the settings, and returns the replies that call its tool.
	callMCP(args object) []step
}

// A starter sets an agent up in a new rig. The flags are those of "hook install".
type starter func(t *testing.T, flags ...string) (*rig, agent)

// starters has the columns of the manual's table. Each agent's file adds its own.
var starters = map[string]starter{}

// scenarios has the rows of the manual's table.
var scenarios = map[string]func(*testing.T, starter){
	"Briefed at the start":           briefedAtTheStart,
	"Briefed after compaction":       briefedAfterCompaction,
	"Its list is mirrored live":      listIsMirroredLive,
	"Markers tick":                   markersTick,
	"`followTasks`":                  tasksAreFollowed,
	"An approved plan is saved":      approvedPlanIsSaved,
	"`done` and `next` in its shell": commandsWorkInItsShell,
	"The MCP tool":                   mcpToolWorks,
	"`--nudge`":                      staleListIsChecked,
}

// TestTheManualsTable runs each cell of the table that begins with "yes".
func TestTheManualsTable(t *testing.T) {
	_, section, _ := strings.Cut(testkit.Read(t, filepath.Join(testkit.Root(), "docs", "agents.md")), "## What works where\n")
	section, _, _ = strings.Cut(section, "\n#")
	var rows [][]string
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| ") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	if len(rows) != len(scenarios)+1 || len(rows[0]) != len(starters)+1 {
		t.Errorf("the table does not have %d scenarios for %d agents: %q", len(scenarios), len(starters), rows)
	}
	for _, row := range rows[1:] {
		for column, cell := range row[1:] {
			name := rows[0][column+1]
			start, scenario := starters[name], scenarios[row[0]]
			t.Run(name+"/"+strings.NewReplacer("`", "", "-", "").Replace(row[0]), func(t *testing.T) {
				if start == nil || scenario == nil {
					t.Fatal("no test is known for this cell")
				}
				if strings.HasPrefix(cell, "yes") {
					t.Parallel()
					scenario(t, start)
				} else if !strings.HasPrefix(cell, "no") {
					t.Errorf("the cell %q begins with neither yes nor no", cell)
				}
			})
		}
	}
}

const briefingOnPlan = `todosync tracks the plan "PLAN.md"`

func briefedAtTheStart(t *testing.T, start starter) {
	r, a := start(t)
	r.mirrorPlan()
	first := a.prompt("Carry on", say("Looking.")).first()
	r.wantText("the first request", first, `2 "Wire the router"`, "[DONE:n]")
	if n := strings.Count(first, briefingOnPlan); n != 1 {
		t.Errorf("the first request holds %d briefings", n)
	}
	r.write("PLAN.md", strings.Replace(threeSteps, "- [ ]", "- [ ] Read the code\n- [ ]", 1))
	r.wantText("the request after an edit", a.prompt("And now", say("[DONE:3]")).first(), `3 "Wire the router"`)
	r.wantBoxes("PLAN.md", "--x-")
}

func briefedAfterCompaction(t *testing.T, start starter) {
	r, a := start(t)
	r.mirrorPlan()
	a.prompt("Carry on", say("Add the store [DONE:1]"))
	last := a.compact("The story so far. Write the manual [DONE:3]", "Go on", say("Going.")).last()
	r.wantText("the request after compaction", last, "The story so far", briefingOnPlan+" (1/3 done)")
	r.wantBoxes("PLAN.md", "x--")
}

func listIsMirroredLive(t *testing.T, start starter) {
	r, a := start(t)
	tasks := []string{"Sketch the schema", "Try the importer"}
	complete := a.completeFirst(tasks...)
	complete[0] = after(func(request) { r.wantTodos("open", tasks[0], "open", tasks[1]) }, complete[0])
	end := after(func(request) { r.wantTodos("done", tasks[0], "open", tasks[1]) }, say("So far."))
	a.prompt("Make a list", append(append(a.writeList(tasks...), complete...), end)...)
	r.wantTodos("done", tasks[0], "open", tasks[1])
}

func markersTick(t *testing.T, start starter) {
	r, a := start(t)
	r.mirrorPlan()
	a.prompt("Carry on", say("The store is in [DONE:1]\n\nI will write [DONE:2] once the tests pass."))
	r.wantBoxes("PLAN.md", "x--")
	r.wantTodos("done", "Add the store", "open", "Wire the router")
}

func tasksAreFollowed(t *testing.T, start starter) {
	r, a := start(t)
	r.write(".pi/todosync.json", `{"followTasks": true}`)
	r.mirrorPlan()
	tasks := []string{"Wire the router", "Add the store"}
	a.prompt("Make a list", append(append(a.writeList(tasks...), a.completeFirst(tasks...)...), say("So far."))...)
	r.wantBoxes("PLAN.md", "-x-")
}

func approvedPlanIsSaved(t *testing.T, start starter) {
	r, a := start(t)
	const outline = "# Cache\n\n## Changes\n\n### 1. Add the store\n\nIn one file.\n\n### 2. Wire the router\n\nIn another.\n\n## Verification\n\n1. Run the tests\n"
	working := after(func(req request) {
		r.wantText("the request after the approval", req.text(), "todosync saved the approved plan")
		r.wantTodos("open", "Add the store", "open", "Wire the router")
	}, say("Wire the router [DONE:2]"))
	a.approve(outline, working)
	r.wantBoxes(".pi/plans/*.md", "-x")
	r.wantTodos("open", "Add the store", "done", "Wire the router")
}

func mcpToolWorks(t *testing.T, start starter) {
	r, a := start(t)
	script := a.callMCP(object{"action": "create", "subject": "Sketch the schema"})
	r.wantText("the request after the call", a.prompt("Make a task", append(script, say("Made."))...).last(), "Created", "#1")
	r.wantTodos("open", "Sketch the schema")
}

func staleListIsChecked(t *testing.T, start starter) {
	r, a := start(t, "--nudge")
	script := append(a.writeList("Sketch the schema", "Try the importer"), a.shell("true"), say("All done."), say("Both are still open."))
	r.wantText("the last request", a.prompt("Make a list", script...).last(), "[todo check]", "2 open items")
}

func commandsWorkInItsShell(t *testing.T, start starter) {
	r, a := start(t)
	r.mirrorPlan()
	last := a.prompt("Carry on", a.shell("todosync done 1"), a.shell("todosync next"), say("So far.")).last()
	r.wantText("the last request", last, "1/3 done", "2. Wire the router")
	r.wantBoxes("PLAN.md", "x--")
	r.wantTodos("done", "Add the store")
}

func TestTheCheckCoversTheMCPList(t *testing.T) {
	for _, name := range []string{"Claude Code", "Gemini CLI"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, a := starters[name](t, "--nudge")
			script := append(a.callMCP(object{"action": "create", "subject": "First task"}), a.shell("true"), say("All done."), say("It is still open."))
			r.wantText("the last request", a.prompt("Go", script...).last(), "[todo check]", "#1 First task")
		})
	}
}
