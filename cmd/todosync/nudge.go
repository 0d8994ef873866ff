package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/view"
)

type nudgeOptions struct {
	at, rounds string
	app.NudgeRequest
}

type nudgeJSON struct {
	Version int    `json:"version"`
	At      string `json:"at"`
	Due     bool   `json:"due"`
	Message string `json:"message,omitempty"`
}

func newNudge(cli *program) *cobra.Command {
	var opts nudgeOptions
	cmd := &cobra.Command{
		Use:   "nudge TRANSCRIPT",
		Short: "Print the message that asks an agent to update its list, if one is due",
		Long: `Nudge prints the end-of-run check or the mid-run reminder for an agent that has
open items and has worked since it last used its list. If none is due it prints
nothing. It writes nothing; - is standard input.`,
		Example: `  todosync nudge session.jsonl --at end
  todosync nudge session.jsonl --at request --reminder-rounds 4`,
		Args: func(cmd *cobra.Command, args []string) error {
			if opts.at != "end" && opts.at != "request" {
				return fmt.Errorf("--at must be end or request, not %q", opts.at)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runNudge(cmd.Context(), cli, opts, args) },
	}
	cmd.Flags().StringVar(&opts.at, "at", "end", "the `MOMENT`: end of a run (the check), or request to the model (the reminder)")
	cmd.Flags().StringVar(&opts.rounds, "reminder-rounds", "", "remind every `N` rounds (default reminderRounds in the settings, else 6)")
	cmd.Flags().StringVar(&opts.List, "list", "", "the `NAME` of the list that the agent keeps with \"todosync mcp\"")
	addLeafFlag(cmd, &opts.Leaf)
	_ = cmd.RegisterFlagCompletionFunc("at", cobra.FixedCompletions([]string{"end", "request"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runNudge(ctx context.Context, cli *program, opts nudgeOptions, args []string) error {
	a, err := cli.selectSources(ctx, &opts.Selection, args)
	if err != nil {
		return err
	}
	kept, snapshot, err := a.Nudge(ctx, opts.NudgeRequest)
	if err != nil {
		return err
	}
	rounds := freshness.Rounds(opts.rounds, a.Settings.ReminderRounds)
	message := ""
	for _, list := range kept {
		if opts.at == "end" {
			message = freshness.Check(list.Activity, list.Tool, list.Items)
		} else {
			message = freshness.Reminder(list.Activity, list.Tool, list.Items, rounds)
		}
		if message != "" {
			break
		}
	}
	if cli.json {
		cli.printJSON(nudgeJSON{Version: view.JSONVersion, At: opts.at, Due: message != "", Message: message})
	} else if message != "" && !cli.quiet {
		fmt.Fprintln(cli.stdout, message)
	}
	return cli.concludeWithoutNotice(snapshot)
}
