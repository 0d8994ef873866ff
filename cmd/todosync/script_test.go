package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/todosync/todosync/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// TestScripts runs testdata/*.txtar against the built binary, with these commands:
//
//	todosync ARG...     runs it, and expects exit code 0
//	exits N ARG...      runs it, and expects exit code N
//	todos [DIR]         prints "status title [@assignee]" for each todo, in pi's order
//	todo VAR TITLE      sets $VAR to the file of the todo with that title, and $VAR_ID to its id
//	append FILE TEXT    adds a paragraph
//	replace FILE A B    replaces the first A, which must be there; \n is a line break
//	snapshot, unchanged check that nothing under $WORK is written between the two
func TestScripts(t *testing.T) {
	bin := filepath.Dir(testkit.Binary(t))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testkit.GitEnv()...)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", t.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"todosync": func(ts *testscript.TestScript, neg bool, args []string) {
				exits(ts, neg, append([]string{"0"}, args...))
			},
			"exits": exits,
			"todos": listTodos,
			"todo":  findTodo,
			"append": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+"\n"+unescape(args[1])+"\n"), 0o666))
			},
			"replace": replace,
			"snapshot": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Setenv("SNAPSHOT", strconv.Quote(testkit.Snapshot(t, ts.Getenv("WORK"))))
			},
			"unchanged": func(ts *testscript.TestScript, _ bool, _ []string) {
				if now := testkit.Snapshot(t, ts.Getenv("WORK")); strconv.Quote(now) != ts.Getenv("SNAPSHOT") {
					before, _ := strconv.Unquote(ts.Getenv("SNAPSHOT"))
					ts.Fatalf("files were written; before:\n%s\nafter:\n%s", before, now)
				}
			},
		},
	})
}

func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg {
		ts.Fatalf(`name the exit code with "exits"`)
	}
	code := 0
	if err, exit := ts.Exec("todosync", args[1:]...), new(exec.ExitError); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func unescape(s string) string { return strings.ReplaceAll(s, `\n`, "\n") }

func replace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, unescape(args[1])) {
		ts.Fatalf("%s does not hold %q:\n%s", args[0], args[1], content)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, unescape(args[1]), unescape(args[2]), 1)), 0o666))
}

type scriptTodo struct {
	path      string
	Title     string `json:"title"`
	Status    string `json:"status"`
	CreatedAt string `json:"created_at"`
	Assignee  string `json:"assigned_to_session"`
}

// rank is the group in which pi lists a todo.
func (t scriptTodo) rank() int {
	switch {
	case t.Status == "done" || t.Status == "closed":
		return 2
	case t.Assignee == "":
		return 1
	}
	return 0
}

func readTodos(ts *testscript.TestScript, dir string) []scriptTodo {
	paths, err := filepath.Glob(filepath.Join(dir, "*.md"))
	ts.Check(err)
	todos := make([]scriptTodo, len(paths))
	for i, path := range paths {
		todos[i].path = path
		if json.NewDecoder(strings.NewReader(ts.ReadFile(path))).Decode(&todos[i]) != nil {
			todos[i].Status, todos[i].Title = "unreadable", filepath.Base(path)
		}
	}
	slices.SortFunc(todos, func(a, b scriptTodo) int {
		if a.rank() == 2 && b.rank() == 2 {
			return cmp.Compare(a.Title, b.Title) // their stamps depend on the clock
		}
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.CreatedAt, b.CreatedAt))
	})
	return todos
}

func listTodos(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout()
	for _, t := range readTodos(ts, ts.MkAbs(append(args, ".pi/todos")[0])) {
		fmt.Fprintln(out, strings.TrimSuffix(t.Status+" "+t.Title+" @"+t.Assignee, " @"))
	}
}

func findTodo(ts *testscript.TestScript, _ bool, args []string) {
	found := slices.DeleteFunc(readTodos(ts, ts.MkAbs(".pi/todos")), func(t scriptTodo) bool { return t.Title != args[1] })
	if len(found) != 1 {
		ts.Fatalf("%d todos have the title %q", len(found), args[1])
	}
	ts.Setenv(args[0], found[0].path)
	ts.Setenv(args[0]+"_ID", strings.TrimSuffix(filepath.Base(found[0].path), ".md"))
}
