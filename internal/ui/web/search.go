package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

type hit struct {
	Source string `json:"source"`
	// Excerpt shows why an item was found, if its text does not.
	Excerpt string `json:"excerpt,omitempty"`
	box
}

type hits struct {
	Hits []hit `json:"hits"`
	More int   `json:"more"`
}

// search finds the items and sub-steps that hold every word, those of unfinished and newer sources first.
func (c *content) search(query string) hits {
	const maxHits = 100
	found, words := hits{Hits: []hit{}}, strings.Fields(strings.ToLower(query))
	add := func(s *source, b box, more ...string) {
		all := strings.ToLower(strings.Join(append(more, s.Name+":"+b.Address, b.Text), "\n"))
		switch {
		case len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) }):
		case len(found.Hits) == maxHits:
			found.More++
		default:
			shown := s.plain(b)
			found.Hits = append(found.Hits, hit{s.Key, excerpt(words, shown.Address+" "+shown.Text, append(more, b.Text)), shown})
		}
	}
	for _, s := range c.ordered {
		for _, item := range s.items {
			if item.InFlight && item.State == provider.Open {
				item.State = provider.Active
			}
			add(s, item.box, item.Heading, item.Details, item.Notes, item.Who, item.activeForm)
			for _, sub := range item.Substeps {
				add(s, sub)
			}
		}
	}
	return found
}

// excerpt returns the words around the first of a search's words that the shown text lacks, or "".
func excerpt(words []string, shown string, more []string) string {
	const maxLength = 100
	for _, word := range words {
		holdsWord := func(s string) bool { return strings.Contains(strings.ToLower(s), word) }
		at := slices.IndexFunc(more, holdsWord)
		if at < 0 || holdsWord(shown) {
			continue
		}
		line := text.Line(more[at])
		if plain := text.WithoutMarkdown(line); holdsWord(plain) { // the word may be in a link's target
			line = plain
		}
		return text.Shorten(fromJustBefore(word, line), maxLength)
	}
	return ""
}

// fromJustBefore cuts the start off a line, at a space if there is one, so that a word of it comes early.
func fromJustBefore(word, line string) string {
	const maxBefore = 30
	before, _, _ := strings.Cut(strings.ToLower(line), word)
	all, at := []rune(line), utf8.RuneCountInString(before) // ToLower keeps the number of runes, but not of bytes
	if at <= maxBefore {
		return line
	}
	from := at - maxBefore
	return "…" + string(all[from+max(slices.Index(all[from:at], ' '), 0):])
}
