package hook

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/view"
)

// Git handles one of git's events. args are the event's name and git's own
// arguments. The snapshot is nil if the call had nothing to do.
func (c *Call) Git(ctx context.Context, args []string, opts install.Options) (*view.Snapshot, error) {
	if len(args) == 0 {
		args = preCommitEvent(c.Config.Getenv)
	}
	if len(args) == 0 || !slices.Contains(install.GitEvents(), args[0]) {
		return nil, problem.New("unknown git event %q", strings.Join(args[:min(len(args), 1)], "")).
			Hint("use one of %s", strings.Join(install.GitEvents(), ", "))
	}
	called := commits.Hook{Name: args[0], Args: args[1:], Stdin: c.Stdin, Repo: git.At(workTreeOf(c.Config.Cwd))}
	if called.Repo == nil {
		return nil, git.ErrNoWorkTree
	}
	defer called.Repo.Close()
	if called.IsRepeat() {
		c.idle()
		return nil, nil
	}
	a, projectErr := c.gitApp(ctx)
	if a == nil {
		return nil, projectErr
	}
	ev := app.Event{Unattended: true, NoTick: opts.NoTick, ExpectsCleanTree: called.ExpectsCleanTree(ctx), Plans: app.PlansInUseOrDefault}
	if called.Name == "post-checkout" && len(called.Args) > 0 {
		ev.CheckedOutFrom = called.Args[0]
	}
	batch, err := called.Batch(ctx)
	if ctx.Err() != nil {
		ev.Commits = &commits.Batch{Base: batch.Base, Head: batch.Head, Midway: batch.Midway}
		return c.leaveToJob(a, ev, true)
	} else if err != nil {
		return nil, err
	}
	ev.Commits = batch
	if opts.Amend && len(batch.Markers) > 0 {
		ev.Amend = &app.AmendRequest{Obstacle: c.obstacleToAmend(ctx, called.Repo, batch)}
	}

	// git puts stashed edits back after this hook, and fails to if a tick is in the way.
	// No hook follows that, so a job applies the queued markers.
	awaitsStash := projectErr == nil && !batch.Midway && called.HasStashedPlans(ctx)
	if projectErr != nil || batch.Midway || awaitsStash {
		c.idle()
		if err := cmp.Or(a.Delay(ctx, ev), projectErr); err != nil || !awaitsStash {
			return nil, err
		}
		ev.Commits = &commits.Batch{}
		return c.leaveToJob(a, ev, len(batch.Markers) > 0)
	}
	snapshot, err := a.Handle(ctx, ev)
	if errors.Is(context.Cause(ctx), errOutOfTime) && err != nil {
		ev.Commits = &commits.Batch{}
		return c.leaveToJob(a, ev, true)
	}
	c.Warn(snapshot)
	return snapshot, err
}

// obstacleToAmend says why the tick cannot be amended into the commit, or returns nil.
func (c *Call) obstacleToAmend(ctx context.Context, repo *git.Repo, batch *commits.Batch) error {
	switch {
	case !batch.IsMadeHere && repo.LastMove(ctx) == "":
		return errors.New("without a reflog, a new commit cannot be told from a picked one")
	case !batch.IsMadeHere:
		return errors.New("a merge or a commit from elsewhere is never amended; commit the tick before you pull")
	case repo.Operation(ctx) != "":
		return errors.New("git's " + repo.Operation(ctx) + " is under way")
	case c.Config.Getenv("PRE_COMMIT") != "":
		// pre-commit has set unstaged edits aside, and could not put them back onto an amended plan.
		return errors.New(`pre-commit's hooks cannot amend; use "todosync hook install git --amend" instead`)
	}
	return nil
}

func (c *Call) leaveToJob(a *app.App, ev app.Event, hasMarkers bool) (*view.Snapshot, error) {
	snapshot := &view.Snapshot{Dir: a.Show(a.Dir), Provider: a.Providers.PiState}
	if hasMarkers {
		snapshot.Remarks = []string{`the markers will be applied in a moment, when git has finished; "todosync log" will show them`}
	}
	return snapshot, c.startJob(a, job{Event: &ev})
}

// preCommitEvent tells the event from the variables that pre-commit sets in
// place of git's arguments.
func preCommitEvent(getenv func(string) string) []string {
	switch {
	case getenv("PRE_COMMIT_IS_SQUASH_MERGE") != "":
		return []string{"post-merge", getenv("PRE_COMMIT_IS_SQUASH_MERGE")}
	case getenv("PRE_COMMIT_REWRITE_COMMAND") != "":
		return []string{"post-rewrite", getenv("PRE_COMMIT_REWRITE_COMMAND")}
	case getenv("PRE_COMMIT_CHECKOUT_TYPE") != "":
		return []string{"post-checkout", getenv("PRE_COMMIT_FROM_REF"), getenv("PRE_COMMIT_TO_REF"), getenv("PRE_COMMIT_CHECKOUT_TYPE")}
	case getenv("PRE_COMMIT") != "":
		return []string{"post-commit"}
	}
	return nil
}

// gitApp finds the project at the work tree's top, where git runs hooks, or
// failing that, around the directory that the user was in.
func (c *Call) gitApp(ctx context.Context) (*app.App, error) {
	prefix := c.Config.Getenv("GIT_PREFIX")
	if !filepath.IsLocal(prefix) || !disk.Exists(prefix) {
		return c.App(ctx, "")
	}
	c.Config.Here = absolute(prefix)
	a, err := c.App(ctx, "")
	if err == nil && a.Providers.PiState == "none" && !a.Providers.AnyIsOn() {
		return c.App(ctx, prefix)
	}
	return a, err
}
