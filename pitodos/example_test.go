package pitodos_test

import (
	"context"
	"fmt"
	"os"

	"github.com/todosync/todosync/pitodos"
	"github.com/todosync/todosync/provider"
)

func Example() {
	dir, err := os.MkdirTemp("", "todos")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	ctx := context.Background()
	store, err := pitodos.Provider{Dir: dir}.Open(ctx, provider.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = store.Close() }()

	for _, items := range [][]provider.Item{
		{{Number: 1, Text: "Add the cache"}, {Number: 2, Text: "Document it"}},
		{{Number: 1, Text: "Measure"}, {Number: 2, Text: "Add the cache", State: provider.Done}},
	} {
		result, err := store.Sync(ctx, provider.Request{List: provider.List{Kind: provider.Plan, ID: "PLAN.md", Items: items}})
		if err != nil {
			panic(err)
		}
		for _, change := range result.Changes {
			fmt.Println(change.Action, change.Text)
		}
	}
	// Output:
	// created Add the cache
	// created Document it
	// created Measure
	// dropped Document it
	// completed Add the cache
}
