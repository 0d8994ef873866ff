package channel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
)

const createA = `{"action":"create","subject":"a"}`

func TestReplies(t *testing.T) {
	r := newRig(t)
	for i, row := range [][2]string{
		{createA, `{"ok":true,"op":{"kind":"create","taskId":1,"taskIds":[1]},"tasks":[{"id":1,"subject":"a","status":"pending"}],"sid":"s1"`},
		{`{"action":"update","id":1,"status":"pending"}`, `"op":{"kind":"update","id":1,"fromStatus":"pending","toStatus":"pending","changed":false}`},
		{`{"action":"get","id":1}`, `"op":{"kind":"get","task":{"id":1,`},
		{`{"action":"delete","id":1}`, `"op":{"kind":"delete","id":1,"subject":"a"}`},
		{`{"action":"list","status":"pending"}`, `"includeDeleted":false,"statusFilter":"pending"},"tasks":[{"id":1,"subject":"a","status":"deleted"}]`},
		{`{"action":"delete","id":1}`, `{"ok":false,"error":"task#1isalreadydeleted","tasks":[{"id":1,`},
		{`{"action":"get","id":"1"}`, `{"ok":false,"error":"theargumentsarewrong`},
		{`null`, `{"ok":false,"error":"thecallhasnoaction"`},
		{`{"action":"clear"}`, `"op":{"kind":"clear","count":1},"tasks":[]`},
	} {
		x := r.put(fmt.Sprint(i), "\uFEFF"+requestTo("s1", row[0])+"\r\n")
		r.parent.Answer(t.Context())
		if got := strings.Join(strings.Fields(testkit.Read(t, x.replyPath())), ""); !strings.Contains(got, row[1]) || exists(x.requestPath()) {
			t.Errorf("%s\n got %s\nwant %s, and the request gone", row[0], got, row[1])
		}
	}
}

func TestOthersRequestsAreLeftAlone(t *testing.T) {
	r := newRig(t)
	others := []string{
		requestTo("s2", createA), requestTo("", createA), `{"type":"todo.parent.request","params":` + createA + `}`, `{"type":"todo.par`, ``,
		strings.Replace(requestTo("s1", createA), "todo.parent", "subagent.supervisor", 1),
	}
	for i, content := range others {
		r.put(fmt.Sprint(i), content)
	}
	if round := r.parent.Answer(t.Context()); len(round.Problems)+len(r.tasks()) > 0 || len(r.requests()) != len(others) {
		t.Errorf("got %+v, with %v left", round, r.requests())
	}
	r.parent.List = "s2"
	if round := r.parent.Answer(t.Context()); len(round.Changes) != 1 {
		t.Errorf("for the list that is named: %+v", round)
	}
}

func TestAbandonedRequestIsNotApplied(t *testing.T) {
	r := newRig(t)
	x := r.put("1", requestTo("s1", createA))
	r.check(os.Chtimes(x.requestPath(), time.Time{}, time.Now().Add(-2*abandonedAfter)))
	if r.parent.Answer(t.Context()); len(r.tasks())+len(r.requests()) > 0 {
		t.Errorf("tasks %v, requests %v", r.tasks(), r.requests())
	}
}

func TestTwoWatchersApplyEachRequestOnce(t *testing.T) {
	r := newRig(t)
	r.serve(func(Round) {})
	r.serve(func(Round) {})
	var waits []func() (tasklist.Result, error)
	for i := range 30 {
		waits = append(waits, r.start(t.Context(), create(fmt.Sprint(i))))
	}
	for i, wait := range waits {
		if result, err := wait(); err != nil || result.Concerned()[0].Subject != fmt.Sprint(i) {
			t.Fatalf("call %d: %+v, %v", i, result.Op, err)
		}
	}
	if len(r.tasks()) != len(waits) {
		t.Errorf("%d tasks for %d calls", len(r.tasks()), len(waits))
	}
}

func TestRequestCanBeWithdrawnWhileTheListIsLocked(t *testing.T) {
	r := newRig(t)
	guard, err := lock.Acquire(t.Context(), filepath.Join(r.parent.Store.Project.Root, ".pi/todosync"), 0)
	r.check(err)
	x, withdrawn := r.put("1", requestTo("s1", createA)), false
	r.parent.Answer(disk.WithFaults(t.Context(), func(op, _ string) error {
		if op == "flock" {
			withdrawn = x.take()
			return guard.Release()
		}
		return nil
	}))
	if !withdrawn || len(r.tasks()) > 0 || exists(x.replyPath()) {
		t.Errorf("withdrawn %v, tasks %v", withdrawn, r.tasks())
	}
}

// Every file operation from the nth on fails, as if the parent had died there.
// Then the request comes back, as it can after a power cut.
func TestAtMostOnceAcrossACrash(t *testing.T) {
	r := newRig(t)
	for n, crashed := 1, true; crashed; n++ {
		r.parent.List = fmt.Sprint("s", n)
		content, count := requestTo(r.parent.List, createA), 0
		x := r.put(r.parent.List, content)
		r.parent.Answer(disk.WithFaults(t.Context(), func(string, string) error {
			if count++; count >= n {
				return syscall.EIO
			}
			return nil
		}))
		crashed = count >= n
		if exists(x.replyPath()) && len(r.tasks()) == 0 && strings.Contains(testkit.Read(t, x.replyPath()), `"ok": true`) {
			t.Errorf("operation %d: the reply is ok, but nothing was saved", n)
		}
		r.put(r.parent.List, content)
		if r.parent.Answer(t.Context()); len(r.tasks()) != 1 || !exists(x.replyPath()) {
			t.Errorf("operation %d: tasks %v, or no reply", n, r.tasks())
		}
	}
}

func TestServeSeesBothRootsAndOneThatWasRemoved(t *testing.T) {
	r := newRig(t)
	r.serve(func(Round) {})
	r.child.Getenv = func(name string) string { return map[string]string{"TMP": r.env["TMPDIR"]}[name] }
	for range 3 {
		_, err := r.child.Call(t.Context(), create("a"))
		r.check(err)
		_ = os.Remove(Roots(r.child.Getenv)[0])
	}
}

func TestUnsafeDirectoriesAreRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	faults := map[string]func(dir string) error{
		"other users can write": func(dir string) error { return os.Chmod(dir, 0o707) },
		"can write to it":       func(dir string) error { return os.Chmod(dir, 0o770) },
	}
	if os.Geteuid() == 0 {
		faults["another user owns"] = func(dir string) error { return os.Chown(dir, 4242, 4242) }
	}
	for cause, spoil := range faults {
		for _, dir := range []string{"../..", "..", ".", "requests", "replies"} {
			t.Run(cause+" "+dir, func(t *testing.T) {
				r := newRig(t)
				r.env["PI_SUBAGENT_RUN_ID"], r.child.Timeout = "run", time.Second
				x := r.put("1", requestTo("s1", createA))
				r.check(os.Mkdir(filepath.Dir(x.replyPath()), 0o700))
				r.check(spoil(filepath.Join(x.channel, dir)))
				if _, err := r.child.Call(t.Context(), create("b")); err == nil || !strings.Contains(err.Error(), cause) {
					t.Errorf("the child got %v", err)
				}
				if round := r.parent.Answer(t.Context()); len(r.tasks()) > 0 || !strings.Contains(fmt.Sprint(round.Problems), cause) {
					t.Errorf("the parent got %+v", round)
				}
			})
		}
	}
}

func TestServeReportsAProblemOnce(t *testing.T) {
	r := newRig(t)
	r.check(os.MkdirAll(filepath.Dir(r.root), 0o700))
	testkit.Write(t, r.root, "a file")
	ctx, cancel := context.WithTimeout(t.Context(), 2*fallbackPoll+200*time.Millisecond)
	defer cancel()
	var problems []error
	r.parent.Serve(ctx, func(round Round) { problems = append(problems, round.Problems...) })
	if len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
}
