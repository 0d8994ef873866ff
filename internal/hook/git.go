package hook

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A GitResult is what a call from git did.
type GitResult struct {
	// Report is nil if it did nothing.
	Report *engine.Report
	// Later says that markers will be applied in the background.
	Later bool
}

// Git applies the markers that one of git's events brings, and those that
// earlier calls had to leave, and mirrors the plans. args are the event's name
// and git's own arguments.
func (c *Call) Git(ctx context.Context, args []string, noTick bool) (GitResult, error) {
	if len(args) == 0 {
		args = preCommitEvent(c.Config.Getenv)
	}
	if len(args) == 0 || !slices.Contains(install.GitEvents(), args[0]) {
		return GitResult{}, problem.New("unknown git event %q", strings.Join(args[:min(len(args), 1)], "")).
			Hint("use one of %s", strings.Join(install.GitEvents(), ", "))
	}
	repo, err := git.Open(ctx, workTreeOf(c.Config.Cwd))
	if err != nil {
		return GitResult{}, err
	}
	defer repo.Close()
	ev := gitEvent{args[0], args[1:], repo}
	if ev.name == "post-rewrite" && ev.arg(0) != "rebase" {
		c.idle() // post-commit has seen the amended commit
		return GitResult{}, nil
	}
	claims, err := ev.claims(ctx, c.Stdin)
	if err != nil {
		return GitResult{}, err
	}
	waiting := queueOf(repo, c.Config)
	e, err := c.gitEngine(ctx)
	if midway := ev.isMidway(); midway || err != nil {
		c.idle()
		return GitResult{}, cmp.Or(err, waiting.add(ctx, e, claims, midway))
	}

	// git puts stashed edits back after this hook, and fails to if a tick is in the way.
	later := slices.ContainsFunc(repo.StashedFiles(ctx), isMarkdown)
	if later || !c.readAhead(ctx, e, engine.TurnRequest{Path: c.Config.Getenv("PI_SESSION_FILE")}) {
		c.idle()
		if err := waiting.add(ctx, e, claims, false); err != nil {
			return GitResult{}, err
		}
		return GitResult{Later: len(claims) > 0}, c.start(e, job{Git: true, Turn: engine.TurnRequest{NoTick: noTick}})
	}
	report, err := settle(ctx, e, waiting, claims, noTick)
	c.Warn(report)
	return GitResult{Report: report}, err
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(filepath.Ext(name)))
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
		return []string{"post-checkout", getenv("PRE_COMMIT_FROM_REF"), getenv("PRE_COMMIT_TO_REF")}
	case getenv("PRE_COMMIT") != "":
		return []string{"post-commit"}
	}
	return nil
}

// gitEngine finds the project at the work tree's top, where git runs hooks, or
// failing that, around the directory that the user was in.
func (c *Call) gitEngine(ctx context.Context) (*engine.Engine, error) {
	e, err := c.Engine(ctx, "")
	if prefix := c.Config.Getenv("GIT_PREFIX"); err == nil && e.Gate.Name == "none" && filepath.IsLocal(prefix) && disk.Exists(prefix) {
		return c.Engine(ctx, prefix)
	}
	return e, err
}

// settle applies the waiting claims and the new ones. What fails goes on waiting.
func settle(ctx context.Context, e *engine.Engine, waiting queue, claims []claim, noTick bool) (*engine.Report, error) {
	markers, taken := waiting.due(ctx)
	markers = append(markers, markersOf(ctx, waiting.repo, claims, nil)...)
	if len(markers) == 0 && e.Gate.Provider == nil {
		return nil, nil
	}
	report, err := e.Settle(ctx, engine.MarkRequest{Markers: markers, NoTick: noTick})
	usedUp := err == nil || errors.Is(err, engine.ErrNoPlan) || errors.Is(err, engine.ErrSeveralPlans)
	if !usedUp || noTick && slices.ContainsFunc(report.Sources, hasSkipped) {
		return report, cmp.Or(err, waiting.add(context.WithoutCancel(ctx), e, claims, false))
	}
	waiting.remove(taken)
	if errors.Is(err, engine.ErrNoPlan) && e.Gate.Provider == nil {
		err = nil
	}
	return report, err
}

func hasSkipped(s *engine.Source) bool {
	return slices.ContainsFunc(s.Changes, func(c provider.Change) bool { return c.Action == provider.ActionSkipped })
}
