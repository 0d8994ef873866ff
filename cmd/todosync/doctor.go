package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/ui/panel"
)

type doctorJSON struct {
	Version  int           `json:"version"`
	Dir      string        `json:"dir"`
	Provider string        `json:"provider"`
	Findings []findingJSON `json:"findings"`
}

type findingJSON struct {
	Code string `json:"code"`
	warningJSON
	Fixed bool `json:"fixed"`
}

func newDoctor(a *app) *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Look for damage, and name the remedy",
		Long: `Doctor names stale locks, unreadable todos and lists, duplicates, statuses that pi-todos
takes for open, plans that have moved, a second todo directory, and hooks that
cannot run. With --strict it exits 3 if anything is left to do.`,
		Example: `  todosync doctor
  todosync doctor --fix`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), a, fix) },
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what is provably safe; never deletes a note or another's lock")
	return cmd
}

func runDoctor(ctx context.Context, a *app, fix bool) error {
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	report, findings, err := e.Doctor(ctx, fix)
	if err != nil {
		return err
	}
	for _, kind := range hook.Kinds() {
		findings = append(findings, kind.Examine(ctx, install.At(e.Project)).Findings...)
	}
	out := doctorJSON{Version: jsonVersion, Dir: report.Dir, Provider: report.Provider, Findings: []findingJSON{}}
	p, left := a.newPage(a.stdout), 0
	for _, f := range findings {
		out.Findings = append(out.Findings, findingJSON{f.Code, warningJSON(f.Warning), f.Fixed})
		if f.Fixed {
			p.line(panel.Green, "fixed: ", placeOf(f.Warning)+f.Message)
			continue
		}
		left++
		p.line(panel.Yellow, "! ", placeOf(f.Warning)+f.Message)
		p.hint(f.Hint)
	}
	if left == 0 {
		p.line(panel.Green, "✓ ", "no problems")
	} else {
		p.line(panel.Plain, "", plural(left, "problem"))
	}
	if a.json {
		a.printJSON(out)
	}
	a.print(p)
	a.note(report.Notice)
	if a.strict && left > 0 {
		return errUnmet
	}
	return nil
}
