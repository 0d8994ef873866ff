package transcript_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/transcript"
)

// A turnWriter writes turn n of a busy session: a prompt, a command and its
// output, a list and a marker.
type turnWriter struct {
	header string
	turn   func(n int, output string) string
}

func turnWriters() map[string]turnWriter {
	marker := func(n int) string { return fmt.Sprintf("[DONE:%d]", n%20+1) }
	return map[string]turnWriter{
		"pi": {PiHeader + PiEntry("0", "", PiUser("go")), func(n int, output string) (turn string) {
			result := PiMessage("toolResult", `"toolName":"bash","content":[{"type":"text","text":"`+output+`"}]`)
			for i, fields := range []string{PiUser("go"), PiCalls("bash", "todo"), result, PiList("A"), PiSays(marker(n))} {
				turn += PiEntry(fmt.Sprint(5*n+i+1), fmt.Sprint(5*n+i), fields)
			}
			return turn
		}},
		"claude": {"", func(n int, output string) string {
			id := fmt.Sprint(n)
			return ClaudeUser("go") + ClaudeCall(id, "b"+id, "Bash", "{}") + ClaudeResult("b"+id, `{"stdout":"`+output+`"}`) +
				ClaudeCall(id, id, "TodoWrite", `{"todos":[{"content":"A"}]}`) + ClaudeResult(id, "{}") + ClaudeSays(marker(n))
		}},
		"codex": {CodexHeader, func(n int, output string) string {
			id := fmt.Sprint(n)
			return CodexMessage("user", "go") + CodexItem(`"type":"function_call_output","output":"`+output+`"`) +
				CodexPlan(id, "A") + CodexUpdated(id) + CodexMessage("assistant", marker(n))
		}},
		"gemini": {GeminiHeader, func(n int, output string) string {
			id := fmt.Sprint(n)
			return GeminiSays("u"+id, "user", "go") + `{"id":"i` + id + `","type":"info","content":"` + output + "\"}\n" +
				GeminiWrites("w"+id, "A") + GeminiSays(id, "gemini", marker(n))
		}},
	}
}

// BenchmarkRead reads transcripts of 2 and 200 MB: afresh, unchanged since the
// checkpoint, and with a turn appended since.
func BenchmarkRead(b *testing.B) {
	for _, size := range []struct {
		name, format string
		bytes, line  int
	}{
		{"2MB", "pi", 2e6, 0}, {"200MB", "pi", 200e6, 0}, {"200MB-in-4-lines", "pi", 200e6, 50e6},
		{"2MB", "claude", 2e6, 0}, {"200MB", "claude", 200e6, 0},
		{"2MB", "codex", 2e6, 0}, {"200MB", "codex", 200e6, 0},
		{"2MB", "gemini", 2e6, 0}, {"200MB", "gemini", 200e6, 0},
	} {
		b.Run(size.format+"/"+size.name, func(b *testing.B) {
			w := turnWriters()[size.format]
			path := Save(b, w.header)
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			const line = `a \"line\" of a command's output, as JSON holds it\n`
			turns, written := 0, 0
			add := func(output string) {
				n, err := file.WriteString(w.turn(turns, output))
				if turns, written = turns+1, written+n; err != nil {
					b.Fatal(err)
				}
			}
			for output := strings.Repeat(line, size.line/len(line)); written < size.bytes; {
				add(output)
			}
			var saved []byte
			read := func(b *testing.B, checkpoint []byte) []byte {
				opts := transcript.Options{Checkpoint: checkpoint}
				if size.format == "pi" {
					opts.Leaf = fmt.Sprint(5 * turns)
				}
				s := MustRead(b, path, opts)
				if len(s.Items) != 1 {
					b.Fatal(Describe(s))
				}
				return s.Checkpoint
			}
			b.Run("fresh", func(b *testing.B) {
				for b.Loop() {
					saved = read(b, nil)
				}
				b.ReportMetric(float64(len(saved)), "checkpoint-B")
				reportPeakMemory(b, path)
			})
			saved = read(b, saved)
			b.Run("unchanged", func(b *testing.B) {
				for b.Loop() {
					read(b, saved)
				}
			})
			add(line)
			b.Run("appended", func(b *testing.B) {
				for b.Loop() {
					read(b, saved)
				}
			})
		})
	}
}

const readOnlyVariable = "TODOSYNC_TEST_READ_ONLY"

// reportPeakMemory reads path in a process of its own, where Linux tells its peak.
func reportPeakMemory(b *testing.B, path string) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), readOnlyVariable+"="+path)
	status, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	var kibibytes float64
	if _, peak, ok := strings.Cut(string(status), "VmHWM:"); ok {
		_, _ = fmt.Sscan(peak, &kibibytes)
		b.ReportMetric(kibibytes/1024, "peak-MiB")
	}
}

func TestMain(m *testing.M) {
	path := os.Getenv(readOnlyVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	if _, err := Read(context.Background(), path, transcript.Options{}); err != nil {
		panic(err)
	}
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Printf("%s", status)
}
