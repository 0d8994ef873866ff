package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

func newHookGit(cli *program) *cobra.Command {
	var opts install.Options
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
			cli.printGitOutcome(opts, hook.Run(cmd.Context(), call, func(ctx context.Context) (*view.Snapshot, error) {
				return call.Git(ctx, args, opts)
			}))
		},
	}
	addHookNoTickFlag(cmd, &opts.NoTick)
	cmd.Flags().BoolVar(&opts.Amend, "amend", false, "put a tick into the commit that was just made")
	return cmd
}

// printGitOutcome says nothing unless something changed, since it is read beside git's own output.
func (cli *program) printGitOutcome(opts install.Options, out hook.Outcome[*view.Snapshot]) {
	advice := "commit it before you pull"
	if !opts.Amend {
		advice += ", or install the hook with --amend or --no-tick"
	}
	p := cli.newPage(cli.stdout)
	if snapshot := out.Value; snapshot != nil {
		for _, s := range snapshot.Sources {
			if hasWritten(s) {
				cli.describe(p, s, snapshot.DryRun)
			}
			if s.Wrote && !snapshot.DryRun && !slices.Contains(snapshot.Amending, s.List.ID) {
				p.line(panel.Grey, "todosync: ", s.List.ID+" is now modified in the work tree: "+advice)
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
