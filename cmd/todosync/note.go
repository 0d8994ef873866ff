package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const maxNote = 64 << 10

func newNote(cli *program) *cobra.Command {
	var req app.StepRequest
	cmd := &cobra.Command{
		Use:   "note STEP TEXT...",
		Short: "Append a note to a step's todo",
		Long: `Note adds a paragraph of up to 64 KiB to the step's todo, where it follows the step
through edits. The plan is not changed. A TEXT of - is standard input.`,
		Example: `  todosync note 3 "The router needs the new flag first"`,
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Steps = args[:1]
			return runNote(cmd.Context(), cli, req, strings.Join(args[1:], " "))
		},
	}
	addByFlag(cmd, &req.By)
	return cmd
}

func runNote(ctx context.Context, cli *program, req app.StepRequest, note string) error {
	if err := checkSteps(req, true); err != nil {
		return err
	}
	if note == "-" {
		data, err := io.ReadAll(io.LimitReader(text.NewReader(cli.stdin), maxNote+1))
		if err != nil {
			return problem.File("read", "standard input", err)
		}
		note = string(data)
	}
	if len(note) > maxNote {
		return problem.New("the note is over the limit of 64 KiB").Hint("put it in a file, and note the file's path")
	}
	note = text.WithLF(strings.ToValidUTF8(note, "\uFFFD"))
	if text.Trim(note) == "" {
		return problem.Usage(problem.New("the note is empty").Hint("give its text after the step"))
	}
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, err := a.AddNote(ctx, req, note)
	if err == nil {
		s := snapshot.Sources[0]
		cli.say("%s · note added%s", s.Title(s.Marked[0].Number, s.Marked[0].Text), dryRunRemark(snapshot))
	}
	return cli.concludeWithJSON(snapshot, err)
}
