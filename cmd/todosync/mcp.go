package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/tasks/mcp"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/provider"
)

func newMCP(a *app) *cobra.Command {
	var choice listChoice
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the task list to an agent, as the MCP tool todo",
		Long: `Mcp speaks the Model Context Protocol on standard input and output. Its one tool,
todo, does what "todosync task" does, on the same list. An agent's client starts it.`,
		Example: `  claude mcp add todosync -- todosync mcp
  todosync mcp -C ~/src/shop --list release`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runMCP(cmd.Context(), a, choice) },
	}
	choice.addFlags(cmd)
	return cmd
}

func runMCP(ctx context.Context, a *app, choice listChoice) error {
	a.json = false                              // standard output is the protocol's
	a.config.GuardWait = engine.DefaultLockWait // the model waits for each mirror
	server := mcp.Server{
		Version: buildVersion(),
		// Each call finds the project anew, and so sees a provider that has appeared.
		Apply: func(ctx context.Context, call tasklist.Call) (tasklist.Result, []provider.Warning, error) {
			result, report, err := choice.apply(ctx, a, call)
			if err != nil {
				return result, nil, err
			}
			return result, report.Warnings, nil
		},
	}
	return server.Serve(ctx, a.stdin, a.stdout)
}
