package plan_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

func addPlans(f *testing.F) {
	for _, source := range []string{
		"# Café\n- [ ] A\n  wraps\n  - [x] sub\n```md\n- [ ] S\n```\n1. [/]* B <!--\n-->\n", "1. A\n2. B\n", cursorPlan,
		"---\ntodos: [{content: A}, {content: B, status: }]\n---\n", "# Task 1\n- [DONE: é:1] A\n## 1.1 B\n- [ ] B\n",
	} {
		for _, save := range savings {
			f.Add([]byte(save(source)))
		}
	}
}

// FuzzTick checks that a tick or an untick changes one step's state and nothing else that is read.
func FuzzTick(f *testing.F) {
	addPlans(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := plan.Parse(data, plan.Options{})
		if err != nil {
			if problem.HintOf(err) == "" {
				t.Fatalf("no hint for %v", err)
			}
			return
		}
		for _, s := range p.Sections {
			if s.First < 1 || s.First > s.Last || s.Last > len(p.Steps) || p.Steps[s.First-1].Example || p.Steps[s.Last-1].Example {
				t.Fatalf("a section is %+v", s)
			}
		}
		for i, step := range p.Steps[:min(len(p.Steps), 4)] {
			if step.Number != i+1 || step.Text == "" {
				t.Fatalf("step %d is %+v", i+1, step)
			}
			set, state := p.Tick, provider.Done
			if step.State == provider.Done {
				set, state = p.Untick, provider.Open
			}
			ticked, err := set(i + 1)
			if err != nil {
				continue
			}
			p.Steps[i].State = state
			if got := outline(withoutExamples(parse(t, string(ticked), plan.Options{}))); got != outline(withoutExamples(p)) {
				t.Fatalf("ticking %d gives %q with the steps %q, want %q", i+1, ticked, got, outline(p))
			}
			p.Steps[i].State = step.State
		}
	})
}

// withoutExamples is needed because ticking "[-]" can change what plannotator counts.
func withoutExamples(p *plan.Plan) *plan.Plan {
	return &plan.Plan{Steps: slices.DeleteFunc(slices.Clone(p.Steps), func(s plan.Step) bool { return s.Example })}
}

// FuzzPlannotator compares the reader with plannotator's rule as a regular expression.
func FuzzPlannotator(f *testing.F) {
	addPlans(f)
	const blank = `[\t\v\f\r\x{2028}\x{2029}\x{FEFF}\p{Zs}]`
	rule := regexp.MustCompile(`(?:^|[\n\r\x{2028}\x{2029}])[-*]` + blank + `*\[[ xX]\]` + blank + `+([^\n\r\x{2028}\x{2029}]*)`)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := plan.Parse(data, plan.Options{Plannotator: true})
		if err != nil {
			return
		}
		file, _ := text.Decode(data)
		if file.HasBOM() {
			file.Text = "\uFEFF" + file.Text
		}
		var got, want []string
		for _, found := range rule.FindAllStringSubmatch(file.Text, -1) {
			if step := text.Trim(found[1]); step != "" {
				want = append(want, step)
			}
		}
		for _, step := range p.Steps {
			got = append(got, step.Text)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzMarkers(f *testing.F) {
	f.Add("[done:1] [DONE: 2] [DONE:[Done:\t03]")
	rule := regexp.MustCompile(`(?i)\[done:[\t\p{Zs}]*([0-9]+)\]`)
	f.Fuzz(func(t *testing.T, message string) {
		var want []int
		for _, found := range rule.FindAllStringSubmatch(message, -1) {
			n, _ := strconv.Atoi(found[1])
			if n = min(n, math.MaxInt32); !slices.Contains(want, n) {
				want = append(want, n)
			}
		}
		if got := plan.Markers(message); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// BenchmarkWorstCase reads awkward files at an eighth of the size limit and at the limit.
func BenchmarkWorstCase(b *testing.B) {
	var fences, deep strings.Builder
	for depth := 1; depth <= 20; depth++ {
		deep.WriteString(strings.Repeat("  ", depth) + "- [ ] " + strings.Repeat("a", 400) + "\n")
	}
	for length := 60; length >= 3; length-- {
		fences.WriteString(strings.Repeat("`", length) + "x\n")
	}
	for _, c := range []struct{ name, head, repeated, tail string }{
		{"newlines", "- [ ] A\n  - b", "\n", "  - c"},
		{"fences", "", "```\n", ""},
		{"open fences", "", "```x\n", ""},
		{"shrinking fences", "", fences.String(), ""},
		{"fences then newlines", fences.String(), "\n", ""},
		{"one line", "- [ ] ", "é ", ""},
		{"one paragraph", "- [ ] A\n", "a\n", ""},
		{"comments", "", "<!--\n", ""},
		{"inline comments", "", "a<!--\n", "\n\n-->"},
		{"near misses", "", "- [] a\n", ""},
		{"numbered list", "", "1. a\n", ""},
		{"headings", "", "# a\n## b\n", "- [ ] A"},
		{"open under ticked", "- [x] A\n", "  - [ ] a\n", ""},
		{"sub-steps", "- [ ] A\n", "  - [ ] 1.1 " + strings.Repeat("a", 400) + "\n", ""},
		{"deep sub-steps", "- [ ] A\n", deep.String(), ""},
		{"blockers", "", "# Task 1\n- [ ] T1 " + strings.Repeat("a", 400) + " (depends on 1-4000, Task 1)\n", ""},
		{"strikes", "- [ ] ", "~~a~~ ", ""},
		{"backticks", "", "- `[ ]` a\n", ""},
		{"deep indents", "- [ ] A\n  - b\n", strings.Repeat("\t", 20) + "c\n", ""},
		{"Windows-1252", "- [ ] ", "\x80", ""},
		{"YAML newlines", "---\ntodos:\n", "\n", "- content: A\n---\n"},
		{"YAML commas", "---\ntodos: [", "a,", "]\n---\n"},
		{"YAML keys", "---\ntodos:\n", "-a: " + strings.Repeat("b", 40) + "\n", "---\n"},
		{"YAML on one line", "---\ntodos: [", "{content: " + strings.Repeat("a", 400) + ", status: pending},", "]\n---\n"},
	} {
		for _, size := range []int{plan.MaxSize / 8, plan.MaxSize} {
			b.Run(c.name+"/"+strconv.Itoa(size>>20)+"MiB", func(b *testing.B) {
				data := []byte(c.head + strings.Repeat(c.repeated, (size-len(c.head)-len(c.tail))/len(c.repeated)) + c.tail)
				b.ReportAllocs()
				for b.Loop() {
					_, _ = plan.Parse(data, plan.Options{})
				}
			})
		}
	}
}
