package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/view"
)

type briefJSON struct {
	Version  int    `json:"version"`
	Briefing string `json:"briefing"`
}

func newBrief(cli *program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "brief",
		Short: "Print what an agent needs to know of the plan",
		Long: `Brief prints, in at most 1,200 characters, the plan's path and progress, its next
open steps, and how to report one. Hooks give agents the same text. For a plan that
is finished it prints nothing on standard output. It writes nothing.`,
		Example: "  todosync brief",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runBrief(cmd.Context(), cli) },
	}
	cli.addAsFlag(cmd)
	return cmd
}

func runBrief(ctx context.Context, cli *program) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	words, snapshot, err := a.Brief(ctx)
	switch {
	case err != nil:
		return err
	case cli.json:
		cli.printJSON(briefJSON{view.JSONVersion, words})
	case words == "":
		cli.note("the plan has no open work")
	case !cli.quiet:
		fmt.Fprintln(cli.stdout, words) // package briefing has already quoted the users' text
	}
	return cli.concludeWithoutNotice(snapshot)
}
