package marker

import (
	"os"
	"strings"
	"testing"
)

func TestReports(t *testing.T) {
	table, err := os.ReadFile("testdata/reports.txt")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(table)) {
		want, message, _ := strings.Cut(strings.TrimSpace(row), " ")
		if want == "" || want == "#" {
			continue
		}
		markers, got := Find(strings.ReplaceAll(message, "⏎", "\n")), ""
		for _, m := range markers {
			if m.NoReport == "" {
				got += "R"
			} else {
				got += "N"
			}
		}
		want, isKnownFault := strings.CutPrefix(want, "!")
		switch {
		case got != want && !isKnownFault:
			t.Errorf("%s: got %s, want %s\n%+v", message, got, want, markers)
		case got == want && isKnownFault:
			t.Errorf("%s: is right now, so remove its \"!\"", message)
		}
	}
}
