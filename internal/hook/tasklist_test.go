package hook_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/testkit"
)

// A listed project has PLAN.md in Claude Code's task list, and hooks that are told the list's name.
type listed struct {
	project
	list string
}

func newListed(t *testing.T) listed { return withList(newProject(t)) }

func withList(p project) listed {
	p.write("PLAN.md", threeSteps)
	p.sh("todosync hook install claude --tasks")
	name := claudetasks.NamedIn(p.t.Context(), p.Dir)
	p.Env = append(p.Env, claudetasks.ListVariable+"="+name)
	return listed{p, filepath.Join(p.Home, ".claude", "tasks", name)}
}

func (p listed) file(id string) string { return filepath.Join(p.list, id+".json") }

func (p listed) setCompleted(id string) {
	testkit.Write(p.t, p.file(id), strings.Replace(testkit.Read(p.t, p.file(id)), `"pending"`, `"completed"`, 1))
}

func completing(id string) (input, response object) {
	return object{"taskId": id, "status": "completed"}, object{"success": true, "taskId": id}
}

func (p listed) completion(call, id string) string {
	input, response := completing(id)
	return p.called(call, "TaskUpdate", input, response)
}

// complete does what Claude Code does for the model's call.
func (p listed) complete(call, id string) {
	p.t.Helper()
	p.setCompleted(id)
	p.send(p.completion(call, id), "claude")
}

// collect does what Claude Code does with a finished list.
func (p listed) collect(highest int) {
	testkit.Write(p.t, filepath.Join(p.list, ".highwatermark"), strconv.Itoa(highest))
	files, _ := filepath.Glob(p.file("*"))
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p listed) wantTasks(want ...string) {
	p.t.Helper()
	var got []string
	files, _ := filepath.Glob(p.file("*"))
	for _, file := range files {
		var task struct{ ID, Subject, Status string }
		decode(p.t, testkit.Read(p.t, file), &task)
		got = append(got, "#"+task.ID+" "+task.Subject+": "+task.Status)
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("the tasks are %q, want %q", got, want)
	}
}

func TestACompletionTicksOnceAndCanBeUndone(t *testing.T) {
	p := newListed(t)
	input, response := completing("2")
	p.record(prompt("Go"), round("c1", "TaskUpdate", input, response))
	p.complete("c1", "2")
	p.wantTicked("PLAN.md", "Write tests")
	p.wantTodos("1. Add the cache: open", "2. Write tests: done", "3. Document it: open")
	wantText(t, p.sh("todosync log"), "ticked", "task 2 in session s1")

	p.sh("todosync undo")
	p.wantTasks("#1 1. Add the cache: pending", "#2 2. Write tests: pending", "#3 3. Document it: pending")
	p.complete("c1", "2")
	p.send(p.stop("Bye"), "claude")
	p.wantTicked("PLAN.md")
	p.complete("c2", "2")
	p.wantTicked("PLAN.md", "Write tests")
}

func TestOnlyTheSessionsOwnCallOnItsOwnListIsAReport(t *testing.T) {
	for name, try := range map[string]func(p listed){
		"the file's status": func(p listed) { p.setCompleted("1"); p.sh("todosync mirror") },
		"a call that failed": func(p listed) {
			p.setCompleted("1")
			input, _ := completing("1")
			p.send(p.called("c1", "TaskUpdate", input, object{"success": false, "taskId": "1"}), "claude")
		},
		"a start": func(p listed) {
			p.setCompleted("1")
			p.send(p.called("c1", "TaskUpdate", object{"taskId": "1", "status": "in_progress"}, object{"success": true}), "claude")
		},
		"a task that is open again": func(p listed) { p.send(p.completion("c1", "1"), "claude") },
		"a session without a named list": func(p listed) {
			p.Env = append(p.Env, claudetasks.ListVariable+"=")
			p.complete("c1", "1")
		},
		"another project's list": func(p listed) {
			testkit.Write(p.t, filepath.Join(p.list, ".todosync", "project"), p.Home)
			p.complete("c1", "1")
		},
		"a task of the model's": func(p listed) {
			testkit.Write(p.t, p.file("4"), `{"id":"4","subject":"1. Add the cache","description":"","status":"pending","blocks":[],"blockedBy":[]}`)
			p.complete("c1", "4")
		},
		"the task of a step that is gone": func(p listed) {
			p.write("PLAN.md", "- [ ] Rotate the keys\n- [ ] Write tests\n- [ ] Document it\n")
			p.complete("c1", "1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newListed(t)
			try(p)
			p.send(p.stop("Bye"), "claude")
			p.wantTicked("PLAN.md")
		})
	}
}

func TestACompletionFollowsAnEditThatNoMirrorSaw(t *testing.T) {
	p := newListed(t)
	p.write("PLAN.md", "- [ ] Rotate the keys\n- [ ] Document it\n- [ ] Add the cache\n- [ ] Write tests\n")
	p.complete("c1", "1")
	p.wantTicked("PLAN.md", "Add the cache")
	p.wantTasks("#1 3. Add the cache: completed", "#2 4. Write tests: pending", "#3 2. Document it: pending", "#4 1. Rotate the keys: pending")
}

func TestACompletionFollowsAMovedPlan(t *testing.T) {
	p := newListed(t)
	p.sh("mkdir -p docs/plans; mv PLAN.md docs/plans/cache.md")
	p.complete("c1", "3")
	p.wantTicked("docs/plans/cache.md", "Document it")
	p.wantTasks("#1 1. Add the cache: pending", "#2 2. Write tests: pending", "#3 3. Document it: completed")
}

func TestASubagentsCompletionOutlastsABusyGuardAndTheListsDeletion(t *testing.T) {
	p := newListed(t)
	p.sh("todosync done 1 2")
	p.setCompleted("3")
	release := p.holdGuard()
	input, response := completing("3")
	p.send(p.event("PostToolUse", object{"agent_id": "a", "tool_use_id": "c1", "tool_name": "TaskUpdate", "tool_input": input, "tool_response": response}), "claude")
	release()
	p.collect(3)
	p.sh("todosync mirror")
	p.wantTasks()
	wantText(t, p.sh("todosync log --waiting"), "task 3")
	p.send(p.stop("Bye"), "claude")
	p.wantTicked("PLAN.md", "Add the cache", "Write tests", "Document it")
	p.wantTasks()

	p.sh("todosync reopen 2")
	p.wantTasks("#4 2. Write tests: pending")
}

func TestACompletionWithNoTickClosesOnlyTheTodo(t *testing.T) {
	p := newListed(t)
	p.setCompleted("1")
	p.send(p.completion("c1", "1"), "claude", "--no-tick")
	p.wantTicked("PLAN.md")
	p.wantTodos("1. Add the cache: done", "2. Write tests: open", "3. Document it: open")
}

func TestACompletionInAnEnteredWorkTreeTicksItsCopy(t *testing.T) {
	p := withList(newCommitted(t))
	inTree := p.enter()
	p.setCompleted("2")
	input, response := completing("2")
	inTree("PostToolUse", object{"tool_use_id": "c1", "tool_name": "TaskUpdate", "tool_input": input, "tool_response": response})
	p.wantTicked("../tree/PLAN.md", "Write tests")
	p.wantTicked("PLAN.md")
}

func TestEveryHookKeepsTheTasksUpToDate(t *testing.T) {
	p := newListed(t)
	p.send(p.stop("Bye"), "claude")
	p.write("PLAN.md", threeSteps+"- [ ] Ship it\n")
	p.send(p.called("e1", "Edit", object{}, object{}), "claude")
	p.wantTasks("#1 1. Add the cache: pending", "#2 2. Write tests: pending", "#3 3. Document it: pending", "#4 4. Ship it: pending")
}

func TestTheBriefingSpeaksOfTasksOnlyToASessionThatHasThem(t *testing.T) {
	p := newListed(t)
	wantText(t, p.send(p.event("SessionStart", object{"source": "startup"}), "claude").Context.Text, "are the plan's steps")
	p.Env = append(p.Env, claudetasks.ListVariable+"=other")
	if told := p.send(p.event("SessionStart", object{"source": "clear"}), "claude").Context.Text; told == "" || strings.Contains(told, "TaskUpdate") {
		t.Errorf("the briefing is %q", told)
	}
}

func TestListedStepsAreNoTasksOfTheSession(t *testing.T) {
	p := newListed(t)
	p.record(prompt("Go"),
		round("c1", "TaskList", object{}, object{"tasks": []object{{"id": "1", "subject": "1. Add the cache", "status": "pending"}}}),
		round("c2", "TaskCreate", object{"subject": "Read"}, object{"task": object{"id": "4", "subject": "Read"}}))
	p.send(p.stop("Bye"), "claude")
	p.wantTodos("1. Add the cache: open", "2. Write tests: open", "3. Document it: open", "4. Read: open")
}

func TestACompletionTicksAfterTheListsDeletion(t *testing.T) {
	p := newListed(t)
	p.sh("todosync done 1 2")
	p.collect(3)
	p.send(p.completion("c1", "3"), "claude")
	p.wantTicked("PLAN.md", "Add the cache", "Write tests", "Document it")
	p.wantTasks()
}

func TestAListThatIsMadeAgainReusesNoID(t *testing.T) {
	p := newListed(t)
	testkit.Write(t, p.file("4"), `{"id":"4","subject":"Read","description":"","status":"pending","blocks":[],"blockedBy":[]}`)
	p.send(p.stop("Bye"), "claude")
	p.sh("rm -r .pi/todos " + p.list)
	p.send(p.event("SessionStart", object{"source": "resume"}), "claude")
	p.wantTasks("#5 1. Add the cache: pending", "#6 2. Write tests: pending", "#7 3. Document it: pending")
}

func TestAModelThatReopensATaskIsToldHow(t *testing.T) {
	p := newListed(t)
	p.complete("c1", "2")
	testkit.Write(t, p.file("2"), strings.Replace(testkit.Read(t, p.file("2")), `"completed"`, `"pending"`, 1))
	reply := p.send(p.called("c2", "TaskUpdate", object{"taskId": "2", "status": "pending"}, object{"success": true}), "claude")
	wantText(t, reply.Context.Text, "run: todosync reopen PLAN:2")
	p.wantTicked("PLAN.md", "Write tests")
}

func TestAListOfAnotherShapeGivesOneMessage(t *testing.T) {
	p := newListed(t)
	testkit.Write(t, p.file("9"), `{"id": 9}`)
	if notice := p.send(p.completion("c1", "1"), "claude").Notice; strings.Count(notice, "is left alone") != 1 {
		t.Errorf("the notice is %q", notice)
	}
}
