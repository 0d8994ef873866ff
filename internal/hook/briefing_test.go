package hook_test

import (
	"strings"
	"testing"
)

func (p project) start() string {
	p.t.Helper()
	return p.send(p.event("SessionStart", object{"source": "startup"}), "claude").Context.Text
}

// ask sends a prompt, and returns what the model is told with it.
func (p project) ask(text string) string {
	p.t.Helper()
	told := p.send(p.event("UserPromptSubmit", object{"prompt": text}), "claude").Context.Text
	p.record(prompt(text))
	return told
}

func (p project) answer(text string) {
	p.t.Helper()
	p.record(said(text))
	p.send(p.stop(text), "claude")
}

func newMirrored(t *testing.T, plan string) project {
	p := newProject(t)
	p.write("PLAN.md", plan)
	p.sh("todosync mirror")
	return p
}

func TestABriefingIsGivenOnlyWhenItIsNews(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	wantSilence(t, p.start()) // the plan is not in use
	p.sh("todosync mirror")
	wantText(t, p.ask("Go"), `"PLAN.md" (0/3 done)`, `1 "Add the cache"`, "[DONE:n]")
	p.answer("Add the cache [DONE:1]")
	wantSilence(t, p.ask("Go on")) // a tick changes no step
	p.write("PLAN.md", "- [x] Add the cache\n- [ ] Measure it\n- [ ] Write tests\n- [ ] Document it\n")
	wantText(t, p.ask("And on"), `2 "Measure it"`)
	wantText(t, p.start(), "(1/4 done)")
	p.sh("todosync done 2-4")
	wantSilence(t, p.start())
}

func TestABriefingSettlesWhichVersionAMarkerMeans(t *testing.T) {
	p := newMirrored(t, threeSteps)
	p.start()
	p.ask("Go")
	p.write("PLAN.md", "- [ ] Read the code\n"+threeSteps)
	p.answer("[DONE:2]")
	p.wantTicked("PLAN.md")
	wantText(t, p.ask("Go on"), `3 "Write tests"`, "has not applied your [DONE:2]")
	wantText(t, p.start(), "These markers of yours wait", "DONE:2")
	p.answer("[DONE:4]")
	p.wantTicked("PLAN.md", "Document it")
}

func TestABriefingDoesNotSettleAnEarlierMarker(t *testing.T) {
	const renumbered = "- [ ] Read the code\n" + threeSteps
	t.Run("that reaches the transcript late", func(t *testing.T) {
		p := newMirrored(t, threeSteps)
		p.ask("Go")
		p.write("PLAN.md", renumbered)
		p.send(p.event("UserPromptSubmit", object{"prompt": "Go on"}), "claude")
		p.record(said("[DONE:2]"), prompt("Go on"))
		p.answer("Bye")
		p.wantActions("waiting")
	})
	t.Run("that is delayed on another branch", func(t *testing.T) {
		p := newCommitted(t)
		p.ask("Go")
		p.write("PLAN.md", renumbered)
		release := p.holdGuard()
		p.answer("[DONE:2]")
		release()
		p.sh("git checkout -qb other")
		p.start()
		p.sh("git checkout -q main")
		p.start()
		p.wantActions("waiting")
	})
}

func TestABriefingSettlesWhetherANumberIsALabel(t *testing.T) {
	const labelled = "- [ ] 1. Setup\n- [ ] 1.1 Dirs\n- [ ] 2. Tokens\n- [ ] 3. Styles\n"
	const sections = "### Task 1: Parser\n- [ ] Lex\n- [ ] Parse\n### Task 2: Printer\n- [ ] Format\n- [ ] Emit\n"
	for name, c := range map[string]struct {
		plan, says string
		isBriefed  bool
		want       []string
	}{
		"the label that it gave":     {labelled, "[DONE:3]", true, []string{"3. Styles"}},
		"the position that it gave":  {sections, "[DONE:2]", true, []string{"Parse"}},
		"words that mean the other":  {sections, "Task 2: Printer is complete [DONE:2]", true, []string{"Format", "Emit"}},
		"a session that it had none": {labelled, "[DONE:3]", false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := newMirrored(t, c.plan)
			if c.isBriefed {
				p.start()
			}
			p.record(prompt("Go"))
			p.answer(c.says)
			p.wantTicked("PLAN.md", c.want...)
		})
	}
}

func TestAPromptThatNamesAPlanIsBriefedOnIt(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.write("docs/plans/My odd: plan [v2].md", threeSteps)
	p.sh("todosync use auth")
	wantText(t, p.start(), "[DONE:auth:n]")
	told := p.ask("Work through docs/plans/billing.md")
	wantText(t, told, `2 "Add refunds"`, "[DONE:billing:n]")
	if strings.Contains(told, "auth") || len(p.todos()) != 3 {
		t.Fatalf("the todos are %q, after:\n%s", p.todos(), told)
	}
	p.answer("[DONE:billing:2]")
	p.wantAllTicked(".", "billing.md: Add refunds")
	wantText(t, strings.Join(p.todos(), "\n"), "Add refunds: done")

	// Whatever a plan is called, the marker that its briefing teaches can be read.
	p.sh("todosync use 'docs/plans/My odd: plan [v2].md'; git add docs")
	_, taught, _ := strings.Cut(p.start(), "first words and ")
	taught, _, _ = strings.Cut(taught, "n] on one line")
	p.ask("Go on")
	p.answer("Write tests " + taught + "2]")
	p.wantTicked("docs/plans/My odd: plan [v2].md", "Write tests")
}

func TestACompletedTaskIsAReportOnlyWithTheSetting(t *testing.T) {
	const plan = "## Reading\n- [ ] Open the file\n- [ ] Parse it\n## Rest\n- [ ] Fix\n- [ ] Test\n## Again\n- [ ] Test\n"
	write := func(p project, id string, statuses ...string) string {
		input := todoWrite(statuses...)
		input["todos"].([]object)[0]["content"] = "Reading"
		p.record(round(id, "TodoWrite", input, object{}))
		return p.send(p.called(id, "TodoWrite", input, object{}), "claude").Context.Text
	}
	t.Run("on", func(t *testing.T) {
		p := newMirrored(t, plan)
		p.write(".pi/todosync.json", `{"followTasks": true}`)
		p.ask("Go")
		write(p, "t1", "pending", "pending", "pending")
		write(p, "t2", "completed", "completed", "completed")
		p.wantTicked("PLAN.md", "Open the file", "Parse it", "Fix") // two steps are called Test
		p.sh("todosync undo")
		write(p, "t3", "completed", "completed", "pending")
		p.wantTicked("PLAN.md", "Open the file", "Parse it")
		write(p, "t4", "completed", "in_progress", "pending")
		write(p, "t5", "completed", "completed", "pending")
		p.wantTicked("PLAN.md", "Open the file", "Parse it", "Fix")
	})
	t.Run("off", func(t *testing.T) {
		p := newMirrored(t, plan)
		p.ask("Go")
		write(p, "t1", "pending", "pending")
		wantText(t, write(p, "t2", "pending", "completed"), `your task "Fix"`, "[DONE:3]")
		wantSilence(t, write(p, "t3", "completed", "completed"))
		p.wantTicked("PLAN.md")
	})
	t.Run("completed before todosync saw the list", func(t *testing.T) {
		p := newMirrored(t, plan)
		p.write(".pi/todosync.json", `{"followTasks": true}`)
		p.ask("Go")
		write(p, "t1", "completed", "completed")
		p.wantTicked("PLAN.md")
	})
}

func TestARewoundBriefingSettlesNothing(t *testing.T) {
	p := newMirrored(t, threeSteps)
	after := func(parent, text string) string {
		return strings.Replace(prompt(text), "{", `{"parentUuid": "`+parent+`", `, 1)
	}
	submit := func() { p.send(p.event("UserPromptSubmit", object{"prompt": "Go"}), "claude") }
	submit()
	p.record(after("a", "Go"))
	p.write("PLAN.md", "- [ ] Read the code\n"+threeSteps)
	submit()
	p.record(after("b", "Go on"))
	submit()
	p.record(after("b", "Go on, after a rewind"))
	p.answer("[DONE:2]")
	p.wantActions("waiting")
	wantText(t, p.send(p.called("t1", "Edit", object{}, object{}), "claude").Context.Text, `3 "Write tests"`)
}

func TestAMarkerWithAnotherStepsWordsWaits(t *testing.T) {
	for says, want := range map[string][]string{
		"Write tests [DONE:1]":                         nil,
		"Done: Write tests [DONE:1]":                   nil,
		"All tests pass [DONE:1]":                      {"Add the cache"},
		"Cached, so tests can be written [DONE:1]":     {"Add the cache"},
		"[DONE:1] Add the cache [DONE:2] Write tests":  {"Add the cache", "Write tests"},
		"Add the cache [DONE:1], write tests [DONE:2]": {"Add the cache", "Write tests"},
	} {
		t.Run(says, func(t *testing.T) {
			p := newMirrored(t, threeSteps)
			p.ask("Go")
			p.answer(says)
			if p.wantTicked("PLAN.md", want...); want == nil {
				wantText(t, p.ask("Go on"), `those of another step, "Write tests"`, "[DONE:PLAN:2]")
			}
		})
	}
}

func TestAMarkerWithAFinishedStepsWordsWaits(t *testing.T) {
	p := newMirrored(t, "- [x] Add the cache\n- [ ] Write tests\n- [ ] Add the cache to the router\n")
	p.ask("Go")
	p.answer("Add the cache [DONE:2]")
	wantText(t, p.ask("Go on"), `those of another step, "Add the cache"`)
	p.answer("Add the cache [DONE:3]")
	p.wantTicked("PLAN.md", "Add the cache", "Add the cache to the router")
}

func TestAnApprovalThatClearsTheContext(t *testing.T) {
	begin := func(t *testing.T) project {
		p := newMirrored(t, threeSteps)
		p.start()
		p.record(strings.Replace(prompt("Implement the following plan"), "{", `{"planContent": `+encode(authPlan)+", ", 1))
		return p
	}
	t.Run("is told at the first edit", func(t *testing.T) {
		p := begin(t)
		wantText(t, p.send(p.called("t1", "Write", object{}, object{}), "claude").Context.Text, "2. Add logout")
		p.answer("[DONE:2]")
		p.wantAllTicked(".", "plan.md: Add logout")
	})
	t.Run("competes with the briefing until then", func(t *testing.T) {
		p := begin(t)
		p.answer("[DONE:2]")
		p.wantActions("waiting")
	})
}

func TestAnInterruptedTurnsMarkerIsAppliedWhenTheSessionEnds(t *testing.T) {
	p := newMirrored(t, threeSteps)
	p.ask("Go")
	p.record(said("Add the cache [DONE:1]"))
	wantEmpty(t, p.send(p.event("SessionEnd", object{"reason": "clear"}), "claude"))
	p.wantTicked("PLAN.md", "Add the cache")
}

func TestThePluginYieldsOnlyToAHookWithOptions(t *testing.T) {
	for flag, want := range map[string][]string{"--nudge": {"Add the cache"}, "--no-tick": nil} {
		t.Run(flag, func(t *testing.T) {
			p := newMirrored(t, threeSteps)
			p.sh("todosync hook install claude " + flag)
			p.Env = append(p.Env, "CLAUDE_PLUGIN_ROOT=/plugin", "CLAUDE_PROJECT_DIR="+p.Dir)
			p.ask("Go")
			p.answer("[DONE:1]")
			p.wantTicked("PLAN.md", want...)
		})
	}
}
