package catalog

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/todosync/todosync/internal/project"
)

func TestNames(t *testing.T) {
	for _, want := range []map[string]string{
		{"PLAN.md": "PLAN", "docs/plans/auth.md": "auth", "specs/001-search/tasks.md": "001-search", "conductor/tracks/pay/plan.md": "pay"},
		{"a/auth.md": "a/auth", "b/Auth.md": "b/Auth", "b/other.md": "other"},
		{"x/docs/auth.md": "x/docs/auth", "y/docs/auth.md": "y/docs/auth"},
		{"specs/pay/tasks.md": "pay/tasks", "specs/pay/plan.md": "pay/plan"},
		{"specs/pay/tasks.md": "specs/pay", "docs/pay.md": "docs/pay"},
		{"auth.md": "auth.md", "docs/auth.md": "docs/auth"},
		{"a.md": "a.md", "a.mdx": "a.mdx"},
	} {
		if got := Names(slices.Collect(maps.Keys(want))); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFoundIn(t *testing.T) {
	usual := []string{
		".cursor/plans/a.plan.md", ".kiro/specs/a/tasks.md", ".pi/plans/a.md", "PLAN.md", "conductor/tracks/a/plan.md", "docs/plans/2027/a.md",
		"docs/plans/a.md", "docs/superpowers/plans/a.md", "openspec/changes/a/tasks.md", "specs/001-a/tasks.md",
	}
	others := []string{"README.md", "docs/plans/Done/a.md", "docs/plans/a.txt", "docs/plans/completed/a.md", "openspec/changes/archive/tasks.md", "specs/001-a/spec.md"}
	files := fstest.MapFS{}
	for _, name := range slices.Concat(usual, others) {
		files[name] = &fstest.MapFile{}
	}
	for _, test := range []struct{ globs, want []string }{
		{nil, usual},
		{[]string{}, nil},
		{[]string{"./docs/plans/**", "/*.md"}, []string{"PLAN.md", "README.md", "docs/plans/2027/a.md", "docs/plans/a.md"}},
		{[]string{"docs/*/completed/*.md", "specs/*/{spec,none}.md"}, []string{"docs/plans/completed/a.md", "specs/001-a/spec.md"}},
	} {
		c := New(t.Context(), Config{Project: &project.Project{Settings: project.Settings{Plans: test.globs}}})
		if got := c.FoundIn(files); !slices.Equal(got, test.want) {
			t.Errorf("%q finds %q, want %q", test.globs, got, test.want)
		}
	}
}
