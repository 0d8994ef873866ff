package opencode_test

import (
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
)

func TestCompactionAndUndoneMessagesHoldNothing(t *testing.T) {
	s := ReadText(t, OpenCodeExport(`,"revert":{"messageID":"m8"}`,
		`{"info":{"id":"m1","role":"user"},"parts":[{"type":"text","text":"work on a.md"},{"type":"text","synthetic":true,"text":"inner.md"}]}`,
		OpenCodeSays("m2", "assistant", `,"time":{"created":1790000000123}`, "[DONE:1]"),
		`{"info":{"id":"m3","role":"user"},"parts":[{"type":"compaction"}]}`,
		OpenCodeSays("m4", "assistant", `,"summary":true`, "[DONE:3]"), OpenCodeSays("m5", "assistant", `,"agent":"compaction"`, "[DONE:4]"),
		OpenCodeSays("m5b", "assistant", `,"summary":true,"error":{"name":"MessageAbortedError"}`, "[DONE:6]"),
		`{"info":{"id":"m6","role":"user"},"parts":[{"type":"text","synthetic":true,"text":"Continue"}]}`,
		OpenCodeSays("m7", "assistant", "", "[DONE:2]"),
		OpenCodeSays("m8", "user", "", "undone.md"), OpenCodeSays("m9", "assistant", "", "[DONE:5]")))
	WantTurns(t, s, "1 turns; a.md@1; [DONE:1]@1; [DONE:2]@1")
	if s.IsSubagent || s.Compactions != 2 || s.Markers[0].At.UnixMilli() != 1790000000123 {
		t.Errorf("got %+v", s)
	}
}

func TestAnUndoCountsWhateverTheOrderOfKeys(t *testing.T) {
	messages := OpenCodeSays("m1", "assistant", "", "[DONE:1]") + "," + OpenCodeSays("m2", "user", "", "more") + "," + OpenCodeSays("m3", "assistant", "", "[DONE:2]")
	WantTurns(t, ReadText(t, "{\n"+`"messages":[`+messages+`],"info":{"id":"ses_1","revert":{"messageID":"m2"}}}`), "0 turns; [DONE:1]@0")
	WantTurns(t, ReadText(t, "{\n"+`"messages":[`+messages+`],"info":{"id":"ses_1"}}`), "1 turns; [DONE:1]@0; [DONE:2]@1")
}

func TestASessionWithAParentIsASubagents(t *testing.T) {
	if !ReadText(t, OpenCodeExport(`,"parentID":"ses_0"`)).IsSubagent {
		t.Error("IsSubagent is false")
	}
}
