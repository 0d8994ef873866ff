package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/ui/web"
	"github.com/todosync/todosync/internal/view"
)

func newServe(cli *program) *cobra.Command {
	var port portFlag
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Show the progress live in a browser",
		Long: `Serve prints the address of a web page that shows what status does, and keeps it
live until Ctrl-C. It changes nothing in the project. It listens on 127.0.0.1 alone,
and the address holds a random token. With --port the address stays the same, so an
open page finds a restarted server again.`,
		Example: `  todosync serve
  todosync serve --port 7420`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), cli, int(port)) },
	}
	cmd.Flags().Var(&port, "port", "listen on port `N` (default: any that is free)")
	return cmd
}

type serveJSON struct {
	Version int    `json:"version"`
	URL     string `json:"url"`
}

func runServe(ctx context.Context, cli *program, port int) error {
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return problem.New("cannot serve: %w", err).Hint("choose another port with --port, or leave that out")
	}
	token := tokenFor(ctx, a.Root, port)
	if url := web.URL(listener, token); cli.json {
		cli.printJSON(serveJSON{view.JSONVersion, url})
	} else {
		fmt.Fprintln(cli.stdout, url)
	}
	cli.note("open that address in a browser; Ctrl-C stops the server")
	// An App serves one caller, so each call gets its own.
	return web.Serve(ctx, listener, token, web.Project{
		Watch: func(ctx context.Context, show func(*view.Board)) error { return a.Copy().WatchBoard(ctx, show) },
		History: func(ctx context.Context, plan string, step int) ([]view.Entry, error) {
			return a.Copy().History(ctx, plan, step)
		},
	})
}

var tokens = state.Kind[string]{Name: "panel-tokens", Version: 1}

// tokenFor remembers the token of a port that the user has chosen, outside the project.
func tokenFor(ctx context.Context, root string, port int) string {
	if port == 0 {
		return rand.Text()
	}
	records, key := state.OpenUser(ctx), memory.Digest(root, strconv.Itoa(port))
	token, _ := tokens.Load(records, key)
	if len(token) < len(rand.Text()) {
		token = rand.Text()
	}
	_ = tokens.Save(records, key, token) // without it, the next run has another address
	return token
}
