package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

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
	writes *atomic.Pointer[[2]int]
}

// newRoot returns the commands that a command line can reach.
func newRoot(cli *program, args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "todosync",
		Short: "Mirror plans and agents' task lists into pi's todos",
		Long: `todosync mirrors Markdown plans and agents' task lists into .pi/todos, one way.
Notes and claims on a todo follow its step when the plan is edited.`,
		Example: `  todosync init --all       # create .pi/todos, and hook in git and your agents
  todosync mirror PLAN.md   # one todo for each step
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

	cli.config.LockWait, cli.config.GuardWait, cli.config.Getenv = app.DefaultLockWait, app.DefaultGuardWait, cli.getenv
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

// A waitFlag is a duration that also takes a bare number of seconds.
type waitFlag time.Duration

func (w *waitFlag) String() string { return time.Duration(*w).String() }
func (w *waitFlag) Type() string   { return "duration" }

func (w *waitFlag) Set(value string) error {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return errors.New("want a duration such as 500ms or 2s")
	}
	*w = waitFlag(d)
	return nil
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
