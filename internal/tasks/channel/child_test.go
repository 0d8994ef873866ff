package channel

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
)

func TestChildWithAnotherProgramAsParent(t *testing.T) {
	r := newRig(t)
	r.env["PI_SUBAGENT_RUN_ID"], r.env["PI_SUBAGENT_CHILD_AGENT"], r.env["PI_SUBAGENT_CHILD_INDEX"] = " ci/é 42 ", "scout", "3"
	for _, op := range []string{`"taskId":7`, `"taskIds":[7]`} {
		call := create("Draft")
		call.Note = new("why")
		wait := r.start(t.Context(), call)
		x := r.awaitRequest()
		want := regexp.MustCompile(`^{"agent":"scout","childIndex":3,"createdAt":"[-\d]{10}T[:\d]{8}\.\d{3}Z","id":"todo-parent-\d{13}-[-0-9a-f]{36}",` +
			`"orchestratorSessionId":"s1","params":{"action":"create","note":"why","subject":"Draft"},"runId":"ci/é 42","type":"todo.parent.request"}$`)
		var fields map[string]any
		r.check(json.Unmarshal([]byte(testkit.Read(t, x.requestPath())), &fields))
		if sorted, _ := json.Marshal(fields); !want.Match(sorted) || fields["id"] != x.id || filepath.Base(x.channel) != "ci_42-scout-3" {
			t.Fatalf("%s holds %s", x.requestPath(), sorted)
		}

		testkit.Write(t, x.replyPath(), `{"ok":true,"op":{"ki`) // written in place
		time.Sleep(3 * replyPoll)
		testkit.Write(t, x.replyPath(), `{"ok":true,"op":{"kind":"create",`+op+`},"tasks":[{"id":7,"subject":"Draft","status":"pending"}],"sid":"s1"}`)
		result, err := wait()
		if err != nil || result.Op.TaskID != 7 || !slices.Equal(result.Op.TaskIDs, []int{7}) || result.NextID != 8 || !result.Changed {
			t.Fatalf("got %+v, %v", result, err)
		}
		if !strings.Contains(result.Text(), "the note was not saved") || exists(x.replyPath()) || exists(x.requestPath()) {
			t.Errorf("a file is left, or the lost note is not named: %s", result.Text())
		}
	}
}

func TestChildNeverSendsWithoutASession(t *testing.T) {
	r := newRig(t)
	r.env["PI_SESSION_ID"], r.env["PI_SUBAGENT_PARENT_SESSION"] = "own", " "
	r.child.Session = ParentSession(r.child.Getenv)
	if _, err := r.child.Call(t.Context(), create("a")); err == nil || !strings.Contains(err.Error(), "PI_SUBAGENT_PARENT_SESSION") || exists(r.root) {
		t.Errorf("got %v", err)
	}
}

func TestTimeoutWithdraws(t *testing.T) {
	r := newRig(t)
	r.child.Timeout = settleTime + 50*time.Millisecond
	_, err := r.child.Call(t.Context(), create("a"))
	if hint := problem.HintOf(err); !errors.Is(err, errNoParent) || !strings.Contains(hint, "todosync hook install pi") || !strings.Contains(hint, "pi install npm:") {
		t.Errorf("got %v; %s", err, hint)
	}
	if left, _ := os.ReadDir(r.root); len(left) > 0 || len(r.parent.Answer(t.Context()).Changes) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestCancelWithdraws(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := r.start(ctx, create("a"))
	r.awaitRequest()
	cancel()
	if _, err := wait(); !errors.Is(err, context.Canceled) || len(r.requests()) > 0 {
		t.Errorf("got %v, and %v is left", err, r.requests())
	}
}

func TestTakenRequestIsNotCalledWithdrawn(t *testing.T) {
	r := newRig(t)
	r.child.Timeout = 2 * time.Second
	wait := r.start(t.Context(), create("a"))
	r.awaitRequest().take() // as a parent that is then killed
	if _, err := wait(); errors.Is(err, errNoParent) || problem.HintOf(err) != listFirst {
		t.Errorf("got %v", err)
	}
}

// A child that gives up just as the parent looks must still tell the truth.
func TestWithdrawalRacesTheParent(t *testing.T) {
	r := newRig(t)
	r.serve(func(Round) {})
	var waits []func() (tasklist.Result, error)
	for i := range 60 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i*i)*20*time.Microsecond)
		defer cancel()
		waits = append(waits, r.start(ctx, create(strings.Repeat("a", i+1))))
		time.Sleep(time.Millisecond)
	}
	for i, wait := range waits {
		_, err := wait()
		applied := slices.ContainsFunc(r.tasks(), func(task tasklist.Task) bool { return len(task.Subject) == i+1 })
		if applied != (err == nil) && problem.HintOf(err) != listFirst {
			t.Errorf("call %d: applied %v, but the child said %v", i, applied, err)
		}
	}
}

func TestTimeoutNamesAParentThatUsesRpivTodo(t *testing.T) {
	r := newRig(t)
	r.child.Timeout = settleTime + 50*time.Millisecond
	Listener{List: "s1", Project: "shop", Kind: RpivTodo, PID: os.Getpid()}.Announce(t.Context(), r.child.Getenv)
	_, err := r.child.Call(t.Context(), create("a"))
	hint := problem.HintOf(err)
	if !errors.Is(err, errNoParent) || !strings.Contains(err.Error(), "uses rpiv-todo") ||
		strings.Contains(hint, "hook install") || !strings.Contains(hint, "pi install npm:") || !strings.Contains(hint, "-C shop --list s1") {
		t.Errorf("got %v; %s", err, hint)
	}
}
