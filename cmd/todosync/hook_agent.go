package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
)

func newHookAgent(cli *program, kind, title string) *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   kind,
		Short: "Answer a hook of " + title,
		Long: `This is what "todosync hook install ` + kind + `" has ` + title + ` call. It reads one JSON
object and prints one. It mirrors the task list after a todo call, notes the plans
that a prompt names, and applies [DONE:n] markers at the end of a turn.`,
		Example: "  todosync hook " + kind + " < payload.json",
		Run: func(cmd *cobra.Command, args []string) {
			call := cli.hookCall(kind)
			cli.printReply(hook.Run(cmd.Context(), call, func(ctx context.Context) (hook.Reply, error) {
				return call.Agent(ctx, args, opts)
			}))
		},
	}
	if known, _ := chooseKind([]string{kind}, installOptions{}); known.Nudges {
		cmd.Flags().BoolVar(&opts.Nudge, "nudge", false, "remind the agent of a task list that it has left stale")
	}
	addHookNoTickFlag(cmd, &opts.NoTick)
	return cmd
}

// printReply prints a hook's reply. It copies a new failure and the warnings into the
// reply, since an agent hides the stderr of a hook that exits 0.
func (cli *program) printReply(out hook.Outcome[hook.Reply]) {
	const listed = 3
	var lines []string
	tell := func(message, hint string) {
		lines = append(lines, "todosync: "+text.Line(message))
		if hint != "" {
			lines = append(lines, "hint: "+text.Line(hint))
		}
	}
	if out.IsNews {
		tell(out.Failure.Error(), problem.HintOf(out.Failure))
	}
	out.Warnings = view.FoldWarnings(out.Warnings)
	for _, w := range out.Warnings[:min(len(out.Warnings), listed)] {
		tell(placeOf(w)+w.Message, w.Hint)
	}
	if more := len(out.Warnings) - listed; more > 0 {
		tell(fmt.Sprintf("and %d more", more), `run "todosync status" to see them`)
	}
	out.Value.Notice = strings.Join(lines, "\n")
	if len(lines) > 0 {
		fmt.Fprintln(cli.stderr, out.Value.Notice)
	}
	cli.printJSON(out.Value)
}

func newHookBackground(cli *program) *cobra.Command {
	return &cobra.Command{
		Use:    hook.BackgroundCommand + " JOB",
		Short:  "Finish a call that could not keep its caller waiting",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		// Nobody reads its output. The next call does the same work, and reports a failure.
		Run: func(cmd *cobra.Command, args []string) { _ = hook.Background(cmd.Context(), cli.config, args[0]) },
	}
}
