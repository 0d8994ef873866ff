//go:build unix

package safety

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
)

// capped runs todosync in 512 MiB of memory. A run that hangs, crashes or
// prints a control character fails the test.
func (w *world) capped(args ...string) (output string, exitCode int) {
	w.t.Helper()
	script := `exec todosync "$@"`
	if runtime.GOOS == "linux" {
		script = "ulimit -d 524288; " + script
	}
	cmd := w.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Env = &out, &out, append(cmd.Env, "GOMAXPROCS=2")
	w.must(cmd.Start())
	defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	output, exitCode = out.String(), cmd.ProcessState.ExitCode()
	if exitCode < 0 || exitCode == 2 || strings.ContainsFunc(output, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		w.t.Fatalf("todosync %s: %v\n%.600q", args, cmd.ProcessState, output)
	}
	return output, exitCode
}

func TestATodoOverTheLimitIsSkipped(t *testing.T) {
	for _, size := range []int64{16<<20 + 1, 8 << 30} {
		w := annotated(t)
		path := w.todos.Path(w.todo(2).ID)
		w.must(os.Truncate(path, size))
		out, code := w.capped("done", "1-3")
		info, err := os.Stat(path)
		if w.must(err); code != 0 || !strings.Contains(out, "16 MiB") || !strings.Contains(out, filepath.Base(path)) || info.Size() != size {
			t.Errorf("exit %d, %d bytes left: %s", code, info.Size(), out)
		}
		w.must(os.Remove(path))
		w.mirror()
		w.expect("1. A done", "3. C done")
	}
}

func repeated(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// Each of these would take minutes or gigabytes if its cost were not linear.
func TestHugeTodosBelowTheLimit(t *testing.T) {
	inHeader := func(fields string) func(string) string {
		return func(s string) string { return "{" + fields + s[1:] }
	}
	inTags := func(tags string) func(string) string { return replacing(`"tags": [`, `"tags": [`+tags) }
	for name, grow := range map[string]func(string) string{
		"a long note":      func(s string) string { return s + strings.Repeat("a line of a note\n", 400_000) },
		"many tags":        inTags(repeated(`"t%d",`, 300_000) + strings.Repeat(`"plannotator",`, 200_000)),
		"many keys":        inHeader(repeated(`"k%d":0,`, 300_000)),
		"deep nesting":     inHeader(`"k":` + strings.Repeat("[", 3<<20) + strings.Repeat("]", 3<<20) + ","),
		"many nested keys": inHeader(repeated(`"k%d":`+strings.Repeat("[", 2000)+strings.Repeat("]", 2000)+",", 1000)),
		"many comments":    replacing("\n}\n", "\n}\n"+strings.Repeat("<!-- todosync {\n", 400_000)),
		"many blocks":      replacing("\n}\n", "\n}\n"+strings.Repeat("<!-- todosync {} -->\n", 300_000)),
		"YAML aliases": func(string) string {
			return "---\na: &a " + strings.Repeat("x", 30_000) + "\n" + repeated("k%d: *a\n", 3000) + "---\n"
		},
		"a long YAML header": func(string) string { return "---\na: [" + strings.Repeat("1,", 3<<20) + "]\n---\n" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := annotated(t)
			w.copyTodo(w.todo(2), "00000000", "«other»")
			for _, todo := range w.todos.List() {
				if todo.Step("PLAN.md") == 2 {
					testkit.Write(t, w.todos.Path(todo.ID), grow(todo.Format()))
				}
			}
			if out, code := w.capped("done", "1-3"); code != 0 {
				t.Errorf("exit %d: %.600s", code, out)
			}
		})
	}
}

// beside returns a directory outside the project that holds things to damage.
func (w *world) beside() string {
	dir := filepath.Join(filepath.Dir(w.Dir), "outside")
	for _, name := range []string{"file", "x.md", "x.lock", "write.tmp", "intent"} {
		testkit.Write(w.t, filepath.Join(dir, name), "- [ ] A\n")
	}
	return dir
}

// runEverything runs each command, and checks that none wrote to outside.
func (w *world) runEverything(outside string) {
	w.t.Helper()
	before := testkit.Snapshot(w.t, outside)
	for _, line := range []string{"status", "done 2 --wait 0", "mirror --wait 0", "doctor --fix --wait 0"} {
		if out, code := w.capped(strings.Fields(line)...); code == 1 && !strings.Contains(out, "hint: ") {
			w.t.Errorf("todosync %s fails without a hint: %s", line, out)
		}
	}
	if testkit.Snapshot(w.t, outside) != before {
		w.t.Error("something outside the project was written")
	}
}

func TestLinksAndPipesInAClone(t *testing.T) {
	plants := map[string]func(path, outside string) error{
		"a link to a file":      func(path, outside string) error { return os.Symlink(filepath.Join(outside, "x.md"), path) },
		"a link to a directory": func(path, outside string) error { return os.Symlink(outside, path) },
		"a link to nothing":     func(path, outside string) error { return os.Symlink(filepath.Join(outside, "new"), path) },
		"a pipe":                func(path, _ string) error { return syscall.Mkfifo(path, 0o666) },
		"a directory":           func(path, _ string) error { return os.MkdirAll(filepath.Join(path, "inner"), 0o777) },
	}
	for _, place := range []string{"..", ".", "ID.md", "ID.lock", ".todosync", ".todosync/guard", ".todosync/intent", ".todosync/write.tmp", ".todosync/.gitignore", "HISTORY"} {
		for kind, plant := range plants {
			t.Run(place+" is "+kind, func(t *testing.T) {
				t.Parallel()
				w := annotated(t)
				path := filepath.Join(string(w.todos), strings.Replace(place, "ID", w.todo(2).ID, 1))
				if place == "HISTORY" {
					path = w.history()
				}
				outside := w.beside()
				w.must(os.RemoveAll(path))
				w.must(plant(path, outside))
				if place == "ID.md" || place == "ID.lock" {
					w.backdateLink(path)
				}
				w.runEverything(outside)
			})
		}
	}
}

// backdateLink spares the doctor's wait for a file that is new to settle.
func (w *world) backdateLink(path string) { w.Run("touch", "-h", "-t", "202001010000", path) }

func (w *world) history() string {
	paths, _ := filepath.Glob(w.Path(".pi/todos/.todosync/plan-*"))
	if len(paths) != 1 {
		w.t.Fatalf("the histories are %q", paths)
	}
	return paths[0]
}

func TestTagsInAClone(t *testing.T) {
	for _, id := range []string{"../outside/x.md", "OUTSIDE/x.md", "link.md", "linked/x.md", ".git/x.md", "pipe.md", "\x1b]0;x\a.md", ""} {
		w := newWorld(t)
		outside := w.beside()
		w.must(os.Remove(w.Path("PLAN.md")))
		w.must(os.Symlink(filepath.Join(outside, "x.md"), w.Path("link.md")))
		w.must(os.Symlink(outside, w.Path("linked")))
		w.must(syscall.Mkfifo(w.Path("pipe.md"), 0o666))
		testkit.Write(t, w.Path(".git/x.md"), "- [ ] A\n- [ ] B\n")
		testkit.Write(t, filepath.Join(outside, "x.md"), "- [ ] A\n- [ ] B\n")
		w.must(w.todos.Plannotator(strings.Replace(id, "OUTSIDE", outside, 1), []peer.Step{{Text: "A"}, {Text: "B"}}))
		if w.runEverything(outside); strings.Contains(testkit.Read(t, w.Path(".git/x.md")), "[x]") {
			t.Error("a file of git's was ticked")
		}
	}
}

func TestMemoriesInAClone(t *testing.T) {
	for _, id := range []string{"../../../outside/x", `odd"name`, "\x1b[2J"} {
		w := annotated(t)
		outside := w.beside()
		w.must(w.todos.Write(peer.Todo{ID: filepath.Base(id), Title: "Theirs", Status: "open"}))
		testkit.Write(t, filepath.Join(outside, "x.lock"), `{"session": "todosync-1"}`)
		testkit.Write(t, w.Path(".pi/todos/.todosync/intent"), "todosync-1\nsettled\n"+id+"\n")
		testkit.Write(t, w.history(), strings.Replace(testkit.Read(t, w.history()), "\nend", "\n"+id+"\t4\topen\t0\t\t\t\t\t\x1b[2JD\nend", 1))
		w.runEverything(outside)
		w.expect("1. A open", "2. B done «b»", "3. C open", "Theirs open")
	}
}

func TestControlCharactersInTodosStayOffTheTerminal(t *testing.T) {
	const escape = "\x1b]0;title\a\u009b2J"
	w := annotated(t)
	w.edit(1, func(t *peer.Todo) { t.Title, t.Status, t.Assignee = escape, escape, escape; t.Append(escape) })
	w.edit(3, func(t *peer.Todo) { t.Body = strings.Replace(t.Body, `"text":"C"`, `"text":"\u001b[2J"`, 1) })
	w.plan("A", "B", escape+" in a step")
	w.runEverything(w.beside())
	for _, todo := range w.todos.List() {
		if strings.ContainsFunc(todo.Title, unicode.IsControl) {
			t.Errorf("pi is given the title %q", todo.Title)
		}
	}
}
