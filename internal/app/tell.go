package app

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

const (
	// maxContext keeps within the 10,000 characters that Claude Code takes inline.
	maxContext = 8000
	// maxOffered is how many remedies a message lists; "log --waiting" has them all.
	maxOffered = 3
)

// remedies returns, for each thing that a waiting marker may mean, what would tick it today.
func (r *run) remedies(e journal.Entry) (remedies []view.Remedy) {
	for _, option := range e.Options {
		p := r.planOf(option[0])
		today, err := r.load(p)
		if err != nil {
			continue
		}
		var addresses []string
		for _, step := range option {
			if number := r.locate(step, today); today.CanTick(number) {
				addresses = append(addresses, today.Book.Lead(number))
			}
		}
		if len(addresses) == 0 {
			continue
		}
		words := text.Shorten(option[0].Text, 60)
		if len(option) > 1 {
			words += fmt.Sprintf(" and %d more", len(option)-1)
		}
		remedy := view.Remedy{Plan: p.ID, Text: words, Command: address.Command("done", r.catalog.Name(p.ID), addresses...), Marker: marker.Write(r.catalog.Name(p.ID), strings.Join(addresses, ","))}
		if slices.ContainsFunc(remedies, func(other view.Remedy) bool { return other.Command == remedy.Command }) {
			continue // two readings differ only in steps that are done
		}
		if !tellsApart(offeredLine(remedy), option[0].Text, e.Options) {
			remedy.Marker = ""
		}
		remedies = append(remedies, remedy)
	}
	return remedies
}

func offeredLine(remedy view.Remedy) string {
	return fmt.Sprintf("- %q %s", remedy.Text, remedy.Marker)
}

// tellsApart reports whether a line is one report, whose words pick a step's text from among options.
func tellsApart(line, stepText string, options [][]journal.Step) bool {
	found := marker.Find(line)
	if len(found) != 1 || found[0].NoReport != "" || found[0].Addresses == nil {
		return false
	}
	readings := make([]marker.Reading, len(options))
	for i, option := range options {
		readings[i] = marker.Reading{Target: strconv.Itoa(i), Text: option[0].Text}
	}
	at, isClear := marker.Choose(found[0].Words, readings)
	return isClear && readings[at].Text == stepText
}

func (r *run) remedyHint(e journal.Entry) string {
	remedies := r.remedies(e)
	var offers []string
	for _, remedy := range remedies[:min(len(remedies), maxOffered)] {
		offers = append(offers, fmt.Sprintf(`"%s" for %q`, remedy.Command, remedy.Text))
	}
	if len(remedies) > maxOffered {
		offers = append(offers, `"todosync log --waiting" for the others`)
	}
	return "run " + strings.Join(offers, ", or ")
}

// tellWaitsOfPull takes one line, however many of the markers that came in wait.
func (d *decider) tellWaitsOfPull() {
	switch len(d.waiting) {
	case 0:
	case 1:
		e := d.waiting[0]
		d.snapshot.Warn("", problem.New("%s of commit %s waits: %s", e.Marker, git.Short(e.By.ID), d.remedyHint(e)))
	default:
		d.snapshot.Warn("", problem.New(`%d markers that came in up to %s wait, since each may mean more than one step: run "todosync log --waiting"`,
			len(d.waiting), git.Short(d.Commits.Head)))
	}
}

// tellAgent gives a session's model the steps that it has just had approved, the
// briefings that are due, a hint, and once, each of its markers that waits.
func (r *run) tellAgent(ev SessionEvent, hint string) error {
	waiting := r.waiting()
	isUntold := func(w journal.Wait) bool {
		return !w.Told && w.By == journal.Writer{Kind: journal.Session, ID: ev.Read.ID}
	}
	lines, err := r.brief(ev, slices.ContainsFunc(waiting, isUntold))
	lines = slices.Concat([]string{r.approvedSteps}, lines, []string{hint})
	size := len(strings.Join(lines, ""))
	for i, w := range waiting {
		if !isUntold(w) || size > maxContext {
			continue
		}
		told := fmt.Sprintf("todosync has not applied your %s: %s. For a step that you have finished, and only then, run its command, or if it has a marker here, write its words and that marker on one line:", w.Marker, w.Reason)
		remedies := r.remedies(w.Entry)
		for _, remedy := range remedies[:min(len(remedies), maxOffered)] {
			told += "\n" + strings.TrimSpace(offeredLine(remedy)) + "\n  command: " + remedy.Command
		}
		lines, size, waiting[i].Told = append(lines, told), size+len(told), true
	}
	r.snapshot.ForAgent = text.Lines(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n\n"))
	return cmp.Or(err, r.journal.SetWaiting(waiting))
}

// describeApproved gives the numbers of the steps as approved. saved may have ticks from before.
func describeApproved(id, name string, approved, saved *marker.Version) string {
	id, items := text.Line(id), approved.Items()
	if !approved.HasWork() {
		return "todosync saved the approved plan as " + id + ", and cannot tell what its steps are. Write them into that file as a checklist, under its title and above any other box, " +
			`one "- [ ] text" line for each. When you have finished one, write its first words and ` + marker.Write(name, "n") + " in your reply, with n its position in that checklist."
	}
	var out strings.Builder
	fmt.Fprintf(&out, "todosync saved the approved plan as %s and keeps a todo for each step. When you have finished a step, "+
		"write its first words and %s in your reply, with n from this list. Do not write it for a step that is unfinished.\n", id, marker.Write(name, "n"))
	describe := func(name string, item provider.Item) string {
		line := address.Title(name, text.Line(text.Shorten(item.Text, 160)))
		switch {
		case item.State == provider.Dropped, saved.StateOf(approved.Follow(saved)[item.Number]) == provider.Dropped:
			return ""
		case saved.IsDone(approved.Follow(saved)[item.Number]):
			line += " (done)"
		case item.Optional:
			line += " (optional)"
		}
		return strings.Repeat("  ", item.Depth) + line + "\n"
	}
	for i, item := range items {
		lines := []string{describe(strconv.Itoa(item.Number), item)}
		for _, sub := range item.Substeps {
			lines = append(lines, describe(sub.Address, sub))
		}
		step := strings.Join(lines, "")
		if out.Len()+len(step) > maxContext {
			fmt.Fprintf(&out, "And %d more; todosync status %s lists them.", len(items)-i, text.ShellWord(id))
			break
		}
		out.WriteString(step)
	}
	return strings.TrimSpace(out.String())
}
