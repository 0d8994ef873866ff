package main

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
)

// version is set by release builds.
var version string

// A program is one run of todosync: its streams and its common flags.
type program struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string

	config              app.Config
	json, quiet, strict bool
	// started is set once the command line has been accepted.
	started bool
	// writes is set while progress is shown.
	writes *atomic.Pointer[writeCount]
}

// newRoot returns the root command. If args begin with a command's name, it builds only that command.
func newRoot(cli *program, args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "todosync",
		Short: "Mirror plans and agents' task lists into pi's todos",
		Long: `todosync keeps track of Markdown plans while coding agents work on them. It ticks
a step when an agent or a commit reports it, and mirrors plans and agents' task
lists into todos. Notes and claims follow their step when the plan is edited.`,
		Example: `  todosync init --all       # create .pi/todos, and hook in git and your agents
  todosync use PLAN.md      # work on this plan, with a todo for each step
  todosync done 2           # tick step 2 and close its todo
  todosync serve            # show the progress in a browser`,
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
		PersistentPreRun:  func(*cobra.Command, []string) { cli.started = true },
	}
	root.SetIn(cli.stdin)
	root.SetOut(cli.stdout)
	root.SetErr(cli.stderr)

	cli.config.LockWait, cli.config.GuardWait = app.DefaultLockWait, app.DefaultGuardWait
	cli.config.Getenv = cli.getenv
	flags := root.PersistentFlags()
	flags.StringVarP(&cli.config.Cwd, "directory", "C", "", "run as if started in `DIR`")
	flags.StringVar(&cli.config.Dir, "dir", "", "the todo directory (default $PI_TODO_PATH, else .pi/todos)")
	flags.StringVar(&cli.config.Provider, "provider", "", "auto, pi-todos, claude-tasks, several with commas, or off (default $TODOSYNC_PROVIDER, else auto)")
	flags.StringVar(&cli.config.Plan, "plan", "", "the `PLAN`, by its path or name (default $TODOSYNC_PLAN, else the current one)")
	flags.StringVar(&cli.config.Numbering, "numbering", "", "count steps as todosync or as plannotator does")
	flags.Var((*waitFlag)(&cli.config.LockWait), "wait", "how long to wait, in all, for todos that others have locked")
	flags.BoolVarP(&cli.config.DryRun, "dry-run", "n", false, "show what would change, and write nothing")
	flags.BoolVar(&cli.json, "json", false, "print one JSON object")
	flags.BoolVarP(&cli.quiet, "quiet", "q", false, "print only warnings and errors")
	flags.BoolVar(&cli.strict, "strict", false, "exit 3 after a warning or a skipped todo")

	// Building every command would be a twentieth of a small mirror's time.
	groups := commandGroups()
	for _, group := range groups {
		if len(args) > 0 && group.commands[args[0]] != nil {
			root.AddCommand(group.commands[args[0]](cli))
			root.CompletionOptions.DisableDefaultCmd = true
			return root
		}
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, build := range group.commands {
			cmd := build(cli)
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	addCompletion(cli, root)
	return root
}

type commandsByName map[string]func(*program) *cobra.Command

// A commandGroup is the commands that --help lists under one purpose.
type commandGroup struct {
	title    string
	commands commandsByName
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"Set up", commandsByName{"init": newInit, "hook": newHook, "doctor": newDoctor}},
		{"Choose and mirror plans", commandsByName{"plans": newPlans, "use": newUse, "mirror": newMirror, "watch": newWatch, "forget": newForget}},
		{"Work a plan", commandsByName{
			"next": newNext, "show": newShow, "claim": newClaim, "release": newRelease, "note": newNote, "done": newDone, "skip": newSkip, "reopen": newReopen,
		}},
		{"See and check the progress", commandsByName{"status": newStatus, "serve": newServe, "check": newCheck, "log": newLog, "undo": newUndo}},
		{"For agents", commandsByName{"brief": newBrief, "task": newTask, "mcp": newMCP, "nudge": newNudge}},
	}
}

// open finds the project that holds the given sources.
func (cli *program) open(ctx context.Context, sources ...string) (*app.App, error) {
	config := cli.config
	config.Plans = slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
		return name == "-" || app.LooksLikeTranscript(name)
	})
	config.Progress = cli.countWrites
	return app.New(ctx, config)
}

// selectSources finds the project of the named sources, and reads standard input if it is one.
func (cli *program) selectSources(ctx context.Context, sel *app.Selection, names []string) (*app.App, error) {
	sel.Names = names
	a, err := cli.open(ctx, names...)
	if err == nil && slices.Contains(names, "-") {
		sel.Stdin, err = app.ReadInput(ctx, cli.stdin, "standard input", sel.Leaf)
	}
	return a, err
}

// usageError puts cobra's complaint, which may span lines, into one line and a hint.
func usageError(cmd *cobra.Command, err error) error {
	message, suggestions, _ := strings.Cut(err.Error(), "\n\nDid you mean this?")
	hint := cmp.Or(problem.HintOf(err), "run \""+cmd.CommandPath()+" --help\"")
	if similar := strings.Fields(suggestions); len(similar) > 0 {
		hint = "did you mean \"" + cmd.CommandPath() + " " + similar[0] + "\"?"
	}
	return problem.Usage(problem.New("%s", message).Hint("%s", hint))
}

// asksForJSON looks for the flag in a command line that could not be parsed.
func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
