package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/ui/panel"
)

func newForget(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "forget SOURCE",
		Short: "Drop a source's todos and stop mirroring it",
		Long: `Forget closes the todos of a plan, a session or a list, and keeps their notes.
Hooks then leave the source alone. Mirroring it by name brings the todos back.`,
		Example: "  todosync forget docs/old-plan.md",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runForget(cmd.Context(), a, args[0]) },
	}
}

func runForget(ctx context.Context, a *app, name string) error {
	e, err := a.engine(ctx, name)
	if err != nil {
		return err
	}
	report, err := a.withProgress(func() (*engine.Report, error) { return e.Forget(ctx, name) })
	if err != nil {
		return err
	}
	if a.json {
		a.printJSON(newReportJSON(report, true))
	}
	p := a.newPage(a.stdout)
	for _, s := range report.Sources {
		listChanges(p, s.Changes)
		summary := "  forgotten"
		for _, fact := range countChanges(s.Changes) {
			summary += " · " + fact
		}
		if report.DryRun {
			summary += " · dry run"
		}
		p.line(panel.Bold, panel.Name(s.List), summary)
	}
	a.print(p)
	return a.conclude(report)
}
