package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// minCutHeight is the fewest lines that status cuts its panel to.
const minCutHeight = 10

type statusOptions struct {
	app.Selection
	short, watch, all bool
	// folds is set for a panel of all sources, unless --all or --short is given.
	folds bool
}

func newStatus(cli *program) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status [SOURCE...]",
		Short: "Show the progress of every plan and list",
		Long: `Status shows each source's items in order, with their claims, blockers and notes.
It leads with the current plan, folds what is finished or unused, and on a terminal
fits the screen. A source that you name is shown whole, and so is all in --json.
It writes nothing, and needs no todo directory.`,
		Example: `  todosync status
  todosync status --all
  todosync status --short
  todosync status --watch`,
		RunE: func(cmd *cobra.Command, args []string) error { return runStatus(cmd.Context(), cli, opts, args) },
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVarP(&opts.all, "all", "a", false, "fold and cut nothing")
	cmd.Flags().BoolVarP(&opts.short, "short", "s", false, "print one line a source")
	cmd.Flags().BoolVarP(&opts.watch, "watch", "w", false, "keep the panel live until q or Ctrl-C; the arrow keys scroll")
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
	opts.folds = !opts.all && !opts.short && !cli.json && len(args) == 0 && !opts.Session && cli.config.Plan == ""
	opts.WillFold = opts.folds && !cli.strict // the warnings of folded plans count too
	if opts.watch {
		return cli.watchStatus(ctx, a, opts)
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Status(ctx, opts.Selection) })
	if err != nil {
		return err
	}
	return cli.printStatus(snapshot, opts)
}

func (cli *program) layout(opts statusOptions) panel.Options {
	layout := cli.terminal(cli.stdout)
	layout.Short, layout.Folds, layout.Session = opts.short, opts.folds, cli.getenv("PI_SESSION_ID")
	return layout
}

func (cli *program) printStatus(snapshot *view.Snapshot, opts statusOptions) error {
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, false))
		return cli.conclude(snapshot)
	}
	layout, p := cli.layout(opts), cli.newPage(cli.stdout)
	if opts.folds {
		snapshot.Warnings = fewWarnings(snapshot.Warnings)
	}
	// The screen also holds the command, the next prompt, each warning with its hint,
	// the count of waiting markers and the notice.
	otherLines := 2 + 2*len(snapshot.Warnings) + min(snapshot.Waiting, 1) + min(len(snapshot.Notice), 1)
	room := max(layout.Height-otherLines, minCutHeight)
	isCut := opts.folds && layout.Height > 0 && panel.NewPage(snapshot.Sources, layout).Len() > room
	layout.Height = 0
	if isCut {
		layout.Height = room - 1 // one line is for the hint
	}
	for _, line := range panel.Render(snapshot.Sources, layout) {
		p.WriteString(line + "\n")
	}
	if isCut {
		p.hint(`this is cut to the screen; "todosync status --all" is not`)
	}
	if snapshot.Waiting > 0 {
		p.line(panel.Yellow, waitingLine(snapshot.Waiting), "")
	}
	cli.print(p)
	return cli.conclude(snapshot)
}

// fewWarnings keeps the warnings of many sources from pushing the panel off the screen.
func fewWarnings(warnings []provider.Warning) []provider.Warning {
	const few = 3
	if warnings = view.FoldWarnings(warnings); len(warnings) <= few+1 {
		return warnings
	}
	return append(warnings[:few:few], provider.Warning{Message: fmt.Sprintf("%d more", len(warnings)-few), Hint: `run "todosync status --all" to see them`})
}
