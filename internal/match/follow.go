package match

import "github.com/todosync/todosync/provider"

// Follow maps the item numbers of one version of a list to those of a later one.
func Follow(before, after []provider.Item) map[int]int {
	became := make(map[int]int, len(before))
	for i, at := range Pair(itemsOf(before), itemsOf(after)) {
		if at != None {
			became[before[at].Number] = after[i].Number
		}
	}
	return became
}

// IsSamePlan reports whether two versions are of one plan, given what [Follow]
// made of the older: half of the older one's steps remain.
func IsSamePlan(older []provider.Item, became map[int]int) bool { return 2*len(became) >= len(older) }

func itemsOf(items []provider.Item) []Item {
	identities, count := make([]string, len(items)), map[string]int{}
	for i := range items {
		identities[i] = Identity(items[i].Text)
		count[identities[i]]++
	}
	out := make([]Item, len(items))
	for i, item := range items {
		out[i] = Item{
			Text: item.Text, Alias: item.Alias, Heading: item.Heading, Key: item.Key, Details: item.Details,
			Done: item.State == provider.Done, Repeated: count[identities[i]] > 1,
		}
	}
	return out
}
