package pitodos_test

import (
	"testing"

	"github.com/todosync/todosync/pitodos"
	"github.com/todosync/todosync/provider"
)

func TestAReassignmentYieldsToAClaimThatCameFirst(t *testing.T) {
	store, err := pitodos.Provider{Dir: t.TempDir()}.Open(t.Context(), provider.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	list := provider.List{Kind: provider.Plan, ID: "PLAN.md", Items: []provider.Item{{Number: 1, Text: "Schema", State: provider.Open}}}
	for _, c := range []struct{ from, to, want string }{{"", "ann", "ann"}, {"", "bob", "ann"}, {"bob", "", "ann"}, {"ann", "bob", "bob"}, {"bob", "", ""}} {
		result, err := store.Sync(t.Context(), provider.Request{List: list, Reassign: map[int]provider.Reassignment{1: {From: c.from, To: c.to}}})
		if err != nil || result.Todos[0].Assignee != c.want {
			t.Fatalf("from %q to %q gives %+v, %v; want %q", c.from, c.to, result.Todos, err, c.want)
		}
	}
}
