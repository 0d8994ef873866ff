package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

type taskJSON struct {
	tasklist.Result
	DryRun   bool               `json:"dryRun,omitempty"`
	Warnings []view.WarningJSON `json:"warnings"`
}

func (cli *program) printTaskResult(result tasklist.Result, snapshot *view.Snapshot, err error) error {
	if err != nil && result.Error == "" {
		return err
	}
	if caveat := result.Caveat(); caveat != "" {
		snapshot.Warnings = append(snapshot.Warnings, provider.Warning{Message: caveat})
	}
	if cli.json {
		cli.printJSON(taskJSON{Result: result, DryRun: snapshot.DryRun, Warnings: view.NewWarningsJSON(snapshot.Warnings)})
	}
	if err != nil {
		cli.json = false // the object above has the error, so printError must not print a second one
		return err
	}
	p := cli.newPage(cli.stdout)
	for _, task := range result.Concerned() {
		describeTask(p, task, result.Action)
	}
	source := &view.Source{List: result.List()}
	source.Todos = make([]provider.Todo, len(result.Tasks))
	source.Forgotten = slices.ContainsFunc(snapshot.Sources, func(s *view.Source) bool { return s.Forgotten })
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
	if snapshot.DryRun && result.Action.Writes() {
		facts = append(facts, "dry run")
	}
	if result.Action != tasklist.Get {
		p.line(panel.Bold, panel.Name(source.List), "  "+panel.Summary(source, "", facts...))
	}
	cli.print(p)
	return cli.conclude(snapshot)
}

func describeTask(p *page, task tasklist.Task, action tasklist.Action) {
	tone, mark, parts := panel.Plain, "○ ", []string{address.Title(strconv.Itoa(task.ID), task.Title())}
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
