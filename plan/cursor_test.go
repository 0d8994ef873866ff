package plan_test

import (
	"strings"
	"testing"

	"github.com/todosync/todosync/plan"
)

const cursorPlan = `---
name: Cache: part two
overview: Cursor writes this unquoted: "it is not YAML
todos:
  - id: add
    content: Add the café cache
    status: pending
  # a comment
  - {id: wire, content: "Wire: é", status: 'in-progress'}
  - id: old
    content: Use files
    status: cancelled
  - id: docs
    content: |
      Document
      it

      With an example.
    status: completed
isProject: false
---
`

func TestCursorPlans(t *testing.T) {
	checkReadings(t, []reading{
		{"todos", cursorPlan + "- [ ] Body\n- [] miss", "Add the café cache|active:Wire: é|dropped:Use files|done:Document it", "5:does not count"},
		{"no todos", "---\nname: todos\ntodos: []\n---\n- [ ] Body", "Body", ""},
		{"not a list", "---\ntodos: 3\n---\n- [ ] Body", "Body", ""},
		{"odd todos", "---\nTodos:\n- id: a\n- content: B\n  status: stuck\n---\n", "B", "3:no content|5:unknown status|4:does not count"},
		{"only odd todos", "---\ntodos:\n- title: A\n---\n", "", "3:no content|0:no steps"},
	})
	p := parse(t, cursorPlan, plan.Options{})
	if step := p.Steps[3]; step.Key != "docs" || step.Details != "With an example." || step.Line != 13 {
		t.Errorf("step 4 is %+v", step)
	}
	if _, err := p.Tick(3); err == nil || !strings.Contains(err.Error(), "cancelled") {
		t.Errorf("ticking a cancelled step gives %v", err)
	}
	if got, _ := p.Untick(4); string(got) != strings.Replace(cursorPlan, "completed", "pending", 1) {
		t.Errorf("unticked:\n%s", got)
	}
}

func TestCursorStatusSpellings(t *testing.T) {
	for todo, want := range map[string]string{
		"- content: A\n  status: \"pending\" # why": "- content: A\n  status: \"completed\" # why",
		"- content: A\n  status:\n  id: a":          "- content: A\n  status: completed\n  id: a",
		"- content: A\n  status: ''":                "- content: A\n  status: 'completed'",
		"- content: A":                              "- status: completed\n  content: A",
		"- {content: A}":                            "- {status: completed, content: A}",
		"- {content: 🎉, status: pending}":           "- {content: 🎉, status: completed}",
		"- content: A\n  status: >\n    pending":    "",
		"- content: A\n  status: &s pending":        "",
		"  [content: A]":                            "",
		"- ? content\n  : A":                        "",
		"- {content: A, status}":                    "",
	} {
		got, err := parse(t, "---\ntodos:\n"+todo+"\n---\n", plan.Options{}).Tick(1)
		if want == "" && err == nil || want != "" && string(got) != "---\ntodos:\n"+want+"\n---\n" {
			t.Errorf("%q became %q (%v), want %q", todo, got, err, want)
		}
	}
}

func TestCursorSaysThatWarningsAreLeftOut(t *testing.T) {
	p := parse(t, "---\ntodos:\n"+strings.Repeat("- {content: A, status: 5%d}\n", 150)+"---\n", plan.Options{})
	if len(p.Warnings) < 101 || p.Warnings[0].Message != `unknown status "5%d" is taken for pending` ||
		!strings.HasPrefix(p.Warnings[100].Message, "more warnings follow") {
		t.Errorf("%d warnings: %v", len(p.Warnings), p.Warnings)
	}
}
