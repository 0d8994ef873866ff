package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

type checkOptions struct {
	app.CheckRequest
	complete bool
}

func newCheck(cli *program) *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [SOURCE...]",
		Short: "Fail if the todos are out of date, or steps are open",
		Long: `Check writes nothing. It exits 3 if a mirror would change a todo. With --complete
it also does if work may be open: a required step or sub-step is open, a line is
nearly a step, or a plan has no steps. Under GitHub Actions it annotates those
lines and writes a step summary.`,
		Example: `  todosync check
  todosync check --complete PLAN.md
  todosync check --complete --changed origin/main`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// In a workflow that a push starts, the pull request's base is an empty string.
			if cmd.Flags().Changed("changed") && (opts.ChangedSince == "" || opts.Session || slices.Contains(args, "-")) {
				return problem.Usage(problem.New("--changed needs a git revision, and checks only plans that have a file").Hint("write it as --changed origin/main"))
			}
			return runCheck(cmd.Context(), cli, opts, args)
		},
	}
	addSelectionFlags(cmd, &opts.Selection)
	cmd.Flags().BoolVar(&opts.complete, "complete", false, "also fail if work may be open")
	cmd.Flags().StringVar(&opts.ChangedSince, "changed", "", "check only the plans, in use or found, that differ from the merge base with `REF`")
	return cmd
}

func runCheck(ctx context.Context, cli *program, opts checkOptions, args []string) error {
	ci := cli.githubActions()
	a, err := cli.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return ci.fail(err)
	}
	snapshot, err := cli.withProgress(func() (*view.Snapshot, error) { return a.Check(ctx, opts.CheckRequest) })
	if err != nil {
		return ci.fail(err)
	}
	if opts.ChangedSince != "" {
		snapshot.Notice = ""
		if len(snapshot.Sources) == 0 {
			snapshot.Notice = "no plan differs from the merge base with " + opts.ChangedSince
		}
	} else if opts.complete && len(snapshot.Sources) == 0 {
		cli.printWarnings(snapshot.Warnings)
		return ci.fail(problem.New("there is no plan to check").Hint("name one"))
	}
	var unmet error
	if snapshot.HasFailedProvider() {
		unmet = errUnmet
	}
	p := cli.newPage(cli.stdout)
	obstacles := make([][]view.Obstacle, len(snapshot.Sources))
	for i, s := range snapshot.Sources {
		s.KeepDrift()
		if opts.complete {
			obstacles[i] = s.Obstacles()
		}
		describeCheck(p, s, obstacles[i])
		if len(s.AllChanges())+len(obstacles[i]) > 0 {
			unmet = errUnmet
		}
	}
	if cli.json {
		out := view.NewJSON(snapshot, true)
		for i := range out.Sources {
			out.Sources[i].Obstacles = obstacles[i]
		}
		cli.printJSON(out)
	}
	cli.print(p)
	if opts.complete {
		// Leave out the warnings that repeat an obstacle. --quiet prints no obstacles, so two of them stay.
		snapshot.Warnings = slices.DeleteFunc(snapshot.Warnings, func(w provider.Warning) bool {
			if w.Topic == plan.TopicNearMiss || w.Topic == plan.TopicNoSteps {
				return !cli.quiet
			}
			return w.Topic == plan.TopicOpenSubsteps
		})
	}
	ci.report(a, snapshot, obstacles)
	return cmp.Or(cli.conclude(snapshot), unmet)
}

func describeCheck(p *page, s *view.Source, obstacles []view.Obstacle) {
	var facts []string
	drift := driftOf(s)
	for _, d := range drift[:min(len(drift), maxListed)] {
		p.line(panel.Yellow, "! ", d.message)
	}
	if len(drift) > 0 {
		facts = append(facts, plural(len(drift), "todo")+` out of date: run "`+mirrorCommand(s)+`"`)
	}
	counts := map[view.ObstacleKind]int{}
	for i, o := range obstacles {
		tone, mark, place := panel.Yellow, "! ", ""
		counts[o.Kind]++
		if o.Kind == view.OpenStep || o.Kind == view.OpenSubstep {
			tone, mark = panel.Plain, "○ "
		}
		if o.Line > 0 {
			place = " (" + s.List.ID + ":" + strconv.Itoa(o.Line) + ")"
		}
		p.line(tone, mark, text.Shorten(o.Text, 200)+place)
		if i+1 == len(obstacles) || obstacles[i+1].Hint != o.Hint {
			p.hint(o.Hint)
		}
	}
	for _, kind := range []view.ObstacleKind{view.OpenStep, view.OpenSubstep, view.NearMiss} {
		if counts[kind] > 0 {
			facts = append(facts, plural(counts[kind], string(kind)))
		}
	}
	p.line(panel.Bold, panel.Name(s.List), "  "+panel.Summary(s, "", facts...))
}

// A drift is a todo that is out of date, and the line of its step, if it has one.
type drift struct {
	message string
	line    int
}

func driftOf(s *view.Source) (all []drift) {
	add := func(changes []provider.Change, todo string) {
		for _, c := range changes {
			title, line := text.Shorten(c.Text, 200), 0
			if c.Action != provider.ActionDropped { // a dropped step's number may be another step's by now
				title, line = s.Title(c.Number, title), s.Line(c.Number)
			}
			all = append(all, drift{title + " (" + todo + " would be " + string(c.Action) + ")", line})
		}
	}
	add(s.Changes, "its todo")
	for _, other := range s.Secondaries {
		add(other.Changes, "its todo in "+other.Name)
	}
	return all
}

// mirrorCommand returns the command that mirrors s. It names the source, since
// "todosync mirror" alone passes over a source that is not in use.
func mirrorCommand(s *view.Source) string {
	switch {
	case s.Plan != nil:
		return address.Of(s.Plan).Command("mirror")
	case s.List.Kind != provider.Session:
		return "todosync mirror " + text.ShellArgument(s.List.ID)
	case s.Path != "":
		return "todosync mirror " + text.ShellArgument(s.Path)
	}
	return "todosync mirror -"
}
