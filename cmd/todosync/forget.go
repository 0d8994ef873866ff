package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func newForget(cli *program) *cobra.Command {
	var req app.ForgetRequest
	cmd := &cobra.Command{
		Use:   "forget [SOURCE...]",
		Short: "Drop sources' todos and stop mirroring them",
		Long: `Forget closes the todos of plans, sessions and lists, and keeps their notes.
Hooks then leave a source alone, until you mirror it by name. A session or a list
that --finished or --stale took comes back by itself when it is used again.`,
		Example: `  todosync forget docs/old-plan.md
  todosync forget --stale 30d --dry-run
  todosync forget --finished --stale 4w`,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Names = args
			return runForget(cmd.Context(), cli, req)
		},
	}
	cmd.Flags().BoolVar(&req.Finished, "finished", false, "forget every source in which nothing required is open")
	cmd.Flags().Var((*ageFlag)(&req.Stale), "stale", "forget the sessions and lists that nobody has used for `DURATION`, such as 12h, 30d or 4w")
	return cmd
}

func runForget(ctx context.Context, cli *program, req app.ForgetRequest) error {
	hasFilter, hasNames := req.Finished || req.Stale > 0, len(req.Names) > 0
	if hasFilter == hasNames {
		return problem.Usage(problem.New("forget takes either sources, or --finished and --stale").Hint(`name a source, or run "todosync forget --finished --stale 30d --dry-run"`))
	}
	a, err := cli.open(ctx, req.Names...)
	if err != nil {
		return err
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Forget(ctx, req) })
	if err != nil && (snapshot == nil || !slices.ContainsFunc(snapshot.Sources, hasWritten)) {
		return err
	}
	if cli.json && err == nil { // after a failure, the error is the only JSON object
		cli.printJSON(view.NewJSON(snapshot, true))
	}
	cli.printForgotten(snapshot)
	return cmp.Or(err, cli.conclude(snapshot))
}

// printForgotten prints a line for each source. For a single source it also lists the todos.
func (cli *program) printForgotten(snapshot *view.Snapshot) {
	p := cli.newPage(cli.stdout)
	summary := func(changes []provider.Change) string {
		line := "  forgotten"
		for _, fact := range countChanges(changes) {
			line += " · " + fact
		}
		return line + dryRunRemark(snapshot)
	}
	var all []provider.Change
	for i, s := range snapshot.Sources {
		all = append(all, s.AllChanges()...)
		changes := s.Changes
		if len(snapshot.Sources) > 1 { // still list a todo whose title was replaced, since the old title is kept nowhere else
			changes = slices.DeleteFunc(slices.Clone(changes), func(c provider.Change) bool { return c.OldTitle == "" })
		}
		listChanges(p, s, changes)
		if i < maxListed {
			p.line(panel.Bold, panel.Name(s.List), summary(s.AllChanges()))
		}
	}
	if more := len(snapshot.Sources) - maxListed; more > 0 {
		p.line(panel.Grey, fmt.Sprintf("… and %d more; --json lists them", more), "")
	}
	switch count := len(snapshot.Sources); {
	case count > 1:
		p.line(panel.Bold, plural(count, "source"), summary(all))
	case count == 0 && snapshot.Notice == "":
		p.line(panel.Plain, "", "nothing to forget")
	}
	cli.print(p)
}

// An ageFlag is a duration above zero that also takes days and weeks.
type ageFlag time.Duration

func (a *ageFlag) Type() string { return "duration" }

func (a *ageFlag) String() string {
	if *a == 0 {
		return ""
	}
	return text.Age(time.Duration(*a))
}

func (a *ageFlag) Set(value string) error {
	age, _ := time.ParseDuration(value) // a failure gives zero
	last := max(len(value)-1, 0)
	if days, found := map[string]float64{"d": 1, "w": 7}[value[last:]]; found {
		count, _ := strconv.ParseFloat(value[:last], 64)
		if nanoseconds := count * days * float64(24*time.Hour); nanoseconds > 0 && nanoseconds < math.MaxInt64 {
			age = time.Duration(nanoseconds)
		}
	}
	if age <= 0 {
		return errors.New("want a duration above zero, such as 12h, 30d or 4w")
	}
	*a = ageFlag(age)
	return nil
}
