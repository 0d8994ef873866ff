package provider_test

import (
	"fmt"

	"github.com/todosync/todosync/provider"
)

func ExampleList_Progress() {
	list := provider.List{Kind: provider.TaskList, ID: "release", Items: []provider.Item{
		{Number: 1, Text: "Tag the commit", State: provider.Done},
		{Number: 2, Text: "Write the notes", State: provider.Active},
		{Number: 3, Text: "Print posters", State: provider.Dropped},
	}}
	done, total := list.Progress()
	fmt.Printf("%d/%d done\n", done, total)
	// Output: 1/2 done
}
