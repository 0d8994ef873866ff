package address

import (
	"fmt"
	"strings"
	"testing"
)

// bookOf takes steps parted by commas, then sub-steps as "PARENT>text". "# " begins a section.
func bookOf(list string) *Book {
	var boxes []Box
	var sections []Section
	for entry := range strings.SplitSeq(list, ", ") {
		if title, isHeading := strings.CutPrefix(entry, "# "); isHeading {
			sections = append(sections, Section{Title: title, Label: HeadingLabel(title), First: len(boxes) + 1})
			continue
		}
		box := Box{Text: entry, IsExample: entry == "example"}
		if len(entry) > 1 && entry[1] == '>' {
			box.Parent, box.Text = int(entry[0]-'0'), entry[2:]
		} else if len(sections) > 0 {
			sections[len(sections)-1].Last = len(boxes) + 1
		}
		box.Label = Label(box.Text)
		boxes = append(boxes, box)
	}
	return NewBook("the plan", "", boxes, sections)
}

func TestFind(t *testing.T) {
	for list, tests := range map[string][][3]string{
		"# 1. Start, Prepare, 1. Build, 2. Ship, 7. Tell, 1.1 Here, 1.1 There": {
			{"4", "", "[4]"}, {"7", "", "[4]"}, {"#4", "", "[4]"}, {"4.", "", "[4]"}, {"4-6", "", "[4 5 6]"}, {"step 4", "", "[4]"}, {"task 2", "", "[3]"},
			{"2", "", "2 is ambiguous"}, {"2", ByPosition, "[2]"}, {"2", ByLabel, "[3]"}, {"@2", "", "[2]"}, {"2.", "", "[3]"},
			{"1-2", "", "1-2 is ambiguous"}, {"1-2", ByLabel, "[2 3]"}, {"1.1", "", "several steps of the plan have the label"},
			{"1.1", ByPosition, `"1.1" is not a position`}, {"4", ByLabel, `the plan has no step "4"`}, {"0", "", "the plan has no step 0"},
			{"6-4", "", "the range 6-4 runs backwards"}, {"other 4", "", `the plan has no step "other 4"`},
		},
		"01-02 A, TASK-001 B, TASK-002 C, 1-3 D": {
			{"01-02", "", "01-02 is ambiguous"}, {"01-02.", "", "[1]"}, {"1-3.", "", "[4]"}, {"@1-3", "", "[1 2 3]"}, {"task-001", "", "[2]"}, {"TASK-001-TASK-002", "", "[2 3]"},
		},
		"# Task 2: Parser, A, B, example, # 🚀 Phase B, D, # 3. Docs, E, # 9. Ship, F, # Step 1, G": {
			{"2", "", "[2]"}, {"Task 2", "", "[1 2]"}, {"2.", "", "[1 2]"}, {"phase b", "", "[4]"}, {"9", "", "[6]"}, {"Step 1", "", "[7]"},
			{"3", "", "the plan:0: number 3 is an example"}, {"Task 5", "", `the plan has no step "Task 5"`}, {"2-4", "", "[2 4]"},
		},
		"1.1 A, 1.3 B, C, 1. D, 1. E, 1>a, 1>b, 2>c, 3>d": {
			{"1.2", "", `the plan has no step "1.2"`}, {"2.1", "", `the plan has no step "2.1"`}, {"@1.2", "", "[7]"}, {"1.1.2", "", "[7]"}, {"3.1", "", "[9]"}, {"1.", "", "[1]"},
		},
		"A, B, 1>1. a, 1>2. b, 2>2.1 c, 5>d, 2>2.3 e": {
			{"2", "", "[2]"}, {"2.", "", "[4]"}, {"1.2", "", "[4]"}, {"2.1.1", "", "[6]"}, {"2.1-2.3", "", "[5 7]"},
			{"2.2", "", `the plan has no step "2.2"`}, {"@2.2", "", "[7]"}, {"1-2.1", "", "the ends of the range"},
		},
	} {
		book := bookOf(list)
		for _, test := range tests {
			m, err := book.Find(test[0], test[1])
			if err == nil && fmt.Sprint(book.Boxes(m)) != test[2] || err != nil && !strings.HasPrefix(err.Error(), test[2]) {
				t.Errorf("%s by %q in %s: got %+v, %v; want %s", test[0], test[1], list, m, err, test[2])
			}
		}
	}
}

func TestJoin(t *testing.T) {
	for words, want := range map[string]string{
		"1 2": "1|2", "tasks 1 2": "tasks 1|tasks 2", "task 1 task 2": "task 1|task 2", "3 Phase A": "3|Phase A", "deadbeef 2": "deadbeef|2", "task": "task",
		"task 1 step 2 3": "task 1 step 2|task 1 step 3", "task 1 step 2 task 2 step 1": "task 1 step 2|task 2 step 1",
	} {
		if got := strings.Join(Join(strings.Fields(words)), "|"); got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}
