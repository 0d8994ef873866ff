package match

import "testing"

// Agents reuse ids, and people reuse lines, for work that shares only a verb.
func TestAReplacedItemIsNotARewording(t *testing.T) {
	for _, tc := range []struct {
		before, after string
		same          bool
	}{
		{"A", "Add a token bucket to the router", false},
		{"Add login", "Add invoices", false},
		{"Add caching", "Add logging", false},
		{"Implement OAuth", "Implement search", false},
		{"Write the tests", "Write the changelog", false},
		{"Update the docs", "Update the schema", false},
		{"Update README", "Update dependencies", false},
		{"Write tests for the parser", "Write docs for the CLI", false},
		{"Write tests for the parser", "Write tests for the exporter", false},
		{"Add cache", "Add the LRU cache", true},
		{"Add cahce", "Add cache", true},
		{"Design schema", "Design the database schema", true},
		{"Write migration", "Write the migration script for users", true},
		{"Add tests", "Add unit tests", true},
		{"Write tests for the parser", "Write the parser's tests", true},
		{"Wire it into the router", "Wire the limiter into the router", true},
		{"Add rate limiting to the API", "Add rate limiting to the public API gateway", true},
		{"Add the token bucket", "Implement the token bucket", true},
	} {
		for _, key := range []string{"", "2"} {
			list := func(text string) []Item { return []Item{{Text: "Set up"}, {Text: text, Key: key}, {Text: "Ship"}} }
			if same := Pair(list(tc.before), list(tc.after))[1] == 1; same != tc.same {
				t.Errorf("%q to %q with key %q: paired = %v", tc.before, tc.after, key, same)
			}
		}
	}
}

func TestOnlyTheSameIDPairsSiblings(t *testing.T) {
	for _, keys := range [][2]string{{"", ""}, {"2", "2/1"}, {"2", "2"}} {
		paired := Pair([]Item{{Text: "Fix the login bug", Key: keys[0]}}, []Item{{Text: "Fix the logout bug", Key: keys[1]}})[0] == 0
		if paired != (keys[1] == "2") {
			t.Errorf("with the keys %q: paired = %v", keys, paired)
		}
	}
}
