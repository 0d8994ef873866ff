package bridge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func subjects(snapshot gjson.Result) (found []string) {
	for _, task := range snapshot.Get("tasks").Array() {
		found = append(found, task.Get("subject").Str+" "+task.Get("status").Str)
	}
	return found
}

func TestPiChecksOnceAndRemindsAtTheRightRounds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	r := startRPC(t, p.pi(), slices.Concat(
		[]testkit.Response{
			testkit.Call("tasks", `{"action": "create", "tasks": [{"subject": "Draft schema"}, {"subject": "Migrate"}]}`),
			complete("tasks", 9),
		},
		work(13),                            // requests 3 to 15
		[]testkit.Response{testkit.Say("")}, // 16 ends the run
		work(1),                             // more work with no update must not bring a second check
		[]testkit.Response{testkit.Say("Both are still open.")},
	)...)
	r.Prompt("go")
	run := r.collect()

	equal(t, "the requests with a reminder", requestsWith(run, "[todo reminder]"), "9:1", "15:1")
	equal(t, "the requests with a check", requestsWith(run, "[todo check]"), "17:1", "18:1")
	session := testkit.Read(t, run.Session)
	if strings.Contains(session, "[todo reminder]") || strings.Count(session, "[todo check]") != 1 || len(run.Requests) != 18 {
		t.Errorf("%d requests, and the session is:\n%s", len(run.Requests), session)
	}
	contains(t, "the system prompt", string(run.Requests[0].Messages[0].Raw), "Use the tasks tool for work")
	if strings.Contains(session, "todo_parent") || strings.Contains(session, "todosync-tasks") {
		t.Errorf("a session with no parent and no child holds:\n%s", session)
	}
	for i, result := range run.ToolResults[:2] {
		equal(t, "the snapshot", subjects(gjson.ParseBytes(result.Details)), "Draft schema pending", "Migrate pending")
		if result.IsError != (i == 1) {
			t.Errorf("result %d: %s", i+1, result.Raw)
		}
	}
	equal(t, "the todos", p.todos(), "open 1. Draft schema", "open 2. Migrate")
}

func TestPiRestoresTheBranchsListOnAMoveAndAFork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	r := startRPC(t, p.pi(rigFile("navigate.ts")),
		create("tasks", "Draft schema"), testkit.Say("first"),
		complete("tasks", 1), create("tasks", "Migrate"), testkit.Say("second"))
	r.Prompt("one")
	r.Prompt("two")
	noted := p.todoOf("Draft schema")
	testkit.Write(t, noted, testkit.Read(t, noted)+"\nAsk about nulls.\n")
	answers := r.entries(`message.stopReason=="stop"`)

	r.Prompt("/goto " + answers[0].Get("id").Str)
	equal(t, "the widget on the earlier branch", r.Widget(), "tasks  0/1 done", "  ○ 1. Draft schema", "       note: Ask about nulls.")
	equal(t, "its todos", p.todos(), "open 1. Draft schema", "closed Migrate")
	if restored := r.entries(`data.action=="restore"`); len(restored) != 1 {
		t.Errorf("%d entries pin the move", len(restored))
	}
	r.Prompt("/goto " + answers[1].Get("id").Str)
	equal(t, "the todos back on the later branch", p.todos(), "done 1. Draft schema", "open 2. Migrate")

	original := r.SessionID()
	r.Ask("fork", "entryId", r.Ask("get_fork_messages").Get("messages.1.entryId").Str)
	equal(t, "the widget in the fork", r.Widget(), "tasks  0/1 done", "  ○ 1. Draft schema", "       note: Ask about nulls.")
	equal(t, "its todos", p.todos(), "open 1. Draft schema", "closed Migrate")
	contains(t, "the todo that went with the fork", testkit.Read(t, p.todoOf("Draft schema")), "Ask about nulls.")
	listOf := func(name string) []string {
		return subjects(gjson.Parse(p.Run("todosync", "task", "list", "--json", "--list", name)))
	}
	equal(t, "the fork's list", listOf(r.SessionID()), "Draft schema pending")
	equal(t, "the original's list", listOf(original), "Draft schema completed", "Migrate pending")
}

func TestPiCarriesTheTodosToTheForkOfAFork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	r := startRPC(t, p.pi(), create("tasks", "Draft schema"), testkit.Say("first"), testkit.Say("second"), testkit.Say("third"))
	for _, prompt := range []string{"one", "two", "three"} {
		r.Prompt(prompt)
	}
	for _, message := range []string{"2", "1"} {
		r.Ask("fork", "entryId", r.Ask("get_fork_messages").Get("messages."+message+".entryId").Str)
		equal(t, "the todos after a fork at message "+message, p.todos(), "open 1. Draft schema")
	}
}

func TestPiFollowsOnlyTheTasksThatItsOwnModelCompleted(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.write(".pi/todosync.json", `{"followTasks": true}`)
	p.Run("sh", "-c", "todosync init && todosync mirror PLAN.md")
	r := startRPC(t, p.pi(), create("tasks", "Add the cache"), create("tasks", "Wire it in"), testkit.Say("first"),
		testkit.Call("tasks", `{"action": "update", "id": 1, "note": "Seen"}`), complete("tasks", 2), testkit.Say("second"))
	r.Prompt("one")
	p.Run("todosync", "task", "update", "1", "--status", "completed", "--list", r.SessionID())
	r.Prompt("two")
	contains(t, "the plan", p.read("PLAN.md"), "- [ ] Add the cache\n- [x] Wire it in")
}

func TestPiNudgesForRpivTodoOnlyIfAsked(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	p.write(".pi/todosync.json", `{"reminderRounds": 2}`)
	pi := p.pi(testkit.NodeModule(t, "@juicesharp/rpiv-todo/index.ts"))
	script := slices.Concat([]testkit.Response{create("todo", "Draft schema")}, work(2), []testkit.Response{testkit.Say("end")})
	quiet := pi.Run("go", script...)
	equal(t, "the requests with a nudge", requestsWith(quiet, "[todo"))
	if system := string(quiet.Requests[0].Messages[0].Raw); strings.Contains(system, `"name":"tasks"`) || strings.Contains(system, "the tasks tool") {
		t.Errorf("our tool competes with rpiv-todo's:\n%s", system)
	}
	equal(t, "the todos", p.todos(), "open 1. Draft schema")

	p.Run("todosync", "hook", "install", "pi", "--nudge")
	pi.Session, pi.Args = quiet.Session, append(pi.Args, "--tools", "+tasks")
	r := startRPC(t, pi, slices.Concat(script[1:], []testkit.Response{complete("todo", 1), testkit.Say("end")})...)
	r.Prompt("go on")
	nudged := r.collect()
	equal(t, "the requests with a reminder", requestsWith(nudged, "[todo reminder]"), "3:1")
	equal(t, "the requests with a check", requestsWith(nudged, "[todo check]"), "4:1", "5:1")
	equal(t, "the todos", p.todos(), "done 1. Draft schema")
	contains(t, "the session in which the user named our tool", testkit.Read(t, nudged.Session), `"name":"tasks"`)
}

func TestPiKeepsTheAnswerOfPrintModeAndOfAToolThatEndsTheRun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	stale := slices.Concat([]testkit.Response{create("tasks", "Draft schema")}, work(1))
	printed := p.pi().Run("go", append(stale, testkit.Say("The answer is 42."))...)
	equal(t, "the output of pi -p", []string{printed.Stdout}, "The answer is 42.\n")

	r := startRPC(t, p.pi(testkit.NodeModule(t, examples+"structured-output.ts")),
		append(stale, testkit.Call("structured_output", `{"headline": "A", "summary": "B", "actionItems": []}`))...)
	r.Prompt("go")
	if run := r.collect(); len(run.Requests) != 3 || run.ToolResults[2].IsError {
		t.Errorf("%d requests for a run that a tool ended at the third: %s", len(run.Requests), run.ToolResults[2].Raw)
	}
}

func TestPiKeepsTheCachedPrefixWhenItReminds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".pi/todosync.json", `{"reminderRounds": 1}`)
	r := startRPC(t, p.pi(testkit.NodeModule(t, examples+"dynamic-tools.ts")), slices.Concat(
		[]testkit.Response{create("tasks", "Draft schema"), testkit.Say("Listed.")},
		work(1), []testkit.Response{complete("tasks", 1), testkit.Say("Drafted.")})...)
	r.Prompt("plan")
	r.Prompt("/add-echo-tool shout") // pi declares it in a later system message
	r.Prompt("go")
	run := r.collect()
	equal(t, "the requests with a reminder", requestsWith(run, "[todo reminder]"), "4:1")
	raw := func(messages []testkit.Message) (all []string) {
		for _, m := range messages {
			all = append(all, string(m.Raw))
		}
		return all
	}
	before := raw(run.Requests[2].Messages)
	contains(t, "what follows the first system message", strings.Join(before[1:], ""), "shout")
	equal(t, "the start of the request with the reminder", raw(run.Requests[3].Messages)[:len(before)], before...)
}
