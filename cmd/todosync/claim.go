package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
)

func newClaim(cli *program) *cobra.Command {
	return withClaimFlags(cli, app.ClaimRequest{}, &cobra.Command{
		Use:   "claim STEP...",
		Short: "Say that you are working on steps, so that nobody else is given them",
		Long: `Claim is atomic, is seen from every work tree of the repository, and follows its step
through edits. It ends when the step is ticked, skipped or released. A sub-step stands
for its step. "todosync next --claim" claims the next free step.`,
		Example: `  todosync claim 3
  todosync claim 3 --as reviewer --force`,
	})
}

func newRelease(cli *program) *cobra.Command {
	return withClaimFlags(cli, app.ClaimRequest{Release: true}, &cobra.Command{
		Use:     "release STEP...",
		Short:   "Give claimed steps back",
		Example: "  todosync release 3",
	})
}

func withClaimFlags(cli *program, req app.ClaimRequest, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		req.Steps = args
		return runClaim(cmd.Context(), cli, req)
	}
	cli.addAsFlag(cmd)
	addByFlag(cmd, &req.By)
	cmd.Flags().BoolVar(&req.Force, "force", false, "do it even if another has claimed or finished the step")
	return cmd
}

func runClaim(ctx context.Context, cli *program, req app.ClaimRequest) error {
	if err := checkSteps(req.StepRequest, true); err != nil {
		return err
	}
	a, err := cli.open(ctx)
	if err != nil {
		return err
	}
	snapshot, err := a.Claim(ctx, req)
	for _, s := range snapshot.Sources {
		for _, step := range s.Marked {
			outcome := claimOutcome(s.Reader, req.Release, step.Already)
			cli.say("%s · %s%s", s.Title(step.Number, step.Text), outcome, dryRunRemark(snapshot))
		}
	}
	return cli.concludeWithJSON(snapshot, err)
}

func claimOutcome(reader string, isRelease, isAlready bool) string {
	switch {
	case isRelease && isAlready:
		return "not claimed"
	case isRelease:
		return "released"
	case isAlready:
		return "already claimed by " + reader
	}
	return "claimed by " + reader
}
