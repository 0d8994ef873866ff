package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type logJSON struct {
	Version int          `json:"version"`
	Entries []view.Entry `json:"entries"`
}

func newLog(cli *program) *cobra.Command {
	var waiting bool
	cmd := &cobra.Command{
		Use:   "log [PLAN]",
		Short: "Show what was ticked and by whom, and why a marker was not applied",
		Long: `Log shows the journal, newest first: each tick, reopening and skip, and each marker
that waits or was ignored, with the reason. "todosync undo" takes an entry's id.`,
		Example: `  todosync log
  todosync log auth
  todosync log --waiting`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := cli.config.Plan
			if len(args) > 0 {
				name = args[0]
			}
			return runLog(cmd.Context(), cli, name, waiting)
		},
	}
	cmd.Flags().BoolVar(&waiting, "waiting", false, "show only the markers that still wait, and what would apply them")
	return cmd
}

func runLog(ctx context.Context, cli *program, name string, onlyWaiting bool) error {
	a, err := cli.open(ctx, name)
	if err != nil {
		return err
	}
	entries, err := a.Log(ctx, name, onlyWaiting)
	switch {
	case err != nil:
		return err
	case cli.json:
		cli.printJSON(logJSON{view.JSONVersion, append([]view.Entry{}, entries...)})
	case len(entries) == 0 && onlyWaiting:
		cli.note("no marker waits")
	case len(entries) == 0:
		cli.note("the journal has no entry")
	}
	p := cli.newPage(cli.stdout)
	for _, e := range entries {
		describeEntry(p, e)
	}
	cli.print(p)
	return nil
}

func describeEntry(p *page, e view.Entry) {
	const indent = "          "
	tone := map[journal.Action]panel.Tone{journal.Ticked: panel.Green, journal.Waiting: panel.Yellow, journal.Ignored: panel.Grey}[e.Action]
	subject := []string{e.Plan}
	if e.Text != "" && e.Action != journal.Waiting {
		subject = append(subject, address.Title(cmp.Or(e.Address, strconv.Itoa(e.Step)), text.Shorten(e.Text, 72)))
	}
	by := e.By.Kind + " " + text.Shorten(e.By.ID, 19)
	switch e.By.Kind {
	case journal.Commit:
		by = e.By.Kind + " " + git.Short(e.By.ID)
	case journal.Command:
		by = "todosync " + e.By.ID
	}
	if e.Marker != "" {
		by = e.Marker + " in " + by
	}
	what := strings.TrimSpace(strings.Join(subject, "  ") + " · ")
	p.line(tone, fmt.Sprintf("%s  %s  %-8s  ", e.ID, e.Time.Local().Format("2006-01-02 15:04"), e.Action), strings.TrimPrefix(what+" "+by, "· "))
	if e.Reason != "" {
		p.line(panel.Plain, indent, e.Reason)
	}
	for _, remedy := range e.Remedies {
		p.line(panel.Bold, indent+remedy.Command, "  # "+remedy.Text)
	}
}

func waitingLine(count int) string {
	if count == 1 {
		return `1 marker waits: run "todosync log --waiting"`
	}
	return fmt.Sprintf(`%d markers wait: run "todosync log --waiting"`, count)
}
