package web

import (
	"strings"
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestAHitShowsWhyItWasFound(t *testing.T) {
	for name, test := range map[string]struct{ text, details, want string }{
		"in its text":            {"Add the **index**", "An index helps.", ""},
		"in its details":         {"Tune", "Keep an **index** of `paths`.", "Keep an index of paths."},
		"far into its details":   {"Tune", "One two three\nfour five six seven eight index.", "… four five six seven eight index."},
		"in text without spaces": {"Tune", strings.Repeat("İ", 200) + "index", "…" + strings.Repeat("İ", 30) + "index"},
		"in a link's target":     {"Read [this](https://example.com/index)", "", "… [this](https://example.com/index)"},
		"past its shown text":    {strings.Repeat("word ", 80) + "index", "", "… word word word word word index"},
	} {
		t.Run(name, func(t *testing.T) {
			s := listOf(test.text)
			s.List.Kind, s.List.Items[0].Details = provider.Plan, test.details
			found := newContent(boardOf(s), nil).search("INDEX").Hits
			if len(found) != 1 || found[0].Excerpt != test.want {
				t.Errorf("got %+v, want the excerpt %q", found, test.want)
			}
		})
	}
}
