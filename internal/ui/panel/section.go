package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A section is one source: a header, and for each item its rows.
type section struct {
	header row
	items  []itemRows
	focus  int // the item to keep in view; -1 if all are done
	rank   rank
	// isBrief is set for a folded source, which shows only its claimed items.
	isBrief bool
}

type itemRows struct {
	// heading is the heading above the item. It is empty if it is not to be shown.
	heading string
	main    row
	// remedy says what to do about a todo that differs from its item.
	remedy  row
	details []row
	// isPinned keeps an item that is in flight, claimed or diverged in view before its neighbours.
	isPinned bool
}

func newSection(s *view.Source, isBrief bool, opts Options) section {
	sec := section{focus: -1, rank: rankOf(s), isBrief: isBrief || opts.Short}
	sec.header = headerRow(s, sec.isBrief, opts)
	if opts.Short {
		return sec
	}

	drawer := itemDrawer{Source: s, opts: opts, blockers: progress.Blockers(s.List.Items)}
	headings := map[string]bool{}
	for _, item := range s.List.Items {
		headings[item.Heading] = true
		drawer.digits = max(drawer.digits, digitsOf(s.Lead(item.Number)))
	}
	firstOpen := -1
	for i, item := range s.List.Items {
		if item.State == provider.Dropped || isBrief && !isClaimed(s, i) {
			continue
		}
		rows := drawer.rows(i)
		if len(headings) > 1 && item.Heading != item.Text && !isBrief {
			rows.heading = item.Heading
		}
		if sec.focus < 0 && item.State == provider.Active {
			sec.focus = len(sec.items)
		}
		if firstOpen < 0 && progress.HasWork(&item) {
			firstOpen = len(sec.items)
		}
		sec.items = append(sec.items, rows)
	}
	if sec.focus < 0 {
		sec.focus = firstOpen
	}
	return sec
}

// headerRow draws a source's name and progress. A brief one also names the next item.
func headerRow(s *view.Source, isBrief bool, opts Options) row {
	name := Name(s.List)
	if opts.Width > 0 {
		name = shortenName(name, opts.Width-len("  000/000 done"))
	}
	header := row{{Bold, name}, {Plain, "  "}}
	done, total := s.List.Progress()
	if width := min(20, opts.Width-len(name)-20); opts.Bars && width >= 5 && total > 0 {
		filled := done * width / total
		header = append(header, span{Green, strings.Repeat("█", filled)}, span{Grey, strings.Repeat("░", width-filled)}, span{Plain, " "})
	}
	if isBrief {
		return append(header, span{Plain, Summary(s, opts.Session)})
	}
	header = append(header, span{Plain, fmt.Sprintf("%d/%d done", done, total)})
	if s.Forgotten {
		header = append(header, span{Grey, " · forgotten"})
	}
	return header
}

// shortenName keeps the end of a long name, so that the progress stays in view.
func shortenName(name string, room int) string {
	room = max(room, 8)
	runes := []rune(name)
	if _, _, cut := take(name, room); !cut {
		return name
	}
	slices.Reverse(runes)
	kept, _, _ := take(string(runes), room-1)
	runes = []rune(kept)
	slices.Reverse(runes)
	return "…" + string(runes)
}
