package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/ui/panel"
)

type statusOptions struct {
	engine.Selection
	short, watch bool
}

func newStatus(a *app) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status [SOURCE...]",
		Short: "Show the progress of every plan and list",
		Long:  "Status shows each source's items in order, with their claims, blockers and notes.\nIt writes nothing, and needs no todo directory.",
		Example: `  todosync status
  todosync status --short
  todosync status --watch`,
		RunE: func(cmd *cobra.Command, args []string) error { return runStatus(cmd.Context(), a, opts, args) },
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVarP(&opts.short, "short", "s", false, "print one line a source")
	cmd.Flags().BoolVarP(&opts.watch, "watch", "w", false, "keep the panel live until q or Ctrl-C")
	return cmd
}

func runStatus(ctx context.Context, a *app, opts statusOptions, args []string) error {
	if opts.watch && slices.Contains(args, "-") {
		return errWatchStdin
	}
	e, err := a.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return err
	}
	if opts.watch {
		return a.watchStatus(ctx, e, opts)
	}
	report, err := a.withProgress(func() (*engine.Report, error) { return e.Status(ctx, opts.Selection) })
	if err != nil {
		return err
	}
	return a.printStatus(report, opts.short)
}

func (a *app) printStatus(report *engine.Report, short bool) error {
	if a.json {
		a.printJSON(newReportJSON(report, false))
		return a.conclude(report)
	}
	layout := a.terminal(a.stdout)
	layout.Height, layout.Short, layout.Session = 0, short, a.getenv("PI_SESSION_ID")
	p := &page{}
	for _, line := range panel.Render(report.Sources, layout) {
		p.WriteString(line + "\n")
	}
	a.print(p)
	return a.conclude(report)
}
