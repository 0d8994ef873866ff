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
	if top := workTreeOf(now); now != "" && top != "" && top != workTreeOf(began) {
		if link, _ := (disk.Files{}).Read(filepath.Join(top, ".git"), 1<<16); strings.Contains(string(link), "/worktrees/") {
			return now
		}
	}
	return began
}

// projects returns the project that handles a session's event. If that is in a work
// tree that the session has entered, home is the project in which it began.
func (c *Call) projects(ctx context.Context, began string, in agentPayload, ev *app.SessionEvent) (a, home *app.App, err error) {
	dir := projectDir(began, in.Cwd)
	if dir != began && disk.IsDir(began) && c.Config.Cwd == "" {
		if home, err = c.App(ctx, began); err != nil {
			home = nil // the session has left it, and its faults
		}
	}
	if a, err = c.App(ctx, dir); home == nil || err != nil || !app.ShareRepository(a, home) {
		return a, nil, err
	}
	// An approved plan is saved beside the todos.
	isSavedAtHome := in.Tool == claude.ExitPlanMode && !a.Gate.IsOpen()
	isOnlyList := in.Subagent != "" && ev.Moment == app.AtTool && home.Gate.Provider != nil && len(ev.Completions) == 0
	if isSavedAtHome || isOnlyList || home.KeepsSession(ctx, in.Session, a.WorkTree) {
		a, err = c.App(ctx, began)
		return a, nil, err
	}
	ev.Home, ev.ListIsAtHome = home.WorkTree, home.Gate.Provider != nil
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
