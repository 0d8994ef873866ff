package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type statusOptions struct {
	app.Selection
	short, watch bool
}

func newStatus(cli *program) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status [SOURCE...]",
		Short: "Show the progress of every plan and list",
		Long:  "Status shows each source's items in order, with their claims, blockers and notes.\nIt writes nothing, and needs no todo directory.",
		Example: `  todosync status
  todosync status --short
  todosync status --watch`,
		RunE: func(cmd *cobra.Command, args []string) error { return runStatus(cmd.Context(), cli, opts, args) },
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVarP(&opts.short, "short", "s", false, "print one line a source")
	cmd.Flags().BoolVarP(&opts.watch, "watch", "w", false, "keep the panel live until q or Ctrl-C")
	return cmd
}

func runStatus(ctx context.Context, cli *program, opts statusOptions, args []string) error {
	if opts.watch && slices.Contains(args, "-") {
		return errWatchStdin
	}
	a, err := cli.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return err
	}
	if opts.watch {
		return cli.watchStatus(ctx, a, opts)
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Status(ctx, opts.Selection) })
	if err != nil {
		return err
	}
	return cli.printStatus(snapshot, opts.short)
}

func (cli *program) printStatus(snapshot *view.Snapshot, short bool) error {
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, false))
		return cli.conclude(snapshot)
	}
	layout := cli.terminal(cli.stdout)
	layout.Height, layout.Short, layout.Session = 0, short, cli.getenv("PI_SESSION_ID")
	p := &page{}
	for _, line := range panel.Render(snapshot.Sources, layout) {
		p.WriteString(line + "\n")
	}
	if snapshot.Waiting > 0 {
		p.line(panel.Yellow, waitingLine(snapshot.Waiting), "")
	}
	cli.print(p)
	return cli.conclude(snapshot)
}
