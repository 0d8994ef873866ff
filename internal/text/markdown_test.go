package text

import (
	"testing"
)

func TestWithoutMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"**Step 1:** run `a_b_ *c*`": "Step 1: run a_b_ *c*", "See [the `docs`](a.md), _now_": "See the docs, now", "*One* and ~~two~~": "One and two", `a\_b`: "a_b",
		"Match src/**/*.go and **/*.md": "", "Edit __init__.py": "", "snake_case_name": "", "2 * 3 * 4": "", "T001 [P] Add": "",
		"Link [`a`](a\\_b.md) to `c` and [d](`e`) to `f`": "Link a to c and d to f",
	} {
		if want == "" {
			want = source
		}
		if got := WithoutMarkdown(source); got != want {
			t.Errorf("%q becomes %q, want %q", source, got, want)
		}
	}
}
