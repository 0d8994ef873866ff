package bridge_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// firstExtension returns the extension as it was first released.
func firstExtension(t *testing.T) string {
	t.Helper()
	source, err := exec.Command("git", "-C", testkit.Root(), "show", "09163efd3361d0eb4d313a6d877a27886157842a:internal/piext/extension/todosync.ts").Output()
	if err != nil {
		testkit.Missing(t, "the project's git history")
	}
	return string(source)
}

func TestPiActsOnceWhicheverCopiesItLoads(t *testing.T) {
	t.Parallel()
	const installed = ".pi/extensions/todosync.ts"
	install := func(pi *testkit.Pi, flags ...string) {
		pi.Subcommand(append([]string{"install", testkit.Root()}, flags...)...)
	}
	for name, test := range map[string]struct {
		setUp func(p *project, pi *testkit.Pi)
		box   string
	}{
		"the package alone": {func(p *project, pi *testkit.Pi) { p.Run("todosync", "hook", "uninstall", "pi"); install(pi) }, "[x]"},
		"the project's copy, whose flags count, a global one and the package": {func(p *project, pi *testkit.Pi) {
			testkit.Write(p.t, filepath.Join(pi.Home, ".pi/agent/extensions/todosync.ts"), p.read(installed))
			p.Run("todosync", "hook", "install", "pi", "--no-tick")
			install(pi, "--local", "-a")
		}, "[ ]"},
		"the first release, then the package": {func(p *project, pi *testkit.Pi) { p.write(installed, firstExtension(p.t)); install(pi) }, "[x]"},
		"the project's copy, then the first release": {func(p *project, pi *testkit.Pi) {
			testkit.Write(p.t, filepath.Join(pi.Home, ".pi/agent/extensions/todosync.ts"), firstExtension(p.t))
		}, "[x]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			pi := p.pi()
			test.setUp(p, pi)
			p.Run("todosync", "init")
			p.write("PLAN.md", threeSteps)
			p.write(".pi/todosync.json", `{"reminderRounds": 1}`)
			run := pi.Run("go", slices.Concat([]testkit.Response{create("tasks", "Tidy up")}, work(1), []testkit.Response{testkit.Say("[DONE:1]")})...)

			var last strings.Builder
			for _, m := range run.Requests[2].Messages {
				last.WriteString(m.Text + "\n")
			}
			for _, once := range []string{briefingOnPlan, "[todo reminder]"} {
				if n := strings.Count(last.String(), once); n != 1 {
					t.Errorf("the last request has %q %d times", once, n)
				}
			}
			contains(t, "the system prompt", string(run.Requests[2].Messages[0].Raw), "never copy a plan's steps")
			contains(t, "the plan", p.read("PLAN.md"), test.box+" Add the cache")
			equal(t, "the todos and the errors", append(p.todos(), run.Stderr), "done 1. Add the cache", "open 1. Tidy up", "open 2. Wire it in", "open 3. Document it", "")
		})
	}
}

func TestPiHasOneCommandThatShowsTicksAndHides(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	p.write("PLAN.md", threeSteps)
	r := startRPC(t, p.pi(testkit.Root()), testkit.Say("Hello."))
	equal(t, "the commands", []string{r.Ask("get_commands").Get(`commands.#(name%"todosync*")#.name`).Raw}, `["todosync"]`)

	r.Send("prompt", "message", "/todosync done", "id", "pick")
	dialog := r.Await("method", "select", 0)
	r.Send("extension_ui_response", "id", dialog.Get("id").Str, "value", "2. Wire it in")
	r.Await("id", "pick", 0)
	equal(t, "the todos", p.todos(), "open 1. Add the cache", "done 2. Wire it in", "open 3. Document it")

	r.Prompt("/todosync hide")
	r.Prompt("Hello")
	r.Prompt("/todosync")
	equal(t, "the hidden widget", r.Widget())
	r.Prompt("/todosync show")
	equal(t, "what /todosync showed", r.Notices("PLAN.md"), strings.Join(r.Widget(), "\n"))
	equal(t, "the widget", r.Widget(), "PLAN.md  1/3 done", "  ○ 1. Add the cache", "  ✓ 2. Wire it in", "  ○ 3. Document it")

	r.Ask("new_session")
	r.Prompt("/todosync done 1")
	equal(t, "the widget in the next session", r.Widget()[:1], "PLAN.md  2/3 done")
}
