package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/tasks/mcp"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/provider"
)

func newMCP(cli *program) *cobra.Command {
	var choice listChoice
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the task list to an agent, as the MCP tool todo",
		Long: `Mcp speaks the Model Context Protocol on standard input and output. Its one tool,
todo, does what "todosync task" does, on the same list. An agent's client starts it.`,
		Example: `  claude mcp add todosync -- todosync mcp
  todosync mcp -C ~/src/shop --list release`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runMCP(cmd.Context(), cli, choice) },
	}
	choice.addFlags(cmd)
	return cmd
}

func runMCP(ctx context.Context, cli *program, choice listChoice) error {
	cli.json = false                           // standard output carries only the protocol
	cli.config.GuardWait = app.DefaultLockWait // wait briefly, since the model waits for each mirror
	server := mcp.Server{
		Version: buildVersion(),
		// Each call finds the project anew, and so sees a provider that has appeared.
		Apply: func(ctx context.Context, call tasklist.Call) (tasklist.Result, []provider.Warning, error) {
			result, snapshot, err := choice.apply(ctx, cli, call)
			if err != nil {
				return result, nil, err
			}
			return result, snapshot.Warnings, nil
		},
	}
	return server.Serve(ctx, cli.stdin, cli.stdout)
}
