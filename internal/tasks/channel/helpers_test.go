package channel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
)

// A rig is a parent's project, and a temp directory that it shares with its children.
type rig struct {
	*testing.T
	env    map[string]string
	root   string
	parent Parent
	child  Child
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, env: map[string]string{"TMPDIR": t.TempDir(), "PI_SUBAGENTS_TEMP_ROOT": filepath.Join(t.TempDir(), "moved")}}
	getenv := func(name string) string { return r.env[name] }
	p, err := project.Find(t.Context(), project.Options{Cwd: t.TempDir(), Getenv: getenv})
	r.check(err)
	r.root = Roots(getenv)[0]
	r.parent = Parent{Store: tasklist.Store{Project: p}, List: "s1", Getenv: getenv}
	r.child = Child{Session: "s1", Getenv: getenv}
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// serve runs a watcher until the test ends.
func (r *rig) serve(report func(Round)) {
	var serving sync.WaitGroup
	serving.Go(func() { r.parent.Serve(r.Context(), report) })
	r.Cleanup(serving.Wait)
}

// start makes a call, and returns a function that waits for it.
func (r *rig) start(ctx context.Context, call tasklist.Call) func() (tasklist.Result, error) {
	wait := sync.OnceValues(func() (tasklist.Result, error) { return r.child.Call(ctx, call) })
	go func() { _, _ = wait() }()
	return wait
}

func create(subject string) tasklist.Call {
	return tasklist.Call{Action: tasklist.Create, Fields: tasklist.Fields{Subject: &subject}}
}

// put writes a request as another program would.
func (r *rig) put(id, content string) exchange {
	x := exchange{filepath.Join(r.root, "run-child-0"), namePrefix + id}
	r.check(os.MkdirAll(filepath.Dir(x.requestPath()), 0o700))
	testkit.Write(r, x.requestPath(), content)
	return x
}

func requestTo(session, params string) string {
	return fmt.Sprintf(`{"type":"todo.parent.request","orchestratorSessionId":%q,"params":%s,"createdAt":"2020-01-01T00:00:00.000Z"}`, session, params)
}

func (r *rig) requests() []exchange { return scan(r.Context(), r.root, func(string) {}) }

func (r *rig) awaitRequest() exchange {
	r.Helper()
	for range 5000 {
		if waiting := r.requests(); len(waiting) > 0 {
			return waiting[0]
		}
		time.Sleep(2 * time.Millisecond)
	}
	r.Fatal("no request was written")
	return exchange{}
}

func (r *rig) tasks() []tasklist.Task {
	list, _, err := r.parent.Store.Load(r.Context(), r.parent.List)
	r.check(err)
	return list.Tasks
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
