package main

import (
	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/agent/pi/bridge"
	"github.com/todosync/todosync/internal/install"
)

func newHookPi(cli *program) *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   "pi EVENT",
		Short: "Answer the pi extension",
		Long: `This is what the extension from "todosync hook install pi" calls. It reads one
JSON object and prints one. EVENT is start, prompt, sync, tree, poll, command,
tasks or todo_parent.`,
		Example: `  todosync hook install pi
  todosync hook pi sync < payload.json`,
		Args: cobra.ExactArgs(1),
		Run: func(cmd *cobra.Command, args []string) {
			cli.printJSON(bridge.Handle(cmd.Context(), cli.hookCall("pi"), args[0], opts))
		},
	}
	cmd.Flags().BoolVar(&opts.Nudge, "nudge", false, "also give the check and the reminder for rpiv-todo's list")
	addHookNoTickFlag(cmd, &opts.NoTick)
	return cmd
}
