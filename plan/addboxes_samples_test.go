package plan_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
)

var outlinesDir = flag.String("outlines", "", "a folder of plans and their expected.tsv to measure, in place of the shared samples")

// TestSampleOutlines compares the lines that get boxes with model-labelled answers.
func TestSampleOutlines(t *testing.T) {
	table := filepath.Join(*outlinesDir, "expected.tsv")
	if *outlinesDir == "" {
		table = testkit.Samples(t, "outlines/expected.tsv")[0]
	}
	var right, refused, wrong int
	for _, row := range strings.Split(strings.TrimSpace(testkit.Read(t, table)), "\n")[1:] {
		fields := strings.Split(strings.TrimSpace(row), "\t")
		source := testkit.Read(t, filepath.Join(filepath.Dir(table), fields[0]))
		p := parse(t, source, plan.Options{})
		checkAddBoxes(t, []byte(source))
		switch got := boxedLines(source, string(p.AddBoxes())); {
		case slices.Contains(strings.Split(fields[1], "|"), got):
			right++
		case got == "none":
			refused++
			t.Logf("refused %s, want %s: %v", fields[0], fields[1], p.Warnings)
		default:
			wrong++
			t.Logf("wrong %s: got %s, want %s", fields[0], got, fields[1])
		}
	}
	total := right + refused + wrong
	t.Logf("%d plans: %d right, %d refused, %d wrong", total, right, refused, wrong)
	if right*100 < total*85 || wrong*100 > total*8 {
		t.Error("want at least 85% right and at most 8% wrong")
	}
}

// boxedLines lists the lines of before that have a box in after, or one under them.
func boxedLines(before, after string) string {
	old := strings.Split(text.WithLF(before), "\n")
	var numbers []string
	next, lastText := 0, 0
	for line := range strings.SplitSeq(text.WithLF(after), "\n") {
		isKept := next < len(old) && line == old[next]
		if !isKept && (line == "" || strings.TrimSpace(line) == "<!-- -->") {
			continue
		}
		if isKept || next < len(old) && isBoxed(old[next], line) {
			next++
			if line != "" && strings.Trim(line, "=-") != "" {
				lastText = next
			}
		}
		if !isKept {
			numbers = append(numbers, strconv.Itoa(lastText))
		}
	}
	if len(numbers) == 0 {
		return "none"
	}
	return strings.Join(numbers, ",")
}

func isBoxed(before, after string) bool {
	return slices.ContainsFunc([]string{"[ ] ", "[x] ", "- [ ] ", "- [x] "}, func(box string) bool {
		return strings.Replace(after, box, "", 1) == before
	})
}
