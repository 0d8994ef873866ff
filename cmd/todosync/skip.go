package main

import (
	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// maxReason is in characters.
const maxReason = 1000

func newSkip(cli *program) *cobra.Command {
	opts := doneOptions{StepRequest: app.StepRequest{Becomes: provider.Dropped}}
	cmd := &cobra.Command{
		Use:   "skip STEP... --why TEXT",
		Short: "Strike steps through in the plan, with the reason",
		Long: `Skip strikes each step's text through and adds the reason. The step keeps its
number, its todo is dropped, and it no longer counts. "todosync reopen" restores it.`,
		Example: `  todosync skip 4 --why "the old API is gone"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Steps = args
			opts.Why = text.Trim(text.Line(opts.Why))
			switch {
			case opts.Why == "":
				return problem.Usage(problem.New("skip needs a reason").Hint(`add --why "the reason"`))
			case text.Shorten(opts.Why, maxReason) != opts.Why:
				return problem.Usage(problem.New("the reason is over the limit of 1,000 characters").Hint("shorten it"))
			}
			return runDone(cmd.Context(), cli, opts)
		},
	}
	addByFlag(cmd, &opts.By)
	cmd.Flags().StringVar(&opts.Why, "why", "", "the reason, as `TEXT` to write into the plan")
	return cmd
}
