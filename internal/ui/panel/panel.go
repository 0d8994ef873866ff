// Package panel draws the progress of sources as lines of text. It is pure, and
// whatever users wrote comes out as text, never as a terminal's commands.
package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
}

// Render returns the panel's lines.
func Render(sources []*view.Source, opts Options) []string {
	sections := make([]section, len(sources))
	for i, s := range sources {
		sections[i] = newSection(s, opts)
	}
	rows := fit(sections, opts)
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
		return slices.ContainsFunc(s.List.Items, func(item provider.Item) bool { return item.State == provider.Active })
	})
}

// Name is what output calls a source.
func Name(list provider.List) string {
	if list.Kind == provider.Plan {
		return list.ID
	}
	return string(list.Kind) + " " + list.ID
}

// Title is an item's number and text, without the number twice.
func Title(number int, itemText string) string {
	prefix := strconv.Itoa(number) + ". "
	return prefix + strings.TrimPrefix(itemText, prefix)
}

// Summary is a source's progress and next item, with extra facts between them.
func Summary(s *view.Source, session string, extra ...string) string {
	done, total := s.List.Progress()
	parts := append([]string{fmt.Sprintf("%d/%d done", done, total)}, extra...)
	if s.Forgotten {
		parts = append(parts, "forgotten")
	}
	if next := s.Next(session); next >= 0 {
		parts = append(parts, "next: "+Title(s.List.Items[next].Number, text.Shorten(s.List.Items[next].Text, 100)))
	}
	return strings.Join(parts, " · ")
}

// A section is one source: a header, and for each item its rows.
type section struct {
	header row
	items  []itemRows
	focus  int // the item to keep in view; -1 if all are done
	active bool
}

type itemRows struct {
	heading row // above the item, if it starts a new heading
	main    row
	details []row
}

func newSection(s *view.Source, opts Options) section {
	done, total := s.List.Progress()
	sec := section{header: row{{Bold, Name(s.List)}, {Plain, "  "}}, focus: -1}
	if opts.Width > 0 {
		sec.header[0].text = shortenName(sec.header[0].text, opts.Width-len("  000/000 done"))
	}
	if width := min(20, opts.Width-len(sec.header[0].text)-20); opts.Bars && width >= 5 && total > 0 {
		filled := done * width / total
		sec.header = append(sec.header, span{Green, strings.Repeat("█", filled)}, span{Grey, strings.Repeat("░", width-filled)}, span{Plain, " "})
	}
	if opts.Short {
		sec.header = append(sec.header, span{Plain, Summary(s, opts.Session)})
		return sec
	}
	sec.header = append(sec.header, span{Plain, fmt.Sprintf("%d/%d done", done, total)})
	if s.Forgotten {
		sec.header = append(sec.header, span{Grey, " · forgotten"})
	}

	unfinished, headings, digits := map[int]bool{}, map[string]bool{}, 1
	for _, item := range s.List.Items {
		unfinished[item.Number], headings[item.Heading] = view.IsOpen(item), true
		digits = max(digits, len(strconv.Itoa(item.Number)))
	}
	heading, firstOpen := "", -1
	for i, item := range s.List.Items {
		if item.State == provider.Dropped {
			continue
		}
		rows := itemRows{main: mainRow(item, s.Todos[i], unfinished, digits, opts), details: detailRows(s, i, digits)}
		if len(headings) > 1 && item.Heading != heading && item.Heading != "" {
			rows.heading = row{{Grey, "  " + item.Heading}}
		}
		if heading = item.Heading; sec.focus < 0 && item.State == provider.Active {
			sec.focus, sec.active = len(sec.items), true
		}
		if firstOpen < 0 && view.IsOpen(item) {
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

func mainRow(item provider.Item, todo provider.Todo, unfinished map[int]bool, digits int, opts Options) row {
	title := strings.Repeat(" ", digits-len(strconv.Itoa(item.Number))) + Title(item.Number, item.Text)
	var r row
	switch item.State {
	case provider.Done:
		return row{{Green, "  ✓ "}, {Grey, title}}
	case provider.Active:
		mark := "◐"
		if spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"); opts.Frame > 0 {
			mark = string(spinner[opts.Frame%len(spinner)])
		}
		r = row{{Cyan, "  " + mark + " "}, {Bold, title}, {Cyan, " · " + cmp.Or(item.ActiveForm, "in progress")}}
	default:
		r = row{{Plain, "  ○ "}, {Plain, title}}
	}
	var blockers []string
	for _, number := range item.BlockedBy {
		if unfinished[number] {
			blockers = append(blockers, strconv.Itoa(number))
		}
	}
	if len(blockers) > 0 {
		r = append(r, span{Yellow, " · blocked by " + strings.Join(blockers, ", ")})
	}
	if item.Owner != "" {
		r = append(r, span{Grey, " · owner " + item.Owner})
	}
	if todo.Assignee != "" {
		r = append(r, span{Grey, " · claimed by " + text.Shorten(todo.Assignee, 19)})
	}
	return r
}

func detailRows(s *view.Source, i, digits int) []row {
	item, todo := s.List.Items[i], s.Todos[i]
	indent := strings.Repeat(" ", digits+6)
	var rows []row
	if todo.Diverged {
		difference := fmt.Sprintf("%sits todo is %q", indent, todo.Status)
		if s.Plan != nil {
			difference += fmt.Sprintf("; if it is finished, run \"todosync done %d\"", item.Number)
		}
		rows = append(rows, row{{Yellow, difference}})
	}
	for _, note := range []string{item.Note, todo.Notes} {
		if first, rest, _ := strings.Cut(text.WithLF(text.Trim(note)), "\n"); first != "" {
			if first = text.Shorten(first, 200); rest != "" {
				first += " …"
			}
			rows = append(rows, row{{Grey, indent + "note: " + first}})
		}
	}
	return rows
}
