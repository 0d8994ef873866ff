package live_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// Keys, as a terminal sends them.
const (
	enter     = "\r"
	arrowDown = "\x1b[B"
	endKey    = "\x1b[F"
)

// A console is a terminal with an agent in it.
type console struct {
	t    *testing.T
	cmd  *exec.Cmd
	tty  *os.File
	out  chan string
	seen string // what was drawn since the last key or awaited text
}

var escapesAndSpace = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\s`)

func (r *rig) openConsole(cmd *exec.Cmd) *console {
	r.t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 60, Cols: 200})
	if err != nil {
		r.t.Fatal(err)
	}
	c := &console{t: r.t, cmd: cmd, tty: tty, out: make(chan string, 1<<12)}
	r.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		endWith(cmd, tty)
	})
	go func() {
		defer close(c.out)
		for chunk := make([]byte, 1<<16); ; {
			n, err := tty.Read(chunk)
			if err != nil {
				return
			}
			// Programs wait for the answers to these: where the cursor is, and what the terminal is.
			for question, answer := range map[string]string{"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c"} {
				if strings.Contains(string(chunk[:n]), question) {
					_, _ = tty.WriteString(answer)
				}
			}
			c.out <- string(chunk[:n])
		}
	}()
	return c
}

// await returns once a text has been drawn. Spaces do not count, since a program may move the cursor instead.
func (c *console) await(text string) {
	c.t.Helper()
	for {
		drawn := escapesAndSpace.ReplaceAllString(c.seen, "")
		if _, rest, found := strings.Cut(drawn, strings.ReplaceAll(text, " ", "")); found {
			c.seen = rest
			return
		}
		chunk, isOpen := <-c.out
		if !isOpen {
			c.t.Fatalf("the program ended without drawing %q; it drew:\n%s", text, drawn[max(0, len(drawn)-2500):])
		}
		c.seen += chunk
	}
}

func (c *console) press(keys string) {
	c.seen = ""
	_, _ = c.tty.WriteString(keys)
}

// submit types a line. The End key keeps the Enter from being taken for part of a paste.
func (c *console) submit(line string) {
	c.t.Helper()
	c.press(line + endKey)
	c.await(line)
	c.press(endKey + enter)
}

func (c *console) awaitEnd() {
	for chunk := range c.out {
		c.seen += chunk
	}
}
