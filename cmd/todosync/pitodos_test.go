package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// TestRealPiTodos runs the pi-todos extension, which is not on npm, in real pi.
func TestRealPiTodos(t *testing.T) {
	extension := os.Getenv("TODOSYNC_TEST_PI_TODOS")
	if extension == "" {
		t.Skip("set TODOSYNC_TEST_PI_TODOS to extensions/todos.ts of mitsuhiko/agent-stuff")
	}
	p := testkit.NewProject(t)
	var plan strings.Builder
	for n := 1; n <= 12; n++ {
		fmt.Fprintf(&plan, "- [ ] Part <%c> & \"more\"\n", 'z'-n)
	}
	testkit.Write(t, p.Path("PLAN.md"), plan.String())
	items := mirrorJSON(t, p, "--provider", "pi-todos").Sources[0].Items

	pi := testkit.NewPi(t, p.Dir, extension)
	listed := pi.Run("/todos")
	t.Log(listed.Stdout + listed.Stderr)
	rest := listed.Stdout + listed.Stderr
	for _, item := range items {
		var found bool
		if _, rest, found = strings.Cut(rest, fmt.Sprintf("TODO-%s %d. %s", item.Todo, item.Step, item.Text)); !found {
			t.Fatalf("pi does not list step %d in its place", item.Step)
		}
	}

	// What pi rewrites without a change is byte for byte what todosync wrote.
	first, second := p.Path(".pi/todos/"+items[0].Todo+".md"), p.Path(".pi/todos/"+items[1].Todo+".md")
	written := testkit.Read(t, first)
	pi.Run("work",
		testkit.Call("todo", `{"action":"update","id":"`+items[0].Todo+`","status":"open"}`),
		testkit.Call("todo", `{"action":"claim","id":"`+items[1].Todo+`"}`),
		testkit.Call("todo", `{"action":"append","id":"`+items[1].Todo+`","body":"use LRU"}`),
		testkit.Say("noted"))
	if rewritten := testkit.Read(t, first); rewritten != written {
		t.Errorf("pi rewrote\n%s\nas\n%s", written, rewritten)
	}
	if claimed := testkit.Read(t, second); !strings.Contains(claimed, "assigned_to_session") {
		t.Fatalf("pi did not claim the todo:\n%s", claimed)
	}

	p.Run("todosync", "done", "2")
	seen := pi.Run("look", testkit.Call("todo", `{"action":"get","id":"`+items[1].Todo+`"}`), testkit.Say("seen"))
	got := seen.ToolResults[len(seen.ToolResults)-1].Text
	if !strings.Contains(got, `"status": "done"`) || !strings.Contains(got, "use LRU") || strings.Contains(got, "assigned_to_session") {
		t.Errorf("after done, pi sees:\n%s", got)
	}

	// The widget shows a todo that was closed in pi.
	pi.Run("close", testkit.Call("todo", `{"action":"update","id":"`+items[11].Todo+`","status":"closed"}`), testkit.Say("closed"))
	poll := p.Command("todosync", "hook", "pi", "poll")
	poll.Stdin = strings.NewReader(`{"version": 1, "mode": "rpc", "session": {"id": "s1", "entries": [{"type": "session", "version": 3, "id": "s1"}]}}`)
	if answer, err := poll.Output(); err != nil || !strings.Contains(string(answer), "/todosync done 12") {
		t.Errorf("%v: the widget lacks the closed todo: %s", err, answer)
	}

	// Each side respects the other's claim.
	p.Run("todosync", "claim", "3", "--as", "ann")
	claims := pi.Run("claim", testkit.Call("todo", `{"action":"claim","id":"`+items[0].Todo+`"}`), testkit.Call("todo", `{"action":"claim","id":"`+items[2].Todo+`"}`), testkit.Say("claimed"))
	if refusal := claims.ToolResults[len(claims.ToolResults)-1].Text; !strings.Contains(refusal, "already assigned to session ann") {
		t.Errorf("pi answers a claim of a claimed step with:\n%s", refusal)
	}
	if next := p.Run("todosync", "next", "--claim", "--as", "bob"); !strings.HasPrefix(next, "4. ") {
		t.Errorf("after claims of steps 1 and 3, the next is %s", next)
	}
}
