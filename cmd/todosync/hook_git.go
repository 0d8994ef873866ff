package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/panel"
)

func newHookGit(a *app) *cobra.Command {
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
			call := a.hookCall("git")
			a.printGitOutcome(hook.Run(cmd.Context(), call, func(ctx context.Context) (hook.GitResult, error) {
				return call.Git(ctx, args, noTick)
			}))
		},
	}
	cmd.Flags().BoolVar(&noTick, "no-tick", false, "let markers close todos and leave the plan alone")
	return cmd
}

// printGitOutcome says nothing unless something changed, since it is read beside git's own output.
func (a *app) printGitOutcome(out hook.Outcome[hook.GitResult]) {
	p := a.newPage(a.stdout)
	if report := out.Value.Report; report != nil {
		for _, s := range report.Sources {
			if hasWritten(s) {
				a.describe(p, s, report.DryRun)
			}
			if s.Wrote && !report.DryRun {
				p.line(panel.Grey, "todosync: ", s.List.ID+" is now modified in the work tree: commit it before you pull, or install the hook with --no-tick")
			}
		}
	}
	if out.Value.Later {
		p.line(panel.Grey, "todosync: ", "the markers will be applied in a moment, when git has finished")
	}
	a.print(p)
	a.printWarnings(out.Warnings)
	switch {
	case out.IsNews:
		a.printError(out.Failure)
	case a.json && out.Failure != nil:
		a.printJSON(errorJSON{Version: jsonVersion, Error: out.Failure.Error(), Hint: problem.HintOf(out.Failure)})
	case a.json:
		a.printJSON(newReportJSON(cmp.Or(out.Value.Report, &engine.Report{}), true))
	}
}
