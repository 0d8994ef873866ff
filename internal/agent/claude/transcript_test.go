package claude_test

import (
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

func with(fields, line string) string { return "{" + fields + "," + line[1:] }

func TestEdges(t *testing.T) {
	RunCases(t, [][3]string{
		{"TodoWrite with no result yet", ClaudeCall("m", "t", "TodoWrite", `{"todos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"TodoWrite with no call", ClaudeResult("t", `{"newTodos":[{"content":"A"}]}`), "list TodoWrite; 1 open A"},
		{"results out of order", ClaudeCall("m", "t1", "TodoWrite", `{"todos":[]}`) + ClaudeCall("m", "t2", "TodoWrite", `{"todos":[{"content":"A"}]}`) +
			ClaudeResult("t2", "{}") + ClaudeResult("t1", "{}"), "list TodoWrite; 1 open A"},
		{"TaskList shows a subagent's work", ClaudeCall("m", "t", "TaskList", "{}") + ClaudeResult("t", `{"tasks":[{"id":"2","subject":"B","status":"completed"}]}`),
			"list TaskUpdate; 2 done B key=2"},
		{"an empty TaskList", ClaudeCall("m", "t", "TaskList", "{}") + ClaudeResult("t", `{"tasks":[]}`), ""},
		{"awaiting a leader", ClaudeCall("m", "t", "ExitPlanMode", "{}") + ClaudeResult("t", `{"plan":"P","awaitingLeaderApproval":true}`), ""},
		{"approved with clear context", `{"type":"user","planContent":"P","message":{"content":"Implement the following plan:"}}`, `plan text text="P" executing`},
	})
}

func TestOnlyTheUsersWordsBeginTurns(t *testing.T) {
	s := ReadText(t, ClaudeUser("<ide_opened_file>open.md</ide_opened_file>\nwork on a.md")+ClaudeSays("[DONE:1]")+
		`{"type":"system","subtype":"compact_boundary","content":"[DONE:7]"}`+"\n"+
		with(`"isCompactSummary":true`, ClaudeUser("So far: summary.md [DONE:8]"))+
		`{"type":"summary","leafUuid":"u","summary":"[DONE:9]"}`+"\n"+
		with(`"isMeta":true`, ClaudeUser("skill.md"))+with(`"isSidechain":true`, ClaudeUser("child.md"))+
		ClaudeUser("Stop hook feedback:\nsee hook.md")+ClaudeUser("[todo check] check.md")+ClaudeUser("[Request interrupted by user]")+
		ClaudeUser("<task-notification>wrote notes.md</task-notification>")+ClaudeSays("[DONE:2]")+
		ClaudeUser("<command-name>/go</command-name><command-args>b.md</command-args>")+
		with(`"planContent":"P"`, ClaudeUser("Implement the following plan: edit README.md")))
	WantTurns(t, s, "3 turns; a.md@1; b.md@2; [DONE:1]@1; [DONE:2]@1")
}

const stampedReport = `{"type":"assistant","sessionId":"s1","uuid":"u1","timestamp":"2026-03-01T10:00:00.250Z",` +
	`"message":{"id":"msg_1","content":[{"type":"text","text":"Cached. [DONE:1]"}]}}` + "\n"

func TestOnlyACopySharesACopyKey(t *testing.T) {
	original := ReadText(t, stampedReport).Markers[0]
	for name, test := range map[string]struct {
		changes          []string
		hasKey, isShared bool
	}{
		"a fork":          {nil, true, true},
		"a new uuid":      {[]string{"u1", "u2"}, true, true},
		"another id":      {[]string{"msg_1", "msg_2"}, true, false},
		"another time":    {[]string{".250Z", ".251Z"}, true, false},
		"another text":    {[]string{"Cached", "Tested"}, true, false},
		"only a uuid":     {[]string{"msg_1", ""}, true, false},
		"no id of either": {[]string{"msg_1", "", "u1", ""}, false, false},
		"no time":         {[]string{"timestamp", "other"}, false, false},
	} {
		m := ReadText(t, strings.NewReplacer(append(test.changes, "s1", "s2")...).Replace(stampedReport)).Markers[0]
		if m.Key == original.Key || (m.CopyKey != "") != test.hasKey || (m.CopyKey == original.CopyKey) != test.isShared {
			t.Errorf("%s: %+v, the original is %+v", name, m, original)
		}
	}
}

func TestMarkersOfOneMessageDifferInCopyKey(t *testing.T) {
	keys := map[string]bool{}
	text := `Tested. [DONE:1]\nWired. [DONE:2]\nCached.`
	for _, m := range ReadText(t, strings.Replace(stampedReport, "Cached.", text, 1)).Markers {
		keys[m.CopyKey] = true
	}
	if len(keys) != 3 {
		t.Errorf("want 3 keys, got %v", keys)
	}
}

func TestAPendingMarkerGainsACopyKey(t *testing.T) {
	path := Save(t, ClaudeUser("Go"))
	opts := transcript.Options{PendingText: "Cached. [DONE:1]"}
	early := MustRead(t, path, opts)
	testkit.Write(t, path, ClaudeUser("Go")+stampedReport)
	opts.Checkpoint = early.Checkpoint
	for range 2 { // the second read has only the checkpoint
		late := MustRead(t, path, opts)
		if len(late.Markers) != 1 || late.Markers[0].Key != early.Markers[0].Key || early.Markers[0].CopyKey != "" || late.Markers[0].CopyKey == "" {
			t.Fatalf("first %+v, then %+v", early.Markers, late.Markers)
		}
		opts.Checkpoint = late.Checkpoint
	}
}

func TestACommandsExpansionIsPartOfItsPrompt(t *testing.T) {
	command := with(`"uuid":"c"`, ClaudeUser("<command-message>impl</command-message>\n<command-name>/impl</command-name>"))
	meta := func(text string) string { return with(`"isMeta":true`, ClaudeUser(text)) }
	expansion := with(`"parentUuid":"c"`, meta("Work through a.md"))
	for name, test := range map[string][2]string{
		"the expansion":         {command + expansion, "1 turns; a.md@1"},
		"a second meta line":    {command + expansion + meta("b.md"), "1 turns; a.md@1"},
		"after a plain prompt":  {ClaudeUser("Go") + meta("b.md"), "1 turns"},
		"after the model":       {command + ClaudeSays("Yes") + meta("b.md"), "1 turns"},
		"after a local command": {command + ClaudeUser("<local-command-stdout>ok</local-command-stdout>") + meta("b.md"), "1 turns"},
		"another line's child":  {command + with(`"parentUuid":"x"`, meta("b.md")), "1 turns"},
		"the model's skill":     {command + with(`"sourceToolUseID":"t"`, meta("b.md")), "1 turns"},
		"a reminder":            {command + meta("<system-reminder>b.md</system-reminder>"), "1 turns"},
		"a hook's feedback":     {command + meta("Stop hook feedback:\nb.md"), "1 turns"},
	} {
		t.Run(name, func(t *testing.T) { WantTurns(t, ReadText(t, test[0]), test[1]) })
	}

	path := Save(t, command)
	early := MustRead(t, path, transcript.Options{})
	testkit.Write(t, path, command+expansion)
	WantTurns(t, MustRead(t, path, transcript.Options{Checkpoint: early.Checkpoint}), "1 turns; a.md@1")
}

func TestASubagentsTranscriptIsASessionOfItsOwn(t *testing.T) {
	own := func(line string) string { return with(`"isSidechain":true,"agentId":"a1"`, line) }
	lines := own(ClaudeUser("Do a.md")) + own(ClaudeCall("m", "t", "TodoWrite", `{"todos":[{"content":"A"}]}`)) +
		own(ClaudeResult("t", `{"newTodos":[{"content":"A"}]}`)) + own(ClaudeSays("[DONE:1]"))
	s := ReadText(t, lines)
	WantTurns(t, s, "1 turns; a.md@1; [DONE:1]@1")
	if !s.IsSubagent || s.ID != "agent-a1-s1" || s.HasList {
		t.Errorf("%+v", s)
	}

	forked := own(ClaudeCall("m", "t", "Agent", "{}")) +
		own(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"b.md"},{"type":"text","text":"Do a.md"}]}}`+"\n")
	WantTurns(t, ReadText(t, forked), "1 turns; a.md@1")

	parent := ClaudeUser("Go") + ClaudeSays("[DONE:1]")
	key := ReadText(t, parent).Markers[0].Key
	for _, mixed := range []string{lines + parent, parent + lines} {
		s = ReadText(t, mixed)
		WantTurns(t, s, "1 turns; [DONE:1]@1")
		if s.IsSubagent || s.Markers[0].Key != key {
			t.Errorf("%+v", s)
		}
	}
}
