package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/ui/panel"
)

type nextJSON struct {
	reportJSON
	Next *itemJSON `json:"next"`
}

func newNext(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "next",
		Short: "Print the first step that is free to work on",
		Long: `Next prints the first unfinished step whose todo nobody has claimed or closed.
A claim by $PI_SESSION_ID is your own. If there is no such step, it prints nothing
on standard output.`,
		Example: "  todosync next",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runNext(cmd.Context(), a) },
	}
}

func runNext(ctx context.Context, a *app) error {
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	report, err := e.Current(ctx)
	if err != nil {
		return err
	}
	s := report.Sources[0]
	var next *itemJSON
	free := s.Next(a.getenv("PI_SESSION_ID"))
	switch done, total := s.List.Progress(); {
	case free >= 0:
		next = new(newItemJSON(s, free))
		a.say("%s", panel.Title(next.Step, next.Text))
	case done == total:
		a.note(fmt.Sprintf("%s is finished: %d/%d done", s.List.ID, done, total))
	default:
		a.note(fmt.Sprintf("%s has %s, but each todo is claimed or closed", s.List.ID, plural(total-done, "open step")))
	}
	if a.json {
		a.printJSON(nextJSON{newReportJSON(report, false), next})
	}
	return a.conclude(report)
}
