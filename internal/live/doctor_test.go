package live_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

// An examination compares doctor's verdict with what a real agent does.
type examination struct {
	*rig
	// start runs a new session in a directory, and returns its first request.
	start func(dir string) string
}

// firstBody is the whole of the first request, with the tools that it offers.
func firstBody(played turn) string { return played.in(mainLane)[0].body.Raw }

func newExamination(r *rig, start func(dir string) string) examination {
	r.mirrorPlan()
	r.write("sub/file", "")
	return examination{r, start}
}

// agree checks that doctor names the problem in dir, and that the agent started there is not
// briefed. With no problem, doctor must pass and the hook must run. It returns the remedy.
func (e examination) agree(dir, problem string) (hint string) {
	e.t.Helper()
	out := e.Try("todosync", "-C", dir, "doctor", "--strict", "--json")
	findings := gjson.Get(out.Stdout, "findings").Array()
	briefings := strings.Count(e.start(e.Path(dir)), "todosync tracks the plan")
	if problem == "" && (out.ExitCode != 0 || briefings != 1) {
		e.t.Errorf("want a hook that runs; the agent got %d briefings, and doctor says %s", briefings, out.Stdout)
	}
	if problem != "" && (out.ExitCode != 3 || briefings != 0 || len(findings) != 1 || !strings.Contains(findings[0].Get("message").Str, problem)) {
		e.t.Fatalf("want only %q; the agent got %d briefings, and doctor says %s", problem, briefings, out.Stdout)
	}
	return gjson.Get(out.Stdout, "findings.0.hint").Str
}

// with gives a file other content for the time of one check.
func (e examination) with(path string, change func(old string) string, check func()) {
	e.t.Helper()
	old, err := os.ReadFile(path)
	testkit.Write(e.t, path, change(string(old)))
	check()
	if testkit.Write(e.t, path, string(old)); err != nil {
		_ = os.Remove(path)
	}
}

func (e examination) agreeWith(path string, change func(old string) string, problem string) {
	e.t.Helper()
	e.with(path, change, func() { e.t.Helper(); e.agree(".", problem) })
}

func prefixed(prefix string) func(string) string {
	return func(old string) string { return prefix + old }
}
func suffixed(suffix string) func(string) string {
	return func(old string) string { return old + suffix }
}

func inUTF16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func replaced(from, to string) func(string) string {
	return func(old string) string { return strings.Replace(old, from, to, 1) }
}

// agreeOnTodoTool checks that installing speaks of the todo tool only if the agent lacks it.
func (e examination) agreeOnTodoTool(kind, tool string, isOn bool) {
	e.t.Helper()
	said := e.Run("todosync", "hook", "install", kind)
	if isOffered := strings.Contains(e.start(e.Dir), tool); isOffered != isOn || strings.Contains(said, "todo tool") == isOn {
		e.t.Errorf("want the tool on: %v; it is offered: %v; installing says:\n%s", isOn, isOffered, said)
	}
}

func (e examination) wantOneBlock(dir string) {
	e.t.Helper()
	e.Run("todosync", "init", "--agents")
	if n := strings.Count(e.start(e.Path(dir)), "Never write a marker for a step that is not finished"); n != 1 {
		e.t.Errorf("the agent reads the block %d times", n)
	}
}

func examineClaude(t *testing.T) (*claude, examination) {
	t.Parallel()
	c := newClaude(t)
	return c, newExamination(c.rig, func(dir string) string {
		c.dir, c.hasSession = dir, false
		return firstBody(c.prompt("Carry on", say("Looking.")))
	})
}

func TestDoctorAgreesWithClaudeCode(t *testing.T) {
	c, e := examineClaude(t)
	shared, local, user := e.Path(".claude/settings.json"), e.Path(".claude/settings.local.json"), filepath.Join(e.Home, ".claude/settings.json")
	const off, on = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
	c.Env = append(c.Env, "CLAUDE_CODE_ENABLE_TODO_TOOLS=")
	e.agreeOnTodoTool("claude", "TaskCreate", false)
	for _, entries := range []string{`[{"command": "true"}]`, `[{"hooks": [{"command": "true"}]}]`, `[{"matcher": ["Bash"], "hooks": []}]`} {
		e.agreeWith(shared, replaced(`"hooks": {`, `"hooks": {"PreToolUse": `+entries+","), "is malformed")
	}
	e.with(shared, replaced("{", `{"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},`), func() { e.agreeOnTodoTool("claude", "TaskCreate", true) })
	e.with(user, prefixed(`{"model": "claude-opus-4-5"}`), func() { e.agreeOnTodoTool("claude", "TaskCreate", true) })

	e.Run("todosync", "hook", "install", "claude", "--no-tick")
	e.agreeWith(shared, prefixed("\uFEFF"), "")
	e.agreeWith(shared, inUTF16, "")
	e.agreeWith(user, func(string) string { return inUTF16(off) }, "disableAllHooks")
	e.agreeWith(shared, prefixed("// Ours\n"), "comment")
	e.agreeWith(local, prefixed(off), "disableAllHooks")
	e.with(user, prefixed(off), func() {
		e.agreeWith(shared, replaced("{", `{"disableAllHooks": false,`), "disableAllHooks")
		e.agreeWith(local, prefixed(on), "")
	})

	remedy := regexp.MustCompile(`run "(.*--no-tick --local)"`).FindStringSubmatch(e.agree("sub", "started in sub"))
	if remedy == nil {
		t.Fatal("doctor does not offer --local with the hook's options")
	}
	e.Run("sh", "-c", "cd sub; "+remedy[1])
	e.agree("sub", "")
	e.agree(".", "")

	e.Run("todosync", "hook", "uninstall", "claude", "--local")
	source := filepath.Join(e.Home, "source")
	if err := os.CopyFS(filepath.Join(source, ".claude-plugin"), os.DirFS(filepath.Join(testkit.Root(), ".claude-plugin"))); err != nil {
		t.Fatal(err)
	}
	e.Run(c.program, "plugin", "marketplace", "add", source)
	e.Run(c.program, "plugin", "install", "todosync@todosync")
	e.agree("sub", "started in sub") // the plugin would overrule --no-tick
	e.Run("todosync", "hook", "install", "claude")
	e.agree("sub", "")
}

func TestTheBlockReachesClaudeCodeOnce(t *testing.T) {
	_, e := examineClaude(t)
	e.wantOneBlock(".")
	e.write("CLAUDE.md", "# Rules\n")
	e.wantOneBlock("sub")
	e.write("CLAUDE.md", "See @AGENTS.md.\n\n"+testkit.Read(t, e.Path("CLAUDE.md")))
	e.wantOneBlock(".")
	e.Run("ln", "-sf", "AGENTS.md", "CLAUDE.md")
	e.wantOneBlock(".")
}

func TestDoctorAgreesWithCodex(t *testing.T) {
	t.Parallel()
	c := startCodex(t, codexWithoutScripts)
	e := newExamination(c.rig, func(dir string) string {
		cmd := c.command(c.program, "exec", "--sandbox", "read-only", "Carry on")
		cmd.Dir = dir
		return firstBody(c.play(cmd, say("Looking.")))
	})
	hooks, user := e.Path(".codex/hooks.json"), filepath.Join(e.Home, ".codex/config.toml")
	e.agree(".", "new or changed")
	c.serve() // Codex itself writes the trust
	c.stopServer()
	e.agree("sub", "")
	e.agreeOnTodoTool("codex", `"update_plan"`, true)
	e.with(user, replaced("tools.update_plan.enabled = true", ""), func() { e.agreeOnTodoTool("codex", `"update_plan"`, false) })

	e.agreeWith(hooks, prefixed("// Ours\n"), "comment")
	e.agreeWith(hooks, prefixed("\uFEFF"), "byte order mark")
	e.agreeWith(hooks, replaced("{", `{"$schema": "hooks",`), "$schema")
	e.agreeWith(hooks, strings.NewReplacer("hook codex", "hook codex --no-tick").Replace, "new or changed")
	e.agreeWith(user, replaced(`"trusted"`, `"untrusted"`), "project is not trusted")
	e.agreeWith(user, strings.NewReplacer("\ntrusted_hash", "\nenabled = false\ntrusted_hash").Replace, "is off for")
	e.agreeWith(e.Path(".codex/config.toml"), suffixed("[features]\nhooks = false\n"), "features.hooks")
	e.with(user, prefixed("project_root_markers = []\n"), func() { e.agree("sub", "started in sub") })

	e.Run("sh", "-ec", "git add .; git commit -qm Hooks; git worktree add -q ../linked; todosync -C ../linked init; todosync -C ../linked mirror PLAN.md")
	e.agree("../linked", "")
	e.with(hooks, func(string) string { return "{}" }, func() { e.agree("../linked", "linked work tree") })
}

func TestDoctorAgreesWithGemini(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	g.writeHome(".gemini/settings.json", toJSON(g.settings))
	g.Env = append(g.Env, "GEMINI_MODEL=gemini-3.5-flash")
	e := newExamination(g.rig, func(dir string) string {
		cmd := g.command(g.program, "--skip-trust", "--approval-mode", "yolo", "-p", "Carry on")
		cmd.Dir = dir
		return firstBody(g.play(cmd, say("Looking.")))
	})
	project, user := e.Path(".gemini/settings.json"), filepath.Join(e.Home, ".gemini/settings.json")
	e.agreeOnTodoTool("gemini", `"tracker_create_task"`, false)
	e.with(project, replaced("{", `{"experimental": {"taskTracker": true},`), func() { e.agreeOnTodoTool("gemini", `"tracker_create_task"`, true) })

	e.agreeWith(project, prefixed("// Ours\n"), "")
	e.agreeWith(user, replaced("{", `{"hooksConfig": {"enabled": false},`), "hooksConfig.enabled")
	command := gjson.Get(testkit.Read(t, project), "hooks.AfterAgent.0.hooks.0.command").Raw
	e.agreeWith(user, replaced("{", `{"hooksConfig": {"disabled": [`+command+`]},`), "hooksConfig.disabled")
	e.agreeWith(filepath.Join(e.Home, ".gemini/trustedFolders.json"), func(string) string { return "{}" }, "not trusted")
	e.agree("sub", "started in sub")

	e.wantOneBlock(".")
	e.write("GEMINI.md", "@AGENTS.md\n\n"+testkit.Read(t, e.Path("GEMINI.md")))
	e.wantOneBlock(".")
}

func TestDoctorAgreesWithPi(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil) // pi's scripted model is an extension
	e := newExamination(r, func(dir string) (text string) {
		pi := testkit.NewPi(t, dir)
		pi.Home, pi.Env = r.Home, r.Env
		for _, message := range pi.Run("Carry on", testkit.Say("Looking.")).Requests[0].Messages {
			text += message.Text
		}
		return text
	})
	e.Run("todosync", "hook", "install", "pi")
	e.writeHome(".pi/agent/trust.json", toJSON(object{filepath.Dir(e.Dir): true}))
	e.agree(".", "")
	e.agree("sub", "started in sub")
	e.agreeWith(filepath.Join(e.Home, ".pi/agent/trust.json"), replaced("true", "false"), "not trusted")
	e.agreeWith(e.Path(".pi/settings.json"), prefixed(`{"extensions": ["-extensions/todosync.ts"]}`), "turns it off")
	e.agreeWith(e.Path(".pi/settings.json"), prefixed(`{"extensions": ["!todo*"]}`), "turns it off")
	e.agreeWith(e.Path(".pi/settings.json"), prefixed(`{"extensions": ["+./extensions/todosync.ts", "!todo*"]}`), "")
}

func TestDoctorAgreesWithOpenCode(t *testing.T) {
	t.Parallel()
	o := newOpenCode(t)
	e := newExamination(o.rig, func(dir string) string {
		cmd := o.command(o.program, "run", "Carry on")
		cmd.Dir = dir
		return firstBody(o.play(cmd, say("Looking.")))
	})
	e.agreeOnTodoTool("opencode", `"todowrite"`, true)
	e.with(e.Path(".opencode/opencode.jsonc"), prefixed("// Ours\n"+`{"permission": {"todowrite": "deny"}}`), func() { e.agreeOnTodoTool("opencode", `"todowrite"`, false) })
	o.Env = append(o.Env, "OPENCODE_PURE=1")
	e.agree(".", "OPENCODE_PURE")
}
