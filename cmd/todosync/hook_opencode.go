package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
)

func newHookOpenCode(cli *program) *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   "opencode",
		Short: "Answer the OpenCode plugin",
		Long: `This is what the plugin from "todosync hook install opencode" calls. It reads one
JSON object and prints one.`,
		Example: `  todosync hook install opencode
  todosync hook opencode < payload.json`,
		Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			call := cli.hookCall("opencode")
			out := hook.Run(cmd.Context(), call, func(ctx context.Context) (hook.OpenCodeReply, error) { return call.OpenCode(ctx, opts) })
			if out.Value.Wanted > 0 {
				cli.printJSON(out.Value)
				return
			}
			cli.printReply(hook.Outcome[hook.Reply]{Value: out.Value.Reply, Failure: out.Failure, IsNews: out.IsNews, Warnings: out.Warnings})
		},
	}
	addHookNoTickFlag(cmd, &opts.NoTick)
	return cmd
}
