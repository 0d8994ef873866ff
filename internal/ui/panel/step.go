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

// Step draws one step whole. path leads to its plan from the reader's directory.
func Step(s *view.Source, index int, path string, color bool) string {
	item, todo := &s.List.Items[index], &s.Todos[index]
	d := itemDrawer{Source: s}
	place := fmt.Sprintf("%s:%d", path, s.Line(item.Number))
	for _, fact := range []string{item.Heading, s.ClaimOf(index)} {
		if fact != "" {
			place += " · " + fact
		}
	}
	rows := []row{d.boxRow(item, "", s.Title(item.Number, item.Text)), {{Grey, place}}}
	switch {
	case item.State == provider.Dropped:
		rows[0] = row{{Grey, "- " + s.Title(item.Number, item.Text) + " (skipped)"}}
	case todo.Diverged:
		rows = append(rows, row{{Yellow, fmt.Sprintf("its todo is %q", todo.Status)}})
	}
	notes := []string{item.Note, todo.Notes}
	for _, other := range s.Secondaries {
		theirs := other.TodoIn(index)
		notes = append(notes, theirs.Notes)
		if theirs.Diverged {
			rows = append(rows, row{{Yellow, "its todo is " + statusIn(other, theirs)}})
		}
	}
	part := func(title string, body []row) {
		if len(body) > 0 {
			rows = append(append(rows, nil, row{{Bold, title}}), body...)
		}
	}
	var substeps, blockers []row
	for i := range item.Substeps {
		if sub := &item.Substeps[i]; sub.State != provider.Dropped {
			substeps = append(substeps, d.boxRow(sub, strings.Repeat("  ", sub.Depth), s.Title(sub.Number, sub.Text)))
		}
	}
	unfinished := progress.Blockers(s.List.Items)(item)
	for i := range s.List.Items {
		if other := &s.List.Items[i]; slices.Contains(unfinished, other.Number) {
			r := d.boxRow(other, "  ", s.Title(other.Number, other.Text))
			if claim := s.ClaimOf(i); claim != "" {
				r = append(r, span{Grey, " · " + claim})
			}
			blockers = append(blockers, r)
		}
	}
	part("Details", indented(view.Details(item)))
	part("Sub-steps", substeps)
	part("Blocked by", blockers)
	part("Notes", indented(slices.DeleteFunc(notes, func(note string) bool { return note == "" })...))

	var out strings.Builder
	for _, r := range rows {
		out.WriteString(r.render(Options{Color: color}) + "\n")
	}
	return out.String()
}

func indented(paragraphs ...string) (rows []row) {
	for line := range strings.Lines(strings.Trim(text.WithLF(strings.Join(paragraphs, "\n\n")), "\n")) {
		rows = append(rows, row{{Plain, strings.TrimRight("  "+strings.ReplaceAll(line, "\t", "    "), " \n")}})
	}
	return rows
}
