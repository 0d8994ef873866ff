package panel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func source(kind provider.Kind, id string, items ...provider.Item) *view.Source {
	s := &view.Source{List: provider.List{Kind: kind, ID: id, Items: items}}
	s.Todos = make([]provider.Todo, len(items))
	for i := range items {
		items[i].Number = i + 1
	}
	return s
}

func TestRender(t *testing.T) {
	s := source(provider.TaskList, "work",
		provider.Item{Text: "Design", State: provider.Done, Heading: "Think"},
		provider.Item{Text: "Build", State: provider.Active, ActiveForm: "building", Heading: "Do"},
		provider.Item{Text: "Gone", State: provider.Dropped},
		provider.Item{Text: "Ship\x1b[2J", State: provider.Open, BlockedBy: []int{1, 2, 3}, Note: "after review", Heading: "Do"},
	)
	s.Todos[1] = provider.Todo{Assignee: "s-1", Notes: "first line\nsecond"}
	want := []string{
		"list work  1/3 done",
		"  Think",
		"  ✓ 1. Design",
		"  Do",
		"  ◐ 2. Build · building · claimed by s-1",
		"       note: first line …",
		"  ○ 4. Ship\uFFFD[2J · blocked by 2",
		"       note: after review",
	}
	if got := Render([]*view.Source{s}, Options{}); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	colored := strings.Join(Render([]*view.Source{s}, Options{Width: 80, Color: true, Bars: true, Frame: 1}), "\n")
	for _, part := range []string{Grey.Paint("1. Design"), Green.Paint("██████") + Grey.Paint(strings.Repeat("░", 14)), "⠙"} {
		if !strings.Contains(colored, part) {
			t.Errorf("no %q in %q", part, colored)
		}
	}
}

func TestFitsEverySize(t *testing.T) {
	texts := []string{"plain text that runs on", "日本語のとても長い手順の説明", "👩‍👩‍👧 family 🚀 emoji", "e\u0301e\u0301e\u0301 combining marks", "مرحبا بالعالم"}
	var items []provider.Item
	for i := range 30 {
		items = append(items, provider.Item{Text: texts[i%len(texts)], State: provider.Done, Heading: fmt.Sprint(i / 7), Note: texts[i%2]})
	}
	finished := source(provider.Plan, "計画/とても長い名前のファイル.md", slices.Clone(items[:8])...)
	items[20].State, items[21].State = provider.Active, provider.Open
	sources := []*view.Source{finished, source(provider.Plan, "PLAN.md", items...), source(provider.Session, "empty")}

	for height := 1; height <= 100; height++ {
		for _, width := range []int{1, 2, 3, 7, 12, 13, 25, 40, 41, 200} {
			lines := Render(sources, Options{Width: width, Height: height, Bars: true})
			if len(lines) > height {
				t.Fatalf("%d lines in a height of %d", len(lines), height)
			}
			for _, line := range lines {
				if uniseg.StringWidth(line) > width {
					t.Fatalf("%q is wider than %d", line, width)
				}
			}
			all := strings.Join(lines, "\n")
			if width >= 25 && !strings.Contains(all, "28/30") || width >= 25 && height > len(sources) && !strings.Contains(all, "◐ 21.") {
				t.Fatalf("at %dx%d the work in flight is out of view:\n%s", width, height, all)
			}
		}
	}
}

func TestWorkInFlightOutranksACrowdAndALongTitle(t *testing.T) {
	var sources []*view.Source
	for i := range 30 {
		sources = append(sources, source(provider.Session, fmt.Sprint(i), provider.Item{Text: "Left open", State: provider.Open}))
	}
	sources[20] = source(provider.Session, "live", provider.Item{Text: strings.Repeat("long ", 30), State: provider.Active, ActiveForm: "building"})
	lines := Render(sources, Options{Width: 80, Height: 24})
	if !strings.HasPrefix(lines[0], "session live") || !strings.HasSuffix(lines[1], "… · building") || lines[len(lines)-1] != "… 22 more sources" {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
}
