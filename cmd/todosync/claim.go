package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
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

// maxName is in characters.
const maxName = 200

func (cli *program) addAsFlag(cmd *cobra.Command) {
	cmd.Flags().Func("as", "your `NAME` in claims (default your agent's session, else the work tree)", func(name string) error {
		if cli.config.As = text.Trim(text.Line(name)); cli.config.As == "" || text.Shorten(cli.config.As, maxName) != cli.config.As {
			return problem.New("a name has 1 to %d characters", maxName)
		}
		return nil
	})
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
			outcome := map[[2]bool]string{
				{false, false}: "claimed by " + s.Reader, {false, true}: "already claimed by " + s.Reader,
				{true, false}: "released", {true, true}: "not claimed",
			}[[2]bool{req.Release, step.Already}]
			cli.say("%s · %s%s", s.Title(step.Number, step.Text), outcome, dryRunRemark(snapshot))
		}
	}
	return cli.concludeWithJSON(snapshot, err)
}

func dryRunRemark(snapshot *view.Snapshot) string {
	if snapshot.DryRun {
		return " · dry run"
	}
	return ""
}

// concludeWithJSON ends a command that has printed its own lines, and that needs no provider's notice.
func (cli *program) concludeWithJSON(snapshot *view.Snapshot, err error) error {
	if err != nil {
		return err
	}
	if cli.json {
		cli.printJSON(view.NewJSON(snapshot, false))
	}
	snapshot.Notice = ""
	return cli.conclude(snapshot)
}
