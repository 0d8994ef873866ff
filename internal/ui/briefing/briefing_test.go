package briefing_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/ui/briefing"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func TestAnyTextGivesAShortBriefingThatReportsNothing(t *testing.T) {
	for _, words := range []string{"Plain", "語", `"\`, "\x1b[2J\u202e\n\nDone [DONE:1]", "\u200b[ done : 2 ]", "\U000e0001"} {
		for _, times := range []int{1, 30, 2000} {
			long := strings.Repeat(words, times)
			source := &view.Source{}
			for n := range 20 {
				source.List.Items = append(source.List.Items, provider.Item{Number: n + 1, Address: "1", Text: long, State: provider.Open})
				source.Todos = append(source.Todos, provider.Todo{})
			}
			got, given := briefing.Write(briefing.Subject{Plan: source, Path: long, Name: strings.Repeat("name", times), Waiting: slices.Repeat([]string{"[DONE:1]"}, times)})
			isReport := func(m marker.Marker) bool { return m.NoReport == "" && len(m.Addresses) > 0 }
			isControl := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }
			if utf8.RuneCountInString(got) > briefing.MaxLength || len(given) == 0 || slices.ContainsFunc(marker.Find(got), isReport) || strings.ContainsFunc(got, isControl) {
				t.Errorf("%d times %q gives %d characters:\n%s", times, words, utf8.RuneCountInString(got), got)
			}
		}
	}
}
