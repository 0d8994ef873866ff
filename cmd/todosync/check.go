package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
)

type checkOptions struct {
	engine.Selection
	complete bool
}

func newCheck(a *app) *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [SOURCE...]",
		Short: "Fail if the todos are out of date, or steps are open",
		Long:  "Check writes nothing. It exits 3 if a mirror would change a todo or, with\n--complete, if a step is open. Under GitHub Actions it also annotates the plan's\nlines and writes a step summary.",
		Example: `  todosync check
  todosync check --complete PLAN.md`,
		RunE: func(cmd *cobra.Command, args []string) error { return runCheck(cmd.Context(), a, opts, args) },
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVar(&opts.complete, "complete", false, "also fail if a step is open")
	return cmd
}

func runCheck(ctx context.Context, a *app, opts checkOptions, args []string) error {
	ci := a.githubActions()
	e, err := a.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return ci.fail(err)
	}
	report, err := a.withProgress(func() (*engine.Report, error) { return e.Check(ctx, opts.Selection) })
	if err != nil {
		return ci.fail(err)
	}
	var unmet error
	p := a.newPage(a.stdout)
	for _, s := range report.Sources {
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
	if a.json {
		a.printJSON(newReportJSON(report, true))
	}
	a.print(p)
	ci.report(e, report, opts.complete)
	return cmp.Or(a.conclude(report), unmet)
}

func listOpen(p *page, s *engine.Source) {
	listed := 0
	for _, item := range s.List.Items {
		if engine.IsOpen(item) && listed < maxListed {
			p.line(panel.Plain, "○ ", panel.Title(item.Number, item.Text))
			listed++
		}
	}
}
