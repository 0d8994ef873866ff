package plan_test

import (
	"testing"

	"github.com/todosync/todosync/plan"
)

func TestAddBoxes(t *testing.T) {
	for source, want := range map[string]string{
		"1. A\r\n   1. sub\r\n2) B\r\n- note":          "1. [ ] A\r\n   1. sub\r\n2) [ ] B\r\n- note",
		"## Risks\n1. R\n## Steps\n1. A":               "## Risks\n1. R\n## Steps\n1. [ ] A",
		"## Goals\n1. A":                               "## Goals\n1. [ ] A",
		"~~~\n1. S\n- [ ] S\n~~~\n1. A":                "~~~\n1. S\n- [ ] S\n~~~\n1. [ ] A",
		"1. A\n2. ~~~\n   code\n   ~~~\n3.\n1.5 times": "1. [ ] A\n2. ~~~\n   code\n   ~~~\n3.\n1.5 times",
		"1. A\n- [ ] B":                                "1. A\n- [ ] B",
		"## Step 1: Caf\xe9\r\nText\r\n":               "## Step 1: Caf\xe9\r\n\r\n- [ ] Step 1: Caf\xe9\r\n\r\nText\r\n",
		"# Phase 1: X\n1. A\n# 2. Risks":               "# Phase 1: X\n1. [ ] A\n# 2. Risks",
		"Prose":                                        "Prose",
	} {
		if got := string(parse(t, source, plan.Options{}).AddBoxes()); got != want {
			t.Errorf("%q became %q, want %q", source, got, want)
		}
	}
}

func FuzzAddBoxes(f *testing.F) {
	addPlans(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := plan.Parse(data, plan.Options{}); err == nil {
			parse(t, string(p.AddBoxes()), plan.Options{})
		}
	})
}
func checkAddBoxes(t *testing.T, data []byte) {}
