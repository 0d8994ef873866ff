package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type nextJSON struct {
	view.JSON
	Next *view.ItemJSON `json:"next"`
}

func newNext(cli *program) *cobra.Command {
	var claim bool
	cmd := &cobra.Command{
		Use:   "next",
		Short: "Print the first step that is free to work on",
		Long: `Next prints the address and text of the step or sub-step to work on: the first
that is required and unblocked, and that nobody else has claimed, closed, or finished
in another work tree. Criteria come after the steps, and optional steps last. If there
is no such step, it prints nothing on standard output. "todosync show" has its details.`,
		Example: `  todosync next
  todosync next --claim --as worker-2`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runNext(cmd.Context(), cli, claim) },
	}
	cli.addAsFlag(cmd)
	cmd.Flags().BoolVar(&claim, "claim", false, "claim the step; if you hold one already, print that again")
	return cmd
}

func runNext(ctx context.Context, cli *program, claim bool) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	var snapshot *view.Snapshot
	if claim {
		snapshot, err = a.Claim(ctx, app.ClaimRequest{})
	} else {
		snapshot, err = a.ShowPlan(ctx, "")
	}
	if err != nil {
		return err
	}
	s := snapshot.Sources[0]
	var next *view.ItemJSON
	free := s.Next("")
	if claim {
		free = s.NextOwn()
		snapshot.Notice = ""
	}
	if len(s.Marked) > 0 && s.Marked[0].Already {
		snapshot.Remarks = append(snapshot.Remarks, s.Reader+" holds this step already; another worker needs a name of its own, with --as")
	}
	if free >= 0 {
		item := &s.List.Items[free]
		work := progress.Work(item)
		next = new(view.NewItemJSON(s, free))
		next.Address = work.Address
		if work == item {
			// Scripts take the position from the start of this line.
			cli.say("%s%s", address.Title(address.Of(s.Plan).Position(item.Number), item.Text), panel.Standing(item))
		} else {
			cli.say("%s%s · part of %s %s", s.Title(work.Number, work.Text), panel.Standing(work), s.Title(item.Number, text.Shorten(item.Text, 100)), progress.OfSubsteps(item))
		}
	} else {
		cli.note(whyNothingIsNext(s))
	}
	if cli.json {
		cli.printJSON(nextJSON{view.NewJSON(snapshot, false), next})
	}
	return cli.conclude(snapshot)
}

func whyNothingIsNext(s *view.Source) string {
	open, blocked := 0, 0
	blockers := progress.Blockers(s.List.Items)
	for i := range s.List.Items {
		if item := &s.List.Items[i]; progress.HasWork(item) {
			open++
			if len(blockers(item)) > 0 {
				blocked++
			}
		}
	}
	switch done, total := s.List.Progress(); {
	case len(s.List.Items) == 0:
		return s.List.ID + " has no steps"
	case open == 0 && len(s.Obstacles()) > 0:
		return fmt.Sprintf(`%s has no open step, but work may be open: run "%s"`, s.List.ID, address.Of(s.Plan).Command("check --complete"))
	case open == 0:
		return fmt.Sprintf("%s is finished: %d/%d done", s.List.ID, done, total)
	case blocked == 0:
		return fmt.Sprintf("%s has %s, but each is claimed, closed, or finished in another work tree", s.List.ID, plural(open, "open step"))
	case blocked == open:
		return fmt.Sprintf("%s has %s, but each is blocked by another", s.List.ID, plural(open, "open step"))
	}
	return fmt.Sprintf("%s has %s, but each is blocked, claimed, closed, or finished in another work tree", s.List.ID, plural(open, "open step"))
}
