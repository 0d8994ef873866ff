package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func newWatch(cli *program) *cobra.Command {
	var sel app.Selection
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
		RunE: func(cmd *cobra.Command, args []string) error { return runWatch(cmd.Context(), cli, sel, list, args) },
	}
	addSelectionFlags(cmd, &sel)
	cmd.Flags().StringVar(&list, "list", "", "mirror the task list `NAME`, and answer its children")
	return cmd
}

var errWatchStdin = problem.Usage(problem.New("standard input cannot be watched").Hint("name a file"))

func runWatch(ctx context.Context, cli *program, sel app.Selection, list string, args []string) error {
	if slices.Contains(args, "-") {
		return errWatchStdin
	}
	a, err := cli.selectSources(ctx, &sel, args)
	if err != nil {
		return err
	}
	log := watchLog{program: cli, said: map[string][]provider.Warning{}, progress: map[string][2]int{}}
	serve := func(ctx context.Context, a *app.App) error {
		return a.ServeList(ctx, list, func(snapshot *view.Snapshot, err error) {
			log.show(app.Outcome{Name: "--list", Snapshot: snapshot, Err: err})
		})
	}
	switch {
	case list == "":
		return a.Watch(ctx, sel, log.show)
	case len(args) == 0 && !sel.Session && cli.config.Plan == "":
		return serve(ctx, a)
	}
	// An App serves one caller at a time.
	other, err := cli.open(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- serve(ctx, other) }()
	go func() { ended <- a.Watch(ctx, sel, log.show) }()
	err = <-ended
	stop()
	return cmp.Or(err, <-ended)
}

// A watchLog prints only what has changed. Several watched files may lead to one plan,
// so it leaves out a warning that any of them gave in its last run.
type watchLog struct {
	*program
	mu       sync.Mutex
	said     map[string][]provider.Warning // the last warnings and failure, by watched name
	progress map[string][2]int             // done and total, by source
	notice   string
}

func (l *watchLog) show(o app.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := slices.Concat(slices.Collect(maps.Values(l.said))...)
	l.said[o.Name] = nil
	if o.Snapshot != nil {
		l.said[o.Name] = slices.Clone(o.Snapshot.Warnings)
		l.showSnapshot(o.Snapshot, known)
	}
	if o.Err != nil {
		failure := provider.Warning{Message: o.Err.Error()}
		l.said[o.Name] = append(l.said[o.Name], failure)
		if !slices.Contains(known, failure) {
			l.printError(o.Err)
		}
	}
}

func (l *watchLog) showSnapshot(snapshot *view.Snapshot, known []provider.Warning) {
	warnings := slices.DeleteFunc(slices.Clone(snapshot.Warnings), func(w provider.Warning) bool { return slices.Contains(known, w) })
	news := *snapshot
	news.Sources = slices.DeleteFunc(slices.Clone(snapshot.Sources), func(s *view.Source) bool {
		done, total := s.List.Progress()
		last, seen := l.progress[panel.Name(s.List)]
		l.progress[panel.Name(s.List)] = [2]int{done, total}
		wrote := slices.ContainsFunc(s.AllChanges(), func(c provider.Change) bool { return c.Action != provider.ActionSkipped })
		return seen && last == [2]int{done, total} && !wrote && len(warnings) == 0
	})
	if len(news.Sources) > 0 {
		l.printSnapshot(&news, true)
	}
	l.printWarnings(warnings)
	if snapshot.Notice != l.notice {
		l.notice = snapshot.Notice
		l.note(l.notice)
	}
}
