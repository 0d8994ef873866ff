package bridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/text"
)

func TestPiParentAndChildrenInterleaveWritesAndLoseNone(t *testing.T) {
	t.Parallel()
	const rounds = 3
	p := newProject(t)
	p.Run("todosync", "init")
	p.Run("git", "init", "-q")
	p.Run("git", "add", ".pi/extensions")
	p.Run("git", "commit", "-qm", "Add the extension")
	p.Run("git", "worktree", "add", "-q", "../other")

	// In each round all three write at once, and none goes on until all have.
	writers, gates := []string{"parent", "near", "far"}, t.TempDir()
	want := []string{"Plan the work completed"}
	script := func(writer, tool string) (responses []testkit.Response) {
		for round := range rounds {
			gate := fmt.Sprintf(`cd %s; touch %d.%s; until [ -e %[2]d.parent -a -e %[2]d.near -a -e %[2]d.far ]; do sleep 0.02; done`, text.ShellWord(gates), round, writer)
			subject := fmt.Sprint(writer, " ", round)
			responses = append(responses, testkit.Call("bash", fmt.Sprintf(`{"command": %q}`, gate)), create(tool, subject))
			want = append(want, subject+" pending")
		}
		return append(responses, testkit.Say("finished"))
	}
	r := startRPC(t, p.pi(), slices.Concat(
		[]testkit.Response{create("tasks", "Plan the work"), testkit.Say("planned")},
		script(writers[0], "tasks"),
		[]testkit.Response{create("tasks", "Wrap up"), testkit.Say("wrapped")})...)
	r.Prompt("plan")
	session := r.SessionID()

	near, far := p.pi(), p.pi()
	near.Args = append(near.Args, "--fork", r.collect().Session)
	near.Env = append(near.Env, "PI_SUBAGENT_CHILD=1", "PI_SESSION_ID="+session)
	far.Dir, far.Env = p.Path("../other"), append(far.Env, "PI_SUBAGENT_CHILD=1", "PI_SUBAGENT_PARENT_SESSION="+session)
	waitNear := near.Start([]string{"-p", "help"}, script(writers[1], "todo_parent")...)
	waitFar := far.Start([]string{"-p", "help"}, slices.Insert(script(writers[2], "todo_parent"), 0, complete("todo_parent", 1))...)
	r.Prompt("work")
	for _, child := range []*testkit.PiRun{waitNear(), waitFar()} {
		for _, result := range child.ToolResults {
			if result.IsError {
				t.Fatalf("a child's call failed: %s", result.Text)
			}
		}
		equal(t, "a child's output", []string{child.Stdout, child.Stderr}, "finished\n", "")
	}
	header := func() []string { return r.Widget()[:1] }
	eventually(t, "the widget", header, "tasks  1/10 done")

	// While the parent is idle it starts no process, and a child's change does not wake its model.
	var calls int
	for tries := 0; calls != len(p.calls()); tries++ {
		if calls = len(p.calls()); tries == 5 {
			t.Fatalf("an idle pi keeps calling: %q", p.calls())
		}
		time.Sleep(700 * time.Millisecond)
	}
	requests := len(r.collect().Requests)
	p.Env = append(p.Env, "PI_SUBAGENT_PARENT_SESSION="+session)
	p.Run("todosync", "-C", "../other", "task", "--parent", "create", "Late idea")
	eventually(t, "the widget", header, "tasks  1/11 done")
	if now := len(r.collect().Requests); now != requests || len(r.Widget()) != 10 {
		t.Errorf("%d requests woke the model, and the widget is %q", now-requests, r.Widget())
	}
	recorded := r.entries(`customType=="todosync-tasks"`)
	want = append(want, "Late idea pending")
	equal(t, "the last custom entry", sorted(subjects(recorded[len(recorded)-1].Get("data"))), sorted(want)...)

	r.Prompt("wrap up")
	results := slices.DeleteFunc(r.collect().ToolResults, func(m testkit.Message) bool { return m.ToolName == "bash" })
	want = append(want, "Wrap up pending")
	equal(t, "the parent's next write", sorted(subjects(gjson.ParseBytes(results[len(results)-1].Details))), sorted(want)...)
	if len(results) != rounds+2 || len(p.todos()) != len(want) {
		t.Errorf("%d tool results for %d calls, and the todos are:\n%s", len(results), rounds+2, strings.Join(p.todos(), "\n"))
	}
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }
