package panel

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// phased returns a plan of 40 steps under four headings, of which 14 are done.
func phased() *view.Source {
	var items []provider.Item
	for i := range 40 {
		items = append(items, provider.Item{Text: fmt.Sprint("Work of ", i/10), State: provider.Open, Heading: fmt.Sprint("Phase ", i/10)})
		if i < 14 {
			items[i].State = provider.Done
		}
	}
	return source(provider.Plan, "PLAN.md", items...)
}

func wantHeadings(t *testing.T, lines []string) {
	t.Helper()
	heading := ""
	for _, line := range lines {
		if phase, found := strings.CutPrefix(line, "  Phase "); found {
			heading = phase
		} else if _, phase, found := strings.Cut(line, "Work of "); found && (phase[:1] != heading || !strings.HasPrefix(lines[0], "PLAN.md")) {
			t.Fatalf("%q lacks its heading or its source:\n%s", line, strings.Join(lines, "\n"))
		}
	}
}

func TestACutKeepsHeadingsAndClaims(t *testing.T) {
	s := phased()
	s.Todos[32].Assignee = "ann"
	for height := 3; height < 50; height++ {
		lines := Render([]*view.Source{s}, Options{Height: height})
		wantHeadings(t, lines)
		all := strings.Join(lines, "\n")
		if len(lines) > height || !strings.Contains(all, "15. Work") || height >= 6 && !strings.Contains(all, "claimed by ann") {
			t.Fatalf("in %d lines:\n%s", height, all)
		}
	}
}

func TestPagingShowsEveryLineUnderItsHeading(t *testing.T) {
	page := NewPage([]*view.Source{phased()}, Options{})
	for height := 3; height < 20; height++ {
		seen := map[string]bool{}
		for top := range page.Len() - height + 1 {
			lines := page.Window(top, height)
			if wantHeadings(t, lines); top%(height-MaxContext) == 0 || top == page.Len()-height {
				for _, line := range lines {
					seen[line] = true
				}
			}
		}
		if len(seen) != page.Len() {
			t.Errorf("pages of %d show %d of %d lines", height, len(seen), page.Len())
		}
	}
}

func TestFolding(t *testing.T) {
	var sources []*view.Source
	add := func(count int, kind provider.Kind, name string, state provider.State, change func(int, *view.Source)) {
		for i := range count {
			s := source(kind, fmt.Sprint(name, i), provider.Item{Text: "One", State: state})
			change(i, s)
			sources = append(sources, s)
		}
	}
	add(300, provider.Plan, "old", provider.Done, func(int, *view.Source) {})
	add(450, provider.Session, "dead", provider.Active, func(_ int, s *view.Source) { s.IsStale = true })
	add(50, provider.Session, "recent", provider.Open, func(i int, s *view.Source) { s.UsedAt = time.Unix(int64(i), 0) })
	add(1, provider.Plan, "optional", provider.Open, func(_ int, s *view.Source) { s.List.Items[0].Optional, s.Todos[0].Assignee = true, "ann" })
	add(1, provider.Plan, "current", provider.Open, func(_ int, s *view.Source) { s.IsCurrent = true })
	want := []string{
		"current0  0/1 done",
		"  ○ 1. One",
		"",
		"optional0  0/1 done",
		"  ○ 1. One · optional · claimed by ann",
		"session recent49  0/1 done · next: 1. One",
		"session recent48  0/1 done · next: 1. One",
		"session recent47  0/1 done · next: 1. One",
		"session recent46  0/1 done · next: 1. One",
		"… more unfinished: 46 sessions · todosync status --all",
		"… unused for 30d: 450 sessions · todosync forget --stale 30d",
		"… finished: 300 plans · todosync forget --finished",
	}
	if got := Render(sources, Options{Folds: true}); !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	for height := 1; height < len(want); height++ {
		if got := Render(sources, Options{Folds: true, Height: height}); len(got) > height || got[0] != want[0] {
			t.Errorf("in %d lines:\n%s", height, strings.Join(got, "\n"))
		}
		if got := Render(sources[:750], Options{Folds: true, Height: height}); len(got) != min(height, 2) {
			t.Errorf("with nothing unfolded, in %d lines: %q", height, got)
		}
	}
}
