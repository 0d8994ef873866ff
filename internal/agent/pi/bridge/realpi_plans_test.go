package bridge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func submit(path string) testkit.Response {
	return testkit.Call("plannotator_submit_plan", `{"filePath": "`+path+`"}`)
}

func TestPiFollowsAPlanThroughALateProviderAndAFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	pi := p.pi(rigFile("plannotator.ts"))
	pi.Env = append(pi.Env, "STANDIN_MODE=external") // it tracks nothing, so every tick is ours
	r := startRPC(t, pi,
		testkit.Say("Added. [DONE:1]"), testkit.Say("Nothing new."),
		testkit.Say("[DONE:2]"), testkit.Say("[DONE:3]"), testkit.Say("Repaired."),
		submit("next.md"), testkit.Say("Submitted."))
	me := " @" + r.SessionID()
	equal(t, "the widget before approval", r.Widget())

	r.Prompt("/approve PLAN.md")
	eventually(t, "the widget with no provider", r.Widget, "PLAN.md  0/3 done", "  ○ 1. Add the cache", "  ○ 2. Wire it in", "  ○ 3. Document it")
	r.Prompt("go")
	equal(t, "the widget after a marker", r.Widget()[:2], "PLAN.md  1/3 done", "  ✓ 1. Add the cache")
	if _, err := os.Stat(p.Path(".pi/todos")); err == nil {
		t.Fatal("a todo directory was made")
	}

	p.Run("todosync", "init")
	eventually(t, "the todos once there is a provider", p.todos, "done 1. Add the cache", "open 2. Wire it in"+me, "open 3. Document it"+me)
	p.Run("todosync", "reopen", "1")
	r.Prompt("go on")
	contains(t, "the plan after its marker was seen again", p.read("PLAN.md"), "- [ ] Add the cache")
	equal(t, "notices", r.Notices("todosync"))

	before, guard := p.todos(), p.Path(".pi/todos/.todosync")
	if err := os.Rename(guard, p.Path("memories")); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, guard, "a file in the way")
	r.Prompt("step 2")
	r.Prompt("step 3")
	equal(t, "the widget while off", r.Widget(), "PLAN.md  2/3 done", "  ○ 1. Add the cache", "  ✓ 2. Wire it in", "  ✓ 3. Document it")
	if err := os.Remove(guard); err != nil {
		t.Fatal(err)
	}
	r.Prompt("it is repaired")
	equal(t, "the todos while off", p.todos(), before...)

	p.write("next.md", "- [ ] Ship it\n")
	r.Prompt("plan again")
	equal(t, "the todos after the next plan", p.todos(), "open 1. Add the cache", "open 1. Ship it"+me, "done 2. Wire it in", "done 3. Document it")
	if notices := r.Notices("todosync"); len(notices) != 1 || !strings.Contains(notices[0], "until the next plan") {
		t.Errorf("notices: %q", notices)
	}
}

func TestPiBesideAPlannotatorThatMirrors(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	pi := p.pi(rigFile("plannotator.ts"))
	pi.Env = append(pi.Env, "STANDIN_MIRROR=1")
	r := startRPC(t, pi,
		testkit.Say("Drafted."),
		testkit.Call("plannotator_mark_done", `{"step": 1}`), testkit.Say("[DONE:2]"))
	me := " @" + r.SessionID()

	r.Prompt("/plannotator")
	// plannotator does not count the first box, so its numbers are not todosync's own.
	p.write("PLAN.md", "+ [ ] Think\n\n"+threeSteps)
	r.Prompt("draft a plan")
	equal(t, "the todos of a draft", p.todos())

	r.Prompt("/approve PLAN.md")
	eventually(t, "the plans in use", func() []string {
		return []string{gjson.Get(p.Run("todosync", "plans", "--json"), "plans.#(inUse==true).total").Raw}
	}, "3")
	noted := p.todoOf("Wire it in")
	testkit.Write(t, noted, testkit.Read(t, noted)+"\nMind the router.\n")
	r.Prompt("go")
	equal(t, "the todos", p.todos(), "done 1. Add the cache", "done 2. Wire it in", "open 3. Document it"+me)
	contains(t, "the todo", testkit.Read(t, noted), "Mind the router.")
	contains(t, "the plan", p.read("PLAN.md"), "+ [ ] Think\n\n# Cache\n- [x] Add the cache\n- [x] Wire it in\n- [ ] Document it\n")
	equal(t, "the widget beside plannotator's own", r.Widget())
	// Had todosync undone anything, the stand-in would have written it again.
	equal(t, "the stand-in's writes", r.Notices("stand-in"),
		"stand-in wrote open 1. Add the cache", "stand-in wrote open 2. Wire it in", "stand-in wrote open 3. Document it",
		"stand-in wrote done 1. Add the cache", "stand-in wrote done 2. Wire it in")
}

func TestPiMirrorsAnAutomaticApprovalInASessionWithNoFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	p.write("docs/it's a plan.md", threeSteps)
	pi := p.pi(rigFile("plannotator.ts"))
	pi.Args = append(pi.Args, "--no-session")
	run := pi.Run("go", submit("docs/it's a plan.md"), testkit.Call("plannotator_mark_done", `{"step": 1}`), testkit.Say("[DONE:3]"))
	todos := p.todos()
	if len(todos) != 3 || !strings.HasPrefix(todos[1], "open 2. Wire it in @") || run.Stderr != "" || run.Session != "" {
		t.Fatalf("todos %q, session %q, stderr %q", todos, run.Session, run.Stderr)
	}
	equal(t, "the closed todos", []string{todos[0], todos[2]}, "done 1. Add the cache", "done 3. Document it")
}

func TestPiMirrorsPlanModesSteps(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	pi := p.pi(testkit.NodeModule(t, examples+"plan-mode/index.ts"))
	pi.Args = append(pi.Args, "--plan")
	r := startRPC(t, pi,
		testkit.Say("Plan:\n1. Parse the header\n2. Cache the result"),
		testkit.Say("[DONE:1]"), testkit.Say("Carrying on."), testkit.Say("All steps complete."), testkit.Say("All steps complete."))
	me := " @" + r.SessionID()

	r.Ask("prompt", "message", "make a plan")
	choice := r.Await("method", "select", 0)
	equal(t, "the todos before approval", p.todos())
	r.Send("extension_ui_response", "id", choice.Get("id").Str, "value", choice.Get("options.0").Str)
	r.Await("type", "agent_settled", 0)
	equal(t, "the todos", p.todos(), "done 1. Parse the header", "open 2. Cache the result"+me)
	equal(t, "the widget beside plan-mode's own", r.Widget())
	r.Prompt("finish")
	equal(t, "the todos at the end", p.todos(), "done 1. Parse the header", "done 2. Cache the result")
}

func TestPiOutlivesAMissingBrokenOrHangingBinary(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	pi := p.pi()
	pi.Env = append(pi.Env, "PATH="+p.bin)
	if err := os.Remove(p.bin + "/todosync"); err != nil {
		t.Fatal(err)
	}
	r := startRPC(t, pi, testkit.Say("one"), testkit.Say("two"), testkit.Say("three"), testkit.Say("four"), testkit.Say("five"))
	r.Prompt("with none")
	p.program("echo nonsense; exit 3")
	r.Prompt("with a broken one")
	equal(t, "notices", r.Notices("todosync"), "todosync is not on PATH; nothing is mirrored until it runs")

	p.write("PLAN.md", "- [ ] Ship it\n")
	p.pi()
	r.Prompt("with a sound one")
	equal(t, "the widget", r.Widget(), "PLAN.md  0/1 done", "  ○ 1. Ship it")

	p.program(`echo hung >>"${0%/*}/calls"; trap "" TERM; exec /bin/sleep 20`)
	r.Prompt("with one that hangs")
	r.Prompt("and again")
	if calls := strings.Join(p.calls(), " "); strings.Count(calls, "hung") != 1 {
		t.Errorf("pi waited more than once: %s", calls)
	}
	equal(t, "notices", r.Notices("todosync")[1:], "todosync gave no answer in 6 s; nothing is mirrored until it runs")
	if got := r.Ask("get_last_assistant_text").Get("text").Str; got != "five" {
		t.Errorf("the last answer is %q", got)
	}
}
