package pitodos

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// titleOf is the title that plannotator gives an item.
func titleOf(number int, itemText string, verbatim bool) string {
	prefix := strconv.Itoa(number) + ". "
	if !verbatim && strings.HasPrefix(itemText, prefix) {
		return itemText
	}
	return prefix + itemText
}

// shortTitleOf is an item's one address, its words without Markdown, and its section.
func shortTitleOf(item *provider.Item, itemText, heading string) string {
	const maxWords, maxSection = 100, 50
	words, section := text.WithoutMarkdown(itemText), text.WithoutMarkdown(heading)
	if section == words {
		section = ""
	}
	if label := address.Label(words); label != "" && item.Address != "" {
		_, rest := match.CutLabel(words)
		if strings.Contains(label, "-") {
			_, rest, _ = strings.Cut(words, " ")
		}
		words = cmp.Or(rest, words)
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

// hasTitle reports whether a mirror, ours or plannotator's, would give the item that title.
func (r *record) hasTitle(title string) bool {
	rest, numbered := cutNumber(title, r.number)
	return r.title != "" && title == r.title ||
		numbered && (rest == r.text || title == r.text || r.alias != "" && strings.ReplaceAll(rest, "\t", " ") == r.alias)
}

// cutNumber removes "<number>. " from a title.
func cutNumber(title string, number int) (string, bool) {
	rest, ok := strings.CutPrefix(title, strconv.Itoa(number))
	if !ok || !strings.HasPrefix(rest, ". ") {
		return title, false
	}
	return rest[2:], true
}
