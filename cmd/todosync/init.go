package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
)

type initJSON struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	Created bool   `json:"created"`
	DryRun  bool   `json:"dryRun,omitempty"`
	// Hooks are the kinds that fit the project and are not installed.
	Hooks []string   `json:"hooks,omitempty"`
	Files []fileJSON `json:"files,omitempty"`
	// Installed are the kinds of hook that this call set up.
	Installed []string           `json:"installed,omitempty"`
	Undo      []string           `json:"undo,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	Warnings  []view.WarningJSON `json:"warnings,omitempty"`
}

type initOptions struct {
	all, agents bool
	// switches maps the name of each of initSwitches to its value. A switch that is absent is left alone.
	switches map[string]bool
}

// initSwitches are the flags that --all implies, and that "=false" takes back.
var initSwitches = []struct {
	name, usage string
	set         func(context.Context, install.Site, bool) (install.Change, error)
}{
	{"ignore", "keep the todo directory out of git; =false takes that back", install.Ignore},
	{"follow-tasks", "tick a step when an agent completes a task with its words; =false takes that back", install.FollowTasks},
}

func newInit(cli *program) *cobra.Command {
	opts := initOptions{switches: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Create the todo directory, and with --all set up the hooks",
		Long: `Init creates the todo directory. Until it exists, todosync mirrors nothing. It
also offers the hooks that fit the project. With --all it installs them, and
prints the commands that undo what it changed.`,
		Example: `  todosync init --all
  todosync init --all --ignore=false
  todosync init --ignore --agents`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, s := range initSwitches {
				if cmd.Flags().Changed(s.name) {
					opts.switches[s.name], _ = cmd.Flags().GetBool(s.name)
				} else if opts.all {
					opts.switches[s.name] = true
				}
			}
			return runInit(cmd.Context(), cli, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.all, "all", false, "--ignore, --follow-tasks, and each hook that fits, git's with --amend")
	cmd.Flags().BoolVar(&opts.agents, "agents", false, `teach agents "next", "done" and markers in AGENTS.md, and in CLAUDE.md or GEMINI.md where needed`)
	for _, s := range initSwitches {
		cmd.Flags().Bool(s.name, false, s.usage)
	}
	return cmd
}

// A setUp is all that init is to change besides the todo directory.
type setUp struct {
	install.Change
	installed, offered []string
	// undo holds the arguments of the todosync commands that take the change back.
	undo []string
}

func (s *setUp) add(change install.Change) {
	s.Edits = append(s.Edits, change.Edits...)
	s.Findings = append(s.Findings, change.Findings...)
	s.Notes = append(s.Notes, change.Notes...)
}

// planSetUp works out every edit and writes nothing, so that init changes no file if one cannot be edited.
func (cli *program) planSetUp(ctx context.Context, a *app.App, site install.Site, opts initOptions) (s setUp, err error) {
	undoFlags := ""
	for _, option := range initSwitches {
		wanted, isGiven := opts.switches[option.name]
		if !isGiven {
			continue
		}
		change, err := option.set(ctx, site, wanted)
		if err != nil {
			return s, err
		}
		s.add(change)
		if wanted && len(change.Edits) > 0 {
			undoFlags += " --" + option.name + "=false"
		}
	}
	hookOptions := install.Options{Common: cli.commonFlags(site, a.NamedPlanID(ctx))}
	for _, kind := range hook.Kinds() {
		switch state := kind.Examine(ctx, site); {
		case !state.Fits && !state.Installed:
		case opts.all && !state.IsShared:
			change, undo, err := kind.SetUp(ctx, site, state, hookOptions)
			if err != nil {
				return s, err
			}
			s.add(change)
			if undo != "" {
				s.installed = append(s.installed, kind.Name)
				s.undo = append(s.undo, undo)
			}
		case opts.all:
			s.Notes = append(s.Notes, "the "+kind.Name+" hook is left alone, because other repositories use the same hooks (core.hooksPath)")
			fallthrough
		default:
			if !state.Installed {
				s.offered = append(s.offered, kind.Name)
			}
		}
	}
	if undoFlags != "" && cli.config.Dir != "" {
		undoFlags += " --dir=" + text.ShellWord(cli.config.Dir)
	}
	if undoFlags != "" {
		s.undo = append(s.undo, "init"+undoFlags)
	}
	if opts.agents {
		taught, err := install.TeachAgents(ctx, site, hook.Clients())
		s.add(taught)
		return s, err
	}
	return s, nil
}

// undoCommands returns lines for a shell in the directory where init was run.
func (cli *program) undoCommands(a *app.App, site install.Site, s setUp, created bool) (commands []string) {
	program, dir := text.ShellWord(site.Program), a.FromHere(a.Dir)
	if cli.config.Cwd != "" {
		program, dir = program+" -C "+text.ShellWord(cli.config.Cwd), a.Dir
	}
	for _, words := range s.undo {
		commands = append(commands, program+" "+words)
	}
	if created && len(commands) > 0 {
		commands = append(commands, "rm -r "+text.ShellArgument(dir)+"  # deletes the todos, with their notes")
	}
	return commands
}

func runInit(ctx context.Context, cli *program, opts initOptions) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	site := install.At(a.Project, cli.getenv)
	// Plan before a.Init creates .pi, or that folder would be taken for a sign that pi is used.
	s, err := cli.planSetUp(ctx, a, site, opts)
	if err != nil {
		return err
	}
	created, err := a.Init(ctx)
	if err != nil {
		return err
	}
	if !cli.config.DryRun {
		if err := site.Apply(ctx, s.Change); err != nil {
			return err
		}
		if len(s.installed) > 0 {
			a.NotePlans(ctx)
		}
	}
	warnings, warningsJSON := takeWarnings(&s.Change)
	undo := cli.undoCommands(a, site, s, created)
	switch dir := a.Show(a.Dir); {
	case cli.json:
		cli.printJSON(initJSON{
			Version: view.JSONVersion, Dir: dir, Created: created, DryRun: cli.config.DryRun, Hooks: s.offered,
			Files: filesJSON(site, s.Change, false), Installed: s.installed, Undo: undo, Notes: s.Notes, Warnings: warningsJSON,
		})
	case !created:
		cli.say("%s already exists", dir)
	case cli.config.DryRun:
		cli.say("would create %s", dir)
	default:
		cli.say("created %s", dir)
	}
	cli.sayEdits(site, s.Change)
	if opts.all && len(s.Edits) == 0 && len(s.offered) == 0 {
		cli.say("everything is set up")
	}
	if len(s.offered) > 0 {
		cli.say("to mirror plans and apply [DONE:n] markers unattended, run:")
	}
	for _, kind := range s.offered {
		cli.say("  todosync hook install %s", kind)
	}
	if len(undo) > 0 && !cli.config.DryRun {
		cli.say("to undo this, run:")
		for _, command := range undo {
			cli.say("  %s", command)
		}
	}
	if a.Providers.PiState == "off" && !a.Providers.AnyIsOn() {
		cli.note(a.Providers.Notice)
	}
	return cli.finishInstall(warnings)
}
