package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/view"
)

type initJSON struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	Created bool   `json:"created"`
	// Hooks are the kinds that fit the project and are not installed.
	Hooks []string   `json:"hooks,omitempty"`
	Files []fileJSON `json:"files,omitempty"`
}

func newInit(cli *program) *cobra.Command {
	var agents bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Create the todo directory",
		Long:  "Init creates the todo directory. Until it exists, todosync mirrors nothing. It\nalso offers the hooks that fit the project, and installs none.",
		Example: `  todosync init
  todosync init --agents`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), cli, agents) },
	}
	cmd.Flags().BoolVar(&agents, "agents", false, `teach agents "next", "done" and markers in AGENTS.md, and in CLAUDE.md or GEMINI.md where needed`)
	return cmd
}

func runInit(ctx context.Context, cli *program, agents bool) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	site := install.At(a.Project, cli.getenv)
	var taught install.Change
	if agents {
		if taught, err = install.TeachAgents(ctx, site, hook.Clients()); err != nil {
			return err
		}
	}
	// This comes first, or the new .pi would pass for a sign that pi is used.
	offers := hooksToOffer(ctx, site)
	created, err := a.Init(ctx)
	if err == nil && !cli.config.DryRun {
		err = site.Apply(ctx, taught)
	}
	if err != nil {
		return err
	}
	switch dir := a.Show(a.Dir); {
	case cli.json:
		cli.printJSON(initJSON{view.JSONVersion, dir, created, offers, filesJSON(site, taught, false)})
	case !created:
		cli.say("%s already exists", dir)
	case cli.config.DryRun:
		cli.say("would create %s", dir)
	default:
		cli.say("created %s", dir)
	}
	cli.sayEdits(site, taught)
	if len(offers) > 0 {
		cli.say("to mirror plans and apply [DONE:n] markers unattended, run:")
	}
	for _, kind := range offers {
		cli.say("  todosync hook install %s", kind)
	}
	if a.Gate.Name == "off" {
		cli.note(a.Gate.Notice)
	}
	return nil
}

func hooksToOffer(ctx context.Context, site install.Site) (kinds []string) {
	for _, kind := range hook.Kinds() {
		if state := kind.Examine(ctx, site); !state.Installed && state.Fits {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}
