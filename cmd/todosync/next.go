package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type nextJSON struct {
	view.JSON
	Next *view.ItemJSON `json:"next"`
}

func newNext(cli *program) *cobra.Command {
	return &cobra.Command{
		Use:   "next",
		Short: "Print the first step that is free to work on",
		Long: `Next prints the first unfinished step whose todo nobody has claimed or closed.
A claim by $PI_SESSION_ID is your own. If there is no such step, it prints nothing
on standard output.`,
		Example: "  todosync next",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runNext(cmd.Context(), cli) },
	}
}

func runNext(ctx context.Context, cli *program) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, err := a.ShowPlan(ctx, "")
	if err != nil {
		return err
	}
	s := snapshot.Sources[0]
	var next *view.ItemJSON
	free := s.Next(cli.getenv("PI_SESSION_ID"))
	switch done, total := s.List.Progress(); {
	case free >= 0:
		next = new(view.NewItemJSON(s, free))
		cli.say("%s", panel.Title(next.Step, next.Text))
	case done == total:
		cli.note(fmt.Sprintf("%s is finished: %d/%d done", s.List.ID, done, total))
	default:
		cli.note(fmt.Sprintf("%s has %s, but each todo is claimed or closed", s.List.ID, plural(total-done, "open step")))
	}
	if cli.json {
		cli.printJSON(nextJSON{view.NewJSON(snapshot, false), next})
	}
	return cli.conclude(snapshot)
}
