package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type checkOptions struct {
	app.Selection
	complete bool
}

func newCheck(cli *program) *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [SOURCE...]",
		Short: "Fail if the todos are out of date, or steps are open",
		Long:  "Check writes nothing. It exits 3 if a mirror would change a todo or, with\n--complete, if a step is open. Under GitHub Actions it also annotates the plan's\nlines and writes a step summary.",
		Example: `  todosync check
  todosync check --complete PLAN.md`,
		RunE: func(cmd *cobra.Command, args []string) error { return runCheck(cmd.Context(), cli, opts, args) },
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVar(&opts.complete, "complete", false, "also fail if a step is open")
	return cmd
}

func runCheck(ctx context.Context, cli *program, opts checkOptions, args []string) error {
	ci := cli.githubActions()
	a, err := cli.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return ci.fail(err)
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Check(ctx, opts.Selection) })
	if err != nil {
		return ci.fail(err)
	}
	if opts.complete && len(snapshot.Sources) == 0 {
		cli.printWarnings(snapshot.Warnings)
		return ci.fail(problem.New("there is no plan to check").Hint("name one"))
	}
	var unmet error
	p := cli.newPage(cli.stdout)
	for _, s := range snapshot.Sources {
		s.Changes = s.Drift()
		for _, c := range s.Changes[:min(len(s.Changes), maxListed)] {
			p.line(panel.Yellow, "! ", panel.Title(c.Number, text.Shorten(c.Text, 200))+" (its todo would be "+string(c.Action)+")")
		}
		var facts []string
		if len(s.Changes) > 0 {
			unmet, facts = errUnmet, append(facts, plural(len(s.Changes), "todo")+` out of date: run "todosync mirror"`)
		}
		if done, total := s.List.Progress(); opts.complete && done < total {
			listOpen(p, s)
			unmet, facts = errUnmet, append(facts, plural(total-done, "open step"))
		}
		p.line(panel.Bold, panel.Name(s.List), "  "+panel.Summary(s, "", facts...))
	}
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, true))
	}
	cli.print(p)
	ci.report(a, snapshot, opts.complete)
	return cmp.Or(cli.conclude(snapshot), unmet)
}

func listOpen(p *page, s *view.Source) {
	listed := 0
	for _, item := range s.List.Items {
		if view.IsOpen(item) && listed < maxListed {
			p.line(panel.Plain, "○ ", panel.Title(item.Number, item.Text))
			listed++
		}
	}
}
