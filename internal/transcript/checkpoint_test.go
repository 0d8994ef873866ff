package transcript

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
)

// A writer invents the next lines of a transcript. Line n has the id n.
type writer struct {
	header string
	next   func(r *rand.Rand, n int) string
}

func writers() map[string]writer {
	marker := func(r *rand.Rand) string {
		return fmt.Sprintf("[DONE:%d]%s", r.IntN(4), strings.Repeat(" ", r.IntN(40)/39*bufferSize))
	}
	pick := func(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }
	return map[string]writer{
		formatPi: {piHeader, func(r *rand.Rand, n int) string {
			id, parent := fmt.Sprint(n), fmt.Sprint(n-1)
			if r.IntN(8) == 0 {
				id, parent = pick(r, id, id, id, parent), fmt.Sprint(r.IntN(n+2))
			}
			return piEntry(id, parent, pick(r, piUser("go"), piSays(marker(r)), piCalls("todo"), piCalls("bash"), piList("é"+id),
				piCustom("rpiv-todo-state", oneTask(id)), piCustom("plannotator-execute", `{"approvedPlan":"<P>"}`), piCustom("plannotator", `{"phase":"idle"}`),
				piCustom("plan-mode", `{"executing":true,"todos":[{"text":"A"}]}`), piCustom("plan-mode", `{"todos":[]}`),
				piCustom("todosync-tasks", `{"version": 1, "tasks": [], "nextId": `+id+`}`), piMessage("system", `"toolsRemoved":[{"name":"todo"}]`)))
		}},
		Claude: {claudeUser("go"), func(r *rand.Rand, n int) string {
			id, earlier, task := fmt.Sprint(n), fmt.Sprint(n-1-r.IntN(2)), fmt.Sprint(r.IntN(4))
			result := claudeResult(earlier, `{"task":{"id":"`+task+`"},"success":true,"taskId":"`+task+`","plan":"P"}`)
			return pick(r, claudeUser("go"), claudeSays(marker(r)), result, result, result,
				claudeCall(id, id, pick(r, "TaskCreate", "TaskUpdate", "ExitPlanMode"), `{"subject":"`+id+`","status":"completed","addBlocks":["1"]}`),
				claudeCall(earlier, id, pick(r, "TaskCreate", "TodoWrite"), `{"subject":"A","todos":[{"content":"`+id+`"}]}`))
		}},
		Codex: {codexHeader, func(r *rand.Rand, n int) string {
			id := fmt.Sprint(n)
			return pick(r, codexMessage("user", "go"), codexMessage("assistant", marker(r)), codexPlan(id, id), codexUpdated(fmt.Sprint(n-1)), pick(r, "\n", codexRollsBack(r.IntN(3))))
		}},
		Gemini: {geminiHeader, func(r *rand.Rand, n int) string {
			id := fmt.Sprint(n - r.IntN(2))
			rare := pick(r, "\n", "\n", "\n", geminiRewinds(fmt.Sprint(r.IntN(n+1))), geminiSets(geminiWrites("1", "A"), geminiSays(id, "gemini", marker(r))))
			return pick(r, geminiSays(id, "user", "go"), geminiSays(id, "gemini", marker(r)), geminiWrites(id, id), rare)
		}},
	}
}

func TestACheckpointNeverChangesTheResult(t *testing.T) {
	for format, w := range writers() {
		for seed := range uint64(15) {
			r := rand.New(rand.NewPCG(seed, 4))
			path, content, n := save(t, ""), w.header, 0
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
				if len(content) > probes*probeSize {
					content, torn = w.header, ""
				}
				testkit.Write(t, path, content)

				var opts Options
				if format == formatPi && r.IntN(2) == 0 {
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
	padding := piSays(strings.Repeat("x", 2*probes*probeSize))
	session := func(subject string) string { return piChain(padding, piList(subject), padding, padding, padding) }
	later := time.Now().Add(time.Hour)
	for name, change := range map[string]func(path string) error{
		"rewritten in place": func(path string) error {
			testkit.Write(t, path, session("B"))
			return os.Chtimes(path, later, later)
		},
		"replaced by a longer one": func(path string) error { return os.Rename(save(t, session("B")+"\n"), path) },
		"rewritten with its lines moved": func(path string) error {
			return os.WriteFile(path, []byte(strings.Replace(session("B"), `"subject"`, ` "subject"`, 1)), 0o666)
		},
	} {
		path := save(t, session("A"))
		saved := mustRead(t, path, Options{}).Checkpoint
		if err := change(path); err != nil {
			t.Fatal(err)
		}
		if s := mustRead(t, path, Options{Checkpoint: saved}); s.Items[0].Text != "B" {
			t.Errorf("%s: the old list was kept", name)
		}
	}
}

func TestAnExportIsCheckpointedWhole(t *testing.T) {
	path := save(t, fixture(t, "opencode.json"))
	first := mustRead(t, path, Options{})
	if again := mustRead(t, path, Options{Checkpoint: first.Checkpoint}); !reflect.DeepEqual(again, first) {
		t.Errorf("got %+v, want %+v", again, first)
	}
	testkit.Write(t, path, strings.Replace(fixture(t, "opencode.json"), "Test it", "Test it well", 1))
	if s := mustRead(t, path, Options{Checkpoint: first.Checkpoint}); s.Items[2].Text != "Test it well" {
		t.Errorf("after a new export:\n%s", describe(s))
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
	content := piChain(piList("A"), piSays(strings.Repeat("x", 20*bufferSize)))
	var s *state
	for i, more := range []string{"", "", piEntry("e3", "e2", piUser("go"))} {
		data := &countingReader{ReaderAt: strings.NewReader(content + more)}
		var err error
		s, _, err = convertAndReplay(&jsonLines{ctx: t.Context(), data: data, size: int64(len(content + more))}, s, "")
		if err != nil || i > 0 && data.bytes > 3*bufferSize {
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
			var s *state
			for _, more := range []string{"", w.turn(turns, "output")} {
				content.WriteString(more)
				data := &countingReader{ReaderAt: strings.NewReader(content.String())}
				var err error
				if s, _, err = convertAndReplay(&jsonLines{ctx: t.Context(), data: data, size: int64(content.Len())}, s, ""); err != nil {
					t.Fatal(err)
				}
				read = data.bytes
			}
			return read, len(checkpoint{State: s}.encode())
		}
		smallRead, smallSize := cost(1001)
		if read, size := cost(5001); read > smallRead*11/10 || size > smallSize*11/10 {
			t.Errorf("%s: read %d bytes and saved %d, against %d and %d for a fifth of the turns", format, read, size, smallRead, smallSize)
		}
	}
}
