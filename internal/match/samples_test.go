package match_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/plan"
)

// changed holds, for each real edit, what became of the steps whose text and
// heading alone do not say: the number before, and the number after. Any other
// step is removed unless its text remains. Model-labelled.
var changed = map[string]map[int]int{
	"bragdoc-demo-mode":     {5: 3, 12: 11, 41: 40, 42: 41, 43: 42, 44: 43, 49: 48},
	"degenbot-insert":       {31: 36},
	"openspec-relabel-all":  {16: 21, 17: 22, 19: 25, 20: 26},
	"openspec-reword-only":  {29: 29, 44: 44, 45: 45, 46: 46, 47: 47},
	"ralphex-remove-reword": {18: 18, 20: 19, 21: 20},
	"superpowers-rewrite":   {1: 19, 2: 20, 5: 23, 7: 2, 22: 18, 23: 21, 24: 22, 26: 24},
}

// alsoRight holds steps that were merged into a step labelled above.
var alsoRight = map[string]map[int]int{"superpowers-rewrite": {3: 21, 4: 22, 6: 24, 25: 23}}

func readSteps(t *testing.T, path string) []match.Item {
	t.Helper()
	p, err := plan.Parse([]byte(testkit.Read(t, path)), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var items []match.Item
	for _, step := range p.List("").Items {
		items = append(items, match.Item{Text: step.Text, Heading: step.Heading})
	}
	for i := range items {
		items[i].Repeated = len(withTextOf(items[i], items)) > 1
	}
	return items
}

// withTextOf returns the numbers of the items that have item's text.
func withTextOf(item match.Item, items []match.Item) (numbers []int) {
	identity := match.Identity(item.Text)
	for i := range items {
		if match.Identity(items[i].Text) == identity {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func unchangedNumber(t *testing.T, item match.Item, after []match.Item) (number int) {
	t.Helper()
	numbers := withTextOf(item, after)
	if len(numbers) == 1 && !item.Repeated {
		return numbers[0]
	}
	for _, n := range numbers {
		if match.Identity(after[n-1].Heading) == match.Identity(item.Heading) {
			if number != 0 {
				t.Errorf("%q needs a label", item.Text)
			}
			number = n
		}
	}
	return number
}

func TestSampleEdits(t *testing.T) {
	var followed, removed, stranded, misplaced int
	for _, path := range testkit.Samples(t, "edits/*.before.md") {
		name := strings.TrimSuffix(filepath.Base(path), ".before.md")
		before, after := readSteps(t, path), readSteps(t, strings.Replace(path, ".before.md", ".after.md", 1))
		wentTo := map[int]int{}
		for a, b := range match.Pair(before, after) {
			wentTo[b+1] = a + 1
		}
		for i, item := range before {
			want, labelled := changed[name][i+1]
			if !labelled {
				want = unchangedNumber(t, item, after)
			}
			switch got := wentTo[i+1]; {
			case got == 0 && want == 0:
				removed++
			case got == 0:
				stranded++
			case got == want || got == alsoRight[name][i+1]:
				followed++
			default:
				misplaced++
				t.Errorf("%s: step %d went to %d, want %d", name, i+1, got, want)
			}
		}
	}
	t.Logf("%d notes followed, %d dropped with their step, %d dropped though it remains, %d misplaced", followed, removed, stranded, misplaced)
	if stranded > 7 {
		t.Errorf("%d notes were left on a dropped todo though their step remains, want at most 7", stranded)
	}
}
