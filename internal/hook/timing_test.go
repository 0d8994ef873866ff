package hook_test

import (
	"os"
	"strings"
	"testing"
	"time"
)

// stamped gives a transcript's line a time.
func stamped(at time.Time, line string) string {
	return `{"timestamp":"` + at.UTC().Format(time.RFC3339Nano) + `",` + line[1:]
}

func (p project) saidNow(text string) { p.record(stamped(time.Now(), said(text))) }

func (p project) submit(text string) string {
	return p.event("UserPromptSubmit", object{"prompt": text})
}

func TestWhichStepASessionsMarkerMeans(t *testing.T) {
	const cache, tests, docs, first = "Add the cache", "Write tests", "Document it", "- [ ] First\n"
	docsTicked := strings.Replace(threeSteps, "[ ] Doc", "[x] Doc", 1)
	// An event is the end of a turn, a prompt, a command, the plan's new text, or a message.
	for name, test := range map[string]struct {
		events []string
		want   []string
		notice string
	}{
		"the first call":             {[]string{"[DONE:2]"}, []string{tests}, ""},
		"for a former plan":          {[]string{"stop", "[DONE:2]", "- [ ] Paint\n- [ ] Dry\n"}, nil, "waits"},
		"words for a former plan":    {[]string{"stop", "Tests written [DONE:2]", "- [ ] Paint\n- [ ] Write tests\n- [ ] Dry\n"}, nil, "waits"},
		"then a step inserted":       {[]string{"stop", "[DONE:2]", first + threeSteps}, nil, `"todosync done PLAN:3" for "Write tests"`},
		"after a step inserted":      {[]string{"> Go", first + threeSteps, "[DONE:2]"}, nil, "waits"},
		"words for the old number":   {[]string{"> Go", first + threeSteps, "Tests written [DONE:2]"}, []string{tests}, ""},
		"words for the new number":   {[]string{"> Go", first + threeSteps, "Cache added [DONE:2]"}, []string{cache}, ""},
		"words for both numberings":  {[]string{"> Go", "Tests written [DONE:2]", first + threeSteps, "Cache added [DONE:2]"}, []string{cache, tests}, ""},
		"a number only it has":       {[]string{"> Go", first + threeSteps, "[DONE:4]"}, []string{docs}, ""},
		"inserted in the first turn": {[]string{"todosync mirror", first + threeSteps, "[DONE:2]"}, nil, "waits"},
		"inserted before it began":   {[]string{"todosync mirror", first + threeSteps, "> Go", "[DONE:2]"}, []string{cache}, ""},
		"replaced before it began":   {[]string{"todosync mirror", "- [ ] Paint\n- [ ] Dry\n", "[DONE:2]"}, []string{"Dry"}, ""},
		"edits that keep it":         {[]string{"stop", "[DONE:2]", docsTicked + first}, []string{tests, docs}, ""},
		"then a tick by command":     {[]string{"[DONE:2]", "todosync done 3"}, []string{tests, docs}, ""},
		"a marker in the box":        {[]string{"> Go", "- [DONE:1] Add the cache\n- [ ] Write tests\n", "[DONE:1]"}, nil, ""},
		"a promise":                  {[]string{"I will write [DONE:1] once the tests pass."}, nil, ""},
		"a promise, then a report":   {[]string{"I will write [DONE:1] once the tests pass.", "They pass. [DONE:1]"}, []string{cache}, ""},
		"a report, then a promise":   {[]string{"Cached. [DONE:1]", "I am holding back [DONE:1]."}, []string{cache}, ""},
		"a list and a range":         {[]string{"[DONE:1,2]", "[done: 2 - 3 ]"}, []string{cache, tests, docs}, ""},
		"an unreadable marker":       {[]string{"[DONE:the first]"}, nil, "[DONE:the first]"},
		"an unknown step":            {[]string{"[DONE:1,9]"}, []string{cache}, "no step 9"},
	} {
		// The plan's own time is in the past or in the future, and changes nothing.
		for _, skew := range []time.Duration{-time.Hour, time.Hour} {
			t.Run(name, func(t *testing.T) {
				p := newProject(t)
				p.write("PLAN.md", threeSteps)
				for _, event := range test.events {
					switch {
					case event == "stop":
						p.send(p.stop("Bye"), "claude")
					case event[0] == '>':
						p.send(p.submit(event[2:]), "claude")
					case strings.HasPrefix(event, "todosync"):
						p.sh(event)
					case event[0] == '-':
						p.write("PLAN.md", event)
					default:
						p.saidNow(event)
					}
					if err := os.Chtimes(p.Path("PLAN.md"), time.Time{}, time.Now().Add(skew)); err != nil {
						t.Fatal(err)
					}
				}
				reply := p.send(p.stop("Bye"), "claude")
				if wantText(t, reply.Notice, test.notice); test.notice == "" {
					wantEmpty(t, reply)
				}
				wantEmpty(t, p.send(p.stop("Bye"), "claude"))
				p.wantTicked("PLAN.md", test.want...)
			})
		}
	}
}

func TestTheAgentIsToldOnceOfItsMarkerThatWaits(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	wantEmpty(t, p.send(p.submit("Go"), "claude"))
	p.write("PLAN.md", "- [ ] First\n"+threeSteps)
	p.record(prompt("Go"), said("[DONE:2]"))
	if reply := p.send(p.stop("[DONE:2]"), "claude"); reply.Context.Text != "" || reply.Decision != "" {
		t.Fatalf("the end of the turn was held back: %+v", reply)
	}
	told := p.send(p.submit("Go on"), "claude").Context
	wantText(t, told.Event+told.Text, "UserPromptSubmit", `"Write tests" [DONE:PLAN:3]`, "todosync done PLAN:3")
	wantEmpty(t, p.send(p.submit("Go on"), "claude"))

	p.record(prompt("Go on"), said(`"Write tests" [DONE:PLAN:3]`))
	wantEmpty(t, p.send(p.stop("Bye"), "claude"))
	p.wantTicked("PLAN.md", "Write tests")
	wantText(t, p.sh("todosync log --waiting"), "no marker waits")
}

func TestNoMarkerIsOfferedThatWouldWaitAgain(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", "- [ ] Commit\n- [ ] Commit\n")
	p.send(p.submit("Go"), "claude")
	p.write("PLAN.md", "- [ ] First\n- [ ] Commit\n- [ ] Commit\n")
	p.record(prompt("Go"), said("[DONE:2]"))
	p.send(p.stop("[DONE:2]"), "claude")
	wantText(t, p.send(p.submit("Go on"), "claude").Context.Text, "- \"Commit\"\n  command: todosync done PLAN:2", "- \"Commit\"\n  command: todosync done PLAN:3")
}

func TestWhichTurnsCountAtFirstSight(t *testing.T) {
	const cache, tests = "Add the cache", "Write tests"
	for name, test := range map[string]struct {
		event string
		age   time.Duration
		want  []string
	}{
		"the end of a turn":                 {"Stop", 0, []string{cache, tests}},
		"the end, in an old session":        {"Stop", time.Hour, []string{tests}},
		"a resume":                          {"SessionStart", 0, []string{cache}},
		"a resume of an old session":        {"SessionStart", time.Hour, nil},
		"a prompt that resumes one":         {"UserPromptSubmit", time.Hour, nil},
		"a tool call, in an old session":    {"PostToolUse", time.Hour, []string{tests}},
		"the end, by a clock that is wrong": {"Stop", 1000 * time.Hour, []string{tests}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("PLAN.md", threeSteps)
			p.Run("todosync", "mirror")
			at := time.Now().Add(-test.age)
			p.record(prompt("Go"), stamped(at, said("[DONE:1]")), prompt("More"), stamped(at, said("[DONE:2]")))
			p.send(p.event(test.event, object{"tool_name": "TodoWrite", "tool_input": todoWrite("pending")}), "claude")
			p.send(p.stop("Bye"), "claude")
			p.wantTicked("PLAN.md", test.want...)
		})
	}
}

func TestAnOldTurnYieldsToALaterReopening(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.sh("todosync mirror")
	p.record(prompt("Go"))
	p.saidNow("[DONE:1,2]")
	p.sh("todosync done 1; todosync undo")
	p.record(prompt("Go on"))
	p.send(p.stop("Bye"), "claude")
	p.wantTicked("PLAN.md", "Write tests")
}

func TestApprovalWithoutItsText(t *testing.T) {
	for name, test := range map[string]struct {
		entry    string
		prompted bool
		want     string
	}{
		"external":                  {"plannotator-handoff", false, "Add the cache"},
		"external, a prompt later":  {"plannotator-handoff", true, "Add the cache"},
		"automatic":                 {"plannotator-execute", false, "Add the cache"},
		"automatic, a prompt later": {"plannotator-execute", true, "First"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			var last any
			add := func(id string, entry object) {
				entry["id"], entry["parentId"], last = id, last, id
				p.record(encode(entry))
				p.send(p.stop(""), "claude")
			}
			p.write("f.md", threeSteps)
			p.record(encode(object{"type": "session", "id": "s1", "cwd": p.Dir}))
			add("a", object{"type": "custom", "customType": test.entry, "data": object{"planFilePath": "f.md"}})
			p.write("f.md", "- [ ] First\n"+threeSteps+"- [ ] Last\n")
			if test.prompted {
				add("b", object{"type": "message", "message": object{"role": "user", "content": "Go on"}})
			}
			add("c", object{"type": "message", "message": object{"role": "assistant", "content": "[DONE:1]"}})
			p.wantTicked("f.md", test.want)
		})
	}
}

func TestAgentsMarkersWaitForGit(t *testing.T) {
	for _, test := range []struct{ start, end string }{
		{"rebase", "--continue"}, {"rebase", "--abort"}, {"merge", "--abort"}, {"cherry-pick", "--continue"},
	} {
		t.Run(test.start+test.end, func(t *testing.T) {
			p := newRepo(t)
			p.git("git branch f; echo a > c; git add c; git commit -qm ours; git checkout -q f; echo b > c; git add c; git commit -qm theirs; ! git " + test.start + " main")
			p.saidNow("[DONE:1]")
			wantText(t, p.send(p.stop("[DONE:2]"), "claude").Notice, "wait while git's "+test.start)
			p.wantTicked("PLAN.md")
			p.git("git add c; git " + test.start + " " + test.end + "; insert First")
			wantEmpty(t, p.send(p.stop("Bye"), "claude"))
			p.wantTicked("PLAN.md", "Add the cache", "Write tests")
		})
	}
}

func TestSeveralTaskCallsAheadOfTheTranscript(t *testing.T) {
	for name, hasTranscript := range map[string]bool{"lagging": true, "missing": false} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if hasTranscript {
				p.record(prompt("Go"))
			}
			var rounds []string
			call := func(id, tool string, input, result object) {
				wantEmpty(t, p.send(p.called(id, tool, input, result), "claude"))
				rounds = append(rounds, round(id, tool, input, result))
			}
			call("t1", "TaskCreate", object{"subject": "Read"}, object{"task": object{"id": "1"}})
			call("t2", "TaskCreate", object{"subject": "Fix"}, object{"task": object{"id": "2"}})
			call("t3", "TaskUpdate", object{"status": "completed"}, object{"success": true, "taskId": "1"})
			p.wantTodos("1. Read: done", "2. Fix: open")
			p.record(rounds[0])
			p.send(p.stop("Bye"), "claude")
			p.wantTodos("1. Read: done", "2. Fix: open")
			p.record(round("t4", "TaskUpdate", object{"status": "in_progress"}, object{"success": true, "taskId": "1"}))
			p.send(p.stop("Bye"), "claude")
			wantText(t, p.todos()[0], "1. Read: in_progress")
		})
	}
}

func TestMarkerFollowsAnApprovalThatTheTranscriptLacks(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.Run("todosync", "mirror")
	p.record(prompt("Plan it"))
	result := object{"plan": "1. Paint\n2. Dry\n", "filePath": "shed.md"}
	// plannotator would not count these steps, which is of no concern here.
	wantSilence(t, p.send(p.called("t1", "ExitPlanMode", object{}, result), "claude").Notice)
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "claude"))
	p.wantTicked(".pi/plans/shed.md", "Paint")
	p.wantTicked("PLAN.md")
}

func TestWaitingMarkerNeverTicksALaterApproval(t *testing.T) {
	p := newRepo(t)
	p.send(p.called("t1", "ExitPlanMode", object{}, object{"plan": "1. Paint\n", "filePath": "shed.md"}), "claude")
	p.git("git bisect start")
	wantText(t, p.send(p.stop("[DONE:1]"), "claude").Notice, "wait while git's bisect")
	p.git("git bisect reset")
	p.send(p.called("t2", "ExitPlanMode", object{}, object{"plan": "1. Dig\n", "filePath": "pond.md"}), "claude")
	p.send(p.stop("Bye"), "claude")
	p.wantTicked(".pi/plans/pond.md")
}

func TestReadingsThatLeaveTheSameStepsOpenAreOfferedOnce(t *testing.T) {
	const plan = "## 1. Setup\n- [ ] Install\n- [ ] Configure\n## 2. Core\n- [ ] Parse\n"
	p := newProject(t)
	p.write("PLAN.md", plan)
	p.send(p.stop("Starting."), "claude")
	p.write("PLAN.md", plan+"- [x] Lex\n")
	notice := p.send(p.stop("[DONE:2]"), "claude").Notice
	if strings.Count(notice, `"2. Core"`) != 1 || strings.Count(notice, `for "Parse"`) != 1 {
		t.Fatalf("want the section once, and its command once: %s", notice)
	}
}
