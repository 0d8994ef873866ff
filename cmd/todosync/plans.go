package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type plansJSON struct {
	Version  int                `json:"version"`
	Plans    []view.Plan        `json:"plans"`
	Warnings []view.WarningJSON `json:"warnings,omitempty"`
}

func newPlans(cli *program) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "plans",
		Short: "List the project's plans, with their names and progress",
		Long: `Plans lists the plans in use, then those that are found in the usual places or by
the globs of "plans" in .pi/todosync.json. A * marks the current one. It writes nothing.`,
		Example: `  todosync plans
  todosync plans --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runPlans(cmd.Context(), cli, all) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list the plans that are finished")
	return cmd
}

func runPlans(ctx context.Context, cli *program, all bool) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	found, snapshot, err := a.Plans(ctx)
	if err != nil {
		return err
	}
	plans := slices.DeleteFunc(append([]view.Plan{}, found...), func(p view.Plan) bool { return !all && p.Finished })
	if cli.json {
		cli.printJSON(plansJSON{view.JSONVersion, plans, view.NewWarningsJSON(snapshot.Warnings)})
	}
	cli.print(listPlans(cli.newPage(cli.stdout), plans))
	snapshot.Notice = ""
	switch hidden := len(found) - len(plans); {
	case cli.json:
	case len(found) == 0:
		snapshot.Notice = `no plan was found; name one with "todosync use FILE", or set "plans" in .pi/todosync.json`
	case hidden > 0:
		snapshot.Notice = plural(hidden, "more plan") + " with no open step: add --all"
	}
	return cli.conclude(snapshot)
}

func listPlans(p *page, plans []view.Plan) *page {
	const maxNameWidth = 48
	nameWidth, progressWidth := 0, 0
	progress := func(plan view.Plan) string { return fmt.Sprintf("%d/%d", plan.Done, plan.Total) }
	for _, plan := range plans {
		nameWidth = max(nameWidth, min(uniseg.StringWidth(plan.Name), maxNameWidth))
		progressWidth = max(progressWidth, len(progress(plan)))
	}
	for _, plan := range plans {
		tone, mark, standing := panel.Plain, "  ", ""
		if plan.Current {
			tone, mark = panel.Bold, "* "
		}
		if plan.InUse {
			standing = " · in use"
		}
		gap := strings.Repeat(" ", max(nameWidth-uniseg.StringWidth(plan.Name), 0))
		p.line(tone, mark+plan.Name, fmt.Sprintf("%s  %*s  %s%s", gap, progressWidth, progress(plan), plan.ID, standing))
	}
	return p
}
