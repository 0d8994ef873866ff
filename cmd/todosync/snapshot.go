package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// finish prints what a command that mirrors did, also if it then failed.
func (cli *program) finish(snapshot *view.Snapshot, err error) error {
	if snapshot == nil || err != nil && !slices.ContainsFunc(snapshot.Sources, hasWritten) {
		return err
	}
	cli.printSnapshot(snapshot, err == nil) // after a failure, the error is the only JSON object
	return cmp.Or(err, cli.conclude(snapshot))
}

func (cli *program) printSnapshot(snapshot *view.Snapshot, asJSON bool) {
	if cli.json && asJSON {
		cli.printJSON(view.NewJSON(snapshot, true))
	}
	p := cli.newPage(cli.stdout)
	for _, s := range snapshot.Sources {
		cli.describe(p, s, snapshot.DryRun)
	}
	cli.print(p)
}

func hasWritten(s *view.Source) bool { return s.Wrote || len(s.AllChanges()) > 0 }

// conclude prints the warnings, the remarks and the notice of why nothing is mirrored, and applies --strict.
func (cli *program) conclude(snapshot *view.Snapshot) error {
	cli.printWarnings(snapshot.Warnings)
	for _, remark := range snapshot.Remarks {
		cli.note(remark)
	}
	cli.note(snapshot.Notice)
	if cli.strict && len(snapshot.Warnings) > 0 {
		return errUnmet
	}
	return nil
}

// concludeWithoutNotice is conclude for a command that works whether or not anything is mirrored.
func (cli *program) concludeWithoutNotice(snapshot *view.Snapshot) error {
	snapshot.Notice = ""
	return cli.conclude(snapshot)
}

func dryRunRemark(snapshot *view.Snapshot) string {
	if snapshot.DryRun {
		return " · dry run"
	}
	return ""
}

// concludeWithJSON ends a command that has printed its own lines: with --json it prints the snapshot.
func (cli *program) concludeWithJSON(snapshot *view.Snapshot, err error) error {
	if err != nil {
		return err
	}
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, false))
	}
	return cli.concludeWithoutNotice(snapshot)
}

// describe lists the steps that were named and the todos that changed, and sums up.
func (cli *program) describe(p *page, s *view.Source, dryRun bool) {
	named := map[int]provider.State{}
	holdsNamed := map[int]bool{} // the steps whose sub-steps were named
	for _, step := range s.Marked {
		if step.Depth > 0 {
			holdsNamed[address.Of(s.Plan).Step(step.Number)] = true
		}
		named[step.Number] = step.Becomes
		tone, mark, state := panel.Green, "✓ ", "done"
		switch step.Becomes {
		case provider.Open:
			tone, mark, state = panel.Plain, "○ ", "open"
		case provider.Dropped:
			tone, mark, state = panel.Red, "- ", "skipped"
		}
		remark := ""
		if step.Already {
			remark = " (already " + state + ")"
		} else if step.Becomes == provider.Dropped {
			remark = " (skipped)"
		}
		p.line(tone, mark, s.Title(step.Number, step.Text)+remark)
	}
	// Leave out the changes that only repeat the lines above.
	others := slices.DeleteFunc(slices.Clone(s.Changes), func(c provider.Change) bool {
		switch {
		case c.OldTitle != "", c.Action == provider.ActionSkipped:
			return false
		case holdsNamed[c.Number] && c.Action == provider.ActionUpdated:
			return true
		}
		// A dropped todo may have the number of a named step and belong to another, removed step.
		becomes := named[c.Number]
		return becomes != "" && (c.Action == provider.ActionDropped) == (becomes == provider.Dropped)
	})
	listChanges(p, s, others)
	facts := append(countChanges(others), countSecondaries(s)...)
	if dryRun {
		facts = append(facts, "dry run")
	}
	p.line(panel.Bold, panel.Name(s.List), "  "+panel.Summary(s, cli.getenv("PI_SESSION_ID"), facts...))
}

func listChanges(p *page, s *view.Source, changes []provider.Change) {
	isDone := map[int]bool{}
	for i := range s.List.Items {
		isDone[s.List.Items[i].Number] = s.List.Items[i].State == provider.Done
	}
	listed, more := 0, 0
	for _, c := range changes {
		// A replaced title is always shown, because it is kept nowhere else.
		listed++
		if listed > maxListed && c.OldTitle == "" {
			more++
			continue
		}
		tone, mark := markOf(c.Action)
		line := s.Title(c.Number, text.Shorten(c.Text, 200))
		switch {
		case c.Action == provider.ActionCreated && isDone[c.Number]:
			mark, line = "✓ ", line+" (already done)"
		case c.Action == provider.ActionDropped && c.Reason == "":
			line = text.Shorten(c.Text, 200) + " (dropped)"
		case c.Action == provider.ActionDropped:
			line = address.Title(strconv.Itoa(c.Number), text.Shorten(c.Text, 200)) + " (dropped: " + c.Reason + ")"
		case c.Reason != "":
			line += " (" + string(c.Action) + ": " + c.Reason + ")"
		}
		if c.OldTitle != "" {
			line += ` (its title was "` + c.OldTitle + `")`
		}
		p.line(tone, mark, line)
	}
	if more > 0 {
		p.line(panel.Grey, fmt.Sprintf("… and %d more", more), "")
	}
}

func markOf(action provider.Action) (panel.Tone, string) {
	switch action {
	case provider.ActionCreated:
		return panel.Green, "+ "
	case provider.ActionCompleted:
		return panel.Green, "✓ "
	case provider.ActionReopened:
		return panel.Plain, "○ "
	case provider.ActionDropped:
		return panel.Red, "- "
	case provider.ActionSkipped:
		return panel.Yellow, "! "
	}
	return panel.Cyan, "~ "
}

func countChanges(changes []provider.Change) []string {
	counts := map[provider.Action]int{}
	for _, c := range changes {
		counts[c.Action]++
	}
	var facts []string
	for _, action := range []provider.Action{
		provider.ActionCreated, provider.ActionUpdated, provider.ActionCompleted,
		provider.ActionReopened, provider.ActionDropped, provider.ActionSkipped,
	} {
		if counts[action] > 0 {
			facts = append(facts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	return facts
}

func countSecondaries(s *view.Source) (facts []string) {
	for _, other := range s.Secondaries {
		if len(other.Changes) > 0 {
			facts = append(facts, other.Name+": "+strings.Join(countChanges(other.Changes), ", "))
		}
	}
	return facts
}
