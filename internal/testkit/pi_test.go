package testkit

import (
	"strings"
	"testing"
)

func TestPiPlaysTheScriptAndContinuesASession(t *testing.T) {
	pi := NewPi(t, t.TempDir())
	pi.Env = []string{"GREETING=hello"}
	first := pi.Run("go", Call("bash", `{"command": "echo $GREETING"}`), Say("finished"))
	if first.Stdout != "finished\n" || len(first.Requests) != 2 {
		t.Fatalf("stdout %q after %d requests; stderr %q", first.Stdout, len(first.Requests), first.Stderr)
	}
	if len(first.ToolResults) != 1 || strings.TrimSpace(first.ToolResults[0].Text) != "hello" {
		t.Fatalf("tool results: %+v", first.ToolResults)
	}

	pi.Session = first.Session
	second := pi.Start([]string{"-p", "again"})()
	if second.ExitCode != 1 || second.Session != first.Session || len(second.Requests) != 1 {
		t.Fatalf("with no response left: %+v", second)
	}
	var prompts []string
	for _, message := range second.Requests[0].Messages {
		if message.Role == "user" {
			prompts = append(prompts, message.Text)
		}
	}
	if got := strings.Join(prompts, " "); got != "go again" {
		t.Errorf("the model saw the prompts %q", got)
	}
}
