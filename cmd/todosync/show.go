package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

type showJSON struct {
	Version  int                `json:"version"`
	Plan     string             `json:"plan"`
	Item     *view.ItemJSON     `json:"item"`
	Warnings []view.WarningJSON `json:"warnings"`
}

func newShow(cli *program) *cobra.Command {
	var req app.StepRequest
	cmd := &cobra.Command{
		Use:   "show [STEP]",
		Short: "Print all that is needed to do a step",
		Long: `Show prints a step's heading, details, sub-steps, blockers, notes and claim, and its
file and line. Without STEP it shows the step that you have claimed, else the next one.`,
		Example: `  todosync show
  todosync show auth:2 --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Steps = args
			return runShow(cmd.Context(), cli, req)
		},
	}
	cli.addAsFlag(cmd)
	addByFlag(cmd, &req.By)
	return cmd
}

func runShow(ctx context.Context, cli *program, req app.StepRequest) error {
	if err := checkSteps(req, len(req.Steps) > 0); err != nil {
		return err
	}
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, index, err := a.ShowStep(ctx, req)
	if err != nil {
		return err
	}
	s := snapshot.Sources[0]
	out := showJSON{Version: view.JSONVersion, Plan: s.List.ID, Warnings: view.NewWarningsJSON(snapshot.Warnings)}
	p := &page{}
	if index < 0 {
		cli.note(whyNothingIsNext(s))
	} else {
		item := &s.List.Items[index]
		out.Item = new(view.NewItemJSON(s, index))
		out.Item.Details = strings.TrimSpace(item.SectionText + "\n\n" + item.Details)
		p.WriteString(panel.Step(s, index, a.FromHere(s.Path), cli.terminal(cli.stdout).Color))
	}
	cli.print(p)
	if cli.json {
		cli.printJSON(out)
	}
	return cli.concludeWithoutNotice(snapshot)
}
