package transcript

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestPendingCall(t *testing.T) {
	pending := func(format, tool, input, response string) Call {
		return Call{Format: format, ID: "p", Tool: tool, Input: []byte(input), Response: []byte(response)}
	}
	write := pending(Claude, "TodoWrite", `{"todos":[{"content":"A"}]}`, "{}")
	create := func(id string) Call {
		return pending(Claude, "TaskCreate", `{"subject":"B"}`, `{"task":{"id":"`+id+`","subject":"B"}}`)
	}
	start := pending(Claude, "TaskUpdate", `{"taskId":"1","status":"in_progress"}`, `{"success":true,"taskId":"1"}`)
	recorded := func(id string, c Call) string {
		return claudeCall("m"+id, id, c.Tool, string(c.Input)) + claudeResult(id, string(c.Response))
	}
	first := claudeUser("go") + recorded("t1", pending(Claude, "TaskCreate", `{"subject":"A"}`, `{"task":{"id":"1"}}`))
	finish := recorded("t2", pending(Claude, "TaskUpdate", `{"status":"completed"}`, `{"success":true,"taskId":"1"}`))
	codex := pending(Codex, "update_plan", `{"plan":[{"step":"B"}]}`, `"Plan updated"`)
	gemini := pending(Gemini, "write_todos", `{"todos":[{"description":"B"}]}`, `{"llmContent":"ok"}`)

	tests := []struct {
		name, transcript string
		call             Call
		want             string
	}{
		{"TodoWrite", claudeUser("go"), write, "list TodoWrite; 1 open A"},
		{"TodoWrite, no transcript", "", write, "list TodoWrite; 1 open A"},
		{"TaskCreate", first, create("2"), "list TaskUpdate; 1 open A key=1; 2 open B key=2"},
		{"TaskCreate, recorded", first + recorded("p", create("2")), create("2"), "list TaskUpdate; 1 open A key=1; 2 open B key=2"},
		{"TaskCreate, two calls ahead", first, create("3"), ""},
		{"TaskCreate, no transcript", "", create("1"), "list TaskUpdate; 1 open B key=1"},
		{"a later TaskCreate, no transcript", "", create("2"), ""},
		{"TaskUpdate, only its call recorded", first + claudeCall("m", "p", "TaskUpdate", string(start.Input)), start, "list TaskUpdate; 1 active A key=1"},
		{"TaskUpdate, overtaken", first + recorded("p", start) + finish, start, "list TaskUpdate; 1 done A key=1"},
		{"TaskUpdate, refused", first, pending(Claude, "TaskUpdate", string(start.Input), `{"success":false}`), "list TaskUpdate; 1 open A key=1"},
		{"ExitPlanMode", "", pending(Claude, "ExitPlanMode", `{"plan":"P"}`, `{"plan":null,"filePath":"p.md"}`), `plan claude path="p.md" text="P" executing`},
		{"Codex", codexHeader + codexPlan("c", "A"), codex, "list update_plan; 1 open B"},
		{"Codex, overtaken", codexHeader + codexPlan("p", "B") + codexUpdated("p") + codexPlan("c", "C"), codex, "list update_plan; 1 open C"},
		{"Codex, no transcript", "", codex, "list update_plan; 1 open B"},
		{"Gemini", geminiHeader + geminiWrites("m", "A"), gemini, "list write_todos; 1 open B"},
		{"Gemini, failed", geminiHeader + geminiWrites("m", "A"), pending(Gemini, "write_todos", "{}", `{"error":{}}`), "list write_todos; 1 open A"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			paths := []string{save(t, test.transcript)}
			if test.transcript == "" {
				paths = append(paths, "", filepath.Join(t.TempDir(), "missing"))
			}
			for _, path := range paths {
				s := mustRead(t, path, Options{Pending: &test.call, SessionID: "s1"})
				wantFacts(t, s, test.want)
				if plain := mustRead(t, path, Options{SessionID: "s1"}); s.ID != "s1" || !reflect.DeepEqual(s.Checkpoint, plain.Checkpoint) {
					t.Errorf("session %q has the checkpoint\n%s\nwant\n%s", s.ID, s.Checkpoint, plain.Checkpoint)
				}
			}
		})
	}

	for _, unknown := range []Call{
		pending(Claude, "TodoWrite", `{"items":[]}`, "{}"), pending(Claude, "TodoWrite", `{"todos":[{"name":"A"}]}`, "{}"),
		pending(Claude, "TaskCreate", `{"subject":"A"}`, "{}"), pending(Claude, "TaskUpdate", `{"taskId":"1"}`, "{}"),
		pending(Claude, "ExitPlanMode", "{}", "{}"), pending(Claude, "Bash", "{}", "{}"),
		pending(Codex, "update_plan", "[", ""), pending(Gemini, "write_todos", "{}", "{}"), pending("other", "todo", "{}", "{}"),
	} {
		if _, err := Read(t.Context(), "", Options{Pending: &unknown, SessionID: "s1"}); err == nil || !strings.Contains(err.Error(), "unknown shape") {
			t.Errorf("%s %s: got %v", unknown.Tool, unknown.Input, err)
		}
	}
}

func TestPendingApprovalKeepsItsKey(t *testing.T) {
	const result = `{"plan":"P"}`
	early := mustRead(t, "", Options{SessionID: "s1", Pending: &Call{Format: Claude, ID: "t", Tool: "ExitPlanMode", Response: []byte(result)}})
	late := readText(t, claudeUser("go")+claudeCall("m", "t", "ExitPlanMode", "{}")+claudeResult("t", result))
	if *early.Plan != *late.Plan {
		t.Errorf("%+v became %+v", early.Plan, late.Plan)
	}
}

// However far the transcript lags, each marker gets exactly one key.
func TestPendingTextIsAppliedOnce(t *testing.T) {
	const text = "Finished. [DONE:1]"
	for format, lines := range map[string][]string{
		Claude: {claudeUser("go"), claudeSays(text), claudeUser("again"), claudeSays(text)},
		Codex:  {codexHeader + codexMessage("user", "go"), codexMessage("assistant", text), codexMessage("user", "again"), codexMessage("assistant", text)},
		Gemini: {geminiHeader + geminiSays("m1", "user", "go"), geminiSays("m2", "gemini", text), geminiSays("m3", "user", "again"), geminiSays("m4", "gemini", text)},
	} {
		key := func(recorded int, pending string) string {
			markers := mustRead(t, save(t, strings.Join(lines[:recorded], "")), Options{SessionID: "s1", PendingText: pending}).Markers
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
	at := func(time string) string { return `"timestamp":"` + time + `",` + piSays("[DONE:1]") }
	said := geminiSays("m1", "gemini", "[DONE:1]")
	turn := codexMessage("user", "go") + codexMessage("assistant", "[DONE:1]")
	tests := []struct {
		name, before, after string
		same                bool
	}{
		{"pi grows", piChain(at("1")), piChain(at("1"), piUser("more")), true},
		{"pi is forked", piChain(at("1")), strings.Replace(piChain(at("1")), "s1", "fork", 1), true},
		{"another pi session with the same entry id", piChain(at("1")), piChain(at("2")), false},
		{"another Claude Code session", claudeUser("") + claudeSays("[DONE:1]"), strings.Replace(claudeUser(""), "s1", "s2", 1) + claudeSays("[DONE:1]"), false},
		{"Gemini writes a message again", geminiHeader + said, geminiHeader + said + said, true},
		{"Gemini lists its messages again", geminiHeader + said, geminiHeader + said + geminiSets(said), true},
		{"Gemini says it again after a rewind", geminiHeader + said, geminiHeader + said + geminiRewinds("m1") + geminiSays("m2", "gemini", "[DONE:1]"), false},
		{"Codex says it again after a rollback", codexHeader + turn, codexHeader + turn + codexRollsBack(1) + turn, false},
		{"Codex rolls back a later turn", codexHeader + turn, codexHeader + turn + turn + codexRollsBack(1), true},
	}
	for _, test := range tests {
		before, after := readText(t, test.before).Markers, readText(t, test.after).Markers
		if len(before) != 1 || len(after) != 1 || (before[0].Key == after[0].Key) != test.same {
			t.Errorf("%s: %+v, then %+v", test.name, before, after)
		}
	}
}
