package agent_test

import (
	"fmt"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/transcript"
)

// A ledger written by an earlier version holds these keys. If one changes, its
// marker is applied again after an upgrade. That version computed them.
func TestStoredKeysStayTheSame(t *testing.T) {
	const promise, newForms, report = "I will write [DONE:1] later.", "[DONE:1,2] [DONE:1 ] [DONE:auth:1]", "I will write [DONE:1] now.\n\n[done: 01] [DONE:2]"
	sigrun := func(id int, text string) string {
		return fmt.Sprintf(`{"kind":"pi.assistant","id":%d,"conversationId":1,"model":[{"role":"assistant","content":%q}]}`+"\n", id, text)
	}
	codexTurn := CodexMessage("user", "go") + CodexMessage("assistant", promise)
	tests := []struct {
		name, content, pending string
		want                   string // the keys of the newest reports of steps 1 and 2, and of the approval
	}{
		{"pi", PiChain(PiSays(promise), `"timestamp":"2026-01-02T03:04:05.678Z",`+PiCustom("plannotator-execute", `{"lastSubmittedPath":"P.md"}`),
			PiSays(newForms), PiSays(report), PiResult("plannotator_mark_done", `{"step":2,"completed":true}`)), "", "e55dc60c60cae713aa97 cc915f6168b8c92554f7 a3d1721f02b5f8a0b576"},
		{"pi's plan-mode", PiChain(PiCustom("plan-mode", `{"executing":true,"todos":[{"text":"A"}]}`), PiSays(report)), "", "ea2fc0e53fe19d10ab05 ccf444636e7ce715f55c fea890cbb4adc0da00d0"},
		{"sigrun", sigrun(1, promise) + sigrun(2, report), "", "bd7e88efc6170188ce4b 8a56d18832e1dfdabf49"},
		{"Claude Code", ClaudeUser("go") + ClaudeSays(promise) + ClaudeCall("m", "t", "ExitPlanMode", "{}") + ClaudeResult("t", `{"plan":"P"}`) +
			ClaudeSays(newForms) + ClaudeSays(report), "", "9d2b362df4040e4f30c9 dd86e2a6bda86457a85b 9232071b8ad2a15d8b46"},
		{"Claude Code's payload", `{"type":"user","sessionId":"s1","planContent":"P","message":{"content":"go"}}` + "\n" + ClaudeSays(promise) + ClaudeUser("go"),
			report, "9d2b362df4040e4f30c9 dd86e2a6bda86457a85b f0378e58b68b2bc384df"},
		{"Codex", CodexHeader + codexTurn + codexTurn + CodexRollsBack(1) + CodexSummary("[DONE:2]") + CodexMessage("assistant", newForms) +
			CodexMessage("assistant", report), "", "54c783aaf5db5c6b2acc ee214ada2ecdd180d959"},
		{"Codex's notify", "", report, "086afe4a7620f13db78a fe2472c1270f36e98a48"},
		{"codex exec", `{"type":"thread.started","thread_id":"s1"}` + "\n" + `{"type":"turn.started"}` + "\n" +
			fmt.Sprintf(`{"type":"item.completed","item":{"id":"item_0","type":"agent_message","text":%q}}`, report), "", "58990daaf3155dea3eb2 144cb1a936b3ee1c99c9"},
		{"Gemini CLI", GeminiHeader + GeminiSets(GeminiSays("m1", "gemini", promise)) + GeminiCopy("c1", "[DONE:1] [DONE:2]") +
			GeminiSays("m2", "gemini", newForms) + GeminiSays("m3", "gemini", report), "", "9232534b0bc023590048 2167bde3a8c3149a9d59"},
		{"OpenCode", OpenCodeExport("", OpenCodeSays("m1", "assistant", "", promise), OpenCodeSays("m2", "assistant", "", report)), "", "69595982bbfea768eed7 ea47798c03c83015185d"},
	}
	for _, test := range tests {
		path := ""
		if test.content != "" {
			path = Save(t, test.content)
		}
		s := MustRead(t, path, transcript.Options{SessionID: "s1", PendingText: test.pending, TurnID: "turn-1"})
		newest := map[string]string{}
		for _, m := range s.Markers {
			if m.NoReport == "" {
				newest[m.Spelling()] = m.Key
			}
		}
		got := newest["1"] + " " + newest["2"]
		if s.Plan != nil {
			got += " " + s.Plan.Key
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
