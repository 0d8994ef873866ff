package transcript

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/plan"
)

func TestSniffLeavesPlansAndProse(t *testing.T) {
	for _, text := range []string{"", "\n", "- [ ] A", "[DONE:1] finished", "[ ] A", "[link](url)", "{{ template }}", "{braces} in prose", "---\ntodos: []", "\xFF\xFE-\x00 \x00"} {
		if Sniff([]byte(text)) {
			t.Errorf("%q is not JSON", text)
		}
	}
}

func TestRefusals(t *testing.T) {
	export := fixture(t, "opencode.json")
	tests := []struct {
		name, path, leaf string
		want             error
	}{
		{"missing", filepath.Join(t.TempDir(), "gone"), "", fs.ErrNotExist},
		{"a directory", t.TempDir(), "", disk.ErrDirectory},
		{"empty", save(t, ""), "", errEmpty},
		{"a torn header", save(t, piHeader[:20]), "", errEmpty},
		{"other JSON", save(t, `{"name":"app","messages":[{"type":"user"}]}`), "", ErrUnknown},
		{"pi entries with no header", save(t, piEntry("a", "", piList("A"))), "", ErrUnknown},
		{"binary", save(t, "\x89PNG\x00\x01\n\x00"), "", ErrUnknown},
		{"half an export", save(t, export[:len(export)-10]), "", errSyntax},
		{"an unknown leaf", "testdata/pi-rpiv.jsonl", "zz", errNoLeaf},
	}
	for _, test := range tests {
		_, err := Read(t.Context(), test.path, Options{Leaf: test.leaf})
		if !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.path) || problem.HintOf(err) == "" {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
	if _, err := Read(t.Context(), save(t, "\x28\xB5\x2F\xFDdata"), Options{}); err == nil || !strings.Contains(err.Error(), "compressed") {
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
	check := func(_ *Session, err error) {
		t.Helper()
		if !errors.Is(err, disk.ErrTooLarge) || !strings.Contains(err.Error(), "line 2 is too long: it is over the limit of 64 MiB") {
			t.Errorf("got %v", err)
		}
	}
	for _, header := range []string{piHeader, codexHeader} {
		path := save(t, header)
		if err := os.Truncate(path, 2*maxLine); err != nil {
			t.Fatal(err)
		}
		check(Read(t.Context(), path, Options{}))
	}
	check(ReadStream(t.Context(), io.MultiReader(strings.NewReader(piHeader), endless('x')), "-", Options{}))
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, w := io.Pipe()
	defer func() { _ = w.Close() }()
	_, fileErr := Read(ctx, "testdata/pi-rpiv.jsonl", Options{})
	_, streamErr := ReadStream(ctx, silent, "-", Options{})
	if !errors.Is(fileErr, context.Canceled) || !errors.Is(streamErr, context.Canceled) {
		t.Errorf("got %v and %v", fileErr, streamErr)
	}
}

func TestHugeLinesKeepWhatMatters(t *testing.T) {
	bulk := strings.Repeat("é \"quoted\" \\\n", 300_000)
	approved, _ := json.Marshal(map[string]string{"lastSubmittedPath": "P.md", "approvedPlan": bulk})
	transcript := piChain(
		piCustom("plannotator-execute", string(approved)),
		piSays("[DONE:1]"+bulk+"[DONE:2]"+bulk+"[done: 3]"),
		piResult("todo", `{"rows":[`+strings.Repeat("[1],", 600_000)+`0],"deep":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+","+oneTask("A")[1:]),
	)
	transcript += piEntry("e4", "e3", piSays("[DONE:4]"+bulk))[:2<<20]
	streamed, err := ReadStream(t.Context(), strings.NewReader(transcript), "-", Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*Session{streamed, readText(t, transcript)} {
		if s.Plan.Text != bulk {
			t.Errorf("the plan has %d bytes of %d", len(s.Plan.Text), len(bulk))
		}
		s.Plan = nil
		wantFacts(t, s, "list todo; 1 open A key=1; markers 1+ 2+ 3+")
	}
}

func TestALineOfManyBlocksIsCondensed(t *testing.T) {
	filler := strings.Repeat(`{"type":"text","text":"`+strings.Repeat("x", 200)+`"},`, 20_000)
	message := piMessage("assistant", `"content":[`+filler+`{"type":"text","text":"[DONE:1]"},{"type":"toolCall","name":"bash"}]`)
	if out, err := newCondenser().line(strings.NewReader("{" + message + "}")); err != nil || len(out) > 3*roomyLimit {
		t.Errorf("kept %d bytes (%v)", len(out), err)
	}
	if s := readText(t, piChain(message)); len(s.Markers) != 1 || !s.Activity.Offers("bash") {
		t.Errorf("got %+v", s)
	}
}

func TestCuttingAStringKeepsItValidAndItsMarkersExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\`, `\\\`, `"`, "é", "😀", "\x01", "x", "[DONE:", "[", "]", "1"}
	c := newCondenser()
	for range 60 {
		var text strings.Builder
		for step, size := 100, random.IntN(4*bufferSize); text.Len() < size; {
			text.WriteString(pieces[random.IntN(len(pieces))])
			if random.IntN(20) == 0 {
				step++
				fmt.Fprintf(&text, "[DONE:%d]", step)
			}
		}
		encoded, _ := json.Marshal(text.String())
		c.reset(strings.NewReader(string(encoded[1:])))
		var cut string
		if err := errors.Join(c.string(tightLimit, true), json.Unmarshal(c.out, &cut)); err != nil || !utf8.Valid(c.out) {
			t.Fatalf("%v in %.300s", err, c.out)
		}
		if got, want := plan.Markers(cut), plan.Markers(text.String()); !slices.Equal(got, want) {
			t.Fatalf("found %d markers of %d", len(got), len(want))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range fixtures(f) {
		f.Add(testkit.Read(f, path), uint(400))
	}
	f.Fuzz(func(t *testing.T, content string, split uint) {
		read := func(content string, saved *state) (*state, bool) {
			src := &jsonLines{ctx: t.Context(), data: strings.NewReader(content), size: int64(len(content))}
			if saved != nil && !src.endsLine(saved.Offset) {
				saved = nil
			}
			s, converted, _ := convertAndReplay(src, saved, "")
			return s, converted
		}
		encode := func(s *state) string { return string(checkpoint{State: s}.encode()) }
		fresh, _ := read(content, nil)
		if fresh == nil {
			return
		}
		if saved, converted := read(content[:split%uint(len(content))], nil); saved != nil && !converted {
			if resumed, _ := read(content, saved); encode(resumed) != encode(fresh) {
				t.Fatalf("resumed %s\nfresh %s", encode(resumed), encode(fresh))
			}
		}
		s, err := conclude(fresh, nil, "fuzz", Options{})
		if err != nil || s.ID == "" {
			t.Fatalf("session %+v, error %v", s, err)
		}
		taken := map[int]bool{}
		for _, item := range s.Items {
			if item.Number < 1 || taken[item.Number] || item.Text == "" || !utf8.ValidString(item.Text) || !s.HasList {
				t.Fatalf("bad item in\n%s", describe(s))
			}
			taken[item.Number] = true
		}
	})
}

// FuzzCondense holds the condenser to encoding/json, on values too small to cut.
func FuzzCondense(f *testing.F) {
	for line := range strings.Lines(fixture(f, "pi-rpiv.jsonl") + fixture(f, "codex.jsonl")) {
		f.Add(line)
	}
	c := newCondenser()
	f.Fuzz(func(t *testing.T, line string) {
		got, err := c.line(strings.NewReader(line))
		var want bytes.Buffer
		if len(line) < tightLimit && json.Compact(&want, []byte(line)) == nil {
			if err != nil || string(got) != want.String() {
				t.Fatalf("got %q (%v)", got, err)
			}
		}
	})
}

func FuzzPending(f *testing.F) {
	f.Add(Claude, "TaskUpdate", `{"taskId":"9","addBlockedBy":["10"]}`, `{"success":true}`)
	f.Add(Claude, "TaskCreate", `{"subject":"A"}`, `"Task #12 created"`)
	f.Add(Codex, "update_plan", `"{\"plan\":[{\"step\":\"A\"}]}"`, `"Plan updated"`)
	f.Add(Gemini, "write_todos", `{"todos":[{"description":"A"}]}`, `{}`)
	paths := map[string]string{Claude: "testdata/claude-tasks.jsonl", Codex: "testdata/codex.jsonl"}
	f.Fuzz(func(t *testing.T, format, tool, input, response string) {
		s, err := Read(t.Context(), paths[format], Options{SessionID: "s1", Pending: &Call{format, "p", tool, []byte(input), []byte(response)}})
		if err == nil && s.HasList && len(s.Items) == 0 && !strings.Contains(input+response, "[") {
			t.Fatal("the list was emptied by a call that holds no array")
		}
	})
}
