package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
)

type installJSON struct {
	Version int        `json:"version"`
	Kind    string     `json:"kind"`
	DryRun  bool       `json:"dryRun,omitempty"`
	Files   []fileJSON `json:"files"`
	Notes   []string   `json:"notes,omitempty"`
}

type fileJSON struct {
	Action  string `json:"action"`
	File    string `json:"file"`
	To      string `json:"to,omitempty"`
	Content string `json:"content,omitempty"`
}

type installOptions struct {
	install.Options
	print, remove bool
}

func hookKindNames() (names []string) {
	for _, kind := range hook.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

func newHookInstall(a *app) *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:   "install KIND",
		Short: "Set up a hook: " + strings.Join(hookKindNames(), ", "),
		Long: `Install sets up a hook in this project, keeps what was there, and says what it
changed. Repeat it to change the options; the hook also keeps --plan, --dir,
--provider and --numbering. KIND is one of: ` + strings.Join(hookKindNames(), ", ") + ".",
		Example: `  todosync hook install git --no-tick
  todosync hook install claude --print`,
		ValidArgs: hookKindNames(),
		RunE:      func(cmd *cobra.Command, args []string) error { return runInstall(cmd.Context(), a, opts, args) },
	}
	cmd.Flags().BoolVar(&opts.print, "print", false, "show the files as they would be, and write nothing")
	cmd.Flags().BoolVar(&opts.Nudge, "nudge", false, "remind the agent of a task list that it has left stale")
	cmd.Flags().BoolVar(&opts.NoTick, "no-tick", false, "let markers close todos and leave the plan alone")
	return cmd
}

func newHookUninstall(a *app) *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall KIND",
		Short:     "Remove a hook, and restore what was there",
		Example:   "  todosync hook uninstall git",
		ValidArgs: hookKindNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runInstall(cmd.Context(), a, installOptions{remove: true}, args)
		},
	}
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
	return kind, nil
}

func runInstall(ctx context.Context, a *app, opts installOptions, args []string) error {
	kind, err := chooseKind(args, opts)
	if err != nil {
		return problem.Usage(err)
	}
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	site := install.At(e.Project)
	opts.Common = a.commonFlags(site)
	var change install.Change
	if opts.remove {
		change, err = kind.Uninstall(ctx, site)
	} else {
		change, err = kind.Install(ctx, site, opts.Options)
	}
	dry := opts.print || a.config.DryRun
	if err == nil && !dry {
		if err = site.Apply(ctx, change); err == nil && !opts.remove {
			e.TrackPlan(ctx)
		}
	}
	switch {
	case err != nil:
		return err
	case a.json:
		a.printJSON(installJSON{jsonVersion, kind.Name, dry, filesJSON(site, change, opts.print), change.Notes})
	case opts.print:
		a.printFiles(site, change)
	case len(change.Edits) == 0:
		a.say("the %s hook is not installed", kind.Name)
	default:
		a.sayEdits(site, change)
	}
	if !opts.remove && !opts.print {
		a.note(e.Gate.Notice)
	}
	return nil
}

// commonFlags returns those of this command's flags that the hook's calls need too.
func (a *app) commonFlags(site install.Site) (flags []string) {
	add := func(name, given, value string) {
		if given != "" {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	add("plan", a.config.Plan, site.PlanID(a.config.Plan))
	add("dir", a.config.Dir, filepath.ToSlash(site.Dir))
	add("provider", a.config.Provider, a.config.Provider)
	add("numbering", a.config.Numbering, a.config.Numbering)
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

func (a *app) sayEdits(site install.Site, change install.Change) {
	for _, edit := range change.Edits {
		line := edit.Action + " " + site.Show(edit.Path)
		if edit.Action == install.Moved {
			line += " to " + site.Show(edit.To)
		}
		if edit.Action == install.Unchanged {
			line = site.Show(edit.Path) + " is up to date"
		} else if a.config.DryRun {
			line += " (dry run)"
		}
		a.say("%s", line)
	}
	for _, note := range change.Notes {
		a.say("%s", note)
	}
}

// printFiles writes the files' bytes to stdout and their names to stderr, so
// that a hook of one file can be redirected into place.
func (a *app) printFiles(site install.Site, change install.Change) {
	for _, edit := range change.Edits {
		if edit.Data != nil {
			a.note(site.Show(edit.Path) + " would hold:")
			fmt.Fprint(a.stdout, string(edit.Data))
		}
	}
}
