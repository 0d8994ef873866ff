package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type doctorJSON struct {
	Version  int           `json:"version"`
	Dir      string        `json:"dir"`
	Provider string        `json:"provider"`
	Findings []findingJSON `json:"findings"`
}

type findingJSON struct {
	Code string `json:"code"`
	view.WarningJSON
	Fixed bool `json:"fixed"`
}

func newDoctor(cli *program) *cobra.Command {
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
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), cli, fix) },
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what is provably safe; never deletes a note or another's lock")
	return cmd
}

func runDoctor(ctx context.Context, cli *program, fix bool) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, findings, err := a.Doctor(ctx, fix)
	if err != nil {
		return err
	}
	for _, kind := range hook.Kinds() {
		findings = append(findings, kind.Examine(ctx, install.At(a.Project)).Findings...)
	}
	out := doctorJSON{Version: view.JSONVersion, Dir: snapshot.Dir, Provider: snapshot.Provider, Findings: []findingJSON{}}
	p, left := cli.newPage(cli.stdout), 0
	for _, f := range findings {
		out.Findings = append(out.Findings, findingJSON{f.Code, view.WarningJSON(f.Warning), f.Fixed})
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
	if cli.json {
		cli.printJSON(out)
	}
	cli.print(p)
	cli.note(snapshot.Notice)
	if cli.strict && left > 0 {
		return errUnmet
	}
	return nil
}
