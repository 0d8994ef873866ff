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
func hookCalls(cli *program) []*cobra.Command {
	return []*cobra.Command{
		newHookGit(cli),
		newHookPi(cli),
		newHookAgent(cli, "claude", "Claude Code"),
		newHookAgent(cli, "codex", "Codex"),
		newHookAgent(cli, "gemini", "Gemini CLI"),
		newHookOpenCode(cli),
		newHookBackground(cli),
	}
}

func newHook(cli *program) *cobra.Command {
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
	cmd.AddCommand(newHookInstall(cli), newHookUninstall(cli))
	cmd.AddCommand(hookCalls(cli)...)
	return cmd
}

// hookCall begins a call, to be given to hook.Run.
func (cli *program) hookCall(kind string) *hook.Call {
	// Catch SIGPIPE, so that the hook still exits 0 if its caller has stopped reading.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return &hook.Call{Kind: kind, Config: cli.config, Stdin: cli.stdin}
}

// isHookCall reports whether a command line that failed came from a hook. After
// an unknown flag, cobra may not have found the command.
func isHookCall(cmd *cobra.Command, args []string) bool {
	var words []string
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
		} else if takesValue(cmd.Root(), args[i]) {
			i++
		}
	}
	if len(words) == 0 || words[0] != "hook" || mistypedSetUp(cmd, cmd.Flags().Args()) != "" {
		return false
	}
	return len(words) == 1 || words[1] != "install" && words[1] != "uninstall"
}

// takesValue reports whether the word after a flag is the flag's value.
func takesValue(root *cobra.Command, word string) bool {
	flag := root.PersistentFlags().Lookup(strings.TrimPrefix(word, "--"))
	if len(word) == 2 {
		flag = root.PersistentFlags().ShorthandLookup(word[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}

// mistypedSetUp returns "install" or "uninstall" if the first argument of "hook" is a typo
// for one of them, and else "".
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
func (cli *program) refuseHookCall(ctx context.Context, cmd *cobra.Command, err error) {
	out := hook.Run(ctx, cli.hookCall(cmd.Name()), func(context.Context) (any, error) { return nil, err })
	cli.json = false
	if out.IsNews || cli.isTerminal(cli.stderr) {
		cli.printError(err)
	}
	if cmd.Name() != "git" && !cli.isTerminal(cli.stdout) {
		fmt.Fprintln(cli.stdout, "{}")
	}
}
