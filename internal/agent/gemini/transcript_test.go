package gemini_test

import (
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
)

func TestEdges(t *testing.T) {
	RunCases(t, [][3]string{
		{"Gemini rewinds to an unknown id", GeminiHeader + GeminiWrites("m1", "A") + GeminiRewinds("m9"), ""},
		{"Gemini rewinds into a restored history", GeminiHeader + GeminiSets(GeminiWrites("m1", "A"), GeminiWrites("m2", "B")) + GeminiWrites("m3", "C") + GeminiRewinds("m2"),
			"list write_todos; 1 open A"},
	})
}

func TestCompressionAddsNoMarkerMentionOrTurn(t *testing.T) {
	const setID, acknowledgement = `{"$set":{"sessionId":"s1"}}` + "\n", "Got it. Thanks for the additional context!"
	before := GeminiHeader + GeminiSays("m0", "user", "<session_context>tree.md</session_context>") +
		GeminiSays("m1", "user", "work on a.md<hook_context>hook.md</hook_context>") + GeminiWrites("m2", "A") + GeminiSays("m3", "gemini", "[DONE:1]")
	copies := GeminiSays("c3", "user", "work on a.md") + GeminiCopy("c4", "[DONE:1]") + GeminiSays("c5", "user", "and copy.md") +
		`{"$patch":{"removeIds":["m0","m1","m2","m3"]}}` + "\n"
	after := GeminiSays("m4", "user", "now @b.md\n--- Content from referenced files ---\nsee inner.md") + GeminiSays("m5", "gemini", "[DONE:2]")
	for name, compression := range map[string]string{
		"as it is written":        setID + GeminiSays("c1", "user", "<state_snapshot>summary.md [DONE:3]</state_snapshot>") + GeminiCopy("c2", acknowledgement) + copies,
		"a plain summary":         GeminiSays("c1", "user", "summary.md") + GeminiSays("c2", "gemini", acknowledgement) + copies,
		"another acknowledgement": setID + GeminiSays("c1", "user", "summary.md") + GeminiCopy("c2", "Understood.") + copies,
		"only a resume":           setID,
	} {
		t.Run(name, func(t *testing.T) {
			s := ReadText(t, before+compression+after)
			WantTurns(t, s, "2 turns; a.md@1; b.md@2; [DONE:1]@1; [DONE:2]@2")
			if want := min(1, len(compression)-len(setID)); s.Compactions != want {
				t.Errorf("%d compactions, want %d", s.Compactions, want)
			}
			if original := ReadText(t, before).Markers[0]; s.Markers[0].Key != original.Key || len(s.Items) != 1 {
				t.Errorf("the key or the list has changed:\n%s", Describe(s))
			}
		})
	}
}

func TestAMessageThatIsWrittenAgainAsPartsIsNoCopy(t *testing.T) {
	WantFacts(t, ReadText(t, GeminiHeader+GeminiSays("m1", "gemini", "")+GeminiCopy("m1", "[DONE:1]")), "markers 1")
}
