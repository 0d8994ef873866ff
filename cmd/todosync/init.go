package main

import (
	"context"

	"github.com/spf13/cobra"
)

type initJSON struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	Created bool   `json:"created"`
}

func newInit(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Create the todo directory",
		Long:    "Init creates the todo directory. Until it exists, todosync mirrors nothing.",
		Example: "  todosync init",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), a) },
	}
}

func runInit(ctx context.Context, a *app) error {
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	created, err := e.Init(ctx)
	if err != nil {
		return err
	}
	switch dir := e.Show(e.Dir); {
	case a.json:
		a.printJSON(initJSON{jsonVersion, dir, created})
	case !created:
		a.say("%s already exists", dir)
	case a.config.DryRun:
		a.say("would create %s", dir)
	default:
		a.say("created %s", dir)
	}
	if e.Gate.Name == "off" {
		a.note(e.Gate.Notice)
	}
	return nil
}
