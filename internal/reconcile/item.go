package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// These limits, in characters, keep a todo far below the largest file that a provider reads.
const (
	MaxText    = 10_000
	maxHeading = 500
)

// A Record says which item a todo mirrors, as the item was when last mirrored.
// A provider keeps it in the todo, and the history has a copy.
type Record struct {
	Todo    string // the todo's id, so that a record pasted into another todo is ignored
	Kind    provider.Kind
	Source  string
	Root    string // set if several projects share the provider's place
	Number  int
	State   provider.State
	Text    string
	Alias   string
	Heading string
	Key     string
	Title   string // the title that the todo was given, unless it follows from Number and Text
	Nth     int    // which of several equal texts, from 1; 0 for a unique text
	// Sum is a digest of the todo's content, to notice edits. After a dot, it may
	// have a digest of the item's details, by which equal texts can be told apart.
	Sum    string
	Reason string // why it was dropped; empty if its item just left the source
	// ClosedAs is the status of a dropped todo that someone had closed while its item
	// was unfinished, and ClosedIn is the state that the item had.
	ClosedAs string
	ClosedIn provider.State
}

func (r *Record) matchItem() match.Item {
	_, details, _ := strings.Cut(r.Sum, ".")
	return match.Item{
		Text: r.Text, Alias: r.Alias, Heading: r.Heading, Key: r.Key, Details: details,
		Done: r.State == provider.Done, Repeated: r.Nth > 0,
	}
}

// An Item is what one item's todo should say. The provider fills in Title, Content and Sum.
type Item struct {
	Record
	// Index is the item's place in its list.
	Index   int
	Content string
}

// ItemsOf returns the items of a list, with their texts cleaned and cut.
func ItemsOf(list *provider.List, root string) []Item {
	all := make([]Item, len(list.Items))
	for i := range list.Items {
		item := &list.Items[i]
		all[i].Index = i
		all[i].Record = Record{
			Kind: list.Kind, Source: list.ID, Root: root, Number: item.Number, State: cmp.Or(item.State, provider.Open),
			Text: OneLine(item.Text, MaxText), Alias: OneLine(item.Alias, MaxText),
			Heading: OneLine(item.Heading, maxHeading), Key: OneLine(item.Key, maxHeading),
		}
	}
	return all
}

// OneLine returns s as a record holds it: one trimmed line of at most limit characters.
func OneLine(s string, limit int) string {
	if len(s) > limit {
		s = text.Shorten(s, limit)
	}
	return text.Trim(text.Line(s))
}

// numberRepeats records which of several equal texts each item is. While the texts
// are unchanged it takes the numbers from the history's rows, which is quicker.
func numberRepeats(all []Item, rows []Record) {
	isUnchanged := slices.EqualFunc(rows, all, func(row Record, item Item) bool {
		return row.Text == item.Text && item.State != provider.Dropped && row.State != provider.Dropped
	})
	if isUnchanged {
		for i := range rows {
			all[i].Nth = rows[i].Nth
		}
		return
	}
	first := make(map[string]int, len(all))
	seen := make([]int, len(all))
	for i := range all {
		if all[i].State == provider.Dropped {
			continue
		}
		identity := match.Identity(all[i].Text)
		if at, repeated := first[identity]; repeated {
			seen[at]++
			all[at].Nth, all[i].Nth = 1, seen[at]+1
		} else {
			first[identity] = i
		}
	}
}
