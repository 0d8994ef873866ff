package pitodos

import (
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/reconcile"
)

// titleOf is the title that plannotator gives an item.
func titleOf(number int, itemText string, verbatim bool) string {
	prefix := strconv.Itoa(number) + ". "
	if !verbatim && strings.HasPrefix(itemText, prefix) {
		return itemText
	}
	return prefix + itemText
}

// hasTitle reports whether a mirror, ours or plannotator's, would give the item that title.
func hasTitle(r *reconcile.Record, title string) bool {
	if r.Title != "" && title == r.Title {
		return true
	}
	rest, numbered := cutNumber(title, r.Number)
	return numbered && (rest == r.Text || title == r.Text || r.Alias != "" && strings.ReplaceAll(rest, "\t", " ") == r.Alias)
}

// cutNumber removes "<number>. " from a title.
func cutNumber(title string, number int) (string, bool) {
	rest, ok := strings.CutPrefix(title, strconv.Itoa(number))
	if !ok || !strings.HasPrefix(rest, ". ") {
		return title, false
	}
	return rest[2:], true
}
