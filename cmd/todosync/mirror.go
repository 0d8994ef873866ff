package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
)

func newMirror(cli *program) *cobra.Command {
	var req app.MirrorRequest
	cmd := &cobra.Command{
		Use:   "mirror [SOURCE...]",
		Short: "Mirror plans and transcripts into todos",
		Long: `Mirror gives each step of a plan, and each task in an agent's transcript, one todo.
A SOURCE is a file of either sort, the name of a plan or a task list, or - for
standard input. With none, it mirrors every plan in use, else the current one.`,
		Example: `  todosync mirror PLAN.md
  todosync mirror --session
  todosync mirror docs/auth.md --renamed-from PLAN.md
  pbpaste | todosync mirror - --name auth --add-boxes`,
		RunE: func(cmd *cobra.Command, args []string) error { return runMirror(cmd.Context(), cli, req, args) },
	}
	addSelectionFlags(cmd, &req.Selection)
	cmd.Flags().StringVar(&req.Assign, "assign", "", "assign the open todos that it creates to `SESSION`")
	cmd.Flags().StringVar(&req.RenamedFrom, "renamed-from", "", "carry the todos over from `OLD`, a moved plan or a forked session")
	cmd.Flags().BoolVar(&req.AddBoxes, "add-boxes", false, "write a box for each unit of work into a plan that has no steps")
	cmd.Flags().StringVar(&req.SaveAs, "name", "", "save a plan from standard input as .pi/plans/`NAME`.md (default: from its first heading)")
	return cmd
}

func runMirror(ctx context.Context, cli *program, req app.MirrorRequest, args []string) error {
	if req.SaveAs != "" && !slices.Contains(args, "-") {
		return problem.Usage(problem.New("--name is for a plan on standard input").Hint("add - as the source"))
	}
	a, err := cli.selectSources(ctx, &req.Selection, args)
	if err != nil {
		return err
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Handle(ctx, app.Event{Mirror: &req}) })
	if err == nil && !snapshot.DryRun {
		for _, s := range snapshot.Sources {
			if s.Wrote {
				cli.say("wrote %s", s.List.ID)
			}
		}
	}
	return cli.finish(snapshot, err)
}
