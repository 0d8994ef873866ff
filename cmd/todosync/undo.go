package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/journal"
)

func newUndo(cli *program) *cobra.Command {
	return &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back the newest change, or an entry of the log",
		Long: `Undo takes back a tick, a reopening or a skip, also after the plan was edited.
A marker that ticked the step is not applied again. Given the id of a marker that
waits, it ends the wait.`,
		Example: `  todosync undo
  todosync undo 3fa09c1e`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runUndo(cmd.Context(), cli, optionalArg(args)) },
	}
}

func runUndo(ctx context.Context, cli *program, id string) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, undone, err := a.Undo(ctx, id)
	if err == nil && undone.Action == journal.Waiting {
		cli.say("%s no longer waits", undone.Marker)
	}
	return cli.finish(snapshot, err)
}
