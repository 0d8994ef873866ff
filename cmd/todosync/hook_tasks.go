package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A taskListSetUp is the part of installing or uninstalling that concerns Claude Code's task list.
type taskListSetUp struct {
	cli             *program
	site            install.Site
	isAsked, wanted bool
	// needsLocalHook is set since a session that starts in a subdirectory gets the list, and only a local hook.
	needsLocalHook, dropsLocalHook bool
	// former is the list that the project had before the settings changed.
	former claudetasks.Provider
}

func hasHookIn(ctx context.Context, site install.Site, settings string) bool {
	return len(claude.Hooks().EntriesIn(ctx, site, filepath.Join(site.Root, settings))) > 0
}

func newTaskListSetUp(ctx context.Context, cli *program, site install.Site, kind hook.Kind, opts installOptions) *taskListSetUp {
	t := &taskListSetUp{cli: cli, site: site, wanted: opts.tasks && !opts.remove}
	if kind.Name != claude.Name {
		return t
	}
	t.former, _ = claudetasks.Locate(ctx, site.Root, cli.getenv) // there may be none
	t.isAsked = opts.decidesTasks || opts.remove && (!opts.local || !hasHookIn(ctx, site, claudetasks.SharedSettings))
	if !opts.remove && !opts.local {
		hasLocalHook := len(site.Providers.Secondaries) > 0 && hasHookIn(ctx, site, claudetasks.LocalSettings)
		t.needsLocalHook = t.wanted || hasLocalHook && !t.isAsked
		t.dropsLocalHook = hasLocalHook && !t.needsLocalHook
	}
	return t
}

// plan returns the edits of the hook and of the list. Uninstalling takes them back in the reverse order.
func (t *taskListSetUp) plan(ctx context.Context, kind hook.Kind, opts installOptions) (change install.Change, err error) {
	add := func(isDue bool, plan func(install.Site) (install.Change, error)) {
		if isDue && err == nil {
			var next install.Change
			next, err = plan(t.site.After(change))
			change.Findings = nil // only the last part sees the files as they will be
			change = change.Then(next)
		}
	}
	add(opts.remove, func(site install.Site) (install.Change, error) { return kind.Uninstall(ctx, site) })
	add(t.dropsLocalHook, func(site install.Site) (install.Change, error) { return kind.Local.Uninstall(ctx, site) })
	add(t.isAsked, func(site install.Site) (install.Change, error) { return install.TaskList(ctx, site, t.wanted) })
	add(t.needsLocalHook, func(site install.Site) (install.Change, error) { return kind.Local.Install(ctx, site, opts.Options) })
	add(!opts.remove, func(site install.Site) (install.Change, error) { return kind.Install(ctx, site, opts.Options) })
	return change, err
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
	case len(a.Providers.Unplaced) > 0:
		t.warn(change, a.Providers.Unplaced[0].Err)
		return nil
	case len(a.Providers.Secondaries) == 0:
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
	if snapshot.HasFailedProvider() {
		return nil
	}
	change.Notes = append(change.Notes, fmt.Sprintf("mirrored %s into %s", plural(len(snapshot.Sources), "plan"), a.Providers.Secondaries[0].Dir))
	if main := t.site.MainWorkTree(); main != t.site.WorkTree && claudetasks.IsOwnName(claudetasks.NamedIn(ctx, main)) {
		t.warn(change, problem.New("Claude Code will show the list of the main work tree here, since that one's local settings win").
			Hint(`completing its tasks ticks this work tree's plan; for a list in each, %s`, t.site.RunIn(main, "hook install claude --tasks=false")))
	} else {
		change.Notes = append(change.Notes, "start Claude Code anew; Ctrl+T shows the list")
	}
	if len(snapshot.Sources) == 0 {
		change.Notes = append(change.Notes, `no plan is in use yet: run "todosync mirror PLAN", or have one approved`)
	}
	return nil
}

func (t *taskListSetUp) warn(change *install.Change, err error) {
	change.Findings = append(change.Findings, t.site.Finding("", "", err.Error(), problem.HintOf(err)))
}
