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
	lines := strings.Split(details, "\n")
	if substeps == 0 || !endsInListOf(substeps, lines) {
		return details
	}
	var kept []string
	indentBelow := 0
	for _, line := range slices.Backward(lines) {
		if boxLine().MatchString(line) && indentBelow <= indentOf(line) {
			continue
		}
		kept = append(kept, line)
		if strings.TrimSpace(line) != "" {
			indentBelow = indentOf(line)
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\n")
}

// endsInListOf reports whether the lines end in a list of just that many boxes, each with only its own
// details below it. A box in a code fence, or text between the boxes, needs them all in their places.
func endsInListOf(boxes int, lines []string) bool {
	lastBox := -1 // its indent
	for _, line := range lines {
		isBox, indent := boxLine().MatchString(line), indentOf(line)
		switch {
		case isBox && (lastBox >= 0 || indent == 0):
			boxes, lastBox = boxes-1, indent
		case isBox, strings.TrimSpace(line) != "" && indent <= lastBox:
			return false
		}
	}
	return boxes == 0
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
