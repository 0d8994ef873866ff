package plan_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// boxings are plans in which «…» is what AddBoxes inserts.
var boxings = map[string]string{
	"headings": "## Changes\n### 1. Add the store«\n\n- [ ] 1. Add the store\n»\n### 2. Wire it in«\n\n- [ ] 2. Wire it in\n»\n" +
		"## Verification\n1. Run the tests\n",
	"a cause":                   "## Root cause\n1. The key is stale\n",
	"finished":                  "1. «[x] »✅ Build\n2. «[ ] »Ship\n",
	"a finished heading":        "## Phase 1: A - COMPLETE«\n\n- [x] Phase 1: A - COMPLETE\n»\n## Phase 2: B«\n\n- [ ] Phase 2: B\n»\n",
	"details of a step":         "### Step 1«\n\n- [ ] Step 1\n»\n1. A\n2. B\n",
	"a lone phase":              "# Phase 1: X\n1. «[ ] »A\n# 2. Risks\n",
	"one item":                  "# Title\nPlan:\n1. «[ ] »A\n",
	"nested items":              "1. «[ ] »A\n   1. sub\n2) «[ ] »B\n- note\n",
	"after risks":               "## Risks\n1. R\n## Steps\n1. «[ ] »A\n",
	"hidden lists":              "---\nk: |\n 1. S\n---\n~~~\n1. S\n- [ ] S\n~~~\n<!--\n1. S\n-->\n> 1. S\n\n1. «[ ] »A\n",
	"items without text":        "1. «[ ] »A\n2. ~~~\n   code\n   ~~~\n3.\n\n1.5 times\n",
	"brackets":                  "1. «[ ] »[A](u)\n2. «[ ] »[x](u)\n3. «[ ] »[P] B\n4. «[ ] »~~C~~\n",
	"a plan with steps":         "1. A\n- [ ] B\n",
	"near misses":               "## Steps\n- [] A\n- [] B\n",
	"prose":                     "Prose\n",
	"text under a heading":      "## Step 1: Café ##«\n\n- [ ] Step 1: Café\n»\nText\n",
	"indented under a heading":  "## Step 1: A«\n\n- [ ] Step 1: A\n\n<!-- -->\n»\n\n    code\n",
	"underlined headings":       "Step 1: A\n---«\n\n- [ ] Step 1: A\n»\n\nStep 2: B\n---«\n\n- [ ] Step 2: B\n»\n",
	"bold paragraphs":           "## Plan\n«- [ ] »**1. A**«\n»\ntext\n\n«- [ ] »**2. B** goes\non\n\n«- [ ] »**3. C** in short«\n»\n**File:** c.go\n",
	"criteria after":            "## Steps\n1. «[ ] »A\n«\n»Acceptance criteria:\n- [ ] works\n",
	"criteria between":          "## Plan\n«- [ ] »**1. A**\n\nVerification:\n- [ ] works\n\n«<!-- -->\n\n- [ ] »**2. B**\n",
	"criteria between items":    "## Plan\n1. «[ ] »A\n\nVerification:\n- [ ] works\n«<!-- -->\n\n»2. «[ ] »B\n",
	"criteria inside an item":   "1. «[ ] »A\n   Verification:\n   - [ ] works\n2. «[ ] »B\n",
	"criteria as the last unit": "## Plan\n«- [ ] »**1. A**\n\n**2. Verification**\n- [ ] works\n",
	"a heading opens a comment": "## Step 1: A <!--\n  - [ ] old\n-->\n## Step 2: B\n",
}

// beforeAndAfter splits one of boxings.
func beforeAndAfter(boxing string) (before, after string) {
	for piece := range strings.SplitSeq(boxing, "»") {
		kept, inserted, _ := strings.Cut(piece, "«")
		before, after = before+kept, after+kept+inserted
	}
	return before, after
}

func TestAddBoxes(t *testing.T) {
	for name, boxing := range boxings {
		before, after := beforeAndAfter(boxing)
		for _, saving := range []string{"plain", "BOM", "UTF-16LE", "UTF-16BE", "CRLF", "CR", "Windows-1252"} {
			if saving == "Windows-1252" && strings.Contains(before, "✅") {
				continue
			}
			save := savings[saving]
			if got := string(parse(t, save(before), plan.Options{}).AddBoxes()); got != save(after) {
				t.Errorf("%s, %s: got %q, want %q", name, saving, got, save(after))
			}
			checkAddBoxes(t, []byte(save(before)))
		}
	}
	if got := string(parse(t, "# T\r\n## Step 1: A", plan.Options{}).AddBoxes()); got != "# T\r\n## Step 1: A\r\n\r\n- [ ] Step 1: A\r\n" {
		t.Errorf("a heading on the last line gives %q", got)
	}
}

func TestAddBoxesSeesStepsThatPlannotatorDoesNot(t *testing.T) {
	const source = "1. Group\n   - [ ] A\n"
	if got := string(parse(t, source, plan.Options{Plannotator: true}).AddBoxes()); got != source {
		t.Errorf("got %q", got)
	}
}

func TestAddedBoxesAreTheSteps(t *testing.T) {
	for name, want := range map[string]string{
		"headings":             "1. Add the store|2. Wire it in",
		"finished":             "done:✅ Build|Ship",
		"text under a heading": "Step 1: Café",
		"bold paragraphs":      "**1. A**|**2. B** goes on|**3. C** in short",
		"criteria after":       "A",
		"criteria between":     "**1. A**|**2. B**",
	} {
		_, after := beforeAndAfter(boxings[name])
		steps := slices.DeleteFunc(parse(t, after, plan.Options{}).Steps, func(s plan.Step) bool { return s.Criterion })
		if got := outline(&plan.Plan{Steps: steps}); got != want {
			t.Errorf("%s: the steps are %q, want %q", name, got, want)
		}
	}
}

func TestWarningsAboutOutlines(t *testing.T) {
	checkReadings(t, []reading{
		{"found", "## Context\n1. a\n## Steps\n1. A\n2. B", "", "4:--add-boxes adds 2"},
		{"a cause", "## Root cause\n1. The key is stale", "", "2:nothing says"},
		{"two", "## Steps\n1. A\n2. B\n## Tasks\n1. C\n2. D", "", "2:or the one on line 5"},
		{"a part", "## Schema changes\n- Add a\n- Add b\n## Router", "", "2:without the section on line 4"},
		{"table", "## Steps\n\n| # | What |\n|---|---|\n| 1 | A |", "", "3:rows of this table"},
		{"unreadable", "## Step 1: A <!--\n  - [ ] old\n-->\n## Step 2: B", "", "1:would not be read"},
		{"criteria and an outline", "## Steps\n1. A\n## Verification\n- [ ] works", "works", "2:no steps but criteria"},
		{"criteria alone", "## Root cause\n1. a\n## Verification\n- [ ] works", "works", ""},
	})
}

func TestAddBoxesKeepsTheLimits(t *testing.T) {
	if p := parse(t, strings.Repeat("1. A\n", plan.MaxSteps), plan.Options{}); !strings.Contains(p.Warnings[0].Message, "adds 50000") {
		t.Errorf("a list at the limit gives %v", p.Warnings)
	}
	for name, source := range map[string]string{
		"steps":               strings.Repeat("1. A\n", plan.MaxSteps+1),
		"steps with criteria": strings.Repeat("1. A\n", plan.MaxSteps) + "\nVerification:\n- [ ] works\n",
		"bytes":               "## Step 1: " + strings.Repeat("a", plan.MaxSize/2),
		"blocks":              "1. A\n" + strings.Repeat("\na\n", 5*plan.MaxSteps),
	} {
		p := parse(t, source, plan.Options{})
		if string(p.AddBoxes()) != source || len(p.Steps) == 0 && !strings.Contains(p.Warnings[0].Message, "too large") {
			t.Errorf("too many %s get boxes, or the warnings %v", name, p.Warnings)
		}
	}
}

// checkAddBoxes checks what AddBoxes promises for any plan.
func checkAddBoxes(t *testing.T, data []byte) {
	t.Helper()
	for _, opts := range []plan.Options{{}, {Plannotator: true}} {
		p, err := plan.Parse(data, opts)
		if err != nil {
			return
		}
		boxed := p.AddBoxes()
		isOffered := slices.ContainsFunc(p.Warnings, func(w provider.Warning) bool { return strings.Contains(w.Hint, "--add-boxes") })
		if bytes.Equal(boxed, data) == isOffered {
			t.Fatalf("%q became %q, with the warnings %v", data, boxed, p.Warnings)
		}
		rest := data
		for _, c := range boxed {
			if len(rest) > 0 && rest[0] == c {
				rest = rest[1:]
			}
		}
		if len(rest) > 0 {
			t.Fatalf("%q lost bytes: %q", data, boxed)
		}
		if again := parse(t, string(boxed), opts).AddBoxes(); !bytes.Equal(again, boxed) {
			t.Fatalf("%q became %q, and then %q", data, boxed, again)
		}
	}
}

func FuzzAddBoxes(f *testing.F) {
	addPlans(f)
	for _, boxing := range boxings {
		before, _ := beforeAndAfter(boxing)
		f.Add([]byte(before))
	}
	f.Add([]byte("# 計画\n## 一、実装手順\n### 第1步：甲 ✅\n**② b.go**\n| Step |\n- Phase II: A (done)\n"))
	f.Fuzz(checkAddBoxes)
}

// BenchmarkWorstOutline reads plans without boxes that have 6,000 and 48,000 of each awkward part.
func BenchmarkWorstOutline(b *testing.B) {
	for _, c := range []struct{ name, head, repeated string }{
		{"items", "", "@. Add a\n"},
		{"step headings", "", "## Step @: A\n1. a\n- b\n"},
		{"parts", "# T\n", "## Layer@ changes\n1. a\n2. b\n"},
		{"topics", "# T\n", "## Layer@\n### 1. Add a\n### 2. Add b\n"},
		{"lists that count anew", "# T\n## Changes\n", "### a@\n1. a\n\nSteps:\n1. b\n"},
		{"every level", "# T\n", "## a\n### 1. b\n#### c\n##### Fix @: d\n**e**\n"},
		{"bold paragraphs", "## Plan\n", "**@. A**\nVerification:\n- [ ] a\n\n"},
		{"long titles", "## Steps\n", "- " + strings.Repeat("実装の", 18) + "\n- " + strings.Repeat("ab ", 50) + "\n"},
		{"blank lines", "", "## Step @: A" + strings.Repeat("\n", 300)},
	} {
		for _, count := range []int{6_000, 48_000} {
			var source strings.Builder
			source.WriteString(c.head)
			for i := range count {
				source.WriteString(strings.ReplaceAll(c.repeated, "@", strconv.Itoa(i+1)))
			}
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				data := []byte(source.String())
				b.ReportAllocs()
				for b.Loop() {
					_, _ = plan.Parse(data, plan.Options{})
				}
			})
		}
	}
}
