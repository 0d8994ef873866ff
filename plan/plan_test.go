package plan_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

func parse(t testing.TB, source string, opts plan.Options) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(source), opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// outline gives the steps' texts parted by "|", each after its state unless open.
func outline(p *plan.Plan) string {
	var steps []string
	for _, step := range p.Steps {
		switch {
		case step.Example:
			steps = append(steps, "example:"+step.Text)
		case step.State != provider.Open:
			steps = append(steps, string(step.State)+":"+step.Text)
		default:
			steps = append(steps, step.Text)
		}
	}
	return strings.Join(steps, "|")
}

// A reading is a plan, its outline, and its warnings as "line:words" parted by "|".
type reading struct{ name, source, steps, warnings string }

func checkReadings(t *testing.T, readings []reading) {
	t.Helper()
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			p := parse(t, strings.ReplaceAll(r.source, "'''", "```"), plan.Options{})
			if got := outline(p); got != r.steps {
				t.Errorf("steps are %q, want %q", got, r.steps)
			}
			want := strings.FieldsFunc(r.warnings, func(c rune) bool { return c == '|' })
			if !slices.EqualFunc(p.Warnings, want, func(w provider.Warning, want string) bool {
				line, words, _ := strings.Cut(want, ":")
				return fmt.Sprint(w.Line) == line && strings.Contains(w.Message, words) && w.Hint != ""
			}) {
				t.Errorf("warnings are %+v, want %q", p.Warnings, want)
			}
		})
	}
}

func TestSteps(t *testing.T) {
	checkReadings(t, []reading{
		{"bullets", "- [ ] A\n* [ ] B\n+ [ ] C\n1. [ ] D\n22) [ ] E", "A|B|C|D|E", "3:does not count line 3"},
		{"boxes", "- [x] A\n- [X] B\n- [/] C\n- [-] D\n- [~] E", "done:A|done:B|active:C|active:D|active:E", "3:does not count"},
		{"optional star", "- [ ]* A\n- [x]* B", "A|done:B", "1:does not count"},
		{"loose spacing", "-[ ] A\n-\t[ ]\tB  \n-   [ ]   C", "A|B|C", ""},
		{"nested", "- [ ] A\n  - [ ] A1\n\t- [x] A2\n\n    - [ ] A3\n- [ ] B", "A|B", ""},
		{"open under ticked", "- [x] A\n  - [ ] A1\n1. [ ] B", "done:A|B", "3:does not count|2:open under ticked step 1"},
		{"under a plain bullet", "- Group\n  - [ ] A\n    - [ ] A1\n  - [ ] B", "A|B", "2:does not count"},
		{"after a heading", "- [ ] A\n## Next\n  - [ ] B", "A|B", "3:does not count"},
		{"off by one space", "- [ ] A\n - [ ] B", "A|B", "2:does not count"},
		{"wrapped", "- [ ] A\n  goes on\nand on\n\n  detail\n- [ ] B", "A goes on and on|B", ""},
		{"not wrapped", "- [ ] A\n**Phase 2**\n- [ ] B\n> quote\n- [ ] C\n| cell |\n- [ ] D\n---\n- [ ] E\n  - sub", "A|B|C|D|E", ""},
		{"links", "- [ ] [A](u)\n- [x](u)\n- [1][ref]\n- [see] this", "[A](u)", ""},
		{"quoted", "> - [ ] A\n\n- [ ] B", "B", ""},
		{"no steps", "# Title\n\nProse.", "", "0:no steps found"},
		{"numbered list", "# Title\n1. A\n2. B", "", "2:--add-boxes"},
	})
}

func TestAMarkerInPlaceOfABox(t *testing.T) {
	const rest = " A\n- [ ] B\n- [ ] C"
	for _, marker := range []string{"[DONE:1]", "[done: 7]", "[ Done : 2.1 ]", "[DONE:1,2]", "[DONE:T002]", "[DONE:docs/café.md:1-3]"} {
		checkReadings(t, []reading{{marker, "- " + marker + rest, "done:A|B|C", "1:a marker stands in place of its box"}})
		p := parse(t, "- "+marker+rest, plan.Options{})
		if got, err := p.Untick(1); err != nil || string(got) != "- [ ]"+rest {
			t.Errorf("unticking %s gives %q (%v)", marker, got, err)
		}
		if got, err := p.Tick(1, 2); err != nil || string(got) != "- "+marker+" A\n- [x] B\n- [ ] C" {
			t.Errorf("ticking beside %s gives %q (%v)", marker, got, err)
		}
		if got := outline(parse(t, "- "+marker+rest, plan.Options{Plannotator: true})); got != "B|C" {
			t.Errorf("plannotator's steps beside %s are %q", marker, got)
		}
	}
	checkReadings(t, []reading{
		{"no marker", "- [DONE:n] reports a step\n- [DONE] A\n- [DONE:1](u) A\n- [UNDONE:1] A\n- [DONE:1 A\n- [ ] B", "B", ""},
		{"no bullet", "- [ ] A\n[DONE:1] B", "A [DONE:1] B", ""},
		{"no text", "- [DONE:1]\n- [ ] B", "B", "1:no text"},
		{"nested", "- [x] A\n  - [DONE:1.1] A1\n- [ ] B", "done:A|B", ""},
		{"in a fence", "~~~\n- [DONE:1] S\n~~~\n- [ ] B", "B", ""},
	})
}

func TestAPlanThatIsNotUnicodeGetsAWarning(t *testing.T) {
	checkReadings(t, []reading{
		{"Windows-1252", "# Plan\n- [ ] Caf\xe9", "Café", "2:read as Windows-1252"},
		{"Windows-1251", "- [ ] \xd2\xe5\xf1\xf2", "Òåñò", "1:Cyrillic"},
		{"Cursor todos", "---\ntodos:\n- content: Caf\xe9\n---", "Café", "3:does not count|3:read as Windows-1252"},
		{"a stray byte", "- [ ] Café\n\n\xff", "Café", "3:not UTF-8"},
		{"UTF-16", savings["UTF-16 without BOM"]("- [ ] Тест"), "Тест", ""},
	})
}

func TestNearMisses(t *testing.T) {
	for line, words := range map[string]string{
		"- [] B": `"[]" is not a box`, "- [  ] B": "is not a box", "- [ x] B": "is not a box", "- [?] B": `"[?]"`, "- [✓] B": "is not a box",
		"- [ ]B": "a space must follow", "- [ ]": "no text", "[ ] B": "needs one of the bullets", "• [ ] B": "needs one of the bullets",
	} {
		checkReadings(t, []reading{{line, "- [ ] A\n" + line + "\n- [ ] C", "A|C", "2:" + words}})
	}
	checkReadings(t, []reading{{
		"colour codes", "\x1b[1;32m- [x] A\x1b[0m\n- \x1b[2m[ ]\x1b[m B\n\n\x1b[1mProse\n- [ ] \x1b[1mC", "\x1b[1mC", "1:colour codes|2:colour codes",
	}})
}

func TestExamples(t *testing.T) {
	checkReadings(t, []reading{
		{"tildes", "- [ ] A\n~~~\n- [ ] S\n~~~\n- [ ] B", "A|example:S|B", "3:code fence"},
		{"only what plannotator counts", "'''\n  - [ ] S\n+ [ ] S\n- [] S\n'''\n- [ ] A", "A", ""},
		{"longer fence outside", "`'''\n'''\n- [ ] S\n'''\n`'''\n- [ ] A", "example:S|A", "3:code fence"},
		{"equal fences nested", "'''md\n'''go\nx\n'''\n- [ ] S\n'''\n- [ ] A", "example:S|A", "5:code fence"},
		{"other fence inside", "~~~\n'''\n~~~\n- [ ] A\n'''\n'''", "A", ""},
		{"never closed", "'''go\n- [ ] A\n- [ ] B", "A|B", ""},
		{"never closed, before a closed one", "'''go\n- [ ] A\n'''sh\n- [ ] S\n'''\n- [ ] B", "A|example:S|B", "4:code fence"},
		{"many never closed", strings.Repeat("'''go\n", 100) + "- [ ] A\n~~~\n- [ ] S\n~~~", "A|example:S", "103:code fence"},
		{"inline code", "'''x''' is code\n- [ ] A\n'''\n'''", "A", ""},
		{"fence in a list item", "- '''\n- [ ] S\n  '''\n- [ ] A", "example:S|A", "2:code fence"},
		{"comment", "<!--\n\n- [ ] S\n-->\n- [ ] A", "example:S|A", "3:HTML comment"},
		{"comment after text", "Old: <!--\n- [ ] S\n-->\n- [ ] A", "example:S|A", "2:HTML comment"},
		{"comment on one line", "<!-- - [ ] S -->\n- [ ] A\n-->", "A -->", ""},
		{"comment never closed", "<!--\n- [ ] A", "A", ""},
		{"comment in code", "- [ ] Strip `<!--`\n- [ ] Strip `-->`", "Strip `<!--`|Strip `-->`", ""},
		{"comment mentioned before an arrow", "- [ ] Escape <!-- too\n- [ ] B\n\na --> b", "Escape <!-- too|B", ""},
		{"front matter", "---\nnotes: |\n- [ ] S\n---\n- [ ] A", "example:S|A", "3:front matter"},
		{"rules, not front matter", "---\n\n# Plan\n- [ ] A\n\n---\n- [ ] B", "A|B", ""},
		{"front matter never closed", "---\ntitle: x\n- [ ] A", "A", ""},
		{"nothing else", "'''\n- [ ] S\n'''\n1. A", "example:S", "2:code fence|4:--add-boxes"},
		{"conflict markers", "'''\n<<<<<<< HEAD\n>>>>>>> main\n'''\n- [ ] A", "A", ""},
	})
	list := parse(t, "- [x] A\n~~~\n- [x] S\n~~~\n- [ ] B", plan.Options{}).List("PLAN.md")
	if done, total := list.Progress(); done != 1 || total != 2 || list.Items[1].Number != 3 || list.Examples[0].Number != 2 {
		t.Errorf("the list is %+v", list)
	}
}

func TestWhatAStepCarries(t *testing.T) {
	p := parse(t, "Title\n=====\n- [ ] T012 Add\n  the cache\n\n  Use LRU.\n\t- small\n  ```\n# code\n  ```\n\n## Ship ##\n- [ ] 1.2 Tag\n", plan.Options{})
	var got []string
	for _, s := range p.Steps {
		got = append(got, fmt.Sprintf("%d %d %q %q %q %q", s.Number, s.Line, s.Label, s.Heading, s.Alias, s.Details))
	}
	want := []string{"1 3 \"T012\" \"Title\" \"T012 Add\" \"Use LRU.\\n  - small\\n```\\n# code\\n```\"", `2 13 "1.2" "Ship" "" ""`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestPlannotatorNumbering(t *testing.T) {
	for source, want := range map[string]string{
		"-[ ] a\n*\t[X]\tb\n-\u00A0[ ]\u00A0c\n- [x] [link](u)":                    "a|done:b|c|done:[link](u)",
		"  - [ ] a\n+ [ ] a\n1. [ ] a\n- [ ]a\n- [] a\n- [-] a\n- [ ]* a\n- [ ] b": "b",
		"---\nk: v\n- [ ] a\n---\n```\n- [ ] b\n```\n<!--\n- [ ] c\n-->":           "a|b|c",
		"- [ ] a\r\n- [ ] \r\n- [ ] b\r\n":                                         "a|b",
		"- [ ] a\r- [ ] b\u2028- [ ] c\u2029- [ ] d":                               "a|b|c|d",
		"- [ ]\rnext\r- [ ]\r- [ ] b":                                              "next|- [ ] b",
		"- [ ]\nnext\n- [ ] b":                                                     "b",
		"\uFEFF- [ ] a\n- [ ] b":                                                   "b",
		"- [ ] a\tcafe\u0301 \n  wrapped":                                          "a\tcafe\u0301",
		"---\ntodos:\n  - content: a\n---\n- [ ] b":                                "b",
	} {
		p := parse(t, source, plan.Options{Plannotator: true})
		if got := outline(p); got != want || !p.List("PLAN.md").Verbatim {
			t.Errorf("%q has the steps %q, want %q", source, got, want)
		}
	}
	checkReadings(t, []reading{
		{"byte order mark", "\uFEFF- [ ] A", "A", "1:byte order mark"},
		{"counted only there", "- [ ] A\u2028- [ ] B", "A\u2028- [ ] B", "1:plannotator counts"},
	})
}

func TestSections(t *testing.T) {
	const mixed = "# A\n1. [ ] a\n~~~\n# Hidden\n- [ ] S\n~~~\n# B\n- [ ] b\n# C\n+ [ ] c"
	for _, c := range []struct {
		source      string
		plannotator bool
		want        string
	}{
		{"- [ ] a\n# Plan\n## Notes\n## Task 1: X\n- [ ] b\n#### 1.1 Deep\n- [ ] c\n### Y\n- [ ] d\n## 2. Setup\n- [ ] e\n# End", false,
			"[{Plan  2 5} {Task 1: X 1 2 4} {1.1 Deep 1.1 3 3} {Y  4 4} {2. Setup 2 5 5}]"},
		{"Top\n===\nPhase 3\n---\n- [ ] a\n\nNext\n===\n- [ ] b", false, "[{Top  1 1} {Phase 3 3 1 1} {Next  2 2}]"},
		{"# ✅ Task 2\n- [ ] a\n# **🛠️ 3. Tools**\n- [ ] b\n# 3 retries\n- [ ] c", false, "[{✅ Task 2 2 1 1} {**🛠️ 3. Tools** 3 2 2} {3 retries  3 3}]"},
		{"# A\n- [ ] a\n  # Detail\n- [ ] b", false, "[{A  1 2}]"},
		{mixed, false, "[{A  1 1} {B  3 3} {C  4 4}]"},
		{mixed, true, "[{A  1 1} {B  2 2}]"},
		{"---\ntodos:\n  - content: a\n---\n# A\n- [ ] b", false, "[]"},
	} {
		if got := fmt.Sprint(parse(t, c.source, plan.Options{Plannotator: c.plannotator}).Sections); got != c.want {
			t.Errorf("%q has the sections %s, want %s", c.source, got, c.want)
		}
	}
}

func TestWarningTopics(t *testing.T) {
	for source, want := range map[string]string{"1. [ ] A": plan.TopicNumbering, "- [ ] A\u2028- [ ] B": plan.TopicNumbering, "- [ ] A\n- [] B": plan.TopicNearMiss, "Prose": plan.TopicNoSteps} {
		if warnings := parse(t, source, plan.Options{}).Warnings; len(warnings) != 1 || warnings[0].Topic != want {
			t.Errorf("%q gives %+v, want the topic %q", source, warnings, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{"", "PLAN.md is empty"},
		{"\uFEFF \r\n", "PLAN.md is empty"},
		{"\x89PNG\r\n\x1a\n\x00\x00", "binary"},
		{"- [ ] A\n<<<<<<< HEAD\n- [ ] B\n=======\n>>>>>>> main\n", "PLAN.md:2: the plan holds git conflict markers"},
		{"- [ ] A\r\n>>>>>>> main\r\n", "PLAN.md:2: the plan holds git conflict markers"},
		{"---\ntodos:\n<<<<<<< HEAD\n---\n", "PLAN.md:3: the plan holds git conflict markers"},
		{"---\nname: x\ntodos:\n  - content: a: b\n---\n", "front matter of PLAN.md: yaml: line 4"},
		{strings.Repeat("a", plan.MaxSize+1), "limit of 16 MiB"},
		{strings.Repeat("- [ ] A\n", plan.MaxSteps+1), "limit of 50,000 steps"},
		{strings.Repeat("1. [ ] A\n", plan.MaxSteps+1), "limit of 50,000 steps"},
		{"---\ntodos:\n" + strings.Repeat("- content: A\n", plan.MaxSteps+1) + "---\n", "limit of 50,000 steps"},
		{"---\ntodos: [" + strings.Repeat("a,", 500_000) + "]\n---\n", "limit of 500,000 values"},
	} {
		_, err := plan.Parse([]byte(c[0]), plan.Options{Name: "PLAN.md"})
		if err == nil || !strings.Contains(err.Error(), c[1]) || problem.HintOf(err) == "" {
			t.Errorf("%.40q gives %v, want %q and a hint", c[0], err, c[1])
		}
	}
	if p := parse(t, strings.Repeat("- [ ] A\n", plan.MaxSteps), plan.Options{}); len(p.Steps) != plan.MaxSteps {
		t.Errorf("a plan at the limit has %d steps", len(p.Steps))
	}
}

func TestOutputIsBounded(t *testing.T) {
	p := parse(t, "# "+strings.Repeat("h", 9999)+"\n- [ ] A\n  - b\n"+strings.Repeat("\t", 9999)+"c\n"+strings.Repeat("- [] x\n", 9999), plan.Options{})
	if step := p.Steps[0]; len(step.Heading) > 1100 || len(step.Details) > 100 || len(p.Warnings) != 101 {
		t.Errorf("a heading of %d bytes, details of %d, and %d warnings", len(step.Heading), len(step.Details), len(p.Warnings))
	}
}

func TestMarkers(t *testing.T) {
	for text, want := range map[string][]int{
		"[done:1] [DONE: 2] step 3 is not done":                       {1, 2},
		"[Done:\t\u00A04][[DONE:007]] [DONE:4]":                       {4, 7},
		"[DONE:[DONE:5]":                                              {5},
		"[DONE:0] [DONE:99999999999999999999]":                        {0, math.MaxInt32},
		"[DONE:n] [DONE:] [DONE 1] DONE:1 [DONE:-1] [DONE:1.2] [DONE": nil,
		"[DONE:\n1] [DONE:1 ] [DONE:١] [DONE:1":                       nil,
	} {
		if got := plan.Markers(text); !slices.Equal(got, want) {
			t.Errorf("Markers(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestSamplePlans(t *testing.T) {
	table := testkit.Samples(t, "plans/expected.tsv")[0]
	for _, row := range strings.Split(strings.TrimSpace(testkit.Read(t, table)), "\n")[1:] {
		name, _, _ := strings.Cut(row, "\t")
		source := testkit.Read(t, filepath.Join(filepath.Dir(table), name))
		list := parse(t, source, plan.Options{}).List(name)
		done, total := list.Progress()
		theirs := len(parse(t, source, plan.Options{Plannotator: true}).Steps)
		if got := fmt.Sprintf("%s\t%d\t%d\t%d\t%d", name, total, done, len(list.Examples), theirs); got != row {
			t.Errorf("got %s, want %s", got, row)
		}
	}
}
