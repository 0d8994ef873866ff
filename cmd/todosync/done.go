package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/problem"
)

type doneOptions struct {
	engine.MarkRequest
	from, leaf, commits string
}

func newDone(a *app) *cobra.Command {
	var opts doneOptions
	cmd := &cobra.Command{
		Use:   "done STEP...",
		Short: "Tick steps in the plan and close their todos",
		Long: `Done ticks each step's box in the plan, then mirrors it. A STEP is a number, a
range, a label written in the plan, or a todo id. Every step is checked before
any is ticked, and repeating a done changes nothing.`,
		Example: `  todosync done 2
  todosync done 3-5 T012 3fa09c1e
  echo "Cache added. [DONE:2]" | todosync done --from -
  todosync done --git main..HEAD`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Steps = args
			return runDone(cmd.Context(), a, opts)
		},
	}
	addByFlag(cmd, &opts.By)
	addLeafFlag(cmd, &opts.leaf)
	cmd.Flags().StringVar(&opts.from, "from", "", "take steps from the [DONE:n] markers in `FILE`: text, a transcript, or - for standard input")
	cmd.Flags().StringVar(&opts.commits, "git", "", "take steps from the markers in a commit or a `RANGE` of commits")
	cmd.Flags().BoolVar(&opts.NoTick, "no-tick", false, "close the todos and leave the plan alone")
	return cmd
}

func newReopen(a *app) *cobra.Command {
	opts := doneOptions{MarkRequest: engine.MarkRequest{Reopen: true}}
	cmd := &cobra.Command{
		Use:     "reopen STEP...",
		Short:   "Untick steps in the plan and reopen their todos",
		Example: "  todosync reopen 2",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Steps = args
			return runDone(cmd.Context(), a, opts)
		},
	}
	addByFlag(cmd, &opts.By)
	return cmd
}

func addByFlag(cmd *cobra.Command, by *string) {
	cmd.Flags().StringVar(by, "by", "", "read a bare number as a position or as a label")
}

func runDone(ctx context.Context, a *app, opts doneOptions) error {
	if !slices.Contains([]string{"", engine.ByPosition, engine.ByLabel}, opts.By) {
		return problem.Usage(problem.New("unknown value %q for --by", opts.By).Hint("use position or label"))
	}
	if opts.from != "" && opts.commits != "" {
		return problem.Usage(problem.New("--from and --git cannot be used together").Hint("run the command once for each"))
	}
	if !opts.NamesSteps() && opts.from+opts.commits == "" {
		return problem.Usage(problem.New("no step is named").Hint(`give its number; "todosync status" shows them`))
	}
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	if opts.from+opts.commits == "" {
		return a.finish(a.withProgress(func() (*engine.Report, error) { return e.Mark(ctx, opts.MarkRequest) }))
	}
	report, err := markFromMarkers(ctx, a, e, opts)
	if err == nil && !slices.ContainsFunc(report.Sources, func(s *engine.Source) bool { return len(s.Marked) > 0 }) {
		a.note("no [DONE:n] marker names a step")
	}
	return a.finish(report, err)
}

func markFromMarkers(ctx context.Context, a *app, e *engine.Engine, opts doneOptions) (_ *engine.Report, err error) {
	if opts.commits != "" {
		return hook.MarkRange(ctx, e, opts.MarkRequest, opts.commits)
	}
	var stdin *engine.Input
	if opts.from == "-" {
		if stdin, err = engine.ReadInput(ctx, a.stdin, "standard input", opts.leaf); err != nil {
			return nil, err
		}
	}
	return a.withProgress(func() (*engine.Report, error) { return e.MarkFrom(ctx, opts.MarkRequest, opts.from, stdin, opts.leaf) })
}
