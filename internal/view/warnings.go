package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/todosync/todosync/provider"
)

// TopicDroppedNotes is the topic of a warning that a todo with notes was dropped.
const TopicDroppedNotes = "dropped-notes"

// FoldWarnings makes one warning with a count of three or more that are alike:
// lines of one file with the same hint, or files with the same topic or message.
func FoldWarnings(warnings []provider.Warning) (folded []provider.Warning) {
	kindOf := func(w provider.Warning) provider.Warning {
		switch {
		case w.Line > 0 && w.Hint != "":
			return provider.Warning{File: w.File, Hint: w.Hint}
		case w.Line == 0 && w.Topic != "":
			return provider.Warning{Topic: w.Topic}
		}
		return provider.Warning{Message: w.Message, Hint: w.Hint}
	}
	alike := map[provider.Warning][]provider.Warning{}
	for _, w := range warnings {
		alike[kindOf(w)] = append(alike[kindOf(w)], w)
	}
	for _, w := range warnings {
		switch group := alike[kindOf(w)]; {
		case len(group) >= 3:
			w.Message += fmt.Sprintf(" (and %d more like it%s)", len(group)-1, linesOf(group[1:], w.File))
			alike[kindOf(w)] = nil
			folded = append(folded, w)
		case len(group) > 0:
			folded = append(folded, w)
		}
	}
	return folded
}

func linesOf(warnings []provider.Warning, file string) string {
	const listed = 8
	var lines []string
	for i, w := range warnings {
		if w.Line == 0 || w.File != file {
			return ""
		}
		if i == listed {
			lines = append(lines, "…")
			break
		}
		lines = append(lines, strconv.Itoa(w.Line))
	}
	return ", on lines " + strings.Join(lines, ", ")
}
