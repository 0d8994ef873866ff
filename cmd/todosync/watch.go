package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

func newWatch(a *app) *cobra.Command {
	var sel engine.Selection
	cmd := &cobra.Command{
		Use:   "watch [SOURCE...]",
		Short: "Mirror on every change until interrupted",
		Long: `Watch mirrors plans and transcripts whenever they change, and applies each new
[DONE:n] marker once. It reports a failure once and carries on. With --json it
prints one object a line.`,
		Example: `  todosync watch
  todosync watch PLAN.md --session`,
		RunE: func(cmd *cobra.Command, args []string) error { return runWatch(cmd.Context(), a, sel, args) },
	}
	addSelectionFlags(cmd, &sel)
	return cmd
}

var errWatchStdin = problem.Usage(problem.New("standard input cannot be watched").Hint("name a file"))

func runWatch(ctx context.Context, a *app, sel engine.Selection, args []string) error {
	if slices.Contains(args, "-") {
		return errWatchStdin
	}
	e, err := a.selectSources(ctx, &sel, args)
	if err != nil {
		return err
	}
	log := watchLog{app: a, last: map[string]*lastSaid{}}
	return e.Watch(ctx, sel, log.show)
}

// A watchLog prints only what is news.
type watchLog struct {
	*app
	last   map[string]*lastSaid // by source name
	notice string
}

type lastSaid struct {
	failure  string
	warnings []provider.Warning
	progress []int
}

func (l *watchLog) show(o engine.Outcome) {
	last := l.last[o.Name]
	if last == nil {
		last = &lastSaid{}
		l.last[o.Name] = last
	}
	if o.Report != nil {
		l.showReport(o.Report, last)
	}
	if o.Err == nil {
		last.failure = ""
	} else if o.Err.Error() != last.failure {
		last.failure = o.Err.Error()
		l.printError(o.Err)
	}
}

func (l *watchLog) showReport(report *engine.Report, last *lastSaid) {
	warnings := slices.DeleteFunc(slices.Clone(report.Warnings), func(w provider.Warning) bool { return slices.Contains(last.warnings, w) })
	news := len(warnings) > 0
	var progress []int
	for _, s := range report.Sources {
		done, total := s.List.Progress()
		progress = append(progress, done, total)
		news = news || slices.ContainsFunc(s.Changes, func(c provider.Change) bool { return c.Action != provider.ActionSkipped })
	}
	if len(report.Sources) > 0 {
		if news || !slices.Equal(progress, last.progress) {
			l.printReport(report, true)
		}
		last.progress = progress
	}
	last.warnings = report.Warnings
	l.printWarnings(warnings)
	if report.Notice != l.notice {
		l.notice = report.Notice
		l.note(l.notice)
	}
}
