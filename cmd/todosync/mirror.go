package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
)

func newMirror(a *app) *cobra.Command {
	var req engine.MirrorRequest
	cmd := &cobra.Command{
		Use:   "mirror [SOURCE...]",
		Short: "Mirror plans and transcripts into todos",
		Long: `Mirror gives each step of a plan, and each task in an agent's transcript, one todo.
A SOURCE is a file of either sort, the name of a task list, or - for standard input.
With none, it mirrors every plan that has been mirrored here, else PLAN.md.`,
		Example: `  todosync mirror PLAN.md
  todosync mirror --session
  todosync mirror docs/auth.md --renamed-from PLAN.md
  pbpaste | todosync mirror - --name auth --add-boxes`,
		RunE: func(cmd *cobra.Command, args []string) error { return runMirror(cmd.Context(), a, req, args) },
	}
	addSelectionFlags(cmd, &req.Selection)
	cmd.Flags().StringVar(&req.Assign, "assign", "", "assign the open todos that it creates to `SESSION`")
	cmd.Flags().StringVar(&req.RenamedFrom, "renamed-from", "", "carry the todos over from `OLD`, a moved plan or a forked session")
	cmd.Flags().BoolVar(&req.AddBoxes, "add-boxes", false, "write boxes into the numbered list of a plan that has none")
	cmd.Flags().StringVar(&req.SaveAs, "name", "", "save a plan from standard input as .pi/plans/`NAME`.md (default: from its first heading)")
	return cmd
}

func runMirror(ctx context.Context, a *app, req engine.MirrorRequest, args []string) error {
	if req.SaveAs != "" && !slices.Contains(args, "-") {
		return problem.Usage(problem.New("--name is for a plan on standard input").Hint("add - as the source"))
	}
	e, err := a.selectSources(ctx, &req.Selection, args)
	if err != nil {
		return err
	}
	report, err := a.withProgress(func() (*engine.Report, error) { return e.Mirror(ctx, req) })
	if err == nil && !report.DryRun {
		for _, s := range report.Sources {
			if s.Wrote {
				a.say("wrote %s", s.List.ID)
			}
		}
	}
	return a.finish(report, err)
}

func addSelectionFlags(cmd *cobra.Command, sel *engine.Selection) {
	cmd.Flags().BoolVar(&sel.Session, "session", false, "use the pi session in $PI_SESSION_FILE, else the project's newest")
	addLeafFlag(cmd, &sel.Leaf)
}

func addLeafFlag(cmd *cobra.Command, leaf *string) {
	cmd.Flags().StringVar(leaf, "leaf", "", "follow the branch of a pi session that ends at the entry `ID`")
}

// selectSources finds the project of the named sources, and reads standard input if it is one.
func (a *app) selectSources(ctx context.Context, sel *engine.Selection, names []string) (*engine.Engine, error) {
	sel.Names = names
	e, err := a.engine(ctx, names...)
	if err == nil && slices.Contains(names, "-") {
		sel.Stdin, err = engine.ReadInput(ctx, a.stdin, "standard input", sel.Leaf)
	}
	return e, err
}
