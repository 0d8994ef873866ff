//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/todosync/todosync/internal/testkit"
)

// onTerminal starts status with a plan of 60 steps under six headings, on a terminal of 16 lines.
func onTerminal(t *testing.T, args ...string) (w *follower, keyboard *os.File) {
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	var plan strings.Builder
	for i := range 60 {
		if i%10 == 0 {
			fmt.Fprintf(&plan, "## Part %c\n", 'A'+i/10)
		}
		fmt.Fprintf(&plan, "- [ ] Work <%d>\n", i+1)
	}
	testkit.Write(t, p.Path("PLAN.md"), plan.String())
	p.Run("todosync", "done", "1-24")
	keyboard, tty, err := pty.Open()
	must(t, err)
	t.Cleanup(func() { _, _ = keyboard.Close(), tty.Close() })
	must(t, pty.Setsize(keyboard, &pty.Winsize{Rows: 16, Cols: 80}))
	cmd := p.Command("todosync", append([]string{"status"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w = follow(t, cmd)
	go func() { _, _ = io.Copy(w, keyboard) }()
	return w, keyboard
}

func TestStatusFitsTheTerminalUnlessAllIsAskedFor(t *testing.T) {
	t.Parallel()
	w, _ := onTerminal(t)
	for _, text := range []string{"24/60", "Part C", "<25>", "status --all"} {
		w.await(text)
	}
	if lines := strings.Count(w.printed(), "\n"); lines > 14 {
		t.Errorf("%d lines:\n%s", lines, w.printed())
	}
	for _, arg := range []string{"--all", "PLAN.md"} {
		w, _ = onTerminal(t, arg)
		w.await("<1>")
		w.await("<60>")
	}
}

func TestLivePanelScrolls(t *testing.T) {
	t.Parallel()
	w, keyboard := onTerminal(t, "--watch")
	press := func(keys string, shown ...string) {
		t.Helper()
		_, err := keyboard.WriteString(keys)
		must(t, err)
		for _, text := range shown {
			w.await(text)
		}
	}
	press("", "Part C", "<25>", "q quits")
	press("\x1b[B", "<1>", "1-15 of 67")
	press("\x1b[6~", "24/60", "Part B", "14-28 of 67")
	press("Gj", "Part E", "<60>", "53-67 of 67")
	must(t, pty.Setsize(keyboard, &pty.Winsize{Rows: 31, Cols: 80}))
	press("", "<60>", "38-67 of 67")
	press("k", "37-66 of 67")
	press("f", "<25>", " later")
	press("q", leaveScreen)
	must(t, w.cmd.Wait())
}

func TestReadKey(t *testing.T) {
	// F2 ends in a Q, and Ctrl-Up has parameters.
	keyboard := bufio.NewReader(strings.NewReader("j\x1bOA\x1bOQ\x1b[1;5A\x1b[5~\x1bf\x1b[\x03"))
	want := []key{keyDown, keyUp, keyNone, keyNone, keyPageUp, keyFollow, keyQuit}
	var got []key
	for range want {
		got = append(got, readKey(keyboard))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
