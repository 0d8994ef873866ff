package agent_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/transcript"
)

func TestPendingCall(t *testing.T) {
	pending := func(format, tool, input, response string) transcript.Call {
		return transcript.Call{Format: format, ID: "p", Tool: tool, Input: []byte(input), Response: []byte(response)}
	}
	write := pending("claude", "TodoWrite", `{"todos":[{"content":"A"}]}`, "{}")
	create := func(id string) transcript.Call {
		return pending("claude", "TaskCreate", `{"subject":"B"}`, `{"task":{"id":"`+id+`","subject":"B"}}`)
	}
	start := pending("claude", "TaskUpdate", `{"taskId":"1","status":"in_progress"}`, `{"success":true,"taskId":"1"}`)
	recorded := func(id string, c transcript.Call) string {
		return ClaudeCall("m"+id, id, c.Tool, string(c.Input)) + ClaudeResult(id, string(c.Response))
	}
	first := ClaudeUser("go") + recorded("t1", pending("claude", "TaskCreate", `{"subject":"A"}`, `{"task":{"id":"1"}}`))
	finish := recorded("t2", pending("claude", "TaskUpdate", `{"status":"completed"}`, `{"success":true,"taskId":"1"}`))
	codex := pending("codex", "update_plan", `{"plan":[{"step":"B"}]}`, `"Plan updated"`)
	gemini := pending("gemini", "write_todos", `{"todos":[{"description":"B"}]}`, `{"llmContent":"ok"}`)

	tests := []struct {
		name, recorded string
		call           transcript.Call
		want           string
	}{
		{"TodoWrite", ClaudeUser("go"), write, "list TodoWrite; 1 open A"},
		{"TodoWrite, no transcript", "", write, "list TodoWrite; 1 open A"},
		{"TaskCreate", first, create("2"), "list TaskUpdate; 1 open A key=1; 2 open B key=2"},
		{"TaskCreate, recorded", first + recorded("p", create("2")), create("2"), "list TaskUpdate; 1 open A key=1; 2 open B key=2"},
		{"TaskCreate, two calls ahead", first, create("3"), ""},
		{"TaskCreate, no transcript", "", create("1"), "list TaskUpdate; 1 open B key=1"},
		{"a later TaskCreate, no transcript", "", create("2"), ""},
		{"TaskUpdate, only its call recorded", first + ClaudeCall("m", "p", "TaskUpdate", string(start.Input)), start, "list TaskUpdate; 1 active A key=1"},
		{"TaskUpdate, overtaken", first + recorded("p", start) + finish, start, "list TaskUpdate; 1 done A key=1"},
		{"TaskUpdate, refused", first, pending("claude", "TaskUpdate", string(start.Input), `{"success":false}`), "list TaskUpdate; 1 open A key=1"},
		{"ExitPlanMode", "", pending("claude", "ExitPlanMode", `{"plan":"P"}`, `{"plan":null,"filePath":"p.md"}`), `plan text path="p.md" text="P" executing`},
		{"Codex", CodexHeader + CodexPlan("c", "A"), codex, "list update_plan; 1 open B"},
		{"Codex, overtaken", CodexHeader + CodexPlan("p", "B") + CodexUpdated("p") + CodexPlan("c", "C"), codex, "list update_plan; 1 open C"},
		{"Codex, no transcript", "", codex, "list update_plan; 1 open B"},
		{"Gemini", GeminiHeader + GeminiWrites("m", "A"), gemini, "list write_todos; 1 open B"},
		{"Gemini, failed", GeminiHeader + GeminiWrites("m", "A"), pending("gemini", "write_todos", "{}", `{"error":{}}`), "list write_todos; 1 open A"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			paths := []string{Save(t, test.recorded)}
			if test.recorded == "" {
				paths = append(paths, "", filepath.Join(t.TempDir(), "missing"))
			}
			for _, path := range paths {
				s := MustRead(t, path, transcript.Options{Pending: &test.call, SessionID: "s1"})
				WantFacts(t, s, test.want)
				if plain := MustRead(t, path, transcript.Options{SessionID: "s1"}); s.ID != "s1" || !reflect.DeepEqual(s.Checkpoint, plain.Checkpoint) {
					t.Errorf("session %q has the checkpoint\n%s\nwant\n%s", s.ID, s.Checkpoint, plain.Checkpoint)
				}
			}
		})
	}

	for _, unknown := range []transcript.Call{
		pending("claude", "TodoWrite", `{"items":[]}`, "{}"), pending("claude", "TodoWrite", `{"todos":[{"name":"A"}]}`, "{}"),
		pending("claude", "TaskCreate", `{"subject":"A"}`, "{}"), pending("claude", "TaskUpdate", `{"taskId":"1"}`, "{}"),
		pending("claude", "ExitPlanMode", "{}", "{}"), pending("claude", "Bash", "{}", "{}"),
		pending("codex", "update_plan", "[", ""), pending("gemini", "write_todos", "{}", "{}"), pending("other", "todo", "{}", "{}"),
	} {
		if _, err := Read(t.Context(), "", transcript.Options{Pending: &unknown, SessionID: "s1"}); !errors.Is(err, transcript.ErrUnknownShape) {
			t.Errorf("%s %s: got %v", unknown.Tool, unknown.Input, err)
		}
	}
}

func TestPendingApprovalKeepsItsKey(t *testing.T) {
	const result = `{"plan":"P"}`
	early := MustRead(t, "", transcript.Options{SessionID: "s1", Pending: &transcript.Call{Format: "claude", ID: "t", Tool: "ExitPlanMode", Response: []byte(result)}})
	late := ReadText(t, ClaudeUser("go")+ClaudeCall("m", "t", "ExitPlanMode", "{}")+ClaudeResult("t", result))
	if early.Plan.Turn = late.Plan.Turn; *early.Plan != *late.Plan {
		t.Errorf("%+v became %+v", early.Plan, late.Plan)
	}
}

// However far the transcript lags, each marker gets exactly one key.
func TestPendingTextIsAppliedOnce(t *testing.T) {
	const text = "Finished. [DONE:1]"
	for format, lines := range map[string][]string{
		"claude": {ClaudeUser("go"), ClaudeSays(text), ClaudeUser("again"), ClaudeSays(text)},
		"codex":  {CodexHeader + CodexMessage("user", "go"), CodexMessage("assistant", text), CodexMessage("user", "again"), CodexMessage("assistant", text)},
		"gemini": {GeminiHeader + GeminiSays("m1", "user", "go"), GeminiSays("m2", "gemini", text), GeminiSays("m3", "user", "again"), GeminiSays("m4", "gemini", text)},
	} {
		key := func(recorded int, pending string) string {
			markers := MustRead(t, Save(t, strings.Join(lines[:recorded], "")), transcript.Options{SessionID: "s1", PendingText: pending}).Markers
			if len(markers) != 1 {
				t.Fatalf("%s, %d lines: %+v", format, recorded, markers)
			}
			return markers[0].Key
		}
		first, second := key(2, ""), key(4, "")
		for recorded, want := range []string{first, first, first, second, second} {
			if got := key(recorded, "Joined with earlier text.\n"+text); got != want || first == second {
				t.Errorf("%s, %d lines recorded: key %s; the messages have %s and %s", format, recorded, got, first, second)
			}
		}
	}
}

func TestMarkerKeys(t *testing.T) {
	at := func(time string) string { return `"timestamp":"` + time + `",` + PiSays("[DONE:1]") }
	said := GeminiSays("m1", "gemini", "[DONE:1]")
	turn := CodexMessage("user", "go") + CodexMessage("assistant", "[DONE:1]")
	tests := []struct {
		name, before, after string
		same                bool
	}{
		{"pi grows", PiChain(at("1")), PiChain(at("1"), PiUser("more")), true},
		{"pi is forked", PiChain(at("1")), strings.Replace(PiChain(at("1")), "s1", "fork", 1), true},
		{"another pi session with the same entry id", PiChain(at("1")), PiChain(at("2")), false},
		{"another Claude Code session", ClaudeUser("") + ClaudeSays("[DONE:1]"), strings.Replace(ClaudeUser(""), "s1", "s2", 1) + ClaudeSays("[DONE:1]"), false},
		{"Gemini writes a message again", GeminiHeader + said, GeminiHeader + said + said, true},
		{"Gemini lists its messages again", GeminiHeader + said, GeminiHeader + said + GeminiSets(said), true},
		{"Gemini says it again after a rewind", GeminiHeader + said, GeminiHeader + said + GeminiRewinds("m1") + GeminiSays("m2", "gemini", "[DONE:1]"), false},
		{"Codex says it again after a rollback", CodexHeader + turn, CodexHeader + turn + CodexRollsBack(1) + turn, false},
		{"Codex rolls back a later turn", CodexHeader + turn, CodexHeader + turn + turn + CodexRollsBack(1), true},
	}
	for _, test := range tests {
		before, after := ReadText(t, test.before).Markers, ReadText(t, test.after).Markers
		if len(before) != 1 || len(after) != 1 || (before[0].Key == after[0].Key) != test.same {
			t.Errorf("%s: %+v, then %+v", test.name, before, after)
		}
	}
}

func TestAPromiseDoesNotStandInForThePayloadsReport(t *testing.T) {
	const promise, report = "I will write [DONE:1] later.", "Finished. [DONE:1]"
	for format, lines := range map[string][2]string{
		"claude": {ClaudeUser("go") + ClaudeSays(promise), ClaudeSays(report)},
		"codex":  {CodexHeader + CodexMessage("user", "go") + CodexMessage("assistant", promise), CodexMessage("assistant", report)},
		"gemini": {GeminiHeader + GeminiSays("m1", "user", "go") + GeminiSays("m2", "gemini", promise), GeminiSays("m3", "gemini", report)},
	} {
		want := ReadText(t, lines[0]+lines[1]).Markers
		for _, recorded := range []string{lines[0], lines[0] + lines[1]} {
			for _, pending := range []string{report, promise + "\n\n" + report} {
				got := MustRead(t, Save(t, recorded), transcript.Options{PendingText: pending}).Markers
				if len(got) != 2 || got[0].Key != want[0].Key || got[1].Key != want[1].Key || got[1].NoReport != "" {
					t.Errorf("%s, %q:\ngot  %+v\nwant %+v", format, pending, got, want)
				}
			}
		}
	}
}

func TestTurnsWithTheSameTextAndNoTranscriptAreToldApart(t *testing.T) {
	var ahead []byte
	key := func(turn string) string {
		s := MustRead(t, "", transcript.Options{SessionID: "s1", PendingText: "[DONE:1]", TurnID: turn, Ahead: ahead})
		ahead = s.Ahead
		return s.Markers[0].Key
	}
	plain, first, second := key(""), key("t1"), key("t2")
	if first != plain || second == first || key("t1") != first || key("t2") != second {
		t.Errorf("without a turn %s, then %s and %s", plain, first, second)
	}
}
