package live_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func TestMain(m *testing.M) { testkit.MainIsolated(m) }

const (
	madeUpKey  = "made-up-key-for-a-scripted-model"
	threeSteps = "# Cache\n\n- [ ] Add the store\n- [ ] Wire the router\n- [ ] Write the manual\n"
)

// A rig is a git repository with a todo directory, a scratch home, and a scripted model.
type rig struct {
	*testkit.Project
	t     *testing.T
	model *model
}

func newRig(t *testing.T, d dialect) *rig {
	t.Helper()
	testkit.NeedIsolation(t)
	node := testkit.Node(t)
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Project: testkit.NewProject(t), t: t, model: newModel(t, d)}
	// The machine's PATH is left out, since it may lead to another copy of an agent.
	tools, temp := filepath.Join(r.Home, "bin"), filepath.Join(filepath.Dir(r.Home), "tmp")
	for _, dir := range []string{tools, temp, r.Path(".pi/todos")} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range map[string]string{"todosync": testkit.Binary(t), "node": node, "git": git} {
		if err := os.Symlink(target, filepath.Join(tools, name)); err != nil {
			t.Fatal(err)
		}
	}
	r.Env = append(testkit.GitEnv(), "HOME="+r.Home, "TMPDIR="+temp, "PATH="+tools+":/usr/bin:/bin", "LANG=C.UTF-8", "SHELL=/bin/bash", "TERM=xterm-256color")
	r.Run("git", "init", "-q", "-b", "main")
	r.Run("git", "commit", "-q", "--allow-empty", "-m", "Begin")
	return r
}

func (r *rig) write(name, content string) {
	r.t.Helper()
	testkit.Write(r.t, r.Path(name), content)
}

func (r *rig) writeHome(name, content string) {
	r.t.Helper()
	testkit.Write(r.t, filepath.Join(r.Home, name), content)
}

// mirrorPlan puts threeSteps to use as PLAN.md.
func (r *rig) mirrorPlan() {
	r.t.Helper()
	r.write("PLAN.md", threeSteps)
	r.Run("todosync", "mirror", "PLAN.md")
}

// command returns an agent's process, which ends with the test at the latest.
func (r *rig) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	r.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Dir, append([]string{}, r.Env...), 5*time.Second
	return cmd
}

// A turn is what one run of an agent did.
type turn struct {
	exchange
	stdout, stderr string
}

// play runs an agent to its end. The agent must succeed, and ask for the whole script.
func (r *rig) play(cmd *exec.Cmd, script ...step) turn {
	r.t.Helper()
	r.model.expect(mainLane, script...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		r.t.Fatalf("%s: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return turn{r.model.finish(), stdout.String(), stderr.String()}
}

// todos describes the todo files, as in "done Add the store", in no order.
func (r *rig) todos() (todos []string) {
	paths, _ := filepath.Glob(r.Path(".pi/todos/*.md"))
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		todos = append(todos, gjson.GetBytes(data, "status").Str+" "+gjson.GetBytes(data, "title").Str)
	}
	return todos
}

// wantTodos checks that for each pair of a status and a text, exactly one todo has both.
// It may be called from a step.
func (r *rig) wantTodos(statusAndText ...string) {
	r.t.Helper()
	todos := r.todos()
	for i := 0; i < len(statusAndText); i += 2 {
		var found []string
		for _, todo := range todos {
			if strings.Contains(todo, statusAndText[i+1]) {
				found = append(found, todo)
			}
		}
		if len(found) != 1 || !strings.HasPrefix(found[0], statusAndText[i]+" ") {
			r.t.Errorf("want one %s todo for %q; the todos are %q", statusAndText[i], statusAndText[i+1], todos)
		}
	}
}

// wantBoxes checks the boxes of the one plan that a glob matches.
// The value "x--" has the first of three ticked.
func (r *rig) wantBoxes(plan, want string) {
	r.t.Helper()
	paths, _ := filepath.Glob(r.Path(plan))
	if len(paths) != 1 {
		r.t.Errorf("%s matches %q", plan, paths)
		return
	}
	data, _ := os.ReadFile(paths[0])
	got := ""
	for line := range strings.Lines(string(data)) {
		if strings.Contains(line, "[x]") {
			got += "x"
		} else if strings.Contains(line, "[ ]") {
			got += "-"
		}
	}
	if got != want {
		r.t.Errorf("%s has the boxes %q, want %q:\n%s\n%s", plan, got, want, data, r.Try("todosync", "log").Stdout)
	}
}

func (r *rig) wantText(what, text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%s lacks %q; it ends:\n%s", what, part, text[max(0, len(text)-1500):])
		}
	}
}

func (r *rig) wantNoText(what, text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			r.t.Errorf("%s holds %q:\n%s", what, part, text[max(0, at-300):min(len(text), at+500)])
		}
	}
}
