package match

import "testing"

func TestRepeatedTextInAReworkedSection(t *testing.T) {
	between := func(section string) string { return "# Lexer|Commit|" + section + "|Commit|# Printer|Commit" }
	parser := between("# Config parser|Split lines at the equals sign")
	checkEdits(t, []edit{
		{"the topic remains", parser, between("# Config loading with a library|Call ini.Load from parser.go"), []int{1, 0, 3, 4}},
		{"named after one of its steps", between("# Config parser|Load ini files by hand"), between("# Config loading|Call a library"), []int{1, 0, 3, 4}},
		{"another topic", parser, between("# Config watcher|Poll for changes"), []int{1, 0, 0, 4}},
		{"another topic that mentions it", between("# Parser|Split lines"), between("# Cache|Keep what the parser returns"), []int{1, 0, 0, 4}},
		{"a parallel section", between("# User model|Migrate users"), between("# Order model|Migrate orders"), []int{1, 0, 0, 4}},
		{"another number", between("# Shard 17|Copy rows"), between("# Shard 18|Move files"), []int{1, 0, 0, 4}},
		{"tests of it", between("# Add the cache|Store rows"), between("# Add tests for the cache|Mock time"), []int{1, 0, 0, 4}},
		{"its removal", between("# Add the cache|Store rows"), between("# Remove the cache|Query directly"), []int{1, 0, 0, 4}},
		{"the topic remains elsewhere", parser,
			"# Lexer|Commit|# Printer|Commit|# Config loading with a library|Call ini.Load from parser.go|Commit", []int{1, 4, 0, 0}},
		{"beside a new section", parser, between("# Config loading with a library|Call ini.Load from parser.go|Commit|# Cache|N"), []int{1, 0, 0, 0, 0, 4}},
		{"split", "# Core|A|B|X|Commit|C|D|E|# Docs|Commit", "# Front|Commit|N|A|B|# Back|C|D|E|# Docs|Commit", []int{4, 0, 1, 2, 5, 6, 7, 8}},
		{"merged", "# One|A|B|# Two|C|D|X|Commit|# Docs|Commit", "# One|A|B|C|D|N|Commit|# Docs|Commit", []int{1, 2, 3, 4, 0, 6, 7}},
		{"merged with a section that has its own", "# One|A|Commit|# Two|C|D|X|Commit", "# One|A|C|D|N|Commit", []int{1, 3, 4, 0, 2}},
		{"one step taken over", "# One|A|X|Commit|# Docs|B|Commit", "# Docs|B|Commit|A|# Red|N|Commit", []int{4, 5, 1, 0, 0}},
		{"a few steps merged", "# One|A|B|E|# Two|C|D|X|Y|Z|Commit|# Docs|Commit", "# One|A|B|E|C|D|N|Commit|# Docs|Commit", []int{1, 2, 3, 4, 5, 0, 0, 10}},
		{"one step merged", "# One|A|# Two|C|Commit|# Docs|Commit", "# One|C|A|N|Commit|# Docs|Commit", []int{2, 1, 0, 0, 4}},
		{"reworded with its section", "# One|Add the token bucket limiter to the router|Run the linter|# Two|Run the linter",
			"# Red|Add the token bucket limiter to the new router|Run the linter twice|# Two|Run the linter", []int{1, 2, 3}},
	})
}
