package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/provider"
)

func newWatch(a *app) *cobra.Command {
	var sel engine.Selection
	var list string
	cmd := &cobra.Command{
		Use:   "watch [SOURCE...]",
		Short: "Mirror on every change until interrupted",
		Long: `Watch mirrors plans and transcripts whenever they change, and applies each new
[DONE:n] marker once. It reports a failure once and carries on. With --json it
prints one object a line.

With --list it answers the requests that child agents address to that task list.
The name is an address across all of your projects, so choose one that no other uses.`,
		Example: `  todosync watch
  todosync watch PLAN.md --session
  todosync watch --list "$PI_SESSION_ID"`,
		RunE: func(cmd *cobra.Command, args []string) error { return runWatch(cmd.Context(), a, sel, list, args) },
	}
	addSelectionFlags(cmd, &sel)
	cmd.Flags().StringVar(&list, "list", "", "mirror the task list `NAME`, and answer its children")
	return cmd
}

var errWatchStdin = problem.Usage(problem.New("standard input cannot be watched").Hint("name a file"))

func runWatch(ctx context.Context, a *app, sel engine.Selection, list string, args []string) error {
	if slices.Contains(args, "-") {
		return errWatchStdin
	}
	e, err := a.selectSources(ctx, &sel, args)
	if err != nil {
		return err
	}
	log := watchLog{app: a, said: map[string][]provider.Warning{}, progress: map[string][2]int{}}
	serve := func(ctx context.Context, e *engine.Engine) error {
		return e.ServeList(ctx, list, func(report *engine.Report, err error) {
			log.show(engine.Outcome{Name: "--list", Report: report, Err: err})
		})
	}
	switch {
	case list == "":
		return e.Watch(ctx, sel, log.show)
	case len(args) == 0 && !sel.Session && a.config.Plan == "":
		return serve(ctx, e)
	}
	// An engine serves one caller at a time.
	other, err := a.engine(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- serve(ctx, other) }()
	go func() { ended <- e.Watch(ctx, sel, log.show) }()
	err = <-ended
	stop()
	return cmp.Or(err, <-ended)
}

// A watchLog prints only what is news. Several watched files may lead to one
// plan, so what any of them said last time is not said again.
type watchLog struct {
	*app
	mu       sync.Mutex
	said     map[string][]provider.Warning // by watched name; a failure is one too
	progress map[string][2]int             // by source
	notice   string
}

func (l *watchLog) show(o engine.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := slices.Concat(slices.Collect(maps.Values(l.said))...)
	l.said[o.Name] = nil
	if o.Report != nil {
		l.said[o.Name] = slices.Clone(o.Report.Warnings)
		l.showReport(o.Report, known)
	}
	if o.Err != nil {
		failure := provider.Warning{Message: o.Err.Error()}
		if l.said[o.Name] = append(l.said[o.Name], failure); !slices.Contains(known, failure) {
			l.printError(o.Err)
		}
	}
}

func (l *watchLog) showReport(report *engine.Report, known []provider.Warning) {
	warnings := slices.DeleteFunc(slices.Clone(report.Warnings), func(w provider.Warning) bool { return slices.Contains(known, w) })
	news := *report
	news.Sources = slices.DeleteFunc(slices.Clone(report.Sources), func(s *engine.Source) bool {
		done, total := s.List.Progress()
		last, seen := l.progress[panel.Name(s.List)]
		l.progress[panel.Name(s.List)] = [2]int{done, total}
		wrote := slices.ContainsFunc(s.Changes, func(c provider.Change) bool { return c.Action != provider.ActionSkipped })
		return seen && last == [2]int{done, total} && !wrote && len(warnings) == 0
	})
	if len(news.Sources) > 0 {
		l.printReport(&news, true)
	}
	l.printWarnings(warnings)
	if report.Notice != l.notice {
		l.notice = report.Notice
		l.note(l.notice)
	}
}
