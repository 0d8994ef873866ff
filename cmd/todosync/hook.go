package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/problem"
)

// hookCalls lists the commands that hooks call.
func hookCalls(a *app) []*cobra.Command {
	return []*cobra.Command{
		newHookGit(a),
		newHookPi(a),
		newHookAgent(a, "claude", "Claude Code"),
		newHookAgent(a, "codex", "Codex"),
		newHookAgent(a, "gemini", "Gemini CLI"),
		newHookBackground(a),
	}
}

func newHook(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:                        "hook",
		SuggestionsMinimumDistance: 2,
		Short:                      "Let git and agents run todosync by themselves",
		Long: `"hook install KIND" sets up a hook; the other commands are what hooks call. A call
exits 0 whatever happens, takes a few seconds at most, and reports a failure once.`,
		Example: `  todosync hook install git
  todosync hook install claude --nudge
  todosync hook uninstall git`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if meant := mistypedSetUp(cmd, args); meant != "" {
				return problem.Usage(problem.New("unknown command %q for %q", args[0], cmd.CommandPath()).Hint("did you mean \"todosync hook %s\"?", meant))
			}
			return problem.New("unknown hook %q", args[0])
		},
	}
	cmd.AddCommand(newHookInstall(a), newHookUninstall(a))
	cmd.AddCommand(hookCalls(a)...)
	return cmd
}

// hookCall begins a call, to be given to hook.Run.
func (a *app) hookCall(kind string) *hook.Call {
	// A caller that has stopped reading must not turn the exit code into a signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return &hook.Call{Kind: kind, Config: a.config, Stdin: a.stdin}
}

// isHookCall reports whether a command line that failed came from a hook. After
// an unknown flag, cobra may not have found the command.
func isHookCall(cmd *cobra.Command, args []string) bool {
	if slices.Contains(args, "install") || slices.Contains(args, "uninstall") || mistypedSetUp(cmd, cmd.Flags().Args()) != "" {
		return false
	}
	return strings.HasPrefix(cmd.CommandPath()+" ", "todosync hook ") || !cmd.HasParent() && slices.Contains(args, "hook")
}

// mistypedSetUp returns "install" or "uninstall" if that is what a person meant.
func mistypedSetUp(cmd *cobra.Command, args []string) string {
	if cmd.Name() != "hook" || len(args) == 0 {
		return ""
	}
	similar := cmd.SuggestionsFor(args[0])
	if at := slices.IndexFunc(similar, func(name string) bool { return strings.HasSuffix(name, "install") }); at >= 0 {
		return similar[at]
	}
	return ""
}

// refuseHookCall answers a call whose command line is wrong.
func (a *app) refuseHookCall(ctx context.Context, cmd *cobra.Command, err error) {
	out := hook.Run(ctx, a.hookCall(cmd.Name()), func(context.Context) (any, error) { return nil, err })
	a.json = false
	if out.IsNews || a.terminal(a.stderr).Bars {
		a.printError(err)
	}
	if cmd.Name() != "git" && !a.terminal(a.stdout).Bars {
		fmt.Fprintln(a.stdout, "{}")
	}
}
