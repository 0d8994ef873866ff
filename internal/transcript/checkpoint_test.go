package transcript_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/agent"
	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

// A writer invents the next lines of a transcript. Line n has the id n.
type writer struct {
	header string
	next   func(r *rand.Rand, n int) string
}

func writers() map[string]writer {
	pick := func(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }
	marker := func(r *rand.Rand) string {
		return fmt.Sprintf("%s [DONE:%d]%s", pick(r, "", "Cache", "I will write", "[DONE:1-2]"), r.IntN(4), strings.Repeat(" ", r.IntN(40)/39*transcript.BufferSize))
	}
	return map[string]writer{
		"pi": {PiHeader, func(r *rand.Rand, n int) string {
			id, parent := fmt.Sprint(n), fmt.Sprint(n-1)
			if r.IntN(8) == 0 {
				id, parent = pick(r, id, id, id, parent), fmt.Sprint(r.IntN(n+2))
			}
			return PiEntry(id, parent, pick(r, PiUser(id+".md"), PiSays(marker(r)), PiCalls("todo"), PiCalls("bash"), PiList("é"+id),
				PiCustom("rpiv-todo-state", OneTask(id)), PiCustom("plannotator-execute", `{"approvedPlan":"<P>"}`), PiCustom("plannotator", `{"phase":"idle"}`),
				PiCustom("plan-mode", `{"executing":true,"todos":[{"text":"A"}]}`), PiCustom("plan-mode", `{"todos":[]}`),
				PiCustom("todosync-tasks", `{"version": 1, "tasks": [], "nextId": `+id+`}`), PiMessage("system", `"toolsRemoved":[{"name":"todo"}]`)))
		}},
		"claude": {ClaudeUser("go"), func(r *rand.Rand, n int) string {
			id, earlier, task := fmt.Sprint(n), fmt.Sprint(n-1-r.IntN(2)), fmt.Sprint(r.IntN(4))
			result := ClaudeResult(earlier, `{"task":{"id":"`+task+`"},"success":true,"taskId":"`+task+`","plan":"P"}`)
			return pick(r, ClaudeUser("go"), ClaudeSays(marker(r)), result, result, result,
				ClaudeCall(id, id, pick(r, "TaskCreate", "TaskUpdate", "ExitPlanMode"), `{"subject":"`+id+`","status":"completed","addBlocks":["1"]}`),
				ClaudeCall(earlier, id, pick(r, "TaskCreate", "TodoWrite"), `{"subject":"A","todos":[{"content":"`+id+`"}]}`))
		}},
		"codex": {CodexHeader, func(r *rand.Rand, n int) string {
			id := fmt.Sprint(n)
			return pick(r, CodexMessage("user", id+".md"), CodexItem(`"type":"user_message"`), CodexMessage("assistant", marker(r)), CodexPlan(id, id), CodexUpdated(fmt.Sprint(n-1)), pick(r, "\n", CodexRollsBack(r.IntN(3))))
		}},
		"gemini": {GeminiHeader, func(r *rand.Rand, n int) string {
			id := fmt.Sprint(n - r.IntN(2))
			rare := pick(r, `{"$set":{"sessionId":"s1"}}`+"\n", GeminiCopy(id, marker(r)), GeminiCopy(id, marker(r)), GeminiRewinds(fmt.Sprint(r.IntN(n+1))), GeminiSets(GeminiWrites("1", "A"), GeminiSays(id, "gemini", marker(r))))
			return pick(r, GeminiSays(id, "user", "go"), GeminiSays(id, "gemini", marker(r)), GeminiWrites(id, id), rare)
		}},
	}
}

func TestACheckpointNeverChangesTheResult(t *testing.T) {
	for format, w := range writers() {
		for seed := range uint64(15) {
			r := rand.New(rand.NewPCG(seed, 4))
			path, content, n := Save(t, ""), w.header, 0
			var torn string // the rest of a line that is half written
			var checkpoints [][]byte
			for step := range 40 {
				switch r.IntN(14) {
				case 0: // truncated
					content, torn = content[:len(content)-r.IntN(len(content)/2+1)], "\n"
				case 1: // rewritten in place, at the same length
					content = strings.Replace(content, "[DONE:1]", "[DONE:7]", 1)
				case 2: // replaced
					content, torn = strings.Replace(content, "[DONE:2]", "[DONE:8]", 1)+torn+w.next(r, n), ""
					if err := os.Remove(path); err != nil {
						t.Fatal(err)
					}
				case 3: // a damaged line
					content, torn = content+torn+"{damaged\n", ""
				case 4: // caught in the middle of a line, or just before its end
					n++
					line := w.next(r, n)
					cut := max(r.IntN(len(line)), r.IntN(2)*(len(line)-1))
					content, torn = content+torn+line[:cut], line[cut:]
				default:
					for content, torn = content+torn, ""; r.IntN(3) > 0; {
						n++
						content += w.next(r, n)
					}
				}
				if len(content) > transcript.Probes*transcript.ProbeSize {
					content, torn = w.header, ""
				}
				testkit.Write(t, path, content)

				var opts transcript.Options
				if format == "pi" && r.IntN(2) == 0 {
					opts.Leaf = fmt.Sprint(n - r.IntN(2)*r.IntN(n+1))
				}
				fresh, freshErr := Read(t.Context(), path, opts)
				if len(checkpoints) > 0 {
					opts.Checkpoint = []byte(string(checkpoints[len(checkpoints)-1-r.IntN(5)/4*r.IntN(len(checkpoints))]))
					if r.IntN(10) == 0 {
						opts.Checkpoint[r.IntN(len(opts.Checkpoint))] ^= 1
					}
				}
				resumed, err := Read(t.Context(), path, opts)
				if fmt.Sprint(err) != fmt.Sprint(freshErr) || !reflect.DeepEqual(resumed, fresh) {
					t.Fatalf("%s, seed %d, step %d:\nresumed %+v (%v)\nfresh   %+v (%v)", format, seed, step, resumed, err, fresh, freshErr)
				}
				if err == nil {
					checkpoints = append(checkpoints, resumed.Checkpoint)
				}
			}
		}
	}
}

func TestALargeFileThatWasChangedIsReadAfresh(t *testing.T) {
	padding := PiSays(strings.Repeat("x", 2*transcript.Probes*transcript.ProbeSize))
	session := func(subject string) string { return PiChain(padding, PiList(subject), padding, padding, padding) }
	later := time.Now().Add(time.Hour)
	for name, change := range map[string]func(path string) error{
		"rewritten in place": func(path string) error {
			testkit.Write(t, path, session("B"))
			return os.Chtimes(path, later, later)
		},
		"replaced by a longer one": func(path string) error { return os.Rename(Save(t, session("B")+"\n"), path) },
		"rewritten with its lines moved": func(path string) error {
			return os.WriteFile(path, []byte(strings.Replace(session("B"), `"subject"`, ` "subject"`, 1)), 0o666)
		},
	} {
		path := Save(t, session("A"))
		saved := MustRead(t, path, transcript.Options{}).Checkpoint
		if err := change(path); err != nil {
			t.Fatal(err)
		}
		if s := MustRead(t, path, transcript.Options{Checkpoint: saved}); s.Items[0].Text != "B" {
			t.Errorf("%s: the old list was kept", name)
		}
	}
}

func TestAnExportIsCheckpointedWhole(t *testing.T) {
	path := Save(t, Fixture(t, "opencode.json"))
	first := MustRead(t, path, transcript.Options{})
	if again := MustRead(t, path, transcript.Options{Checkpoint: first.Checkpoint}); !reflect.DeepEqual(again, first) {
		t.Errorf("got %+v, want %+v", again, first)
	}
	testkit.Write(t, path, strings.Replace(Fixture(t, "opencode.json"), "Test it", "Test it well", 1))
	if s := MustRead(t, path, transcript.Options{Checkpoint: first.Checkpoint}); s.Items[2].Text != "Test it well" {
		t.Errorf("after a new export:\n%s", Describe(s))
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.bytes += len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func TestResumingDoesNotReadAHugeLastEntryAgain(t *testing.T) {
	content := PiChain(PiList("A"), PiSays(strings.Repeat("x", 20*transcript.BufferSize)))
	var s *transcript.State
	for i, more := range []string{"", "", PiEntry("e3", "e2", PiUser("go"))} {
		data := &countingReader{ReaderAt: strings.NewReader(content + more)}
		var err error
		s, _, err = transcript.Replay(t.Context(), data, int64(len(content+more)), s, agent.Formats())
		if err != nil || i > 0 && data.bytes > 3*transcript.BufferSize {
			t.Fatalf("read %d took %d bytes (%v)", i, data.bytes, err)
		}
	}
}

func TestResumingCostsTheSameAtAnySize(t *testing.T) {
	for format, w := range turnWriters() {
		cost := func(turns int) (read, checkpointSize int) {
			var content strings.Builder
			content.WriteString(w.header)
			for n := range turns {
				content.WriteString(w.turn(n, "output"))
			}
			var s *transcript.State
			for _, more := range []string{"", w.turn(turns, "output")} {
				content.WriteString(more)
				data := &countingReader{ReaderAt: strings.NewReader(content.String())}
				var err error
				if s, _, err = transcript.Replay(t.Context(), data, int64(content.Len()), s, agent.Formats()); err != nil {
					t.Fatal(err)
				}
				read = data.bytes
			}
			return read, len(transcript.Encode(s))
		}
		smallRead, smallSize := cost(1001)
		if read, size := cost(5001); read > smallRead*11/10 || size > smallSize*11/10 {
			t.Errorf("%s: read %d bytes and saved %d, against %d and %d for a fifth of the turns", format, read, size, smallRead, smallSize)
		}
	}
}
