package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

type installJSON struct {
	Version int        `json:"version"`
	Kind    string     `json:"kind"`
	DryRun  bool       `json:"dryRun,omitempty"`
	Files   []fileJSON `json:"files"`
	Notes   []string   `json:"notes,omitempty"`
	// Warnings say why the hook will not run yet.
	Warnings []view.WarningJSON `json:"warnings,omitempty"`
}

type fileJSON struct {
	Action  string `json:"action"`
	File    string `json:"file"`
	To      string `json:"to,omitempty"`
	Content string `json:"content,omitempty"`
}

type installOptions struct {
	install.Options
	print, remove, local bool
	// keepsAmend is set unless the command line decides whether the hook amends.
	keepsAmend bool
	// tasks counts only if the command line decides it.
	tasks, decidesTasks bool
}

func hookKindNames() (names []string) {
	for _, kind := range hook.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

func newHookInstall(cli *program) *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:   "install KIND",
		Short: "Set up a hook: " + strings.Join(hookKindNames(), ", "),
		Long: `Install sets up a hook in this project, keeps what was there, and says what it
changed. It warns if the agent will not run the hook yet. Repeat it to change the
options; the hook also keeps --plan, --dir, --provider and --numbering. --amend
stays until you install with --amend=false or --no-tick, and --tasks until
--tasks=false.
KIND is one of: ` + strings.Join(hookKindNames(), ", ") + ".",
		Example: `  todosync hook install git --amend
  todosync hook install claude --tasks
  todosync hook install claude --print`,
		ValidArgs: hookKindNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.keepsAmend = !cmd.Flags().Changed("amend") && !opts.NoTick
			opts.decidesTasks = cmd.Flags().Changed("tasks")
			return runInstall(cmd.Context(), cli, opts, args)
		},
	}
	cmd.Flags().BoolVar(&opts.print, "print", false, "show the files as they would be, and write nothing")
	cmd.Flags().BoolVar(&opts.local, "local", false, "for claude: use settings.local.json, which is read in subdirectories too")
	cmd.Flags().BoolVar(&opts.Nudge, "nudge", false, "remind the agent of a task list that it has left stale")
	cmd.Flags().BoolVar(&opts.NoTick, "no-tick", false, "let markers close todos and leave the plan alone")
	cmd.Flags().BoolVar(&opts.Amend, "amend", false, "for git: put a tick into the commit that was just made")
	cmd.Flags().BoolVar(&opts.tasks, "tasks", false, "for claude: show the plans in use in Claude Code's own task list")
	return cmd
}

func newHookUninstall(cli *program) *cobra.Command {
	opts := installOptions{remove: true}
	cmd := &cobra.Command{
		Use:       "uninstall KIND",
		Short:     "Remove a hook, and restore what was there",
		Example:   "  todosync hook uninstall git",
		ValidArgs: hookKindNames(),
		RunE:      func(cmd *cobra.Command, args []string) error { return runInstall(cmd.Context(), cli, opts, args) },
	}
	cmd.Flags().BoolVar(&opts.local, "local", false, "for claude: remove only the hook in settings.local.json")
	cmd.Flags().BoolVar(&opts.tasks, "tasks", false, "accepted as by install; the task list goes with the hook anyway")
	_ = cmd.Flags().MarkHidden("tasks")
	return cmd
}

func chooseKind(args []string, opts installOptions) (hook.Kind, error) {
	choices := strings.Join(hookKindNames(), ", ")
	if len(args) != 1 {
		return hook.Kind{}, problem.New("name one kind of hook").Hint("use one of %s", choices)
	}
	at := slices.Index(hookKindNames(), strings.ToLower(args[0]))
	if at < 0 {
		return hook.Kind{}, problem.New("unknown kind of hook %q", args[0]).Hint("use one of %s", choices)
	}
	kind := hook.Kinds()[at]
	if opts.Nudge && !kind.Nudges {
		return kind, problem.New("the %s hook cannot nudge", kind.Name).Hint("leave out --nudge")
	}
	if opts.Amend && kind.Name != "git" {
		return kind, problem.New("the %s hook cannot amend", kind.Name).Hint("leave out --amend")
	}
	if opts.tasks && kind.Name != claude.Name {
		return kind, problem.New("the %s hook has no task list", kind.Name).Hint("leave out --tasks")
	}
	if opts.Amend && opts.NoTick {
		return kind, problem.New("--no-tick leaves --amend no tick to commit").Hint("use one of them")
	}
	if opts.local && kind.Local == nil {
		return kind, problem.New("the %s hook has no local settings", kind.Name).Hint("leave out --local")
	}
	if opts.local {
		kind.Installer = kind.Local
	}
	return kind, nil
}

func runInstall(ctx context.Context, cli *program, opts installOptions, args []string) error {
	kind, err := chooseKind(args, opts)
	if err != nil {
		return problem.Usage(err)
	}
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	site := install.At(a.Project, cli.getenv)
	opts.Common = cli.commonFlags(site, a.NamedPlanID(ctx))
	opts.Amend = opts.Amend || opts.keepsAmend && kind.Examine(ctx, site).Amends
	tasks := newTaskListSetUp(ctx, cli, site, kind, opts)
	change, err := tasks.plan(ctx, kind, opts)
	dry := opts.print || cli.config.DryRun
	if err == nil && !dry {
		err = site.Apply(ctx, change)
	}
	if err == nil && !dry {
		if a, err = tasks.finish(ctx, a, &change); err == nil && !opts.remove {
			a.NotePlans(ctx)
		}
	}
	warnings, warningsJSON := takeWarnings(&change)
	switch {
	case err != nil:
		return err
	case cli.json:
		cli.printJSON(installJSON{view.JSONVersion, kind.Name, dry, filesJSON(site, change, opts.print), change.Notes, warningsJSON})
	case opts.print:
		cli.printFiles(site, change)
	case len(change.Edits) == 0:
		cli.say("the %s hook is not installed", kind.Name)
	default:
		cli.sayEdits(site, change)
	}
	if !opts.remove && !opts.print && (!dry || !tasks.wanted) {
		cli.note(a.Providers.Notice)
	}
	return cli.finishInstall(warnings)
}

// takeWarnings adds a change's harmless findings to its notes, and returns the others.
func takeWarnings(change *install.Change) (warnings []provider.Warning, asJSON []view.WarningJSON) {
	for _, f := range change.Findings {
		if f.IsNote {
			change.Notes = append(change.Notes, f.Message+": "+f.Hint)
		} else {
			warnings, asJSON = append(warnings, f.Warning), append(asJSON, view.WarningJSON(f.Warning))
		}
	}
	return warnings, asJSON
}

func (cli *program) finishInstall(warnings []provider.Warning) error {
	if !cli.json {
		cli.printWarnings(warnings)
	}
	if cli.strict && len(warnings) > 0 {
		return errUnmet
	}
	return nil
}

// commonFlags returns those of this command's flags that the hook's calls need too.
func (cli *program) commonFlags(site install.Site, planID string) (flags []string) {
	add := func(name, given, value string) {
		if given != "" {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	add("plan", cli.config.Plan, planID)
	add("dir", cli.config.Dir, filepath.ToSlash(site.Dir))
	add("provider", cli.config.Provider, cli.config.Provider)
	add("numbering", cli.config.Numbering, cli.config.Numbering)
	return flags
}

func filesJSON(site install.Site, change install.Change, withContent bool) []fileJSON {
	files := []fileJSON{}
	for _, edit := range change.Edits {
		file := fileJSON{Action: edit.Action, File: site.Show(edit.Path), To: site.Show(edit.To)}
		if withContent {
			file.Content = string(edit.Data)
		}
		files = append(files, file)
	}
	return files
}

func (cli *program) sayEdits(site install.Site, change install.Change) {
	for _, edit := range change.Edits {
		line := edit.Action + " " + site.Show(edit.Path)
		if edit.Action == install.Moved {
			line += " to " + site.Show(edit.To)
		}
		if edit.Action == install.Unchanged {
			line = site.Show(edit.Path) + " is up to date"
		} else if cli.config.DryRun {
			line += " (dry run)"
		}
		cli.say("%s", line)
	}
	for _, note := range change.Notes {
		cli.say("%s", note)
	}
}

// printFiles writes the files' bytes to stdout and their names to stderr, so
// that a hook of one file can be redirected into place.
func (cli *program) printFiles(site install.Site, change install.Change) {
	for _, edit := range change.Edits {
		if edit.Data != nil {
			cli.note(site.Show(edit.Path) + " would hold:")
			fmt.Fprint(cli.stdout, string(edit.Data))
		}
	}
}
