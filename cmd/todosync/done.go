package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

type doneOptions struct {
	app.StepRequest
	noTick              bool
	from, leaf, commits string
}

func newDone(cli *program) *cobra.Command {
	opts := doneOptions{StepRequest: app.StepRequest{Becomes: provider.Done}}
	cmd := &cobra.Command{
		Use:   "done STEP...",
		Short: "Tick steps in the plan and close their todos",
		Long: `Done ticks each step's box in the plan, then mirrors it. A STEP is a number, a
range, a label written in the plan, a sub-step such as 2.1, a heading such as
"Task 2", or a todo id. It may name its plan, as in auth:2. Every step is checked
before any is ticked, and repeating a done changes nothing.`,
		Example: `  todosync done 2
  todosync done 3-5 T012 3fa09c1e auth:2
  todosync done --all "Task 2"
  echo "Cache added. [DONE:2]" | todosync done --from -
  todosync done --git main..HEAD`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Steps = args
			return runDone(cmd.Context(), cli, opts)
		},
	}
	addByFlag(cmd, &opts.By)
	addLeafFlag(cmd, &opts.leaf)
	cmd.Flags().BoolVar(&opts.All, "all", false, "tick each STEP's sub-steps too")
	cmd.Flags().StringVar(&opts.from, "from", "", "take steps from the [DONE:n] markers in `FILE`: text, a transcript, or - for standard input")
	cmd.Flags().StringVar(&opts.commits, "git", "", "take steps from the markers in a commit or a `RANGE` of commits")
	cmd.Flags().BoolVar(&opts.noTick, "no-tick", false, "close the todos and leave the plan alone")
	return cmd
}

func newReopen(cli *program) *cobra.Command {
	opts := doneOptions{StepRequest: app.StepRequest{Becomes: provider.Open}}
	cmd := &cobra.Command{
		Use:     "reopen STEP...",
		Short:   "Untick steps in the plan, or restore skipped ones, and reopen their todos",
		Example: "  todosync reopen 2",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Steps = args
			return runDone(cmd.Context(), cli, opts)
		},
	}
	addByFlag(cmd, &opts.By)
	cmd.Flags().BoolVar(&opts.All, "all", false, "untick each STEP's sub-steps too")
	return cmd
}

func runDone(ctx context.Context, cli *program, opts doneOptions) error {
	if opts.from != "" && opts.commits != "" {
		return problem.Usage(problem.New("--from and --git cannot be used together").Hint("run the command once for each"))
	}
	readsMarkers := opts.from != "" || opts.commits != ""
	if opts.All && (opts.noTick || readsMarkers) {
		return problem.Usage(problem.New("--all cannot be used with --from, --git or --no-tick").Hint("name the steps, and let them be ticked"))
	}
	if err := checkSteps(opts.StepRequest, !readsMarkers); err != nil {
		return err
	}
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	ev := app.Event{Steps: &opts.StepRequest, NoTick: opts.noTick}
	if opts.commits != "" {
		ev.Commits, err = commits.InRange(ctx, git.At(a.WorkTree), opts.commits)
	} else if opts.from != "" {
		err = a.ReadMarkers(ctx, &ev, opts.from, opts.leaf, cli.stdin)
	}
	if err != nil {
		return err
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Handle(ctx, ev) })
	if err == nil && !slices.ContainsFunc(snapshot.Sources, func(s *view.Source) bool { return len(s.Marked) > 0 }) {
		snapshot.Remarks = append(snapshot.Remarks, `no [DONE:n] marker ticked a step; "todosync log" shows what became of any`)
	}
	return cli.finish(snapshot, err)
}
