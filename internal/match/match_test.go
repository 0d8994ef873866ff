package match

import (
	"slices"
	"strings"
	"testing"
)

// list reads items parted by "|". "# Title" is a heading, "x " marks an item
// done and "- " dropped, "@k" gives a key and "::" details.
func list(spec string) []Item {
	var items []Item
	heading := ""
	for part := range strings.SplitSeq(spec, "|") {
		if title, ok := strings.CutPrefix(part, "# "); ok {
			heading = title
		} else if part != "" {
			item := Item{Heading: heading}
			part, item.Done = strings.CutPrefix(part, "x ")
			part, item.Dropped = strings.CutPrefix(part, "- ")
			part, item.Details, _ = strings.Cut(part, "::")
			item.Text, item.Key, _ = strings.Cut(part, "@")
			items = append(items, item)
		}
	}
	return markRepeats(items)
}

func markRepeats(items []Item) []Item {
	count := map[string]int{}
	for _, item := range items {
		count[Identity(item.Text)]++
	}
	for i := range items {
		items[i].Repeated = count[Identity(items[i].Text)] > 1
	}
	return items
}

// An edit gives for each later item the earlier one, from 1, or 0 if it is new.
type edit struct {
	name, before, after string
	want                []int
}

func checkEdits(t *testing.T, edits []edit) {
	t.Helper()
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			got := Pair(list(e.before), list(e.after))
			for i := range got {
				got[i]++
			}
			if !slices.Equal(got, e.want) {
				t.Errorf("before %s\nafter  %s\ngot %v, want %v", e.before, e.after, got, e.want)
			}
		})
	}
}

func TestSameText(t *testing.T) {
	checkEdits(t, []edit{
		{"unchanged", "A|B", "A|x B", []int{1, 2}},
		{"inserted", "A|B", "N|A|B", []int{0, 1, 2}},
		{"removed", "A|B|C", "A|C", []int{1, 3}},
		{"reversed", "A|B|C", "C|B|A", []int{3, 2, 1}},
		{"replaced in place", "A|B|C", "A|N|C", []int{1, 0, 3}},
		{"first list", "", "A", []int{0}},
		{"emptied", "A", "", nil},
		{"relabelled", "1.1 Parse|1.2 Print", "1.1 Lex|T002 Parse|Step 3: Print", []int{0, 1, 2}},
		{"restyled", "Run `make` now.|Café", "Cafe\u0301|**run make  now**", []int{2, 1}},
		{"moved to another heading", "# One|A|B|# Two|C", "# One|A|# Two|C|B", []int{1, 3, 2}},
		{"returned", "A|- B", "B|A", []int{2, 1}},
		{"returned only in other words", "A|- Add the token bucket", "A|Add the token bucket now", []int{1, 0}},
		{"returned under its heading", "# One|Commit|# Two|- Commit", "# Two|Commit|# One|Commit", []int{2, 1}},
		{"returned under another heading", "# One|Commit|# Two|- Commit", "# One|Commit|# Six|Commit", []int{1, 0}},
		{"live before dropped", "A|B|- B", "B|A", []int{2, 1}},
	})
}

func TestAlias(t *testing.T) {
	short := []Item{{Text: "Add a"}, {Text: "Ship"}}
	wrapped := []Item{{Text: "Ship"}, {Text: "Add a very long explanation of many things", Alias: "Add a"}}
	for _, lists := range [][2][]Item{{short, wrapped}, {wrapped, short}} {
		if got := Pair(lists[0], lists[1]); !slices.Equal(got, []int{1, 0}) {
			t.Errorf("Pair(%v, %v) = %v", lists[0], lists[1], got)
		}
	}
}

func TestRepeatedText(t *testing.T) {
	const tasks = "# Task 1: Lexer|Test|Commit|# Task 2: Parser|Test|Commit|# Task 3: Printer|Test|Commit"
	checkEdits(t, []edit{
		{"task inserted", tasks,
			"# Task 1: Lexer|Test|Commit|# Task 2: Cache|Test|Commit|# Task 3: Parser|Test|Commit|# Task 4: Printer|Test|Commit",
			[]int{1, 2, 0, 0, 3, 4, 5, 6}},
		{"task removed", tasks, "# Task 1: Parser|Test|Commit|# Task 2: Printer|Test|Commit", []int{3, 4, 5, 6}},
		{"tasks reordered", tasks,
			"# Task 1: Printer|Test|Commit|# Task 2: Lexer|Test|Commit|# Task 3: Parser|Test|Commit", []int{5, 6, 1, 2, 3, 4}},
		{"task replaced", tasks,
			"# Task 1: Lexer|Test|Commit|# Task 2: Cache|Test|Commit|# Task 3: Printer|Test|Commit", []int{1, 2, 0, 0, 5, 6}},
		{"task reworded", tasks,
			"# Task 1: Lexer|Test|Commit|# Task 2: Parser for tables|Test|Commit|# Task 3: Printer|Test|Commit", []int{1, 2, 3, 4, 5, 6}},
		{"renamed, with a step of its own", "# One|A|Commit|# Two|B|Commit", "# Red|B|Commit|# Blue|A|Commit", []int{3, 4, 1, 2}},
		{"renamed, with a reworded step", "# One|Commit|Add the token bucket limiter to the router|# Two|Commit",
			"# Red|Commit|Add the token bucket limiter to the new router|# Two|Commit", []int{1, 2, 3}},
		{"renamed, with details of its own", "# One|Test|Commit::a.go|# Two|Test|Commit::b.go",
			"# Red|Test|Commit::b.go|# Blue|Test|Commit::a.go", []int{3, 4, 1, 2}},
		{"replaced, with the usual details", "# One|Commit::git|# Two|Commit::git", "# One|Commit::git|# Red|Commit::git", []int{1, 0}},
		{"one more on top, with no headings", "Test|Commit|Test|Commit", "Lint|Commit|Test|Commit|Test|Commit", []int{0, 0, 1, 2, 3, 4}},
		{"another plan in the file", "# One|Commit|# Two|Commit", "# Red|Commit|# Blue|Commit", []int{0, 0}},
		{"bare numbers shifted", "# Task 1|A|Commit::1|# Task 2|B|Commit::2",
			"# Task 1|N|Commit::1|# Task 2|A|Commit::2|# Task 3|B|Commit::3", []int{0, 0, 1, 2, 3, 4}},
		{"bare number replaced", "# Task 1|A|Commit|# Task 2|B|Commit", "# Task 1|A|Commit|# Task 2|N|Commit", []int{1, 2, 0, 0}},
		{"bare number kept", "# Task 1|Commit|# Task 2|Commit", "# Task 1|Commit|# Task 2|N|Commit", []int{1, 0, 2}},
		{"section split", "# One|A|Commit|B|C|D|Commit", "# One|A|Commit|B|C|# Two|D|Commit", []int{1, 2, 3, 4, 5, 6}},
		{"numbered by the next task", "# Task 1: Lexer|must pass before task 2|# Task 2: Parser|must pass before task 3",
			"# Task 1: Cache|must pass before task 2|# Task 2: Lexer|must pass before task 3|# Task 3: Parser|must pass before task 4",
			[]int{0, 1, 2}},
		{"by neighbours, first removed", "A|Commit|B|Commit", "B|Commit", []int{3, 4}},
		{"by neighbours, swapped", "A|Commit|B|Commit", "B|Commit|A|Commit", []int{3, 4, 1, 2}},
		{"by neighbours, inserted", "A|Commit|B|Commit", "A|Commit|N|Commit|B|Commit", []int{1, 2, 0, 0, 3, 4}},
		{"by neighbours, inserted first", "A|Commit", "N|Commit|A|Commit", []int{0, 0, 1, 2}},
		{"by state", "x Retry|Retry", "Retry", []int{2}},
		{"by key", "Retry@1|Retry@2", "Retry@2", []int{2}},
		{"in order", "Retry|Retry", "Retry|Retry|Retry", []int{1, 2, 0}},
		{"one of them reworded", "# One|A|Commit|# Two|B|Commit", "# One|A|Commit the work|# Two|B|Commit", []int{1, 2, 3, 4}},
	})
}

func TestRewording(t *testing.T) {
	for want, pairs := range map[int][][2]string{
		2: {
			{"Add the cache", "Add the LRU cache"},
			{"Add the cache", "Implement the cache"},
			{"Add cache", "Add a cache"},
			{"Add the cahce", "Add the cache"},
			{"Refactr", "Refactor"},
			{"Write docs", "Write the documentation"},
			{"Load the config", "Load the configuration"},
			{"Check the layout", "Test the layout"},
			{"Wire it into the router", "Wire the limiter into the router"},
			{"Run the linter", "Run the linter (it passed, but for two warnings)"},
			{"Retry failed uploads three times with backoff", "Retry failed uploads five times with backoff"},
			{"設定ファイルを読み込む", "設定ファイルを起動時に読み込む"},
		},
		0: {
			{"Add the cache", "Add the router"},
			{"Add the cache", "Remove the cache"},
			{"Add the cache", "Document the cache"},
			{"Add the cache", "Add tests for the cache"},
			{"Write tests for login", "Write tests for logout"},
			{"Create the user model", "Create the order model"},
			{"Migrate shard 17", "Migrate shard 18"},
			{"設定ファイルを読み込む", "画面の配色を変更する"},
			{"???", "!!!"},
		},
	} {
		for _, p := range pairs {
			checkEdits(t, []edit{{p[0] + " to " + p[1], "First|" + p[0] + "|Last", "First|" + p[1] + "|Last", []int{1, want, 3}}})
		}
	}
	checkEdits(t, []edit{
		{"and moved", "Add the token bucket limiter|A|B", "A|B|Add the shared token bucket limiter", []int{2, 3, 1}},
		{"beside a new step", "A|Add the token bucket", "A|Paint the shed|Add the leaky token bucket", []int{1, 0, 2}},
		{"split in two", "Parse the config file", "Parse the config file header|Parse the config file footer", []int{0, 0}},
		{"two merged", "Parse the config file header|Parse the config file footer", "Parse the config file", []int{0}},
		{"one more of a kind",
			"Validate billing address form fields on checkout page in Chrome|Validate billing address form fields on checkout page in Safari",
			"Validate billing address form fields on checkout page in Chrome|Validate billing address form fields on checkout page in Edge",
			[]int{1, 0}},
		{"tests of it, elsewhere", "# One|Create src/core/graph/loader.ts|# Two|A", "# Two|A|Add tests in test/core/graph/loader.test.ts", []int{2, 0}},
		{"one in its place, and a closer one elsewhere", "A|Load user settings from disk cache|B",
			"A|Load user settings from disk store|B|Load user settings from disk cache again", []int{1, 0, 3, 0}},
		{"same id", "Create the user model@1|A@2", "A@2|Create the account model@1", []int{2, 1}},
		{"id reused", "Add the cache@1", "Add the router@1", []int{0}},
		{"ids shifted", "Add the cache@1|Ship it@2", "Plan@1|Add the cache@2|Ship it@3", []int{0, 1, 2}},
	})
}

func TestCutLabel(t *testing.T) {
	for text, want := range map[string][2]string{
		"1. Build": {"1", "Build"}, "12) Build": {"12", "Build"}, "2.3 Build": {"2.3", "Build"}, "2.3. Build": {"2.3", "Build"},
		"8.4c Build": {"8.4c", "Build"}, "2B.1 Build": {"2B.1", "Build"}, "T012 [P] Build": {"T012", "[P] Build"},
		"CHK001 Build": {"CHK001", "Build"}, "[T3] Build": {"T3", "Build"}, "Step 1: Build": {"1", "Build"},
		"**Step 1: Build**": {"1", "Build**"}, "**1.2** Build": {"1.2", "Build"}, "task 4 - Build": {"4", "Build"},
		"#3 Build": {"3", "Build"}, "**Unit 2: Build**": {"2", "Build**"}, "#4711 crashes": {},
		"3 retries": {}, "S3 bucket": {}, "SHA256 sums": {}, "2FA login": {}, "2024-05-01 release": {}, "10x faster": {},
		"Build": {}, "7": {}, "": {},
	} {
		if want[0] == "" {
			want[1] = text
		}
		if label, rest := CutLabel(text); label != want[0] || rest != want[1] {
			t.Errorf("CutLabel(%q) = %q, %q, want %q", text, label, rest, want)
		}
	}
}

func TestIdentityKeepsBareLabelsApart(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"Step 1", "Step 2", "Task 1", "1.", "2.", "...", "**", "Do task 1", "Do task 2"} {
		if other, found := seen[Identity(text)]; found || Identity(text) == "" {
			t.Errorf("%q has the identity %q, as %q has", text, Identity(text), other)
		}
		seen[Identity(text)] = text
	}
}

func FuzzPair(f *testing.F) {
	f.Add("# Task 1|A|Commit|# Task 2|Add the cache@1|Commit::x|- B", "# Task 1|Add a cache|Commit|B")
	f.Add("# Config parser|~~1. Ship~~ (later)|Show it (at least 5)", "# Config|Ship|[done] Display it (9 pass) ✅")
	f.Fuzz(func(t *testing.T, earlier, later string) {
		before, after := list(earlier), list(later)
		before = append(slices.DeleteFunc(slices.Clone(before), isDropped), slices.DeleteFunc(before, func(i Item) bool { return !i.Dropped })...)
		taken := map[int]bool{}
		for _, b := range Pair(before, slices.DeleteFunc(after, isDropped)) {
			if b != None && (taken[b] || b >= len(before)) {
				t.Fatalf("item %d is paired twice, or is none", b)
			}
			taken[b] = true
		}
	})
}

func isDropped(item Item) bool { return item.Dropped }
