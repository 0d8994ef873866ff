package sigrun_test

import (
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
)

func TestEdges(t *testing.T) {
	RunCases(t, [][3]string{
		{"sigrun after a reset", Fixture(t, "sigrun.jsonl") + `{"kind":"pi.reset","id":11,"conversationId":1}`, "list todo"},
		{"sigrun, an id reused after clear", SigrunResult(OneTask("A")) + SigrunResult(`{"tasks":[],"nextId":1}`) + SigrunResult(OneTask("B")), "list todo; 1 open B key=1/1"},
		{"sigrun, a reset and never a list", `{"kind":"pi.reset","id":1,"conversationId":1}`, ""},
	})
}
