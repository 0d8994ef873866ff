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
	// Session is the reader's own session. An item that it has claimed can still be the next one.
	Session string
	// Folds shows finished and stale sources only by their names or their number.
	// It does the same to unfinished ones, if there are many.
	Folds bool
	// InPi gives remedies as pi's /todosync command, and not as shell commands.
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

// Standing returns the words that mark an item as optional or as a criterion, or "".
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
