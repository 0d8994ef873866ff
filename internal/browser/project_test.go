//go:build unix

package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/testkit"
)

// A project is a git repository in which the built binary runs.
type project struct {
	*testkit.Project
	t testing.TB
}

func newEmptyProject(t testing.TB) *project {
	t.Helper()
	if test, isTest := t.(*testing.T); isTest {
		test.Parallel()
	}
	needChromium(t)
	p := &project{testkit.NewProject(t), t}
	p.Run("git", "init", "-qb", "main")
	return p
}

// newProject returns a project in which PLAN.md is mirrored and current.
func newProject(t testing.TB, plan string) *project {
	t.Helper()
	p := newEmptyProject(t)
	p.write("PLAN.md", plan)
	p.sh("todosync init && todosync use PLAN.md && git add PLAN.md && git commit -qm Plan")
	return p
}

func (p *project) sh(script string) {
	p.t.Helper()
	p.Run("sh", "-ec", script)
}

func (p *project) write(name, content string) { testkit.Write(p.t, p.Path(name), content) }

func (p *project) replace(name, old, replacement string) {
	p.t.Helper()
	content := testkit.Read(p.t, p.Path(name))
	if !strings.Contains(content, old) {
		p.t.Fatalf("%s lacks %q:\n%s", name, old, content)
	}
	p.write(name, strings.Replace(content, old, replacement, 1))
}

// steps returns a plan of count steps, of which the first done are ticked.
func steps(subject string, done, count int) string {
	var plan strings.Builder
	for n := 1; n <= count; n++ {
		box := " "
		if n <= done {
			box = "x"
		}
		fmt.Fprintf(&plan, "- [%s] Build part %d of %s\n", box, n, subject)
	}
	return plan.String()
}

// tallSteps is a plan whose items have sub-steps, which shows any guess at the height of those out of view.
func tallSteps(count int) string {
	return strings.ReplaceAll(steps("it", 0, count), "\n", "\n  - [ ] Draft\n  - [ ] Review\n  - [ ] Merge\n")
}

func toJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

type task struct {
	Content    string `json:"content"`
	ActiveForm string `json:"activeForm"`
	Status     string `json:"status"`
}

// claudeWrites has Claude Code's session s1 write its list.
func (p *project) claudeWrites(tasks ...task) {
	p.t.Helper()
	id, list := fmt.Sprint("call", len(p.transcript())), toJSON(tasks)
	p.claudeHook(
		agenttest.ClaudeCall(id, id, "TodoWrite", `{"todos":`+list+`}`)+agenttest.ClaudeResult(id, `{"newTodos":`+list+`}`),
		map[string]any{"hook_event_name": "PostToolUse", "tool_name": "TodoWrite", "tool_input": map[string]any{"todos": tasks}, "tool_response": map[string]any{}})
}

// claudeSays ends a turn of the session s1.
func (p *project) claudeSays(words string) {
	p.t.Helper()
	p.claudeHook(agenttest.ClaudeSays(words), map[string]any{"hook_event_name": "Stop", "last_assistant_message": words})
}

func (p *project) transcriptPath() string { return filepath.Join(p.Home, "s1.jsonl") }

func (p *project) transcript() string {
	content, _ := os.ReadFile(p.transcriptPath())
	return string(content)
}

func (p *project) claudeHook(lines string, event map[string]any) {
	p.t.Helper()
	testkit.Write(p.t, p.transcriptPath(), p.transcript()+agenttest.ClaudeUser("Go on")+lines)
	event["session_id"], event["cwd"], event["transcript_path"] = "s1", p.Dir, p.transcriptPath()
	cmd := p.Command("todosync", "hook", "claude")
	cmd.Stdin = strings.NewReader(toJSON(event))
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("the hook failed: %v\n%s", err, out)
	}
}

// A server is a running "todosync serve".
type server struct {
	*exec.Cmd
	url string
}

func (p *project) serve(args ...string) *server {
	p.t.Helper()
	s := &server{Cmd: p.Command("todosync", append([]string{"serve", "--quiet"}, args...)...)}
	s.Stderr = os.Stderr
	stdout, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(s.stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		p.t.Fatalf("serve printed no address: %v", err)
	}
	s.url = strings.TrimSpace(line)
	return s
}

func (s *server) stop() {
	_ = s.Process.Signal(syscall.SIGTERM) // it may have been stopped before
	_ = s.Wait()
}

// open serves the project, and opens the address with a fragment.
func (p *project) open(fragment string) *tab {
	p.t.Helper()
	return openTab(p.t, p.serve().url, fragment)
}
