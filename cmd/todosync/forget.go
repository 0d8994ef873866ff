package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

func newForget(cli *program) *cobra.Command {
	return &cobra.Command{
		Use:   "forget SOURCE",
		Short: "Drop a source's todos and stop mirroring it",
		Long: `Forget closes the todos of a plan, a session or a list, and keeps their notes.
Hooks then leave the source alone. Mirroring it by name brings the todos back.`,
		Example: "  todosync forget docs/old-plan.md",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runForget(cmd.Context(), cli, args[0]) },
	}
}

func runForget(ctx context.Context, cli *program, name string) error {
	a, err := cli.open(ctx, name)
	if err != nil {
		return err
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Forget(ctx, name) })
	if err != nil {
		return err
	}
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, true))
	}
	p := cli.newPage(cli.stdout)
	for _, s := range snapshot.Sources {
		listChanges(p, s, s.Changes)
		summary := "  forgotten"
		for _, fact := range countChanges(s.Changes) {
			summary += " · " + fact
		}
		if snapshot.DryRun {
			summary += " · dry run"
		}
		p.line(panel.Bold, panel.Name(s.List), summary)
	}
	cli.print(p)
	return cli.conclude(snapshot)
}
