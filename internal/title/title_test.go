package title

import (
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestShortTitles(t *testing.T) {
	for _, c := range [][4]string{
		{"6", "**Step 1: Write the test**", "Task 2: `parse`", "6. Write the test · Task 2: parse"},
		{"@2", "2.1 Add it", "2. Store", "@2. Add it · Store"},
		{"2.1", "2.1 add it", "", "2.1 add it"},
		{"TASK-001", "TASK-001: Add it", "", "TASK-001 Add it"},
		{"3.", "3. Ship", "3. Ship", "3. Ship"},
		{"6", "UTF-8 support", "", "6. UTF-8 support"},
		{"5", "2.5 seconds timeout", "", "5. 2.5 seconds timeout"},
		{"", "Step 1: A task", "", "7. Step 1: A task"},
	} {
		if got := Short(&provider.Item{Number: 7, Address: c[0]}, c[1], c[2]); got != c[3] {
			t.Errorf("%q has the title %q, want %q", c[1], got, c[3])
		}
	}
}
