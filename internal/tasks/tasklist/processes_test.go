package tasklist_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func subjects(t *testing.T, p *testkit.Project, list string) (all []string) {
	t.Helper()
	var result tasklist.Result
	if err := json.Unmarshal([]byte(p.Run("todosync", "task", "list", "--json", "--list", list)), &result); err != nil {
		t.Fatal(err)
	}
	for _, task := range result.Tasks {
		all = append(all, task.Subject)
	}
	return all
}

func glob(p *testkit.Project, pattern string) []string {
	paths, _ := filepath.Glob(p.Path(pattern))
	return paths
}

// checkMirrored wants one todo for each task, and nothing left for a mirror to do.
func checkMirrored(t *testing.T, p *testkit.Project, list string, tasks int) {
	t.Helper()
	if out := p.Run("todosync", "task", "mirror", "--list", list, "--json"); !strings.Contains(out, `"changes":[]`) {
		t.Errorf("the todos were out of date: %s", out)
	}
	left := slices.Concat(glob(p, ".pi/todos/*.lock"), glob(p, ".pi/*/.todosync/*.tmp"), glob(p, ".pi/todosync/lists/*.tmp"))
	if todos := glob(p, ".pi/todos/*.md"); len(todos) != tasks || len(left) > 0 {
		t.Errorf("%d todos for %d tasks, and %v is left", len(todos), tasks, left)
	}
}

func atOnce(t *testing.T, n int, command func(i int) *exec.Cmd) {
	var all sync.WaitGroup
	for i := range n {
		cmd := command(i)
		all.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %v\n%s", cmd.Args[1:], err, out)
			}
		})
	}
	all.Wait()
}

func TestSixtyFourWritersLoseNothing(t *testing.T) {
	const writers = 64
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	atOnce(t, writers, func(i int) *exec.Cmd { return p.Command("todosync", "task", "create", fmt.Sprint("task ", i)) })
	if got := slices.Compact(slices.Sorted(slices.Values(subjects(t, p, "default")))); len(got) != writers {
		t.Fatalf("the list holds %d of %d tasks", len(got), writers)
	}
	atOnce(t, writers, func(i int) *exec.Cmd {
		return p.Command("todosync", "task", "update", fmt.Sprint(i+1), "--status", "completed")
	})
	if status := p.Run("todosync", "status", "--short"); !strings.Contains(status, "64/64 done") {
		t.Errorf("got %s", status)
	}
	checkMirrored(t, p, "default", writers)
}

func TestKillLosesNothing(t *testing.T) {
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	start := time.Now()
	p.Run("todosync", "task", "create", "first a", "first b")
	span, random := 2*time.Since(start), rand.New(rand.NewPCG(1, 2))
	before := subjects(t, p, "default")
	for i := range 60 {
		batch := []string{fmt.Sprint(i, " a"), fmt.Sprint(i, " b")}
		cmd := p.Command("todosync", "task", "create", batch[0], batch[1], "--wait", "0")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Float64() * float64(span) * 0.6))
		_ = cmd.Process.Kill()
		acknowledged := cmd.Wait() == nil
		after := subjects(t, p, "default")
		if !slices.Equal(after, slices.Concat(before, batch)) && (acknowledged || !slices.Equal(after, before)) {
			t.Fatalf("kill %d: the list went from %q to %q", i, before, after)
		}
		before = after
	}
	p.Run("todosync", "task", "create", "last")
	checkMirrored(t, p, "default", len(before)+1)
}

func TestChildReachesItsParent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	parent, child, temp := testkit.NewProject(t), testkit.NewProject(t), t.TempDir()
	for _, p := range []*testkit.Project{parent, child} {
		p.Env = append(p.Env, "TMPDIR="+temp, "PI_SESSION_ID=own", "PI_SUBAGENT_PARENT_SESSION=s1")
	}
	parent.Run("todosync", "init")
	parent.Run("todosync", "task", "create", "by the parent", "--list", "s1")
	parent.Run("todosync", "task", "create", "in reach", "--parent")
	if entries, _ := os.ReadDir(temp); len(entries) > 0 || len(subjects(t, parent, "s1")) != 2 {
		t.Fatalf("a list in reach was not written directly: %v", entries)
	}

	// The child's worktree has a copy of the list, which is not the list.
	const file = ".pi/todosync/lists/s1.json"
	testkit.Write(t, child.Path(file), testkit.Read(t, parent.Path(file)))
	cmd := child.Command("todosync", "task", "create", "withdrawn", "--parent")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	requests := func() []string {
		paths, _ := filepath.Glob(filepath.Join(temp, "*/supervisor-channels/*/requests/*.json"))
		return paths
	}
	for i := 0; len(requests()) == 0 && i < 2000; i++ {
		time.Sleep(5 * time.Millisecond)
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || len(requests()) > 0 {
		t.Fatalf("got %v, and %v is left", err, requests())
	}
}

func TestWatchersAnswerChildrenBesideTheParent(t *testing.T) {
	const writers = 16
	parent, child, temp := testkit.NewProject(t), testkit.NewProject(t), t.TempDir()
	for _, p := range []*testkit.Project{parent, child} {
		p.Env = append(p.Env, "TMPDIR="+temp, "PI_SUBAGENT_PARENT_SESSION=s1")
	}
	for range 2 {
		watch := parent.Command("todosync", "watch", "--list", "s1")
		if err := watch.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
	}
	atOnce(t, writers, func(i int) *exec.Cmd {
		return []*testkit.Project{parent, child}[i%2].Command("todosync", "task", "create", fmt.Sprint(i), "--parent")
	})
	got := subjects(t, parent, "s1")
	if len(got) != writers || len(slices.Compact(slices.Sorted(slices.Values(got)))) != writers || len(glob(child, ".pi")) > 0 {
		t.Errorf("the parent's list is %q, and the child has %v", got, glob(child, ".pi"))
	}
}

func TestAChildNeverGuessesBetweenListsOfOneName(t *testing.T) {
	parent, child, other, temp := testkit.NewProject(t), testkit.NewProject(t), testkit.NewProject(t), t.TempDir()
	for _, p := range []*testkit.Project{parent, child, other} {
		p.Env = append(p.Env, "TMPDIR="+temp, "PI_SUBAGENT_PARENT_SESSION=default")
	}
	// serve returns once the watch has given the warning, which follows its announcement.
	serve := func(p *testkit.Project, warning string) (kill func()) {
		watch := p.Command("todosync", "watch", "--list", "default")
		stderr, err := watch.StderrPipe()
		if err := cmp.Or(err, watch.Start()); err != nil {
			t.Fatal(err)
		}
		kill = sync.OnceFunc(func() { _, _ = watch.Process.Kill(), watch.Wait() })
		t.Cleanup(kill)
		defer time.AfterFunc(30*time.Second, kill).Stop()
		for lines := bufio.NewScanner(stderr); !strings.Contains(lines.Text(), warning); {
			if !lines.Scan() {
				t.Fatalf("watch did not warn %q", warning)
			}
		}
		return kill
	}
	create := func(p *testkit.Project, subject string, code int, want string) {
		t.Helper()
		if out := p.Try("todosync", "task", "create", subject, "--parent"); out.ExitCode != code || !strings.Contains(out.Stdout+out.Stderr, want) {
			t.Fatalf("%s: got %+v, want %q", subject, out, want)
		}
	}
	killParent := serve(parent, "its address in all your projects")
	create(child, "far", 0, "in "+parent.Dir)

	killOther := serve(other, "also served in "+parent.Dir)
	create(child, "two watches", 1, "ambiguous")
	create(other, "near", 0, "in "+other.Dir)
	killOther()

	child.Run("todosync", "task", "create", "scratch")
	create(child, "a stray list", 1, "hint: add -C ")
	child.Run("todosync", "task", "create", "chosen", "--parent", "-C", parent.Dir)
	killParent()
	create(child, "no watch", 0, "+ 2. no watch")

	got := fmt.Sprint(subjects(t, parent, "default"), subjects(t, child, "default"), subjects(t, other, "default"))
	if want := "[far chosen] [scratch no watch] [near]"; got != want {
		t.Errorf("the lists are %s, want %s", got, want)
	}
}
