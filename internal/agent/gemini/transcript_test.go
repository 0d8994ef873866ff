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
