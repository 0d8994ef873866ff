package outline

import (
	"fmt"
	"testing"
)

func TestCutLabel(t *testing.T) {
	for title, want := range map[string]string{
		"1. A": " [1] A", "**2)** A": " [2] A", "🔧 1.2 A": " [1 2] A", "2b. A": " [2 2] A", "B. A": " [2] A", "IV. A": " [4] A", "3 Router": " [3] Router",
		"1️⃣ A": " [1] A", "② A": " [2] A", "十二、甲": " [12] 甲", "第3步：甲": "step [3] 甲", "步骤二：甲": "步骤 [2] 甲",
		"Step 1 — A": "step [1] A", "Phase B": "phase [2] ", "Étape 2 : A": "étape [2] A", "Work package 3: A": "package [3] A", "Fix #2: A": "fix [2] A",
		"3 retries": "", "2FA setup": "", "2026-01-02: A": "", "A cache": "", "Use HTTP 2 here": "", "I/O layer": "", "`1.go`": "", "": "",
	} {
		got := ""
		if l, rest := cutLabel(title); l.number != nil {
			got = fmt.Sprint(l.word, " ", l.number, " ", rest)
		}
		if got != want {
			t.Errorf("cutLabel(%q) = %q, want %q", title, got, want)
		}
	}
}
