package pi_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

func TestRealPiWithRpivTodo(t *testing.T) {
	project := t.TempDir()
	rig := testkit.NewPi(t, project, testkit.NodeModule(t, "@juicesharp/rpiv-todo/index.ts"))
	todo := func(args string) testkit.Response { return testkit.Call("todo", args) }
	list := todo(`{"action":"list"}`)

	// agrees holds a session to the list that rpiv-todo printed last, in lines
	// such as "[in_progress] #2 Migrate (Migrating) ⛓ #1".
	agrees := func(s *transcript.Session, run *testkit.PiRun) {
		t.Helper()
		var reported []Titled
		for _, result := range run.ToolResults {
			if result.ToolName == "todo" {
				reported = nil
				for line := range strings.Lines(result.Text) {
					words := append(strings.Fields(line), "", "")
					reported = append(reported, Titled{Title: words[2], Status: strings.Trim(words[0], "[]")})
				}
			}
		}
		if got := Shown(s.Items); !slices.Equal(got, reported) {
			t.Errorf("read %v; rpiv-todo reports %v", got, reported)
		}
	}

	first := rig.Run("plan it",
		todo(`{"action":"create","subject":"Forgotten"}`), todo(`{"action":"clear"}`),
		todo(`{"action":"create","subject":"Schema","description":"Tables"}`),
		todo(`{"action":"create","subject":"Migrate","activeForm":"Migrating","blockedBy":[1]}`),
		todo(`{"action":"create","subject":"Obsolete"}`), todo(`{"action":"delete","id":3}`),
		todo(`{"action":"update","id":1,"status":"completed"}`), todo(`{"action":"update","id":1,"status":"pending"}`),
		list, testkit.Call("bash", `{"command":"echo '[DONE:9]'"}`), testkit.Response{Thinking: "[DONE:8]", Text: "[DONE:1]"})
	s := MustRead(t, first.Session, transcript.Options{})
	agrees(s, first)
	WantFacts(t, s, `list todo; 1 done Schema key=1/1 details="Tables"; 2 open Migrate key=2/1 activeForm="Migrating" blockedBy=[1]; 3 dropped Obsolete key=3/1; markers 1`)
	if a := s.Activity; a.Rounds != 10 || a.RoundsSince("todo") != 1 || !a.Offers("todo") || !a.Offers("write") {
		t.Errorf("activity: %+v", a)
	}

	rig.Session = first.Session
	second := rig.Run("go on", todo(`{"action":"update","id":2,"status":"in_progress"}`), list, testkit.Say("started"))
	agrees(MustRead(t, second.Session, transcript.Options{Checkpoint: s.Checkpoint}), second)

	rig.Session, rig.Args = "", []string{"--fork", first.Session}
	third := rig.Run("try another way", todo(`{"action":"create","subject":"Alternative"}`), list, testkit.Say("added"))
	fork := MustRead(t, third.Session, transcript.Options{})
	agrees(fork, third)
	if fork.ID == s.ID || fork.ParentPath != first.Session || !reflect.DeepEqual(fork.Markers, s.Markers) {
		t.Errorf("the fork is\n%sof\n%s", Describe(fork), Describe(s))
	}

	found, err := pi.FindSession(project, project, func(name string) string { return map[string]string{"HOME": rig.Home}[name] })
	if found != third.Session {
		t.Errorf("found %q (%v), want %q", found, err, third.Session)
	}
}
