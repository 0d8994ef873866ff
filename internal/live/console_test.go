package live_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Keys, as a terminal sends them.
const (
	enter     = "\r"
	eraseLine = "\x15"
	endKey    = "\x1b[F"
	arrowUp   = "\x1b[A"
)

// A console is a terminal with an agent in it.
type console struct {
	t     *testing.T
	model *model
	tty   *os.File
	out   chan string
	seen  string // what was drawn since the last key or awaited text
}

var escapesAndSpace = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\s`)

func (r *rig) openConsole(cmd *exec.Cmd) *console {
	r.t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 60, Cols: 200})
	if err != nil {
		r.t.Fatal(err)
	}
	c := &console{t: r.t, model: r.model, tty: tty, out: make(chan string, 1<<12)}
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
	c.awaitUntil(text, nil)
}

func (c *console) awaitUntil(text string, giveUp <-chan time.Time) (isDrawn bool) {
	c.t.Helper()
	for {
		drawn := escapesAndSpace.ReplaceAllString(c.seen, "")
		if _, rest, found := strings.Cut(drawn, strings.ReplaceAll(text, " ", "")); found {
			c.seen = rest
			return true
		}
		select {
		case <-giveUp:
			return false
		case chunk, isOpen := <-c.out:
			if c.seen += chunk; !isOpen {
				c.t.Fatalf("the program ended without drawing %q; it drew:\n%s", text, drawn[max(0, len(drawn)-2500):])
			}
		}
	}
}

// press repeats keys until a text is drawn. A program drops keys that come just after it
// has drawn a new view, and gives no sign of when it is ready for them.
func (c *console) press(keys, drawn string) {
	c.t.Helper()
	c.seen = ""
	for isDrawn := false; !isDrawn; isDrawn = c.awaitUntil(drawn, time.After(2*time.Second)) {
		_, _ = c.tty.WriteString(keys)
	}
}

// typeLine returns the keys that enter the line. The End key keeps Enter from being taken for part of a paste.
func (c *console) typeLine(line string) (keys string) {
	c.t.Helper()
	c.press(eraseLine+line+endKey, line)
	return endKey + enter
}

// submit enters a line, and waits for a text.
func (c *console) submit(line, drawn string) {
	c.t.Helper()
	c.press(c.typeLine(line), drawn)
}

// beginTurn presses keys that make the agent ask its model, and waits for the sign that it is at work.
// The model is held until then, since a quick turn gives the sign after the reply, or never.
func (c *console) beginTurn(keys, atWork string) {
	c.t.Helper()
	release := c.model.hold()
	defer release()
	c.press(keys, atWork)
}
