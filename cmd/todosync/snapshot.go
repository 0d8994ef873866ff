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
	cli.printSnapshot(snapshot, err == nil) // with --json, a failure is the one object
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

// conclude prints the warnings and the gate's notice, and applies --strict.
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

// describe lists the steps that were named and the todos that changed, and sums up.
func (cli *program) describe(p *page, s *view.Source, dryRun bool) {
	named := map[int]provider.State{}
	holdsNamed := map[int]bool{} // the steps whose sub-steps were named
	for _, step := range s.Marked {
		if step.Depth > 0 {
			holdsNamed[address.Of(s.Plan).Step(step.Number)] = true
		}
		named[step.Number] = step.Becomes
		tone, mark, remark := panel.Green, "✓ ", " (already done)"
		switch step.Becomes {
		case provider.Open:
			tone, mark, remark = panel.Plain, "○ ", " (already open)"
		case provider.Dropped:
			tone, mark, remark = panel.Red, "- ", " (already skipped)"
		}
		if !step.Already {
			remark = map[provider.State]string{provider.Dropped: " (skipped)"}[step.Becomes]
		}
		p.line(tone, mark, s.Title(step.Number, step.Text)+remark)
	}
	others := slices.DeleteFunc(slices.Clone(s.Changes), func(c provider.Change) bool {
		isOfNamed := named[c.Number] != "" && (c.Action == provider.ActionDropped) == (named[c.Number] == provider.Dropped)
		return isOfNamed && c.OldTitle == "" && c.Action != provider.ActionSkipped || holdsNamed[c.Number] && c.Action == provider.ActionUpdated && c.OldTitle == ""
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
		if listed++; listed > maxListed && c.OldTitle == "" {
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
