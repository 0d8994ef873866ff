package transcript_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/agent"
	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

func TestSniffLeavesPlansAndProse(t *testing.T) {
	for _, text := range []string{"", "\n", "- [ ] A", "[DONE:1] finished", "[ ] A", "[link](url)", "{{ template }}", "{braces} in prose",
		"# Plan\n{\"type\":\"example\"}\n- [ ] A", "1. A\n{\"type\":\"example\"}", "---\ntodos: []", "\xFF\xFE-\x00 \x00"} {
		if transcript.Sniff([]byte(text)) {
			t.Errorf("%q is not JSON", text)
		}
	}
}

func TestSniffPassesOverABanner(t *testing.T) {
	for _, content := range []string{PiHeader, GeminiHeader, Fixture(t, "opencode.json")} {
		if !transcript.Sniff([]byte("# saved on Monday\n" + content)) {
			t.Errorf("%.40q is taken for text", content)
		}
	}
}

func TestRefusals(t *testing.T) {
	export := Fixture(t, "opencode.json")
	tests := []struct {
		name, path string
		want       error
	}{
		{"missing", filepath.Join(t.TempDir(), "gone"), fs.ErrNotExist},
		{"a directory", t.TempDir(), disk.ErrDirectory},
		{"empty", Save(t, ""), transcript.ErrEmpty},
		{"a torn header", Save(t, PiHeader[:20]), transcript.ErrEmpty},
		{"other JSON", Save(t, `{"name":"app","messages":[{"type":"user"}]}`), transcript.ErrUnknown},
		{"pi entries with no header", Save(t, PiEntry("a", "", PiList("A"))), transcript.ErrUnknown},
		{"binary", Save(t, "\x89PNG\x00\x01\n\x00"), transcript.ErrUnknown},
		{"half an export", Save(t, export[:len(export)-10]), transcript.ErrSyntax},
	}
	for _, test := range tests {
		_, err := Read(t.Context(), test.path, transcript.Options{})
		if !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.path) || problem.HintOf(err) == "" {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
	for name, want := range map[string]string{"pi-rpiv.jsonl": `no entry with the id "zz"`, "codex.jsonl": "has no leaves"} {
		if _, err := Read(t.Context(), FixturePath(name), transcript.Options{Leaf: "zz"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s with an unknown leaf: got %v", name, err)
		}
	}
	if _, err := Read(t.Context(), Save(t, "\x28\xB5\x2F\xFDdata"), transcript.Options{}); err == nil || !strings.Contains(err.Error(), "compressed") {
		t.Errorf("zstd: got %v", err)
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(b)
	}
	return len(p), nil
}

func TestALineOverTheLimitIsRefused(t *testing.T) {
	check := func(_ *transcript.Session, err error) {
		t.Helper()
		if !errors.Is(err, disk.ErrTooLarge) || !strings.Contains(err.Error(), "line 2 is too long: it is over the limit of 64 MiB") {
			t.Errorf("got %v", err)
		}
	}
	for _, header := range []string{PiHeader, CodexHeader} {
		path := Save(t, header)
		if err := os.Truncate(path, 2*transcript.MaxLine); err != nil {
			t.Fatal(err)
		}
		check(Read(t.Context(), path, transcript.Options{}))
	}
	check(ReadStream(t.Context(), io.MultiReader(strings.NewReader(PiHeader), endless('x')), "-", transcript.Options{}))
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, w := io.Pipe()
	defer func() { _ = w.Close() }()
	_, fileErr := Read(ctx, FixturePath("pi-rpiv.jsonl"), transcript.Options{})
	_, streamErr := ReadStream(ctx, silent, "-", transcript.Options{})
	if !errors.Is(fileErr, context.Canceled) || !errors.Is(streamErr, context.Canceled) {
		t.Errorf("got %v and %v", fileErr, streamErr)
	}
}

func TestHugeLinesKeepWhatMatters(t *testing.T) {
	bulk := strings.Repeat("é \"quoted\" \\\n", 300_000)
	approved, _ := json.Marshal(map[string]string{"lastSubmittedPath": "P.md", "approvedPlan": bulk})
	content := PiChain(
		PiCustom("plannotator-execute", string(approved)),
		PiSays("[DONE:1]"+bulk+"[DONE:2]"+bulk+"[done: 3]"),
		PiResult("todo", `{"rows":[`+strings.Repeat("[1],", 600_000)+`0],"deep":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+","+OneTask("A")[1:]),
	)
	content += PiEntry("e4", "e3", PiSays("[DONE:4]"+bulk))[:2<<20]
	streamed, err := ReadStream(t.Context(), strings.NewReader(content), "-", transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*transcript.Session{streamed, ReadText(t, content)} {
		if s.Plan.Text != bulk {
			t.Errorf("the plan has %d bytes of %d", len(s.Plan.Text), len(bulk))
		}
		s.Plan = nil
		WantFacts(t, s, "list todo; 1 open A key=1; markers 1+ 2+ 3+")
	}
}

func TestALineOfManyBlocksIsCondensed(t *testing.T) {
	filler := strings.Repeat(`{"type":"text","text":"`+strings.Repeat("x", 200)+`"},`, 20_000)
	message := PiMessage("assistant", `"content":[`+filler+`{"type":"text","text":"[DONE:1]"},{"type":"toolCall","name":"bash"}]`)
	if out, err := transcript.Condense(strings.NewReader("{" + message + "}")); err != nil || len(out) > 3*transcript.RoomyLimit {
		t.Errorf("kept %d bytes (%v)", len(out), err)
	}
	if s := ReadText(t, PiChain(message)); len(s.Markers) != 1 || !s.Activity.Offers("bash") {
		t.Errorf("got %+v", s)
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range Fixtures(f) {
		f.Add(testkit.Read(f, path), uint(400))
	}
	f.Fuzz(func(t *testing.T, content string, split uint) {
		read := func(content string, saved *transcript.State) (*transcript.State, bool) {
			s, converted, _ := transcript.Replay(t.Context(), strings.NewReader(content), int64(len(content)), saved, agent.Formats())
			return s, converted
		}
		encode := func(s *transcript.State) string { return string(transcript.Encode(s)) }
		fresh, _ := read(content, nil)
		if fresh == nil {
			return
		}
		if saved, converted := read(content[:split%uint(len(content))], nil); saved != nil && !converted {
			if resumed, _ := read(content, saved); encode(resumed) != encode(fresh) {
				t.Fatalf("resumed %s\nfresh %s", encode(resumed), encode(fresh))
			}
		}
		s, err := ReadStream(t.Context(), strings.NewReader(content), "fuzz", transcript.Options{})
		if errors.Is(err, transcript.ErrUnknown) {
			return // a stream must show its format sooner than a file
		} else if err != nil || s.ID == "" {
			t.Fatalf("session %+v, error %v", s, err)
		}
		taken := map[int]bool{}
		for _, item := range s.Items {
			if item.Number < 1 || taken[item.Number] || item.Text == "" || !utf8.ValidString(item.Text) || !s.HasList {
				t.Fatalf("bad item in\n%s", Describe(s))
			}
			taken[item.Number] = true
		}
	})
}

func FuzzPending(f *testing.F) {
	f.Add("claude", "TaskUpdate", `{"taskId":"9","addBlockedBy":["10"]}`, `{"success":true}`)
	f.Add("claude", "TaskCreate", `{"subject":"A"}`, `"Task #12 created"`)
	f.Add("codex", "update_plan", `"{\"plan\":[{\"step\":\"A\"}]}"`, `"Plan updated"`)
	f.Add("gemini", "write_todos", `{"todos":[{"description":"A"}]}`, `{}`)
	paths := map[string]string{"claude": FixturePath("claude-tasks.jsonl"), "codex": FixturePath("codex.jsonl")}
	f.Fuzz(func(t *testing.T, format, tool, input, response string) {
		s, err := Read(t.Context(), paths[format], transcript.Options{SessionID: "s1", Pending: &transcript.Call{Format: format, ID: "p", Tool: tool, Input: []byte(input), Response: []byte(response)}})
		if err == nil && s.HasList && len(s.Items) == 0 && !strings.Contains(input+response, "[") {
			t.Fatal("the list was emptied by a call that holds no array")
		}
	})
}
