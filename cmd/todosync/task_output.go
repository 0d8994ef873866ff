package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/provider"
)

type taskJSON struct {
	tasklist.Result
	DryRun   bool          `json:"dryRun,omitempty"`
	Warnings []warningJSON `json:"warnings"`
}

func (a *app) printTaskResult(result tasklist.Result, report *engine.Report, err error) error {
	if err != nil && result.Error == "" {
		return err
	}
	if caveat := result.Caveat(); caveat != "" {
		report.Warnings = append(report.Warnings, provider.Warning{Message: caveat})
	}
	if a.json {
		out := taskJSON{Result: result, DryRun: report.DryRun, Warnings: []warningJSON{}}
		for _, w := range report.Warnings {
			out.Warnings = append(out.Warnings, warningJSON(w))
		}
		a.printJSON(out)
	}
	if err != nil {
		a.json = false // a rejection's object, which also holds the list, is out already
		return err
	}
	p := a.newPage(a.stdout)
	for _, task := range result.Concerned() {
		describeTask(p, task, result.Action)
	}
	source := &engine.Source{List: result.List()}
	source.Todos = make([]provider.Todo, len(result.Tasks))
	source.Forgotten = slices.ContainsFunc(report.Sources, func(s *engine.Source) bool { return s.Forgotten })
	var facts []string
	switch {
	case result.Action == tasklist.Clear && result.Op.Count != nil:
		facts = append(facts, plural(*result.Op.Count, "task")+" cleared")
	case result.Action.Writes() && !result.Changed:
		facts = append(facts, "no change")
	}
	if result.Project != "" {
		facts = append(facts, "in "+result.Project)
	}
	if report.DryRun && result.Action.Writes() {
		facts = append(facts, "dry run")
	}
	if result.Action != tasklist.Get {
		p.line(panel.Bold, panel.Name(source.List), "  "+panel.Summary(source, "", facts...))
	}
	a.print(p)
	return a.conclude(report)
}

func describeTask(p *page, task tasklist.Task, action tasklist.Action) {
	tone, mark, parts := panel.Plain, "○ ", []string{panel.Title(task.ID, task.Title())}
	switch {
	case action == tasklist.Create:
		tone, mark = panel.Green, "+ "
	case task.Status == tasklist.InProgress:
		tone, mark, parts = panel.Cyan, "◐ ", append(parts, cmp.Or(task.ActiveForm, "in progress"))
	case task.Status == tasklist.Completed:
		tone, mark = panel.Green, "✓ "
	case task.Status == tasklist.Deleted:
		tone, mark, parts = panel.Red, "- ", append(parts, "deleted")
	}
	if action == tasklist.Get {
		p.line(tone, mark, parts[0])
		for _, fact := range append([]string{"status: " + string(task.Status)}, task.Facts()...) {
			p.line(panel.Plain, "  ", fact)
		}
		return
	}
	var blockers []string
	for _, id := range task.BlockedBy {
		blockers = append(blockers, strconv.Itoa(id))
	}
	for _, fact := range [][2]string{{"blocked by ", strings.Join(blockers, ", ")}, {"owner ", task.Owner}, {"note: ", task.Note}} {
		if fact[1] != "" {
			parts = append(parts, fact[0]+fact[1])
		}
	}
	p.line(tone, mark, strings.Join(parts, " · "))
}
