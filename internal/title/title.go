// Package title words a step as one row of a todo list. It is pure.
package title

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// Short is an item's one address, its words without Markdown, and its section.
func Short(item *provider.Item, itemText, heading string) string {
	const maxWords, maxSection = 100, 50
	words, section := text.WithoutMarkdown(itemText), text.WithoutMarkdown(heading)
	if section == words {
		section = ""
	}
	if item.Address != "" {
		words = withoutLabel(words, strings.TrimSuffix(item.Address, "."))
	}
	title := address.Title(cmp.Or(item.Address, strconv.Itoa(item.Number)), text.Shorten(words, maxWords))
	if section == "" {
		return title
	}
	// "Task 2: Parser" reads as a name, where "2. Parser" would be a second address.
	if _, rest := match.CutLabel(section); rest != "" && section[0] >= '0' && section[0] <= '9' {
		section = rest
	}
	return title + " · " + text.Shorten(section, maxSection)
}

// withoutLabel cuts the step's own address, and a label that would be a second one.
// It keeps the first word of "UTF-8 support" and "2.5 seconds timeout".
func withoutLabel(words, own string) string {
	first, afterFirst, _ := strings.Cut(words, " ")
	label, rest := match.CutLabel(words)
	initial, _ := utf8.DecodeRuneInString(rest)
	switch {
	case address.Label(words) == own && label != own:
		return cmp.Or(afterFirst, words)
	case label != own && label == first && unicode.IsLower(initial):
		return words
	}
	return cmp.Or(rest, words)
}
