// Package panel draws the progress of sources as lines of text. It is pure, and
// whatever users wrote comes out as text, never as a terminal's commands.
package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Options describe where the panel is shown. The zero value is a pipe.
type Options struct {
	// Width and Height are the most columns and lines to use; 0 is no limit.
	Width, Height int
	Color         bool
	// Bars draws progress bars.
	Bars bool
	// Frame turns the spinner; 0 draws a still mark.
	Frame int
	// Short gives one line a source.
	Short bool
	// Session is the reader's own session, whose claims do not hide the next item.
	Session string
	// Folds shows finished and stale sources, and most of a crowd, only by their names or their number.
	Folds bool
	// InPi words a remedy as pi's /todosync takes it.
	InPi bool
}

// Render returns the panel's lines. The current plan comes first.
func Render(sources []*view.Source, opts Options) []string {
	sections, counts := arrange(sources, opts)
	return render(fit(sections, counts, opts), opts)
}

func render(rows []row, opts Options) []string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		lines[i] = r.render(opts)
	}
	return lines
}

// Line fits one line of other text to the panel.
func Line(s string, tone Tone, opts Options) string { return row{{tone, s}}.render(opts) }

// Spins reports whether the panel holds a spinner.
func Spins(sources []*view.Source) bool {
	return slices.ContainsFunc(sources, func(s *view.Source) bool {
		return !s.IsStale && isInFlight(s)
	})
}

func isInFlight(s *view.Source) bool {
	return slices.ContainsFunc(s.List.Items, func(item provider.Item) bool { return item.State == provider.Active })
}

// Name is what output calls a source.
func Name(list provider.List) string {
	if list.Kind == provider.Plan {
		return list.ID
	}
	return string(list.Kind) + " " + list.ID
}

// Standing is what follows the text of an open item that is no plain step.
func Standing(item *provider.Item) string {
	switch {
	case item.Optional:
		return " · optional"
	case item.Criterion:
		return " · criterion"
	}
	return ""
}

// Summary is a source's progress and next item, with extra facts between them.
func Summary(s *view.Source, session string, extra ...string) string {
	done, total := s.List.Progress()
	parts := append([]string{fmt.Sprintf("%d/%d done", done, total)}, extra...)
	if s.Forgotten {
		parts = append(parts, "forgotten")
	}
	if next := s.Next(session); next >= 0 {
		work := progress.Work(&s.List.Items[next])
		parts = append(parts, "next: "+s.Title(work.Number, text.Shorten(work.Text, 100))+Standing(work))
	}
	return strings.Join(parts, " · ")
}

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
	// heading is the one that the item stands under, if that is worth a row.
	heading string
	main    row
	// remedy says what to do about a todo that differs from its item.
	remedy  row
	details []row
	// isPinned keeps an item that is in flight, claimed or diverged in view before its neighbours.
	isPinned bool
}

func newSection(s *view.Source, isBrief bool, opts Options) section {
	done, total := s.List.Progress()
	sec := section{header: row{{Bold, Name(s.List)}, {Plain, "  "}}, focus: -1, rank: rankOf(s), isBrief: isBrief || opts.Short}
	if opts.Width > 0 {
		sec.header[0].text = shortenName(sec.header[0].text, opts.Width-len("  000/000 done"))
	}
	if width := min(20, opts.Width-len(sec.header[0].text)-20); opts.Bars && width >= 5 && total > 0 {
		filled := done * width / total
		sec.header = append(sec.header, span{Green, strings.Repeat("█", filled)}, span{Grey, strings.Repeat("░", width-filled)}, span{Plain, " "})
	}
	switch {
	case sec.isBrief:
		sec.header = append(sec.header, span{Plain, Summary(s, opts.Session)})
	case s.Forgotten:
		sec.header = append(sec.header, span{Plain, fmt.Sprintf("%d/%d done", done, total)}, span{Grey, " · forgotten"})
	default:
		sec.header = append(sec.header, span{Plain, fmt.Sprintf("%d/%d done", done, total)})
	}
	if opts.Short {
		return sec
	}

	drawer, headings := itemDrawer{Source: s, opts: opts, blockers: progress.Blockers(s.List.Items)}, map[string]bool{}
	for _, item := range s.List.Items {
		headings[item.Heading], drawer.digits = true, max(drawer.digits, digitsOf(s.Lead(item.Number)))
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
