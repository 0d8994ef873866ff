//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
)

// A follower is a running todosync and all that it has printed.
type follower struct {
	t      *testing.T
	cmd    *exec.Cmd
	mu     sync.Mutex
	output []byte
	seen   int // how much of output await has passed
}

func (f *follower) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.output = append(f.output, data...)
	return len(data), nil
}

func (f *follower) printed() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return string(f.output)
}

func follow(t *testing.T, cmd *exec.Cmd) *follower {
	f := &follower{t: t, cmd: cmd}
	if cmd.Stdout == nil {
		cmd.Stdout, cmd.Stderr = f, f
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return f
}

// await waits for text to be printed after what was last awaited.
func (f *follower) await(text string) {
	f.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if at := strings.Index(f.printed()[f.seen:], text); at >= 0 {
			f.seen += at + len(text)
			return
		}
	}
	f.t.Fatalf("%q was not printed:\n%s", text, f.printed())
}

func (f *follower) interrupt() {
	f.t.Helper()
	_ = f.cmd.Process.Signal(os.Interrupt)
	if err := f.cmd.Wait(); err != nil {
		f.t.Fatalf("after an interrupt: %v\n%s", err, f.printed())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWatchSurvivesEditors(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	plan := p.Path("PLAN.md")
	testkit.Write(t, plan, "- [ ] Alpha\n- [ ] Beta\n")
	w := follow(t, p.Command("todosync", "watch"))
	w.await("todosync init")
	p.Run("todosync", "init")
	w.await("2 created")

	testkit.Write(t, plan+".swp", "- [ ] Alpha\n- [ ] Beta\n- [ ] Gamma\n")
	must(t, os.Rename(plan+".swp", plan))
	w.await("+ 3. Gamma")

	// Truncated, then written in two parts.
	file, err := os.Create(plan)
	must(t, err)
	for _, part := range []string{"- [x] Alpha\n", "- [ ] Beta\n- [ ] Gamma\n"} {
		time.Sleep(100 * time.Millisecond)
		_, err = file.WriteString(part)
		must(t, err)
	}
	must(t, file.Close())
	w.await("✓ 1. Alpha")

	testkit.Write(t, p.Path("docs/other.md"), "- [ ] Delta\n")
	p.Run("todosync", "mirror", "docs/other.md")
	testkit.Write(t, p.Path("docs/other.md"), "- [x] Delta\n")
	w.await("✓ 1. Delta")
	w.interrupt()
	if out := w.printed(); strings.Contains(out, "dropped") || strings.Contains(out, "empty") {
		t.Errorf("a half-saved plan was mirrored:\n%s", out)
	}
}

func TestWatchRetriesAndReportsOnce(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	plan := p.Path("PLAN.md")
	testkit.Write(t, plan, "- [ ] Alpha\n")
	held := p.Path(".pi/todos/" + mirrorJSON(t, p, "--provider", "pi-todos").Sources[0].Items[0].Todo + ".lock")
	testkit.Write(t, held, "")
	w := follow(t, p.Command("todosync", "watch", "PLAN.md", "--wait", "0"))
	w.await("0/1 done")
	testkit.Write(t, plan, "- [x] Alpha\n")
	w.await("locked by another writer")
	time.Sleep(400 * time.Millisecond) // long enough for a retry, which must not repeat the warning
	must(t, os.Remove(held))
	w.await("✓ 1. Alpha")

	testkit.Write(t, plan, "<<<<<<< ours\n- [x] Alpha\n")
	w.await("conflict markers")
	testkit.Write(t, plan, "<<<<<<< ours\n- [x] Alpha\n\n")
	time.Sleep(200 * time.Millisecond)
	testkit.Write(t, plan, "- [x] Alpha\n- [ ] Beta, now that it is resolved\n")
	w.await("+ 2. Beta")
	w.interrupt()
	for _, once := range []string{"locked by another writer", "conflict markers"} {
		if n := strings.Count(w.printed(), once); n != 1 {
			t.Errorf("%q was reported %d times:\n%s", once, n, w.printed())
		}
	}
}

func TestWatchAppliesEachMarkerOnce(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	testkit.Write(t, p.Path("docs/plan.md"), "- [ ] Alpha\n- [ ] Beta\n")
	w := follow(t, p.Command("todosync", "watch", "docs/plan.md", "later/session.jsonl"))
	w.await("cannot read")

	session := `{"type":"session","version":3,"id":"s","cwd":"/gone"}` + "\n"
	say := func(n int) {
		session += fmt.Sprintf(`{"type":"message","id":"m%d","parentId":"m%d","message":{"role":"assistant","content":[{"type":"text","text":"[DONE:%d]"}]}}`+"\n", n, n-1, n)
		testkit.Write(t, p.Path("later/session.jsonl"), strings.Replace(session, `"m0"`, "null", 1))
	}
	say(1)
	w.await("✓ 1. Alpha")
	p.Run("todosync", "reopen", "1")
	say(2)
	w.await("✓ 2. Beta")
	w.interrupt()
	if got := testkit.Read(t, p.Path("docs/plan.md")); got != "- [ ] Alpha\n- [x] Beta\n" {
		t.Errorf("plan = %q", got)
	}
}

func TestWatchPassesOverAnOldSessionsMarkers(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	testkit.Write(t, p.Path("old.jsonl"), `{"type":"session","version":3,"id":"s","cwd":"/gone"}
{"type":"message","id":"m1","parentId":null,"message":{"role":"assistant","content":[{"type":"text","text":"[DONE:1]"}]}}
{"type":"custom","id":"m2","parentId":"m1","customType":"rpiv-todo-state","data":{"tasks":[{"id":1,"subject":"Old task"}],"nextId":2}}
`)
	yesterday := time.Now().Add(-24 * time.Hour)
	must(t, os.Chtimes(p.Path("old.jsonl"), yesterday, yesterday))
	testkit.Write(t, p.Path("PLAN.md"), "- [ ] New step\n")
	w := follow(t, p.Command("todosync", "watch", "PLAN.md", "old.jsonl", "--session"))
	w.await("no pi session")
	w.await("+ 1. New step")
	w.await("+ 1. Old task")
	w.interrupt()
	if got := testkit.Read(t, p.Path("PLAN.md")); got != "- [ ] New step\n" {
		t.Errorf("plan = %q", got)
	}
}

func TestWatchAnswersAChildInAnotherProject(t *testing.T) {
	t.Parallel()
	parent, child := testkit.NewProject(t), testkit.NewProject(t)
	channel := "PI_SUBAGENTS_TEMP_ROOT=" + parent.Home + "/channel"
	parent.Env, child.Env = append(parent.Env, channel), append(child.Env, channel, "PI_SUBAGENT_PARENT_SESSION=main")
	testkit.Write(t, parent.Path("PLAN.md"), "- [ ] Alpha\n")
	parent.Run("todosync", "init")
	parent.Run("todosync", "task", "create", "First", "--list", "main")
	w := follow(t, parent.Command("todosync", "watch", "PLAN.md", "--list", "main"))
	w.await("+ 1. Alpha")
	child.Run("todosync", "task", "create", "From the child", "--parent")
	w.await("+ 2. From the child")
	w.interrupt()
}

func TestLivePanelRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(keyboard *os.File, process *os.Process) error{
		"q":       func(keyboard *os.File, _ *os.Process) error { _, err := keyboard.WriteString("q"); return err },
		"Ctrl-C":  func(keyboard *os.File, _ *os.Process) error { _, err := keyboard.WriteString("\x03"); return err },
		"SIGTERM": func(_ *os.File, process *os.Process) error { return process.Signal(syscall.SIGTERM) },
		"SIGHUP":  func(_ *os.File, process *os.Process) error { return process.Signal(syscall.SIGHUP) },
		"SIGQUIT": func(_ *os.File, process *os.Process) error { return process.Signal(syscall.SIGQUIT) },
	} {
		t.Run(name, func(t *testing.T) {
			p := testkit.NewProject(t)
			p.Run("todosync", "init")
			testkit.Write(t, p.Path("PLAN.md"), "- [ ] Alpha\n- [/] Beta has a long text\n")
			master, tty, err := pty.Open()
			must(t, err)
			defer master.Close()
			defer tty.Close()
			must(t, pty.Setsize(master, &pty.Winsize{Rows: 10, Cols: 60}))
			before, err := term.GetState(int(tty.Fd()))
			must(t, err)

			cmd := p.Command("todosync", "status", "--watch")
			cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			w := follow(t, cmd)
			go func() { _, _ = io.Copy(w, master) }()
			w.await(enterScreen)
			w.await("⠹")
			testkit.Write(t, p.Path("PLAN.md"), "- [x] Alpha\n- [/] Beta has a long text\n")
			w.await("1/2 done")
			must(t, pty.Setsize(master, &pty.Winsize{Rows: 10, Cols: 18}))
			w.await("2. Beta …")

			must(t, stop(master, cmd.Process))
			w.await(leaveScreen)
			must(t, cmd.Wait())
			if after, err := term.GetState(int(tty.Fd())); err == nil && *after != *before {
				t.Error("the terminal was left in raw mode")
			}
			if written, _ := os.ReadDir(p.Path(".pi/todos")); len(written) > 0 {
				t.Errorf("the panel wrote %v", written)
			}
		})
	}
}

func TestALongRunShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	testkit.Write(t, p.Path("PLAN.md"), "- [ ] Alpha\n")
	must(t, os.MkdirAll(p.Path(".pi/todos"), 0o777))
	guard, err := lock.Acquire(t.Context(), p.Path(".pi/todos"), 0)
	must(t, err)
	master, tty, err := pty.Open()
	must(t, err)
	defer master.Close()
	defer tty.Close()
	cmd := p.Command("todosync", "mirror")
	cmd.Stdout, cmd.Stderr = tty, tty
	w := follow(t, cmd)
	go func() { _, _ = io.Copy(w, master) }()
	w.await("working: ")
	must(t, guard.Release())
	w.await("1 created")
	must(t, cmd.Wait())
}

func TestPipedLivePanelIsPlain(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	testkit.Write(t, p.Path("PLAN.md"), "- [ ] Alpha\n")
	p.Run("todosync", "mirror", "--provider", "pi-todos")
	w := follow(t, p.Command("todosync", "status", "--watch"))
	w.await("○ 1. Alpha")
	todo := todoFiles(t, p)[0]
	testkit.Write(t, todo, testkit.Read(t, todo)+"\nuse LRU\n")
	w.await("note: use LRU")
	w.interrupt()
	if slices.Contains(w.output, '\x1b') {
		t.Errorf("escape sequences in a pipe: %q", w.output)
	}
}
