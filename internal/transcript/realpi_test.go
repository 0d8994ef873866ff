package transcript

import (
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func TestRealPiWithRpivTodo(t *testing.T) {
	project := t.TempDir()
	pi := testkit.NewPi(t, project, testkit.NodeModule(t, "@juicesharp/rpiv-todo/index.ts"))
	todo := func(args string) testkit.Response { return testkit.Call("todo", args) }
	list := todo(`{"action":"list"}`)

	// agrees holds a session to the list that rpiv-todo printed last, in lines
	// such as "[in_progress] #2 Migrate (Migrating) ⛓ #1".
	agrees := func(s *Session, run *testkit.PiRun) {
		t.Helper()
		var reported []titled
		for _, result := range run.ToolResults {
			if result.ToolName == "todo" {
				reported = nil
				for line := range strings.Lines(result.Text) {
					words := append(strings.Fields(line), "", "")
					reported = append(reported, titled{words[2], strings.Trim(words[0], "[]")})
				}
			}
		}
		if got := shown(s.Items); !slices.Equal(got, reported) {
			t.Errorf("read %v; rpiv-todo reports %v", got, reported)
		}
	}

	first := pi.Run("plan it",
		todo(`{"action":"create","subject":"Forgotten"}`), todo(`{"action":"clear"}`),
		todo(`{"action":"create","subject":"Schema","description":"Tables"}`),
		todo(`{"action":"create","subject":"Migrate","activeForm":"Migrating","blockedBy":[1]}`),
		todo(`{"action":"create","subject":"Obsolete"}`), todo(`{"action":"delete","id":3}`),
		todo(`{"action":"update","id":1,"status":"completed"}`), todo(`{"action":"update","id":1,"status":"pending"}`),
		list, testkit.Call("bash", `{"command":"echo '[DONE:9]'"}`), testkit.Response{Thinking: "[DONE:8]", Text: "[DONE:1]"})
	s := mustRead(t, first.Session, Options{})
	agrees(s, first)
	wantFacts(t, s, `list todo; 1 done Schema key=1/1 details="Tables"; 2 open Migrate key=2/1 activeForm="Migrating" blockedBy=[1]; 3 dropped Obsolete key=3/1; markers 1`)
	if a := s.Activity; a.Rounds != 10 || a.RoundsSince("todo") != 1 || !a.Offers("todo") || !a.Offers("write") {
		t.Errorf("activity: %+v", a)
	}

	pi.Session = first.Session
	second := pi.Run("go on", todo(`{"action":"update","id":2,"status":"in_progress"}`), list, testkit.Say("started"))
	agrees(mustRead(t, second.Session, Options{Checkpoint: s.Checkpoint}), second)

	pi.Session, pi.Args = "", []string{"--fork", first.Session}
	third := pi.Run("try another way", todo(`{"action":"create","subject":"Alternative"}`), list, testkit.Say("added"))
	fork := mustRead(t, third.Session, Options{})
	agrees(fork, third)
	if fork.ID == s.ID || fork.ParentPath != first.Session || !slices.Equal(fork.Markers, s.Markers) {
		t.Errorf("the fork is\n%sof\n%s", describe(fork), describe(s))
	}

	found, err := FindPiSession(project, project, func(name string) string { return map[string]string{"HOME": pi.Home}[name] })
	if found != third.Session {
		t.Errorf("found %q (%v), want %q", found, err, third.Session)
	}
}
