package panel

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// An itemDrawer makes the rows of one source's items.
type itemDrawer struct {
	*view.Source
	opts     Options
	blockers func(*provider.Item) []int
	digits   int // of the widest position, to which the others are aligned
}

// digitsOf measures an address that is a position. A label needs no aligning, and gives 0.
func digitsOf(address string) int {
	if strings.Trim(address, "@0123456789") != "" {
		return 0
	}
	return len(address)
}

func (d itemDrawer) rows(i int) itemRows {
	item, todo := &d.List.Items[i], &d.Todos[i]
	title := d.Title(item.Number, item.Text)
	if digits := digitsOf(d.Lead(item.Number)); digits > 0 {
		title = strings.Repeat(" ", d.digits-digits) + title
	}
	rows := itemRows{main: d.boxRow(item, "  ", title), details: d.noteRows(item, todo)}
	if progress.IsOpen(item) {
		rows.main = append(rows.main, d.facts(i)...)
	}
	rows.isPinned = item.State == provider.Active || isClaimed(d.Source, i) || todo.Diverged
	if todo.Diverged {
		rows.main, rows.remedy = d.divergence(rows.main, item, todo)
	}
	for _, other := range d.Secondaries {
		if theirs := other.TodoIn(i); theirs.Diverged {
			rows.main = append(rows.main, span{Yellow, " · " + statusIn(other, theirs)})
			rows.isPinned = true
			if theirs.Closed && rows.remedy == nil {
				rows.remedy = d.remedy(item)
			}
		}
	}
	if progress.Work(item) == nil {
		return rows // a finished step shows only the count of its sub-steps
	}
	for j := range item.Substeps {
		if sub := &item.Substeps[j]; sub.State != provider.Dropped {
			rows.details = append(rows.details, d.boxRow(sub, strings.Repeat("  ", sub.Depth+1), d.Title(sub.Number, sub.Text)))
		}
	}
	return rows
}

// boxRow draws a step, a sub-step or a task.
func (d itemDrawer) boxRow(item *provider.Item, indent, title string) (r row) {
	switch item.State {
	case provider.Done:
		r = row{{Green, indent + "✓ "}, {Grey, title}}
	case provider.Active:
		mark := "◐"
		if spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"); d.opts.Frame > 0 {
			mark = string(spinner[d.opts.Frame%len(spinner)])
		}
		r = row{{Cyan, indent + mark + " "}, {Bold, title}}
	default:
		r = row{{Plain, indent + "○ "}, {Plain, title}}
	}
	if count := progress.OfSubsteps(item); count != "" {
		tone := Grey
		if item.State == provider.Done && progress.HasWork(item) {
			tone = Yellow // the step is ticked, but a sub-step is still open
		}
		r = append(r, span{tone, " " + count})
	}
	if item.State == provider.Active {
		r = append(r, span{Cyan, " · " + cmp.Or(item.ActiveForm, "in progress")})
	}
	if standing := Standing(item); standing != "" && progress.IsOpen(item) {
		r = append(r, span{Grey, standing})
	}
	return r
}

func (d itemDrawer) facts(i int) (r row) {
	item := &d.List.Items[i]
	var blockers []string
	for _, number := range d.blockers(item) {
		blockers = append(blockers, d.Lead(number))
	}
	if len(blockers) > 0 {
		r = append(r, span{Yellow, " · blocked by " + strings.Join(blockers, ", ")})
	}
	if owner := cmp.Or(item.Owner, d.OwnerElsewhere(i)); item.Owner != "" || owner != "" && owner != d.Todos[i].Assignee {
		r = append(r, span{Grey, " · owner " + owner})
	}
	if claim := d.ClaimOf(i); claim != "" {
		r = append(r, span{Grey, " · " + claim})
	}
	return r
}

func (d itemDrawer) indent() string { return strings.Repeat(" ", d.digits+6) }

func statusIn(other view.Secondary, todo provider.Todo) string {
	return fmt.Sprintf("%q in %s", todo.Status, other.Name)
}

// remedy gives the command that ticks a plan's step. It is short, so that no terminal cuts the address off.
func (d itemDrawer) remedy(item *provider.Item) row {
	if d.Plan == nil {
		return nil
	}
	command := address.Of(d.Plan).Command("done", d.Lead(item.Number))
	if d.Name != "" && strings.Contains(d.List.ID, "/") {
		command = address.Command("done", d.Name, d.Lead(item.Number))
	}
	return row{{Yellow, d.indent() + `if finished, run "` + command + `"`}}
}

// divergence adds to an item's row that someone has given its todo another status.
// It also returns the row that says how to settle that, if there is one.
func (d itemDrawer) divergence(main row, item *provider.Item, todo *provider.Todo) (marked, remedy row) {
	if !d.opts.InPi {
		return append(main, span{Yellow, fmt.Sprintf(" · its todo is %q", todo.Status)}), d.remedy(item)
	}
	if !todo.Closed {
		return append(main, span{Yellow, fmt.Sprintf(" · %q in /todos", todo.Status)}), nil
	}
	if d.Plan != nil {
		step := d.Lead(item.Number)
		if d.Name != "" {
			step = d.Name + ":" + step
		}
		if strings.ContainsFunc(step, unicode.IsSpace) {
			step = `"` + step + `"`
		}
		remedy = row{{Yellow, d.indent() + "if it is finished: /todosync done " + step}}
	}
	return append(main, span{Yellow, " · closed in /todos"}), remedy
}

func (d itemDrawer) noteRows(item *provider.Item, todo *provider.Todo) (rows []row) {
	for _, note := range []string{item.Note, todo.Notes} {
		if first, rest, _ := strings.Cut(text.WithLF(text.Trim(note)), "\n"); first != "" {
			first = text.Shorten(first, 200)
			if rest != "" {
				first += " …"
			}
			rows = append(rows, row{{Grey, d.indent() + "note: " + first}})
		}
	}
	return rows
}
