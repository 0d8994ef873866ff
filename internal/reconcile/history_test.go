package reconcile

import (
	"slices"
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestHistoryReadsBackOrNotAtAll(t *testing.T) {
	h := History{Kind: provider.Plan, Source: "a\tb\n.md", Root: "/r"}
	h.Rows = []Record{{Kind: h.Kind, Source: h.Source, Root: h.Root, Todo: "0a1b2c3d", Number: 3, State: provider.Done, Nth: 2, Text: "end", Heading: "h", Reason: reasonOverwritten}}
	h.Rows = append(h.Rows, Record{Kind: h.Kind, Source: "former\t.md", Root: h.Root, Todo: "7", Number: 4, State: provider.Open, Text: "B"})
	data := string(h.Encode())
	if got := ParseHistory(data); got == nil || !slices.Equal(got.Rows, h.Rows) {
		t.Errorf("got %+v", got)
	}
	for size := range len(data) {
		if ParseHistory(data[:size]) != nil {
			t.Errorf("a history cut to %q is believed", data[:size])
		}
	}
}
