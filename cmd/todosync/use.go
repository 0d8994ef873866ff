package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
)

func newUse(cli *program) *cobra.Command {
	var none bool
	cmd := &cobra.Command{
		Use:   "use PLAN",
		Short: "Mirror a plan, and choose it for this branch",
		Long: `Use makes a plan the one that steps and markers refer to on this branch, or in
this project outside git. New branches and work trees start with it. PLAN is a
path, a name from "todosync plans", or a part that fits only one name.`,
		Example: `  todosync use auth
  todosync use docs/plans/billing.md
  todosync use --none`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := optionalArg(args)
			if hasName := name != ""; hasName == none {
				return problem.Usage(problem.New("name one plan, or give --none").Hint(`run "todosync plans" to see the plans`))
			}
			return runUse(cmd.Context(), cli, name)
		},
	}
	cmd.Flags().BoolVar(&none, "none", false, "take this branch's choice back; the plan keeps its todos")
	return cmd
}

func runUse(ctx context.Context, cli *program, name string) error {
	a, err := cli.open(ctx, name)
	if err != nil {
		return err
	}
	where := "here"
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) {
		snapshot, branch, err := a.Use(ctx, name)
		if branch != "" {
			where = "on branch " + branch
		}
		return snapshot, err
	})
	if snapshot != nil && snapshot.DryRun {
		where += " (dry run)"
	}
	if err == nil && name == "" {
		cli.say("no plan is chosen %s", where)
	} else if err == nil {
		cli.say("using %s %s", snapshot.Sources[0].List.ID, where)
	}
	return cli.finish(snapshot, err)
}
