package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A taskListSetUp is the part of installing or uninstalling that concerns Claude Code's task list.
type taskListSetUp struct {
	cli             *program
	site            install.Site
	isAsked, wanted bool
	// former is the list that the project had before the settings changed.
	former claudetasks.Provider
}

func hasSharedHook(ctx context.Context, site install.Site) bool {
	hooks := claude.Hooks()
	return len(hooks.EntriesIn(ctx, site, filepath.Join(site.Root, hooks.Path))) > 0
}

// plan joins the list's edits with the hook's. The hook is planned last, since what it says depends on them.
func (t *taskListSetUp) plan(ctx context.Context, planHook func(install.Site) (install.Change, error)) (change install.Change, err error) {
	if t.isAsked {
		t.former, _ = claudetasks.Locate(ctx, t.site.Root, t.cli.getenv) // there may be none
		if change, err = install.TaskList(ctx, t.site, t.wanted); err != nil {
			return change, err
		}
	}
	ofHook, err := planHook(t.site.After(change))
	return change.Then(ofHook), err
}

// finish fills or empties the list once the settings are written, and returns the project as it is now.
func (t *taskListSetUp) finish(ctx context.Context, before *app.App, change *install.Change) (*app.App, error) {
	if !t.isAsked {
		return before, nil
	}
	if !t.wanted && t.former.Dir != "" && claudetasks.ProjectOf(ctx, t.former.Dir) != "" {
		isKept, err := t.former.Vacate(ctx, provider.Options{GuardWait: t.cli.config.GuardWait, LockWait: t.cli.config.LockWait})
		switch {
		case err != nil:
			t.warn(change, err)
		case isKept:
			change.Notes = append(change.Notes, "hid the plans' tasks in "+t.former.Dir+", and kept all that is not todosync's")
		default:
			change.Notes = append(change.Notes, "removed the task list "+t.former.Dir)
		}
	}
	a, err := t.cli.open(ctx)
	if err != nil || !t.wanted {
		return a, err
	}
	return a, t.fill(ctx, a, change)
}

func (t *taskListSetUp) fill(ctx context.Context, a *app.App, change *install.Change) error {
	switch {
	case len(a.Gate.Unplaced) > 0:
		t.warn(change, a.Gate.Unplaced[0].Err)
		return nil
	case len(a.Gate.Secondaries) == 0:
		t.warn(change, problem.New("--provider or TODOSYNC_PROVIDER leaves %s out", claudetasks.Name).Hint("add it there, after a comma"))
		return nil
	}
	snapshot, err := a.StartSecondaries(ctx)
	if err != nil {
		return err
	}
	for _, w := range snapshot.Warnings {
		change.Findings = append(change.Findings, install.Finding{Finding: provider.Finding{Warning: w}})
	}
	if !snapshot.HasFailedProvider() {
		change.Notes = append(change.Notes,
			fmt.Sprintf("mirrored %s into %s", plural(len(snapshot.Sources), "plan"), a.Gate.Secondaries[0].Dir),
			"start Claude Code anew; Ctrl+T shows the list")
	}
	if len(snapshot.Sources) == 0 {
		change.Notes = append(change.Notes, `no plan is in use yet: run "todosync mirror PLAN", or have one approved`)
	}
	return nil
}

func (t *taskListSetUp) warn(change *install.Change, err error) {
	change.Findings = append(change.Findings, t.site.Finding("", "", err.Error(), problem.HintOf(err)))
}
