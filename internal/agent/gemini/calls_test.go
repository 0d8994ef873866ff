package gemini_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

func exits(id, display string) string {
	return GeminiCalls(id, GeminiCall("exit_plan_mode", "success", `{"plan_filename":"a.md"}`, fmt.Sprintf("%q", display)))
}

const approved = "Plan approved: /plans/a.md"

func pending(tool, input, display string) transcript.Options {
	return transcript.Options{Pending: &transcript.Call{Format: "gemini", Tool: tool, Input: []byte(input), Response: []byte(`{"returnDisplay":` + display + "}")}}
}

func TestOnlyAnApprovalApproves(t *testing.T) {
	for display, want := range map[string]string{
		approved: `plan text path="/plans/a.md" executing`, "Feedback: " + approved: "", "Rejected (no feedback)": "", "Cancelled": "", "Error: Invalid plan": "",
	} {
		WantFacts(t, ReadText(t, GeminiHeader+exits("m1", display)), want)
		WantFacts(t, MustRead(t, Save(t, GeminiHeader), pending("exit_plan_mode", "{}", fmt.Sprintf("%q", display))), want)
	}
	if s := ReadText(t, GeminiHeader+exits("m1", approved)+exits("m2", "Cancelled")); s.Plan.File != "" {
		t.Error("a rejected revision would be saved as the approved plan")
	}
}

func TestEachApprovalHasOneKey(t *testing.T) {
	once, call := GeminiHeader+exits("m1", approved)+GeminiSays("m2", "user", "Revise it"), pending("exit_plan_mode", "{}", `"`+approved+`"`)
	first, second := ReadText(t, once).Plan.Key, ReadText(t, once+exits("m3", approved)).Plan.Key
	for _, recorded := range []string{once, once + exits("m3", approved)} {
		if got := MustRead(t, Save(t, recorded), call).Plan.Key; got != second || first == second {
			t.Errorf("the payload has the key %s; the approvals have %s and %s", got, first, second)
		}
	}
}

func TestATurnsJoinedTextMovesNoMarker(t *testing.T) {
	const report = "The store is in. [DONE:1]"
	before := GeminiHeader + GeminiSays("m1", "user", "Go") + GeminiSays("m2", "gemini", report)
	for _, between := range []string{exits("m3", approved), GeminiSays("m3", "user", "[todo check] open")} {
		path := Save(t, before+between+GeminiSays("m4", "gemini", "Going on.")+GeminiSays("m5", "info", "A notice"))
		got := MustRead(t, path, transcript.Options{PendingText: report + "\nGoing on."}).Markers
		if len(got) != 1 || got[0].Key != ReadText(t, before).Markers[0].Key || got[0].Approval != "" {
			t.Errorf("after %s the markers are %+v", between, got)
		}
	}
}

func TestWhoseListAPayloadHolds(t *testing.T) {
	const own, childs = `{"todos":[{"description":"B","status":"pending"}]}`, `{"todos":[{"description":"C","status":"pending"}]}`
	delegates, writes := GeminiCall("invoke_agent", "scheduled", "{}", "null"), GeminiCall("write_todos", "scheduled", own, "null")
	for _, test := range []struct{ name, newest, input, want string }{
		{"a sub-agent's", GeminiCalls("m2", delegates), childs, ""},
		{"a sub-agent's, beside the parent's", GeminiCalls("m2", writes, delegates), childs, ""},
		{"the parent's, beside a sub-agent", GeminiCalls("m2", writes, delegates), own, "list write_todos; 1 open B"},
		{"after an interrupted sub-agent", GeminiCalls("m2", delegates) + GeminiSays("m3", "user", "Stop"), own, "list write_todos; 1 open B"},
	} {
		t.Run(test.name, func(t *testing.T) {
			WantFacts(t, MustRead(t, Save(t, GeminiHeader+GeminiWrites("m1", "A")+test.newest), pending("write_todos", test.input, "{}")), test.want)
		})
	}
}

func shown(entries ...string) string {
	for i, entry := range entries {
		description, status, _ := strings.Cut(entry, "|")
		entries[i] = fmt.Sprintf(`{"description":%q,"status":%q}`, description, status)
	}
	return `{"todos":[` + strings.Join(entries, ",") + "]}"
}

func TestTheTrackersTasksKeepTheirPlaces(t *testing.T) {
	chat := GeminiHeader + GeminiCalls("m1", GeminiCall("tracker_create_task", "success", `{"title":"Fix: it (now)"}`, shown("bug: Fix: it (now) (900000)|pending"))) +
		GeminiCalls("m2", GeminiCall("tracker_create_task", "success", `{"title":"B"}`, shown("  task: B (100000)|pending", "bug: Fix: it (now) (900000)|completed")))
	const first = "list tracker_update_task; 1 done Fix: it (now) key=task-900000; "
	dir := t.TempDir()
	path := filepath.Join(dir, "chats", "session.jsonl")
	testkit.Write(t, path, chat)
	WantFacts(t, MustRead(t, path, transcript.Options{}), first+"2 open B key=task-100000")
	// Hooks run side by side, so a payload may be older than another, and lack a task.
	WantFacts(t, MustRead(t, path, pending("tracker_update_task", "{}", shown("task: B (100000)|in_progress"))), first+"2 active B key=task-100000")

	testkit.Write(t, filepath.Join(dir, "s1/tracker/900000.json"), `{"id":"900`)
	testkit.Write(t, filepath.Join(dir, "s1/tracker/100000.json"), `{"id":"100000","title":"B","description":"Soon.","status":"closed","dependencies":["900000"]}`)
	const stored = first + `2 done B key=task-100000 details="Soon." blockedBy=[1]`
	WantFacts(t, MustRead(t, path, transcript.Options{}), stored)
	WantFacts(t, MustRead(t, path, pending("tracker_update_task", "{}", shown("task: B (100000)|in_progress"))), stored)

	testkit.Write(t, path, chat+GeminiWrites("m3", "C"))
	WantFacts(t, MustRead(t, path, transcript.Options{}), "list write_todos; 1 open C")
}

func TestATrackerOfAnUnknownShapeIsSaid(t *testing.T) {
	lists := func(entries ...string) string {
		return GeminiHeader + GeminiCalls("m1", GeminiCall("tracker_list_tasks", "success", "{}", shown(entries...)))
	}
	RunCases(t, [][3]string{
		{"one task", lists("task: A (1a)|pending", "B|pending"), "list tracker_update_task; 1 open A key=task-1a; warning 0: skipped a task that has no title (1 in all)"},
		{"every task", lists("B|pending"), "warning 0: the newest list from tracker_update_task is of an unknown shape"},
	})
}
