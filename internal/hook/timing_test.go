package hook_test

import (
	"os"
	"strings"
	"testing"
	"time"
)

// saidNow records a message, apart in time from the edits around it.
func (p project) saidNow(text string) {
	time.Sleep(20 * time.Millisecond)
	p.record(`{"timestamp":"` + time.Now().UTC().Format("2006-01-02T15:04:05.000Z") + `",` + said(text)[1:])
	time.Sleep(20 * time.Millisecond)
}

func TestMarkerMeansThePlanOfItsTime(t *testing.T) {
	const cache, tests, docs, first = "Add the cache", "Write tests", "Document it", "- [ ] First\n"
	docsTicked := strings.Replace(threeSteps, "[ ] Doc", "[x] Doc", 1)
	// An event is the end of a turn, a message, a command or the plan's new text.
	for name, test := range map[string]struct {
		events  []string
		want    []string
		warning string
	}{
		"the first call":         {[]string{"[DONE:2]"}, []string{tests}, ""},
		"older than the plan":    {[]string{"[DONE:2]", "- [ ] Paint\n- [ ] Dry\n", "todosync mirror"}, nil, "at that time are unknown"},
		"for a former plan":      {[]string{"stop", "[DONE:2]", "- [ ] Paint\n- [ ] Dry\n"}, nil, "no longer in the plan"},
		"then a step inserted":   {[]string{"stop", "[DONE:2]", first + threeSteps}, []string{tests}, ""},
		"after a step inserted":  {[]string{"stop", first + threeSteps, "[DONE:2]"}, []string{cache}, ""},
		"on both sides of it":    {[]string{"stop", "[DONE:3]", first + threeSteps, "[DONE:2]"}, []string{cache, docs}, ""},
		"between two edits":      {[]string{"stop", first + threeSteps, "[DONE:2]", first + docsTicked}, []string{docs}, "renumbered"},
		"edits that keep it":     {[]string{"stop", "[DONE:2]", docsTicked + first}, []string{tests, docs}, ""},
		"then a tick by hand":    {[]string{"stop", "[DONE:2]", docsTicked}, []string{tests, docs}, ""},
		"then a tick by command": {[]string{"[DONE:2]", "todosync done 3"}, []string{tests, docs}, ""},
		"ticked in a first turn": {[]string{"todosync mirror", "todosync hook install claude", "[DONE:2]", docsTicked}, []string{tests, docs}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("PLAN.md", threeSteps)
			for _, event := range test.events {
				switch event[0] {
				case 's':
					p.send(p.stop("Bye"), "claude")
				case '[':
					p.saidNow(event)
				case 't':
					p.sh(event)
				default:
					p.write("PLAN.md", event)
				}
			}
			reply := p.send(p.stop("Bye"), "claude")
			if wantText(t, reply.Notice, test.warning); test.warning == "" {
				wantEmpty(t, reply)
			}
			wantEmpty(t, p.send(p.stop("Bye"), "claude"))
			p.wantTicked("PLAN.md", test.want...)
		})
	}
}

func TestFreshMarkerAppliesWhateverThePlansClock(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	if err := os.Chtimes(p.Path("PLAN.md"), time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	p.saidNow("[DONE:1]")
	wantEmpty(t, p.send(p.stop("[DONE:3]"), "claude"))
	p.wantTicked("PLAN.md", "Add the cache", "Document it")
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
