package reconcile

import (
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestHistoryReadsBackOrNotAtAll(t *testing.T) {
	h := History{Kind: provider.Plan, Source: "a\tb\n.md", Root: "/r"}
	h.Rows = []Record{{Kind: h.Kind, Source: h.Source, Root: h.Root, Todo: "0a1b2c3d", Number: 3, State: provider.Done, Nth: 2, Text: "end", Heading: "h", Reason: reasonOverwritten}}
	data := string(h.Encode())
	if got := ParseHistory(data); got == nil || len(got.Rows) != 1 || got.Rows[0] != h.Rows[0] {
		t.Errorf("got %+v", got)
	}
	for size := range len(data) {
		if ParseHistory(data[:size]) != nil {
			t.Errorf("a history cut to %q is believed", data[:size])
		}
	}
}
