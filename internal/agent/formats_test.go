package agent_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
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
				return value[:len(value)-1] + `,"padding":"` + strings.Repeat("x", 64<<10) + `"}`
			}), "\n")
		},
	}
	for _, path := range Fixtures(t) {
		want := testkit.Read(t, strings.TrimSuffix(path, filepath.Ext(path))+".want")
		check := func(way, content string) {
			streamed, err := ReadStream(t.Context(), strings.NewReader(content), "-", transcript.Options{})
			if err != nil || !transcript.Sniff([]byte(content[:min(len(content), 4096)])) {
				t.Fatalf("%s, %s: not recognised (%v)", path, way, err)
			}
			for _, s := range []*transcript.Session{streamed, ReadText(t, content)} {
				if got := Describe(s); got != want {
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

func TestSessionsWithoutAnIDAreToldApart(t *testing.T) {
	const start = `{"type":"turn.started"}` + "\n"
	path := Save(t, start)
	id := MustRead(t, path, transcript.Options{}).ID
	testkit.Write(t, path, start+start)
	if id == "" || MustRead(t, path, transcript.Options{}).ID != id || ReadText(t, start).ID == id {
		t.Errorf("the id %q must follow its file as that grows, and no other", id)
	}

	export := Fixture(t, "sigrun.jsonl")
	fork, otherStore := export+`{"kind":"pi.user","id":20,"conversationId":9}`, strings.Replace(export, `"timestamp":1`, `"timestamp":2`, 1)
	if id := ReadText(t, export).ID; ReadText(t, export).ID != id || ReadText(t, fork).ID == id || ReadText(t, otherStore).ID == id {
		t.Errorf("the id %q must follow its conversation, and no other", id)
	}
}

func TestActivity(t *testing.T) {
	messages := map[rune]string{
		'U': PiUser("go"), 'T': PiCalls("bash", "todo"), 'W': PiCalls("bash", "read"), 'P': PiSays("prose"),
		'C': PiUser("[todo check] open"), 'c': `"type":"custom_message","content":[{"type":"text","text":"[todo check]"}]`,
		'm': `"type":"custom_message","content":"news"`, 'M': PiUser(" [todo check]"),
		'+': PiMessage("system", `"toolsAdded":[{"name":"todo"}],"toolsRemoved":[{"name":"todo"}]`), '-': PiMessage("system", `"toolsRemoved":[{"name":"todo"}]`),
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
		a := ReadText(t, PiChain(entries...)).Activity
		if got := (facts{a.RoundsSince("todo"), a.Offers("todo"), a.IsCheck}); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}

	claude := ClaudeUser("go") + ClaudeCall("m1", "t1", "TaskCreate", "{}") + ClaudeCall("m2", "t2", "Bash", "{}") + ClaudeResult("t2", "{}") +
		ClaudeCall("m2", "t3", "Bash", "{}") + `{"type":"user","isMeta":true,"message":{"content":"a skill"}}` + "\n" + ClaudeCall("m3", "t4", "Bash", "{}")
	if got := ReadText(t, claude).Activity; got.Rounds != 3 || got.RoundsSince("Bash") != 0 || got.RoundsSince("TaskUpdate") != 2 ||
		!slices.Equal(got.Offered, []string{"Bash", "TaskCreate", "TaskUpdate"}) {
		t.Errorf("Claude Code: got %+v", got)
	}
	if got := ReadText(t, claude+ClaudeUser("Stop hook feedback:\n[todo check] open")).Activity; !got.IsCheck || got.Rounds != 0 {
		t.Errorf("after a stop hook's check: %+v", got)
	}
}

func TestSamples(t *testing.T) {
	for _, wantPath := range testkit.Samples(t, "transcripts/*.want.json") {
		var want []Titled
		if err := json.Unmarshal([]byte(testkit.Read(t, wantPath)), &want); err != nil {
			t.Fatal(err)
		}
		path := strings.TrimSuffix(wantPath, ".want.json") + ".jsonl"
		if filepath.Base(path) == "opencode-parts.jsonl" {
			parts := strings.ReplaceAll(strings.TrimSpace(testkit.Read(t, path)), "\n", ",\n")
			path = Save(t, `{"info":{"id":"ses_1"},"messages":[{"info":{"role":"assistant"},"parts":[`+parts+"]}]}")
		}
		if s := MustRead(t, path, transcript.Options{}); !s.HasList || s.Warnings != nil || !slices.Equal(Shown(s.Items), want) {
			t.Errorf("%s:\n%swant %v", wantPath, Describe(s), want)
		}
	}
	sample := func(name string) *transcript.Session {
		return MustRead(t, testkit.Samples(t, "transcripts/"+name+".jsonl")[0], transcript.Options{})
	}
	for _, name := range []string{"pi-todos-tool", "codex-rollout-noplan"} {
		if s := sample(name); s.HasList || s.Warnings != nil {
			t.Errorf("%s:\n%s", name, Describe(s))
		}
	}
	for name, want := range map[string]string{
		"pi-rpiv": "\nmarkers 1 2 3 4 5? 6?\n", "pi-rpiv-branched": "\nmarkers 1 3\n",
		"pi-plan-mode": "\n3 done Integration tests\n4 open Docs\nmarkers [?[done3]+\nplan list executing\n", "claude-plan-approved": `.md" text="# Plan\n`,
	} {
		if got := Describe(sample(name)); !strings.Contains(got, want) {
			t.Errorf("%s:\n%swant it to hold %q", name, got, want)
		}
	}
}
