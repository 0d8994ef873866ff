package marker

import (
	"strings"
	"testing"
)

func TestForms(t *testing.T) {
	for _, tt := range []struct{ text, plan, addresses, spelling string }{
		{"[DONE:2]", "", "2", "2"},
		{"[done:\u00a0002]", "", "002", "2"},
		{"[DONE:99999999999]", "", "99999999999", "2147483647"},
		{"[ done : 2 ]", "", "2", "[:2]"},
		{"[DONE：２]", "", "2", "[:2]"},
		{`\[DONE:2\]`, "", "2", "[:2]"},
		{"[DONE:#3]", "", "3", "[:3]"},
		{"[DONE: step 2]", "", "2", "[:2]"},
		{"[DONE:Step2]", "", "2", "[:2]"},
		{"[DONE:1,2]", "", "1 2", "[:1,2]"},
		{"[DONE:1 2]", "", "1 2", "[:1,2]"},
		{"[DONE: steps 1, and 2]", "", "1 2", "[:1,2]"},
		{"[DONE:1 – 3]", "", "1-3", "[:1-3]"},
		{"[DONE:1 to 3, 5]", "", "1-3 5", "[:1-3,5]"},
		{"[DONE:2.1,8.4c,@5,3.]", "", "2.1 8.4c @5 3.", "[:2.1,8.4c,@5,3.]"},
		{"[DONE:T001-T003 TASK-001]", "", "T001-T003 TASK-001", "[:t001-t003,task-001]"},
		{"[DONE: Auth : 2]", "Auth", "2", "[auth:2]"},
		{"[DONE:tasks:2]", "tasks", "2", "[tasks:2]"},
		{"[DONE:docs/my plan.md:1,2]", "docs/my plan.md", "1 2", "[docs/my plan.md:1,2]"},
		{`[DONE:C:\work\plan.md:1]`, `C:\work\plan.md`, "1", `[c:\work\plan.md:1]`},
		{"[DONE:]", "", "", "[?[done:]"},
		{"[DONE 3]", "", "", "[?[done3]"},
		{"[DONE:two]", "", "", "[?[done:two]"},
		{"[DONE:-1]", "", "", "[?[done:-1]"},
		{"[DONE:2?]", "", "", "[?[done:2?]"},
		{"[DONE:2*]", "", "", "[?[done:2*]"},
		{"[DONE:auth:]", "", "", "[?[done:auth:]"},
		{"[DONE:2 partly]", "", "", "[?[done:2partly]"},
		{"[DONE:x y]", "", "", "[?[done:xy]"},
		{"[DONE:auth:x y]", "", "", "[?[done:auth:xy]"},
		{"[DONE:?]", "", "", "[?[done:?]"},
		{"[DONE:auth:??]", "", "", "[?[done:auth:??]"},
	} {
		markers := Find("Cache " + tt.text + "(https://example.com)")
		if len(markers) != 1 {
			t.Errorf("%s: found %+v", tt.text, markers)
			continue
		}
		m := markers[0]
		if m.Text != tt.text || m.Plan != tt.plan || strings.Join(m.Addresses, " ") != tt.addresses ||
			(m.Addresses == nil) != (tt.addresses == "") || m.Spelling() != tt.spelling || m.NoReport != "" {
			t.Errorf("%s: got %+v, spelled %s", tt.text, m, m.Spelling())
		}
	}
}

func TestUnclosedMarkers(t *testing.T) {
	for text, want := range map[string]string{
		"Cache [DONE:4":                  "[DONE:4",
		"Cache [DONE:4\n]":               "[DONE:4",
		"Cache [DONE:4. Tests pass.":     "[DONE:4",
		"[DONE:4 Added the cache":        "[DONE:4",
		"[DONE:4 See [the docs](a.md)":   "[DONE:4",
		"[DONE:4 Router [DONE:5]":        "[DONE:4",
		"Cache [DONE:4}":                 "[DONE:4",
		"Cache `[done: step 4`":          "[done: step 4",
		"Cache [DONE:docs/a.md:1,2, too": "[DONE:docs/a.md:1,2",
		"Cache [DONE:four":               "[DONE:four",
	} {
		if markers := Find(text); len(markers) == 0 || markers[0].Text != want || markers[0].Addresses != nil {
			t.Errorf("%q: got %+v, want an unreadable %s", text, markers, want)
		}
	}
}

func TestNoMarkers(t *testing.T) {
	for _, text := range []string{
		"", "[", "[DONE]", "[done deal]", "[DONE:\n2]", "[UNDONE:2]", "DONE:2",
		"[DONE:n]", "[DONE:N]", "[DONE:<n>]", "[DONE:plan:n]", "[DONE:<plan>:2]", "[DONE:STEP]", "[DONE:...]", "[DONE:…]", "[DONE:%d]",
		"[DONE:{n}]", "[DONE:$n]", "[DONE:$1]", "[DONE:n,m]", "[DONE:n-m]", "[DONE:step_number]", "[DONE:#]", "[DONE:*]", `\[DONE:(\d+)\]`,
		"[DONE:<step>]", "[DONE:PLAN:n]", "[DONE:n, m]", "[DONE:n - m]", "[DONE:Step N]", "[DONE:step number]", "[DONE:.*?]", "[DONE:T[0-9]+]", "[DONE: [0-9]+]",
		"[DONE:", "[DONE:n", "[DONE:<step", "It looks for [DONE: in each reply.", "`[DONE:` occurs 3 times", `grep "[DONE:" 2.log`, "The prefix [DONE: is in [1].",
	} {
		if markers := Find(text); len(markers) > 0 {
			t.Errorf("%q: found %+v", text, markers)
		}
	}
}

func TestLongMarkersAreCut(t *testing.T) {
	for text, spelling := range map[string]string{
		"[DONE:" + strings.Repeat(" ", 100) + "7]":  "7",
		"[DONE:" + strings.Repeat("0", 9000) + "7]": "7",
		"[DONE:" + strings.Repeat("é", 9000) + "]":  "[?[done:" + strings.Repeat("é", 72) + "…]",
		"[DONE:" + strings.Repeat("p", 100) + ":7]": "[" + strings.Repeat("p", 100) + ":7]",
	} {
		if m := Find(text)[0]; len([]rune(m.Text)) > maxText || m.Spelling() != spelling {
			t.Errorf("got %s, spelled %s, want the spelling %s", m.Text, m.Spelling(), spelling)
		}
	}
}
