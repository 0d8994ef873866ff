package marker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestReports reads testdata/reports*.txt. Each line is a verdict and a message,
// in which "⏎" is a line break. The verdict has a letter for each marker: R for a
// report and N for none. A "!" before it says that the rules are known to differ.
func TestReports(t *testing.T) {
	files, err := filepath.Glob("testdata/reports*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no tables: %v", err)
	}
	for _, file := range files {
		table, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		total, wrong := map[byte]int{}, map[byte]int{}
		for row := range strings.Lines(string(table)) {
			want, message, _ := strings.Cut(strings.TrimRight(row, "\r\n"), " ")
			if want == "" || want == "#" {
				continue
			}
			want, isKnownFault := strings.CutPrefix(want, "!")
			text := strings.ReplaceAll(message, "⏎", "\n")
			markers, got := Find(text), ""
			for _, m := range markers {
				got += map[bool]string{true: "R", false: "N"}[m.NoReport == ""]
			}
			if (got == want) == isKnownFault {
				t.Errorf("%s: got %s, want %s (known fault: %v)\n%+v", message, got, want, isKnownFault, markers)
			}
			for i := range len(want) {
				if total[want[i]]++; i >= len(got) || got[i] != want[i] {
					wrong[want[i]]++
				}
			}
		}
		t.Logf("%s: %d of %d reports missed, %d of %d others taken for reports", file, wrong['R'], total['R'], wrong['N'], total['N'])
	}
}
