package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const threeSteps = "- [ ] Add the cache\n- [ ] Write tests\n- [ ] Document it\n"

type project struct {
	*testkit.Project
	t *testing.T
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{testkit.NewProject(t), t}
	p.Env = append(p.Env, "TMPDIR="+t.TempDir(), "GIT_EDITOR=true")
	p.Run("todosync", "init")
	return p
}

// sh runs a script that must succeed, and returns all that it printed.
func (p project) sh(script string) string {
	p.t.Helper()
	return p.Run("sh", "-ec", "exec 2>&1\n"+script)
}

func (p project) write(name, content string) { testkit.Write(p.t, p.Path(name), content) }

// wantTicked checks which steps of a plan are ticked, by their texts.
func (p project) wantTicked(plan string, want ...string) {
	p.t.Helper()
	if got := p.ticked(plan); !slices.Equal(got, want) {
		p.t.Fatalf("ticked %q, want %q", got, want)
	}
}

func (p project) ticked(plan string) (texts []string) {
	for line := range strings.Lines(testkit.Read(p.t, p.Path(plan))) {
		if _, text, ok := strings.Cut(line, " [x] "); ok {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

// todos returns "title: status" for each todo, sorted.
func (p project) todos() (todos []string) {
	paths, _ := filepath.Glob(p.Path(".pi/todos/*.md"))
	for _, path := range paths {
		var todo struct{ Title, Status string }
		if err := json.NewDecoder(strings.NewReader(testkit.Read(p.t, path))).Decode(&todo); err != nil {
			p.t.Fatal(err)
		}
		todos = append(todos, fmt.Sprintf("%s: %s", todo.Title, todo.Status))
	}
	slices.Sort(todos)
	return todos
}

func (p project) wantTodos(want ...string) {
	p.t.Helper()
	if got := p.todos(); !slices.Equal(got, want) {
		p.t.Fatalf("todos %q, want %q", got, want)
	}
}

func (p project) holdGuard() (release func()) {
	guard, err := lock.Acquire(p.t.Context(), p.Path(".pi/todos"), time.Minute)
	if err != nil {
		p.t.Fatal(err)
	}
	return func() { _ = guard.Release() }
}

// await waits for what a background job does, and then for its end.
func (p project) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("still waiting for " + what)
		}
	}
	p.holdGuard()()
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("no %q in:\n%s", part, got)
		}
	}
}

func wantSilence(t *testing.T, got string) {
	t.Helper()
	if got != "" {
		t.Fatalf("want nothing, got:\n%s", got)
	}
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
}

// refFormats are the ways in which git can store refs.
var refFormats = []string{"files", "reftable"}

// withRefs makes "git init" use a format. reftable needs git 2.45 or later, which
// TODOSYNC_TEST_NEW_GIT may name if the one on the PATH is older.
func (p project) withRefs(format string) project {
	p.t.Helper()
	if format == "files" {
		return p
	}
	if git := os.Getenv("TODOSYNC_TEST_NEW_GIT"); git != "" {
		p.Env = append(p.Env, "PATH="+strings.Join([]string{filepath.Dir(testkit.Binary(p.t)), filepath.Dir(git), os.Getenv("PATH")}, string(os.PathListSeparator)))
	}
	p.Env = append(p.Env, "GIT_DEFAULT_REF_FORMAT="+format)
	if p.Try("sh", "-c", `git init -q "$HOME/trial" && test -d "$HOME/trial/.git/reftable"`).ExitCode != 0 {
		testkit.Missing(p.t, "a git with reftable: put one on the PATH, or name it with TODOSYNC_TEST_NEW_GIT")
	}
	return p
}
