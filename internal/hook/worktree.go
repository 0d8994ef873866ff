package hook

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
)

// projectDir chooses between where a session began and where its shell is now.
// The agent's "cd" must not send its markers to another project's plan, but a
// linked work tree that it has entered has its own copy of the plan.
func projectDir(began, now string) string {
	if began == "" || !disk.IsDir(began) {
		return now
	}
	top := workTreeOf(now)
	if now != "" && top != "" && top != workTreeOf(began) && isLinkedWorkTree(top) {
		return now
	}
	return began
}

// isLinkedWorkTree is false for a submodule, whose .git is a file too.
func isLinkedWorkTree(top string) bool {
	link, _ := disk.Files{}.Read(filepath.Join(top, ".git"), 1<<16)
	return strings.Contains(string(link), "/worktrees/")
}

// projects returns the project that handles a session's event. If that is in a work
// tree that the session has entered, home is the project in which it began.
func (c *Call) projects(ctx context.Context, began string, in agentPayload, ev *app.SessionEvent) (a, home *app.App, err error) {
	dir := projectDir(began, in.Cwd)
	if dir != began && disk.IsDir(began) && c.Config.Cwd == "" {
		if home, err = c.App(ctx, began); err != nil {
			home = nil // a fault in the project that the session has left must not fail the call
		}
	}
	a, err = c.App(ctx, dir)
	if home == nil || err != nil || !app.ShareRepository(a, home) {
		return a, nil, err
	}
	// An approved plan is saved beside the todos, so at home if the entered work tree has none.
	isSavedAtHome := in.Tool == claude.ExitPlanMode && !a.Providers.AnyIsOn()
	// A sub-agent's call that completes no task changes only the list, which is mirrored at home.
	changesOnlyList := in.Subagent != "" && ev.Moment == app.AtTool && home.Providers.Pi != nil && len(ev.Completions) == 0
	if isSavedAtHome || changesOnlyList || home.KeepsSession(ctx, in.Session, a.WorkTree) {
		a, err = c.App(ctx, began)
		return a, nil, err
	}
	ev.Home, ev.ListIsAtHome = home.WorkTree, home.Providers.Pi != nil
	return a, home, nil
}

// handle gives an event to its project, and then to the session's home, which may be nil.
func (c *Call) handle(ctx context.Context, a, home *app.App, ev app.Event) (forAgent string, err error) {
	snapshot, err := a.Handle(ctx, ev)
	c.Warn(snapshot)
	if home != nil {
		atHome, failure := home.HandleAway(ctx, *ev.Session)
		c.Warn(atHome)
		err = cmp.Or(err, failure)
	}
	return snapshot.ForAgent, err
}
