package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// boxes gives each step and sub-step as its address, its text and what is special about it.
func boxes(p *plan.Plan) string {
	var all []string
	for _, step := range p.List("").Items {
		for _, box := range append([]provider.Item{step}, step.Substeps...) {
			line := box.Address + " " + box.Text
			for _, fact := range []struct {
				holds bool
				text  string
			}{
				{box.State != provider.Open, string(box.State)}, {box.Optional, "optional"}, {box.Criterion, "criterion"},
				{box.Note != "", box.Note}, {box.BlockedBy != nil, fmt.Sprint(box.BlockedBy)}, {box.SectionText != "", box.SectionText},
			} {
				if fact.holds {
					line += " <" + fact.text + ">"
				}
			}
			all = append(all, line)
		}
	}
	return strings.Join(all, "|")
}

func TestBoxes(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"nested", "- [ ] A\n  - [x] b\n    wraps\n\n    detail\n    1. [ ] c\n  - note\n    - [ ] d\n- [ ] E", "1 A|1.1 b wraps <done>|1.1.1 c|1.2 d|2 E"},
		{"fenced", "- [ ] A\n  ```\n  - [ ] b\n  ```\n  - [ ] c", "1 A|1.1 c"},
		{"labelled", "- [ ] T001 A\n  - [ ] b\n- [ ] T002 C\n  - [ ] 2.5 d", "T001 T001 A|T001.1 b|T002 T002 C|2.5 2.5 d"},
		{"hyphenated", "- [ ] 01-02 A\n- [ ] TASK-001: B", "01-02. 01-02 A|TASK-001 TASK-001: B"},
		{"labels that are other positions", "- [ ] 2. A\n  - [ ] b\n- [ ] 3. C", "2. 2. A|@1.1 b|3. 3. C"},
		{"a path that is a label", "- [ ] A\n  - [ ] b\n- [ ] 1.1 C", "1 A|@1.1 b|2 1.1 C"},
		{"a position that is a heading", "# Phase 1\n- [ ] A\n- [ ] B\n# Phase 3\n- [ ] C", "@1 A|2 B|3 C"},
		{"optional", "- [ ]* A\n  - [ ] b\n- [x] C\n  - [ ]* d", "1 A <optional>|1.1 b <optional>|2 C <done>|2.1 d <optional>"},

		{"struck", "- [ ] ~~A~~\n- [/] ~~B\n  c~~ (too (very) slow).\n  - [ ] d\n  - [x] e", "1 A <dropped>|2 B c <dropped> <too (very) slow>|2.1 d <dropped>|2.2 e <done>"},
		{"struck after a label", "- [ ] 1.1 ~~A~~\n- [ ] **~~B~~** _(gone)_\n- [ ] ~~C~~ ~~D~~", "1 1.1 A <dropped>|2 **B** <dropped> <gone>|3 C D <dropped>"},
		{"partly struck", "- [ ] ~~A~~ B\n- [ ] A ~~B~~\n- [ ] ~~A~~ B ~~C~~\n- [ ] ~~A~~ (x) B (y)\n- [x] ~~A~~",
			"1 ~~A~~ B|2 A ~~B~~|3 ~~A~~ B ~~C~~|4 ~~A~~ (x) B (y)|5 ~~A~~ <done>"},

		{"criteria", "# Verification plan\n## Work\n- [ ] A\n## Success criteria\n### Speed\n- [ ] B\n### Task 9: X\n- [ ] C", "1 A|2 B <criterion>|3 C"},
		{"work under criteria", "## Success criteria\n- Fast\n### To-dos\n- [ ] A", "1 A"},
		{"criteria after a line", "**Acceptance criteria:**\n\n- [ ] A\n\nThen:\n- [ ] B\n- Verification\n  - [ ] C\n- [ ] D", "1 A <criterion>|2 B|3 C <criterion>|4 D"},

		{"blockers", "- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 C (Depends on T1-T2 and T3)\n- [ ] T4 D (later; depends on: T3, T9)",
			"T1 T1 A|T2 T2 B|T3 T3 C (Depends on T1-T2 and T3) <[1 2]>|T4 T4 D (later; depends on: T3, T9) <[3]>"},
		{"blockers by heading and sub-step", "# Task 7\n- [ ] A\n  - [ ] a\n- [ ] B\n# Task 8\n- [ ] C (depends on Task 7)\n- [ ] D (depends on 1.1)",
			"1 A|1.1 a|2 B|3 C (depends on Task 7) <[1 2]>|4 D (depends on 1.1) <[1]>"},
		{"no blockers", "- [ ] A\n- [ ] B (depends on node 1)\n- [ ] C (x) depends on 1 (y)", "1 A|2 B (depends on node 1)|3 C (x) depends on 1 (y)"},

		{"a box that repeats its heading", "## A\n\n- [ ] A\n\n1. one\n### More\ntwo\n\n---\n## B\n- [ ] B\nthree\n\n- [ ] C\n\nfour",
			"1 A <1. one\n### More\ntwo>|2 B three|3 C"},
	} {
		for saving, save := range savings {
			if got := boxes(parse(t, save(c.source), plan.Options{})); got != c.want {
				t.Errorf("%s, saved as %v:\n got %q\nwant %q", c.name, saving, got, c.want)
			}
		}
	}
}

func TestDisguisedBoxesAreNearMisses(t *testing.T) {
	for line, want := range map[string]string{
		`- \[ \] B`: "backslash", `* \[x] B`: "backslash", `  - \[ ] b`: "backslash", "  - [!] b": "not a box", "  - [ ]b": "space must follow",
		"- `[ ]` B": "backticks", "`- [ ] B`": "backticks", "### [ ] B": "heading", "- **[ ] B**": "other marks", "- ☐ B": "symbol", "- ［ ］ B": "symbol",
		"| [ ] | B |": "table", "- [Q] B": "not a box", "  \x1b[32m- [ ] b": "colour",
		"- T002 [/] B": "words", "- 🔴 [ ] B": "words", "1、[ ] B": "other marks", "- **Step 2:** [ ] B": "words", "  a. [ ] b": "words", "### Task 2: The cache [ ]": "words",
		"- [1] RFC 6585": "", "- Turn each [ ] into a tick": "", "Use [ ] for it": "", "- 1: `x [ ] y`": "",
		"| [x] | B |": "", "**1.1 - [x] B**": "", "  - [a] choice": "", "- [P] means parallel": "", "> - [ ] quoted": "", "Use `- [ ]` for a step": "", "- **[x](url)** B": "",
		"- `[ ]` open\n- `[x]` done": "",
	} {
		got := ""
		for _, w := range parse(t, "- [ ] [P] A\n"+line, plan.Options{}).Warnings {
			if w.Topic == plan.TopicNearMiss && w.Line == 2 {
				got = w.Message
			}
		}
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q gives the near miss %q, want %q", line, got, want)
		}
	}
}

func TestANearMissIsKeptAfterManyOtherWarnings(t *testing.T) {
	p := parse(t, "```\n"+strings.Repeat("- [ ] example\n", 200)+"```\n- [x] A\n- [] B", plan.Options{})
	if last := p.Warnings[len(p.Warnings)-1]; last.Topic != plan.TopicNearMiss {
		t.Errorf("the last warning is %+v", last)
	}
}

func TestTooManySubstepsAreRefused(t *testing.T) {
	source := "- [ ] A\n" + strings.Repeat("  - [ ] b\n", plan.MaxSteps)
	parse(t, source, plan.Options{})
	if _, err := plan.Parse([]byte(source+"  - [ ] b\n"), plan.Options{}); err == nil || !strings.Contains(err.Error(), "sub-steps") {
		t.Errorf("got %v", err)
	}
}

func TestSkipAndRestore(t *testing.T) {
	const why = "café (closed"
	for _, stepText := range []string{"Café", "A  \n  wraps  ", "~~Old~~ new", "Use ~~x~~", "`a~~b` c", "Edit ~/.rc", "1.2 **Bold** (aside)", `C:\`} {
		for saving, save := range savings {
			source := save("# é\n- [ ] " + stepText + "\n  - [ ] " + strings.ReplaceAll(stepText, "\n", "\n  ") + "\n- [ ] Last\n")
			for _, number := range []int{1, 3} {
				before := parse(t, source, plan.Options{})
				skipped, err := before.Set(provider.Dropped, why, number)
				if err != nil {
					t.Fatalf("%q saved as %v: %v", stepText, saving, err)
				}
				after := parse(t, string(skipped), plan.Options{})
				if box := after.Box(number); box.State != provider.Dropped || box.Text != before.Box(number).Text || box.Note != "café [closed" {
					t.Errorf("%q saved as %v becomes %+v", stepText, saving, box.Item)
				}
				if restored, err := after.Set(provider.Open, "", number); string(restored) != source {
					t.Errorf("%q saved as %v comes back as %q, %v", stepText, saving, restored, err)
				}
			}
		}
	}
}

func TestAReasonHidesNoStep(t *testing.T) {
	skipped, err := parse(t, "- [ ] A\n- [ ] B --> C\n", plan.Options{}).Set(provider.Dropped, "see <!--", 1)
	if want := "- [ ] ~~A~~ (see <\\!--)\n- [ ] B --> C\n"; string(skipped) != want {
		t.Errorf("got %q, %v", skipped, err)
	}
}

func TestAReasonThatTheEncodingLacksIsRefused(t *testing.T) {
	if _, err := parse(t, "- [ ] Caf\xe9\n", plan.Options{}).Set(provider.Dropped, "поздно", 1); err == nil {
		t.Error("the reason was written")
	}
}

// FuzzSet checks that setting one step or sub-step leaves the others as they were.
func FuzzSet(f *testing.F) {
	addPlans(f)
	f.Add([]byte("- [ ] ~~A~~ (b)\n  - [/]* c\n    d\n    - [x] e\n- [ ] F (depends on 1.1)\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := plan.Parse(data, plan.Options{})
		for n := 1; err == nil && n <= 6 && p.Box(n) != nil; n++ {
			for _, state := range []provider.State{provider.Open, provider.Done, provider.Dropped} {
				changed, err := p.Set(state, "why", n)
				if err != nil || len(p.Steps) != len(p.List("").Items) { // a tick can change which examples plannotator counts
					continue
				}
				after := parse(t, string(changed), plan.Options{})
				for other := 1; p.Box(other) != nil && len(after.Steps) == len(p.Steps); other++ {
					was, is := p.Box(other), after.Box(other)
					if is == nil || other == n && (is.State == provider.Done) != (state == provider.Done) || other != n && (is.Text != was.Text || (is.State == provider.Done) != (was.State == provider.Done)) {
						t.Fatalf("setting %d to %s gives %q, where %d is %+v", n, state, changed, other, is)
					}
				}
			}
		}
	})
}
