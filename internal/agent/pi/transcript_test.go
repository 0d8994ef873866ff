package pi_test

import (
	"fmt"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/transcript"
)

func TestEdges(t *testing.T) {
	execute := PiCustom("plannotator-execute", `{"lastSubmittedPath":"PLAN.md"}`)
	phase := func(name string) string {
		return PiCustom("plannotator", `{"phase":"`+name+`","planFilePath":"OLD.md"}`)
	}
	const steps = `"todos":[{"step":1,"text":"A","completed":true},{"step":2,"text":"B","completed":false}]`
	planMode := func(fields string) string { return PiCustom("plan-mode", "{"+fields+"}") }
	executing := planMode(steps + `,"executing":true`)
	const listA, listB = "list todo; 1 open A key=1", "list todo; 1 open B key=1"

	RunCases(t, [][3]string{
		{"a header alone", PiHeader, ""},
		{"no list", PiChain(PiUser("hello")), ""},
		{"a state entry outranks a later result", PiChain(PiCustom("rpiv-todo-state", OneTask("A")), PiList("B")), listA},
		{"an invalid snapshot", PiChain(PiList("A"), PiCustom("rpiv-todo-state", `{"tasks":[]}`), PiResult("todo", `{"tasks":{},"nextId":1}`)), listA},
		{"cleared", PiChain(PiList("A"), PiResult("todo", `{"tasks":[],"nextId":1}`)), "list todo"},
		{"an id reused after clear", PiChain(PiList("A"), PiResult("todo", `{"tasks":[],"nextId":1}`), PiList("B")), listB + "/1"},
		{"pi-todos' results", PiChain(PiResult("todo", `{"todos":[]}`), PiResult("todo", `{"todo":{"id":"3fa09c1e"}}`)), ""},
		{"another tool's tasks", PiChain(PiResult("jira", OneTask("A"))), ""},
		{"odd ids", PiChain(PiResult("todo", `{"nextId":1,"tasks":[{"id":"x","subject":"A"},{"id":1.0,"subject":"B","blockedBy":["x","x",7]},{"id":1,"subject":"C"},{"id":-4,"subject":"D"}]}`)),
			"list todo; 2 open A key=x; 1 open B key=1 blockedBy=[2]; 3 open C; 4 open D key=-4"},
		{"a task with no title", PiChain(PiResult("todo", `{"nextId":1,"tasks":[null,{"id":2,"subject":"B"}]}`)),
			"list todo; 2 open B key=2; warning 0: skipped a task that has no title (1 in all)"},
		{"tasks of an unknown shape", PiChain(PiList("A"), PiResult("todo", `{"nextId":2,"tasks":[{"name":"A"}]}`)),
			"warning 0: the newest list from todo is of an unknown shape"},
		{"a torn last line", PiChain(PiList("A")) + PiEntry("e2", "e1", PiList("B"))[:70], listA},
		{"damaged lines", PiChain(PiList("A")) + "{torn\n42\nnull\n\x00\n" + PiEntry("e2", "e1", PiSays("")), listA + "; warning 3: skipped a line that is not JSON (2 in all)"},
		{"a parent cycle", PiHeader + PiEntry("a", "b", PiList("A")) + PiEntry("b", "a", PiSays("")),
			listA + "; warning 0: the active branch starts at an entry whose parent is missing; what came before it is not read"},
		{"a second root", PiChain(PiList("A")) + PiEntry("r", "", PiUser("again")), ""},
		{"the later of two lines with one id", PiChain(PiList("A")) + PiEntry("e1", "", PiList("B")) + PiEntry("e2", "e1", PiSays("")), listB},
		{"only the newest marker of a step", PiChain(PiSays("[DONE:1] [DONE:2]"), PiSays("[DONE:1]")), "markers 2 1"},

		{"marks after executing", PiChain(execute, PiSays("[DONE:1]"), phase("idle"), PiSays("[DONE:1] [DONE:2]")), `markers 1+ 1 2; plan file path="PLAN.md"`},
		{"a second approval", PiChain(execute, PiSays("[DONE:1]"), execute, PiSays("[DONE:2]")), `markers 1 2+; plan file path="PLAN.md" executing`},
		{"an early plannotator", PiChain(phase("executing"), PiSays("[DONE:1]"), phase("executing")), `markers 1+; plan file path="OLD.md" executing`},
		{"a hand-off", PiChain(PiCustom("plannotator-handoff", `{"planFilePath":"P.md"}`), phase("idle"), PiSays("[DONE:1]"), phase("planning"), PiSays("[DONE:2]")),
			`markers 1+ 2; plan file path="P.md" external`},
		{"an approval on another branch", PiChain(PiUser(""), execute) + PiEntry("x", "e1", PiSays("[DONE:1]")), "markers 1"},
		{"plan-mode, proposed", PiChain(planMode(steps + `,"enabled":true`)), ""},
		{"plan-mode, executing", PiChain(executing, PiSays("[DONE:1]"), executing), "list; 1 done A; 2 open B; markers 1+; plan list executing"},
		{"plan-mode, finished", PiChain(executing, planMode(`"todos":[]`)), "list; 1 done A; 2 done B; plan list"},
		{"plan-mode, broken off", PiChain(executing, planMode(`"todos":[],"enabled":true`), planMode(`"todos":[]`)), "list; 1 done A; 2 open B; plan list"},
		{"plan-mode beside a list", PiChain(PiList("A"), executing), listA + "; plan list executing"},
	})
}

func TestLeafPicksABranch(t *testing.T) {
	WantFacts(t, MustRead(t, FixturePath("pi-rpiv.jsonl"), transcript.Options{Leaf: "b2"}), "list todo; markers 1 2")
}

func TestOwnListIsKeptApart(t *testing.T) {
	const older, newer = `{"version":1,"tasks":[],"nextId":1,"list":"s1"}`, `{"version":1,"tasks":[{"id":1,"subject":"A"}],"nextId":2,"list":"s1"}`
	path := Save(t, PiChain(PiResult("tasks", older), PiCustom("todosync-tasks", newer), PiResult("tasks", "{}")))
	for leaf, want := range map[string]string{"e1": older, "": newer} {
		if s := MustRead(t, path, transcript.Options{Leaf: leaf}); s.HasList || s.ListTool != "tasks" || string(s.OwnList) != want {
			t.Errorf("leaf %q: %+v", leaf, s)
		}
	}
}

func TestOnlyTheUsersWordsBeginTurns(t *testing.T) {
	s := ReadText(t, PiChain(PiUser(`<file name="/proj/my plan.md">see inner.md</file> use mirror <file> on a.md`), PiSays("[DONE:1]"),
		`"type":"compaction","summary":"summary.md [DONE:3]"`, `"type":"branch_summary","summary":"branch.md [DONE:4]"`,
		`"type":"custom_message","content":"context.md [DONE:5]"`, PiUser("[todo check] check.md"),
		PiResult("plannotator_mark_done", `{"step":2,"completed":true}`), PiUser(`<skill name="x" location="SKILL.md">skill.md</skill> b.md`)))
	WantTurns(t, s, "2 turns; /proj/my plan.md@1; plan.md@1; a.md@1; b.md@2; [DONE:1]@1; [DONE:2]@1")
}

func TestAwaitsModel(t *testing.T) {
	path := Save(t, PiChain(PiCustom("x", "{}"), PiUser("go"), PiCustom("x", "{}"), PiCalls("bash"), PiResult("bash", "{}"), PiSays("ok"),
		`"type":"custom_message","content":"news"`, `"type":"custom_message","content":"[todo check]"`))
	for i, want := range []bool{false, true, true, false, true, false, false, true} {
		if s := MustRead(t, path, transcript.Options{Leaf: fmt.Sprint("e", i+1)}); s.AwaitsModel != want {
			t.Errorf("after entry %d: %v", i+1, s.AwaitsModel)
		}
	}
}

func TestTheTurnInWhichPlannotatorTookTheSteps(t *testing.T) {
	for _, test := range []struct {
		approval, then string
		want           int
	}{
		{PiCustom("plannotator-execute", `{"lastSubmittedPath":"P.md"}`), PiSays(""), 2},
		{PiCustom("plannotator-execute", `{"lastSubmittedPath":"P.md"}`), PiCustom("plannotator", `{"phase":"idle"}`), 1},
		{PiCustom("plannotator-execute", `{"lastSubmittedPath":"P.md","approvedPlan":"P"}`), PiSays(""), 1},
		{PiCustom("plannotator-handoff", `{"planFilePath":"P.md"}`), PiSays(""), 1},
	} {
		if s := ReadText(t, PiChain(PiUser("plan"), test.approval, test.then, PiUser("go on"))); s.Plan.Turn != test.want {
			t.Errorf("%s, then %s: turn %d, want %d", test.approval, test.then, s.Plan.Turn, test.want)
		}
	}
}
