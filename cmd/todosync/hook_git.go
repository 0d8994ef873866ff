package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

func newHookGit(cli *program) *cobra.Command {
	var noTick bool
	cmd := &cobra.Command{
		Use:   "git EVENT [ARG...]",
		Short: "Answer one of git's hooks",
		Long: `This applies the [DONE:n] markers of new commits, once each, and mirrors the plans.
ARG are git's own arguments. EVENT is one of:
` + strings.Join(install.GitEvents(), ", ") + ".",
		Example:   "  todosync hook git post-commit",
		ValidArgs: install.GitEvents(),
		Run: func(cmd *cobra.Command, args []string) {
			call := cli.hookCall("git")
			cli.printGitOutcome(hook.Run(cmd.Context(), call, func(ctx context.Context) (*view.Snapshot, error) {
				return call.Git(ctx, args, noTick)
			}))
		},
	}
	cmd.Flags().BoolVar(&noTick, "no-tick", false, "let markers close todos and leave the plan alone")
	return cmd
}

// printGitOutcome says nothing unless something changed, since it is read beside git's own output.
func (cli *program) printGitOutcome(out hook.Outcome[*view.Snapshot]) {
	p := cli.newPage(cli.stdout)
	if snapshot := out.Value; snapshot != nil {
		for _, s := range snapshot.Sources {
			if hasWritten(s) {
				cli.describe(p, s, snapshot.DryRun)
			}
			if s.Wrote && !snapshot.DryRun {
				p.line(panel.Grey, "todosync: ", s.List.ID+" is now modified in the work tree: commit it before you pull, or install the hook with --no-tick")
			}
		}
		for _, remark := range snapshot.Remarks {
			p.line(panel.Grey, "todosync: ", remark)
		}
	}
	cli.print(p)
	cli.printWarnings(out.Warnings)
	switch {
	case out.IsNews:
		cli.printError(out.Failure)
	case cli.json && out.Failure != nil:
		cli.printJSON(view.NewErrorJSON(out.Failure))
	case cli.json:
		cli.printJSON(view.NewJSON(cmp.Or(out.Value, &view.Snapshot{}), true))
	}
}
