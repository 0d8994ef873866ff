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
	// Notes do not count as problems, and do not change the exit code.
	Notes []findingJSON `json:"notes,omitempty"`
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
an agent started in this directory would not run. With --strict it exits 3 if a
problem is left. A hook that only needs an update gets a note, which is no problem.`,
		Example: `  todosync doctor
  todosync doctor --fix`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), cli, fix) },
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what is provably safe, and update hooks; never deletes a note or another's lock")
	return cmd
}

func runDoctor(ctx context.Context, cli *program, fix bool) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, damage, err := a.Doctor(ctx, fix)
	if err != nil {
		return err
	}
	var findings []install.Finding
	for _, f := range damage {
		findings = append(findings, install.Finding{Finding: f})
	}
	findings = append(findings, examineInstalled(ctx, install.At(a.Project, cli.getenv), fix && !cli.config.DryRun)...)
	out := doctorJSON{Version: view.JSONVersion, Dir: snapshot.Dir, Provider: snapshot.Provider, Findings: []findingJSON{}}
	p, left := cli.newPage(cli.stdout), 0
	for _, f := range findings {
		list := &out.Findings
		if f.IsNote {
			list = &out.Notes
		}
		*list = append(*list, findingJSON{f.Code, view.WarningJSON(f.Warning), f.Fixed})
		switch {
		case f.Fixed:
			p.line(panel.Green, "fixed: ", placeOf(f.Warning)+f.Message)
			continue
		case f.IsNote:
			p.line(panel.Grey, "note: ", placeOf(f.Warning)+f.Message)
		default:
			left++
			p.line(panel.Yellow, "! ", placeOf(f.Warning)+f.Message)
		}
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

// examineInstalled looks at the hooks and at the block in AGENTS.md. With fix it makes the updates that they offer.
func examineInstalled(ctx context.Context, site install.Site, fix bool) (findings []install.Finding) {
	for _, kind := range hook.Kinds() {
		findings = append(findings, kind.Examine(ctx, site).Findings...)
	}
	findings = append(findings, install.ExamineBlocks(ctx, site, hook.Clients())...)
	for i := range findings {
		f := &findings[i]
		if !fix || len(f.Update.Edits) == 0 {
			continue
		}
		if err := site.Apply(ctx, f.Update); err != nil {
			f.Message += "; " + err.Error()
		} else {
			f.Fixed = true
		}
	}
	return findings
}
