package live_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestGeminiSavesOnlyThePlanThatIsApproved(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	screen := g.open("plan")
	g.model.expect(mainLane, geminiProposes("# Cache\n\n- [ ] Guess at it\n")...)
	screen.beginTurn(screen.typeLine("Make a plan"), "Working…")
	screen.await("Type your feedback")

	revised := geminiProposes(threeSteps)
	revised[0] = after(func(req request) {
		g.wantText("the request after the rejection", req.text(), "Plan rejected")
		if _, err := os.Stat(g.Path(".pi/plans")); err == nil || len(g.todos()) > 0 {
			t.Errorf("a rejected plan was saved; the todos are %q", g.todos())
		}
	}, revised[0])
	g.model.expect(mainLane, append(revised, say("Wire the router [DONE:2]"))...)
	screen.press("3", "Enter to submit")
	screen.beginTurn(screen.typeLine("Say more"), "Working…")
	screen.await("Write the manual")
	screen.await("Enter to select")
	screen.beginTurn(enter, "Working…")
	screen.await("[DONE:2]")
	screen.await("Ready (")
	g.wantText("the request after the approval", g.model.finish().last(), "todosync saved the approved plan")
	g.wantBoxes(".pi/plans/*.md", "-x-")
}

var (
	delegateToGeneralist = use("invoke_agent", object{"agent_name": "generalist", "prompt": "Read the logs"})
	endGeneralist        = use("complete_task", object{"result": object{"response": "Write the manual [DONE:3]"}})
)

func TestAGeminiSubagentLeavesItsParentsListAlone(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	g.mirrorPlan()
	g.model.expect(childLane, geminiTodos(0, "Read the logs"), endGeneralist)
	g.prompt("Make a list", geminiTodos(0, "Sketch the schema"), delegateToGeneralist, after(func(request) {
		g.wantTodos("open", "Sketch the schema")
		g.wantNoText("the todos", toJSON(g.todos()), "Read the logs")
	}, say("So far.")))
	g.wantBoxes("PLAN.md", "---")
}

func TestGeminisTrackerIsMirrored(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	g.settings["experimental"] = object{"taskTracker": true}
	create := func(title string) call {
		return call{tool: "tracker_create_task", args: object{"title": title, "description": "In one file.", "type": "task"}}
	}
	createTwo := func(request) reply {
		return reply{calls: []call{create("Sketch the schema"), create("Try the importer")}}
	}
	// The sub-agent works on the same tracker, and its parent's chat shows none of that.
	var first string
	closeFirst := func(request) reply {
		return reply{calls: []call{{tool: "tracker_update_task", args: object{"id": first, "status": "closed"}}, create("Read the logs")}}
	}
	g.model.expect(childLane, closeFirst, endGeneralist)
	g.prompt("Make a list", createTwo, after(func(req request) {
		g.wantTodos("open", "1. Sketch the schema", "open", "2. Try the importer")
		if found := regexp.MustCompile(`Created task (\w+): Sketch`).FindStringSubmatch(req.text()); found != nil {
			first = found[1]
		}
	}, delegateToGeneralist), say("So far."))
	g.wantTodos("done", "1. Sketch the schema", "open", "2. Try the importer", "open", "3. Read the logs")
}

func TestGeminisCompressionAfterAnInsertedStepTicksNothing(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	g.mirrorPlan()
	long := ramble()
	g.prompt("Begin with the cache", say(long))
	g.settings["model"] = object{"compressionThreshold": 2}
	g.wantText("the resumed history", g.prompt("Carry on", say("[DONE:2]")).first(), "Begin with the cache")

	g.write("PLAN.md", strings.Replace(g.Run("cat", "PLAN.md"), "- [ ]", "- [ ] Read the code\n- [ ]", 1))
	g.settings["model"] = object{"compressionThreshold": 0.0001}
	g.expectCompression("Write the manual [DONE:4]")
	last := g.prompt("Go on", say("Going.")).last()
	g.wantText("the request after the compression", last, "<state_snapshot>", "[DONE:2]")
	g.wantNoText("the request after the compression", last, long)
	g.wantBoxes("PLAN.md", "--x-")
}

func TestGeminiIsBriefedAfterAClearAndARewind(t *testing.T) {
	t.Parallel()
	g := startGemini(t)
	g.mirrorPlan()
	screen := g.open("yolo")
	wantOneBriefing := func(when string) {
		g.promptOn(screen, "Carry on", say("Looking."))
		last := g.model.finish().last()
		g.wantNoText("the request "+when, last, "Looking.")
		if n := strings.Count(last, briefingOnPlan); n != 1 {
			t.Errorf("the request %s holds %d briefings", when, n)
		}
	}
	wantOneBriefing("at the start")
	screen.submit("/clear", "Tips for getting started")
	wantOneBriefing("after /clear")
	screen.submit("/rewind", "Stay at current position")
	screen.press(arrowUp+enter, "Rewind conversation")
	screen.press(enter, "Tips for getting started")
	wantOneBriefing("after /rewind")
}
