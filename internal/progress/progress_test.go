package progress

import (
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestNext(t *testing.T) {
	type items = []provider.Item
	const done, dropped = provider.Done, provider.Dropped
	for name, c := range map[string]struct {
		items      items
		want       string
		isFinished bool
	}{
		"work before criteria":      {items{{Optional: true}, {Criterion: true}, {Text: "a"}}, "a", false},
		"criteria before optional":  {items{{Optional: true}, {Text: "a", Criterion: true}}, "a", false},
		"optional last":             {items{{State: done}, {State: dropped}, {Text: "a", Optional: true}}, "a", true},
		"not a blocked one":         {items{{Number: 1, BlockedBy: []int{2}}, {Number: 2, Text: "a", Optional: true}}, "a", false},
		"a cancelled one blocks no": {items{{Number: 1, Text: "a", BlockedBy: []int{2}}, {Number: 2, State: dropped}}, "a", false},
		"not a claimed one":         {items{{Owner: "other"}, {Text: "a"}}, "a", false},
		"the deepest sub-step":      {items{{Substeps: items{{Depth: 1, Optional: true}, {Depth: 1}, {Depth: 2, State: done}, {Depth: 2, Text: "a"}, {Depth: 1}}}}, "a", false},
		"under a ticked parent":     {items{{State: done, Substeps: items{{Depth: 1, Text: "a"}}}, {}}, "a", false},
		"a parent before optional":  {items{{Text: "a", Substeps: items{{Depth: 1, Optional: true}}}}, "a", false},
		"an optional sub-step":      {items{{State: done, Substeps: items{{Depth: 1, Text: "a", Optional: true}}}}, "a", true},
		"nothing":                   {items{{State: done, Substeps: items{{Depth: 1, State: dropped}}}}, "none", true},
	} {
		got := "none"
		if at := Next(c.items, func(i int) bool { return c.items[i].Owner == "" }); at >= 0 {
			got = Work(&c.items[at]).Text
		}
		if got != c.want || IsFinished(c.items) != c.isFinished {
			t.Errorf("%s: next is %q, and finished is %v", name, got, IsFinished(c.items))
		}
	}
}
