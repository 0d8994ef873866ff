package transcript

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func TestEveryFormatHoweverItWasSaved(t *testing.T) {
	encode := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			encoded, _ := e.NewEncoder().String(s)
			return encoded
		}
	}
	eachValue := func(s string, change func(value string) string) (changed []string) {
		for decoder := json.NewDecoder(strings.NewReader(s)); decoder.More(); {
			var value json.RawMessage
			var compact bytes.Buffer
			if decoder.Decode(&value) != nil || json.Compact(&compact, value) != nil {
				t.Fatalf("bad fixture: %s", s)
			}
			changed = append(changed, change(compact.String()))
		}
		return changed
	}
	same := func(s string) string { return s }
	ways := map[string]func(string) string{
		"clean":            same,
		"BOM":              encode(unicode.UTF8BOM),
		"UTF-16LE":         encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE, no BOM": encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"Windows-1252":     encode(charmap.Windows1252),
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"blank lines":      func(s string) string { return "\n \n" + strings.ReplaceAll(s, "\n", " \n\n") },
		"no final newline": strings.TrimSpace,
		"compact":          func(s string) string { return strings.Join(eachValue(s, same), "\n") },
		"indented": func(s string) string {
			return strings.Join(eachValue(s, func(value string) string {
				var indented bytes.Buffer
				_ = json.Indent(&indented, []byte(value), "", "\t")
				return indented.String()
			}), "\n")
		},
		"long lines": func(s string) string {
			return strings.Join(eachValue(s, func(value string) string {
				return value[:len(value)-1] + `,"padding":"` + strings.Repeat("x", bufferSize) + `"}`
			}), "\n")
		},
	}
	for _, path := range fixtures(t) {
		want := testkit.Read(t, strings.TrimSuffix(path, filepath.Ext(path))+".want")
		check := func(way, content string) {
			streamed, err := ReadStream(t.Context(), strings.NewReader(content), "-", Options{})
			if err != nil || !Sniff([]byte(content[:min(len(content), 4096)])) {
				t.Fatalf("%s, %s: not recognised (%v)", path, way, err)
			}
			for _, s := range []*Session{streamed, readText(t, content)} {
				if got := describe(s); got != want {
					t.Errorf("%s, %s:\n%s\nwant\n%s", path, way, got, want)
				}
			}
		}
		for way, change := range ways {
			check(way, change(testkit.Read(t, path)))
		}
		if filepath.Ext(path) == ".jsonl" {
			check("array", "["+strings.Join(eachValue(testkit.Read(t, path), same), ",")+"]")
		}
	}
}

func TestEdges(t *testing.T) {
	execute := piCustom("plannotator-execute", `{"lastSubmittedPath":"PLAN.md"}`)
	phase := func(name string) string {
		return piCustom("plannotator", `{"phase":"`+name+`","planFilePath":"OLD.md"}`)
	}
	const steps = `"todos":[{"step":1,"text":"A","completed":true},{"step":2,"text":"B","completed":false}]`
	planMode := func(fields string) string { return piCustom("plan-mode", "{"+fields+"}") }
	executing := planMode(steps + `,"executing":true`)
	script := codexItem(`"type":"custom_tool_call","name":"exec","input":"await tools.update_plan({plan})"`)
	const listA, listB = "list todo; 1 open A key=1", "list todo; 1 open B key=1"

	tests := []struct{ name, transcript, want string }{
		{"a header alone", piHeader, ""},
		{"no list", piChain(piUser("hello")), ""},
		{"a state entry outranks a later result", piChain(piCustom("rpiv-todo-state", oneTask("A")), piList("B")), listA},
		{"an invalid snapshot", piChain(piList("A"), piCustom("rpiv-todo-state", `{"tasks":[]}`), piResult("todo", `{"tasks":{},"nextId":1}`)), listA},
		{"cleared", piChain(piList("A"), piResult("todo", `{"tasks":[],"nextId":1}`)), "list todo"},
		{"an id reused after clear", piChain(piList("A"), piResult("todo", `{"tasks":[],"nextId":1}`), piList("B")), listB + "/1"},
		{"pi-todos' results", piChain(piResult("todo", `{"todos":[]}`), piResult("todo", `{"todo":{"id":"3fa09c1e"}}`)), ""},
		{"another tool's tasks", piChain(piResult("jira", oneTask("A"))), ""},
		{"odd ids", piChain(piResult("todo", `{"nextId":1,"tasks":[{"id":"x","subject":"A"},{"id":1.0,"subject":"B","blockedBy":["x","x",7]},{"id":1,"subject":"C"},{"id":-4,"subject":"D"}]}`)),
			"list todo; 2 open A key=x; 1 open B key=1 blockedBy=[2]; 3 open C; 4 open D key=-4"},
		{"a task with no title", piChain(piResult("todo", `{"nextId":1,"tasks":[null,{"id":2,"subject":"B"}]}`)),
			"list todo; 2 open B key=2; warning 0: skipped a task that has no title (1 in all)"},
		{"tasks of an unknown shape", piChain(piList("A"), piResult("todo", `{"nextId":2,"tasks":[{"name":"A"}]}`)),
			"warning 0: the newest list from todo is of an unknown shape"},
		{"a torn last line", piChain(piList("A")) + piEntry("e2", "e1", piList("B"))[:70], listA},
		{"damaged lines", piChain(piList("A")) + "{torn\n42\nnull\n\x00\n" + piEntry("e2", "e1", piSays("")), listA + "; warning 3: skipped a line that is not JSON (2 in all)"},
		{"a parent cycle", piHeader + piEntry("a", "b", piList("A")) + piEntry("b", "a", piSays("")),
			listA + "; warning 0: the active branch starts at an entry whose parent is missing; what came before it is not read"},
		{"a second root", piChain(piList("A")) + piEntry("r", "", piUser("again")), ""},
		{"the later of two lines with one id", piChain(piList("A")) + piEntry("e1", "", piList("B")) + piEntry("e2", "e1", piSays("")), listB},
		{"only the newest marker of a step", piChain(piSays("[DONE:1] [DONE:2]"), piSays("[DONE:1]")), "markers 2 1"},

		{"marks after executing", piChain(execute, piSays("[DONE:1]"), phase("idle"), piSays("[DONE:1] [DONE:2]")), `markers 1+ 1 2; plan plannotator path="PLAN.md"`},
		{"a second approval", piChain(execute, piSays("[DONE:1]"), execute, piSays("[DONE:2]")), `markers 1 2+; plan plannotator path="PLAN.md" executing`},
		{"an early plannotator", piChain(phase("executing"), piSays("[DONE:1]"), phase("executing")), `markers 1+; plan plannotator path="OLD.md" executing`},
		{"a hand-off", piChain(piCustom("plannotator-handoff", `{"planFilePath":"P.md"}`), phase("idle"), piSays("[DONE:1]"), phase("planning"), piSays("[DONE:2]")),
			`markers 1+ 2; plan plannotator path="P.md" external`},
		{"an approval on another branch", piChain(piUser(""), execute) + piEntry("x", "e1", piSays("[DONE:1]")), "markers 1"},
		{"plan-mode, proposed", piChain(planMode(steps + `,"enabled":true`)), ""},
		{"plan-mode, executing", piChain(executing, piSays("[DONE:1]"), executing), "list; 1 done A; 2 open B; markers 1+; plan plan-mode executing"},
		{"plan-mode, finished", piChain(executing, planMode(`"todos":[]`)), "list; 1 done A; 2 done B; plan plan-mode"},
		{"plan-mode, broken off", piChain(executing, planMode(`"todos":[],"enabled":true`), planMode(`"todos":[]`)), "list; 1 done A; 2 open B; plan plan-mode"},
		{"plan-mode beside a list", piChain(piList("A"), executing), listA + "; plan plan-mode executing"},

		{"sigrun after a reset", fixture(t, "sigrun.jsonl") + `{"kind":"pi.reset","id":11,"conversationId":1}`, "list todo"},
		{"sigrun, an id reused after clear", sigrunResult(oneTask("A")) + sigrunResult(`{"tasks":[],"nextId":1}`) + sigrunResult(oneTask("B")), listB + "/1"},
		{"sigrun, a reset and never a list", `{"kind":"pi.reset","id":1,"conversationId":1}`, ""},

		{"TodoWrite with no result yet", claudeCall("m", "t", "TodoWrite", `{"todos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"TodoWrite with no call", claudeResult("t", `{"newTodos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"results out of order", claudeCall("m", "t1", "TodoWrite", `{"todos":[]}`) + claudeCall("m", "t2", "TodoWrite", `{"todos":[{"content":"A"}]}`) +
			claudeResult("t2", "{}") + claudeResult("t1", "{}"), "list TodoWrite; 1 open A"},
		{"TaskList shows a subagent's work", claudeCall("m", "t", "TaskList", "{}") + claudeResult("t", `{"tasks":[{"id":"2","subject":"B","status":"completed"}]}`),
			"list TaskUpdate; 2 done B key=2"},
		{"an empty TaskList", claudeCall("m", "t", "TaskList", "{}") + claudeResult("t", `{"tasks":[]}`), ""},
		{"awaiting a leader", claudeCall("m", "t", "ExitPlanMode", "{}") + claudeResult("t", `{"plan":"P","awaitingLeaderApproval":true}`), ""},
		{"approved with clear context", `{"type":"user","planContent":"P","message":{"content":"Implement the following plan:"}}`, `plan claude text="P" executing`},

		{"Codex in code mode", codexHeader + codexPlan("c", "A") + codexUpdated("c") + script, "warning 0: the newest list was set by a script, and cannot be read"},
		{"Codex explains, with no plan", codexHeader + codexPlan("c1", "A") + codexUpdated("c1") +
			codexItem(`"type":"function_call","name":"update_plan","call_id":"c2","arguments":"{}"`) + codexUpdated("c2"), "list update_plan; 1 open A"},
		{"Codex after code mode", codexHeader + script + codexPlan("c", "A"), "list update_plan; 1 open A"},
		{"Codex rolls back twice", codexHeader + codexMessage("user", "a") + codexPlan("c1", "A") + codexMessage("user", "b") + codexPlan("c2", "B") +
			codexMessage("user", "c") + codexRollsBack(1) + codexRollsBack(1), "list update_plan; 1 open A"},
		{"Codex rolls back everything", codexHeader + codexMessage("user", "a") + codexPlan("c", "A") + codexRollsBack(99), ""},
		{"Gemini rewinds to an unknown id", geminiHeader + geminiWrites("m1", "A") + geminiRewinds("m9"), ""},
		{"Gemini rewinds into a restored history", geminiHeader + geminiSets(geminiWrites("m1", "A"), geminiWrites("m2", "B")) + geminiWrites("m3", "C") + geminiRewinds("m2"),
			"list write_todos; 1 open A"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { wantFacts(t, readText(t, test.transcript), test.want) })
	}
}

func TestLeafPicksABranch(t *testing.T) {
	wantFacts(t, mustRead(t, "testdata/pi-rpiv.jsonl", Options{Leaf: "b2"}), "list todo; markers 1 2")
}

func TestOwnListIsKeptApart(t *testing.T) {
	const older, newer = `{"version":1,"tasks":[],"nextId":1,"list":"s1"}`, `{"version":1,"tasks":[{"id":1,"subject":"A"}],"nextId":2,"list":"s1"}`
	path := save(t, piChain(piResult("tasks", older), piCustom("todosync-tasks", newer), piResult("tasks", "{}")))
	for leaf, want := range map[string]string{"e1": older, "": newer} {
		if s := mustRead(t, path, Options{Leaf: leaf}); s.HasList || s.ListTool != "tasks" || string(s.OwnList) != want {
			t.Errorf("leaf %q: %+v", leaf, s)
		}
	}
}

func TestSessionsWithoutAnIDAreToldApart(t *testing.T) {
	const start = `{"type":"turn.started"}` + "\n"
	path := save(t, start)
	id := mustRead(t, path, Options{}).ID
	testkit.Write(t, path, start+start)
	if id == "" || mustRead(t, path, Options{}).ID != id || readText(t, start).ID == id {
		t.Errorf("the id %q must follow its file as that grows, and no other", id)
	}

	export := fixture(t, "sigrun.jsonl")
	fork, otherStore := export+`{"kind":"pi.user","id":20,"conversationId":9}`, strings.Replace(export, `"timestamp":1`, `"timestamp":2`, 1)
	if id := readText(t, export).ID; readText(t, export).ID != id || readText(t, fork).ID == id || readText(t, otherStore).ID == id {
		t.Errorf("the id %q must follow its conversation, and no other", id)
	}
}

func TestActivity(t *testing.T) {
	messages := map[rune]string{
		'U': piUser("go"), 'T': piCalls("bash", "todo"), 'W': piCalls("bash", "read"), 'P': piSays("prose"),
		'C': piUser("[todo check] open"), 'c': `"type":"custom_message","content":[{"type":"text","text":"[todo check]"}]`,
		'm': `"type":"custom_message","content":"news"`, 'M': piUser(" [todo check]"),
		'+': piMessage("system", `"toolsAdded":[{"name":"todo"}],"toolsRemoved":[{"name":"todo"}]`), '-': piMessage("system", `"toolsRemoved":[{"name":"todo"}]`),
	}
	type facts struct {
		n                int
		offered, isCheck bool
	}
	for script, want := range map[string]facts{
		"U": {}, "UTP": {0, true, false}, "UWT": {0, true, false}, "UWW": {2, false, false}, "UTWUW": {1, true, false},
		"WTW": {1, true, false}, "+UWmW": {2, true, false}, "+UT-W": {1, false, false},
		"+UWCW": {1, true, true}, "+UWcW": {1, true, true}, "+CWUW": {1, true, false}, "+MW": {1, true, false},
	} {
		var entries []string
		for _, letter := range script {
			entries = append(entries, messages[letter])
		}
		a := readText(t, piChain(entries...)).Activity
		if got := (facts{a.RoundsSince("todo"), a.Offers("todo"), a.IsCheck}); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}

	claude := claudeUser("go") + claudeCall("m1", "t1", "TaskCreate", "{}") + claudeCall("m2", "t2", "Bash", "{}") + claudeResult("t2", "{}") +
		claudeCall("m2", "t3", "Bash", "{}") + `{"type":"user","isMeta":true,"message":{"content":"a skill"}}` + "\n" + claudeCall("m3", "t4", "Bash", "{}")
	want := Activity{Rounds: 3, sinceCall: map[string]int{"Bash": 0, "TaskCreate": 2, "TaskUpdate": 2}, Offered: []string{"Bash", "TaskCreate", "TaskUpdate"}}
	if got := readText(t, claude).Activity; !reflect.DeepEqual(got, want) {
		t.Errorf("Claude Code: got %+v, want %+v", got, want)
	}
	if got := readText(t, claude+claudeUser("Stop hook feedback:\n[todo check] open")).Activity; !got.IsCheck || got.Rounds != 0 {
		t.Errorf("after a stop hook's check: %+v", got)
	}
}

// titled is an item as a .want.json file gives it.
type titled struct{ Title, Status string }

func shown(items []provider.Item) []titled {
	statuses := map[provider.State]string{provider.Open: "pending", provider.Active: "in_progress", provider.Done: "completed"}
	var list []titled
	for _, item := range items {
		if item.State != provider.Dropped {
			list = append(list, titled{item.Text, statuses[item.State]})
		}
	}
	return list
}

func TestSamples(t *testing.T) {
	for _, wantPath := range testkit.Samples(t, "transcripts/*.want.json") {
		var want []titled
		if err := json.Unmarshal([]byte(testkit.Read(t, wantPath)), &want); err != nil {
			t.Fatal(err)
		}
		path := strings.TrimSuffix(wantPath, ".want.json") + ".jsonl"
		if filepath.Base(path) == "opencode-parts.jsonl" {
			parts := strings.ReplaceAll(strings.TrimSpace(testkit.Read(t, path)), "\n", ",\n")
			path = save(t, `{"info":{"id":"ses_1"},"messages":[{"info":{"role":"assistant"},"parts":[`+parts+"]}]}")
		}
		if s := mustRead(t, path, Options{}); !s.HasList || s.Warnings != nil || !slices.Equal(shown(s.Items), want) {
			t.Errorf("%s:\n%swant %v", wantPath, describe(s), want)
		}
	}
	sample := func(name string) *Session {
		return mustRead(t, testkit.Samples(t, "transcripts/"+name+".jsonl")[0], Options{})
	}
	for _, name := range []string{"pi-todos-tool", "codex-rollout-noplan"} {
		if s := sample(name); s.HasList || s.Warnings != nil {
			t.Errorf("%s:\n%s", name, describe(s))
		}
	}
	for name, want := range map[string]string{
		"pi-rpiv": "\nmarkers 1 2 3 4 5 6\n", "pi-rpiv-branched": "\nmarkers 1 3\n",
		"pi-plan-mode": "\n3 done Integration tests\n4 open Docs\nplan plan-mode executing\n", "claude-plan-approved": `.md" text="# Plan\n`,
	} {
		if got := describe(sample(name)); !strings.Contains(got, want) {
			t.Errorf("%s:\n%swant it to hold %q", name, got, want)
		}
	}
}
