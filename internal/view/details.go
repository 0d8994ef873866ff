package view

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/todosync/todosync/provider"
)

var boxLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*([-*+]|\d+[.)])\s+\[(.?|DONE:.*?)\]([^(]|$)`)
})

// Details returns an item's Markdown. The sub-steps are shown beside it, so it
// keeps the line of a sub-step only as the heading of that sub-step's details.
func Details(item *provider.Item) string {
	return strings.Trim(item.SectionText+"\n\n"+withoutBareSubsteps(item.Details, len(item.Substeps)), "\n")
}

func withoutBareSubsteps(details string, substeps int) string {
	if substeps == 0 {
		return details
	}
	var kept []string
	boxes, indentBelow := 0, 0
	for _, line := range slices.Backward(strings.Split(details, "\n")) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if boxLine().MatchString(line) {
			if boxes++; indentBelow <= indent {
				continue
			}
		}
		if kept = append(kept, line); strings.TrimSpace(line) != "" {
			indentBelow = indent
		}
	}
	if boxes != substeps { // some box is no sub-step, as in a code fence
		return details
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\n")
}
