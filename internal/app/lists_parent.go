package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/channel"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// ApplyParentTask is [App.ApplyTask] for the list of a session, by default the
// one that spawned this process. A list that is not this project's is reached
// through the channel, and mirrored by its own session.
func (a *App) ApplyParentTask(ctx context.Context, session string, call tasklist.Call) (tasklist.Result, *view.Snapshot, error) {
	session = cmp.Or(session, channel.ParentSession(a.config.Getenv))
	listeners := channel.Listeners(ctx, session, a.config.Getenv)
	direct, err := a.isParentHere(session, listeners)
	if err != nil {
		return tasklist.Result{}, a.emptySnapshot(), err
	}
	if direct {
		ctx, cancel := context.WithTimeoutCause(ctx, channel.Timeout,
			problem.New("gave up after %v: %w", channel.Timeout, disk.ErrBusy).Hint("run the command again"))
		defer cancel()
		quick, err := a.withShortWait(ctx)
		if err != nil {
			return tasklist.Result{}, a.emptySnapshot(), err
		}
		result, snapshot, err := quick.ApplyTask(ctx, session, call)
		if len(a.otherProjects(listeners)) > 0 {
			result.Project = a.Root
		}
		return result, snapshot, err
	}
	if a.config.DryRun && call.Action.Writes() {
		return tasklist.Result{}, a.emptySnapshot(), problem.New("the parent's list is not in this project, so a change to it cannot be rehearsed").
			Hint("run the command without --dry-run")
	}
	result, err := channel.Child{Session: session, Getenv: a.config.Getenv}.Call(ctx, call)
	return result, a.emptySnapshot(), err
}

// isParentHere reports whether a child is to change this project's list of that
// name. Where the name could mean two lists it fails, rather than guess.
func (a *App) isParentHere(name string, listeners []channel.Listener) (bool, error) {
	kept, others := name != "" && a.Lists().IsKeptHere(name), a.otherProjects(listeners)
	has := func(kind channel.Kind) bool {
		return slices.ContainsFunc(listeners, func(l channel.Listener) bool { return l.Kind == kind })
	}
	switch {
	case has(channel.RpivTodo) && !has(channel.Watch):
		return false, nil
	case len(others) == 0:
		return kept, nil
	case slices.ContainsFunc(listeners, func(l channel.Listener) bool { return l.Project == a.Root }):
		return true, nil
	case len(others) > 1:
		return false, problem.New("the parent's list is ambiguous: %q is served in %s", name, strings.Join(others, " and in ")).
			Hint("choose the project with -C, or give each watch a list name of its own")
	case kept && !has(channel.Pi): // a session's id, unlike a name, cannot be shared by chance
		return false, problem.New("the parent's list is ambiguous: %q is served in %s, and this project has a list of that name too", name, others[0]).
			Hint("add -C %s for that one, or leave out --parent for this one; if this one is a stray, delete %s",
				text.ShellWord(others[0]), a.Show(a.Lists().Path(name)))
	}
	return false, nil
}

func (a *App) otherProjects(listeners []channel.Listener) (roots []string) {
	for _, l := range listeners {
		if l.Project != a.Root {
			roots = append(roots, l.Project)
		}
	}
	return slices.Compact(roots)
}

// sharedNameWarnings say when a list's name may draw the requests of others' children.
func (a *App) sharedNameWarnings(ctx context.Context, name string) (warnings []provider.Warning) {
	const hint = "choose a name that no other project uses, and give it to the children as PI_SUBAGENT_PARENT_SESSION"
	if name == tasklist.DefaultName {
		warnings = append(warnings, provider.Warning{Hint: hint,
			Message: fmt.Sprintf("a list's name is its address in all your projects, so a child in any of them that names %q changes this list", name)})
	}
	for _, root := range a.otherProjects(channel.Listeners(ctx, name, a.config.Getenv)) {
		warnings = append(warnings, provider.Warning{Message: fmt.Sprintf("a list %q is also served in %s", name, root), Hint: hint})
	}
	return warnings
}

// ServeList answers children's requests for a list until ctx ends. It mirrors the
// list at the start and after each change, and passes notify the outcome, or a
// problem with the channel; the snapshot is never nil. It makes one such call at a
// time, and needs an App that no watch is using. It fails only if it cannot start.
func (a *App) ServeList(ctx context.Context, name string, notify func(*view.Snapshot, error)) error {
	if _, _, err := a.Lists().Load(ctx, name); err != nil {
		return err
	}
	if !a.config.DryRun {
		withdraw := channel.Listener{List: name, Project: a.Root, Kind: channel.Watch, PID: os.Getpid()}.Announce(ctx, a.config.Getenv)
		defer withdraw()
	}
	if warnings := a.sharedNameWarnings(ctx, name); len(warnings) > 0 {
		snapshot := a.emptySnapshot()
		snapshot.Warnings = warnings
		notify(snapshot, nil)
	}
	var calls sync.Mutex
	tell := func(snapshot *view.Snapshot, err error) {
		calls.Lock()
		defer calls.Unlock()
		notify(snapshot, err)
	}
	// A mirror that waits for the guard must keep no child waiting.
	changed := make(chan struct{}, 1)
	changed <- struct{}{}
	var mirroring sync.WaitGroup
	mirroring.Go(func() {
		for range changed {
			tell(a.mirrorServed(ctx, name))
		}
	})
	channel.Parent{Store: a.Lists(), List: name, Getenv: a.config.Getenv}.Serve(ctx, func(round channel.Round) {
		for _, err := range round.Problems {
			tell(a.emptySnapshot(), err)
		}
		if len(round.Changes) > 0 && len(changed) == 0 {
			changed <- struct{}{}
		}
	})
	close(changed)
	mirroring.Wait()
	return nil
}

// mirrorServed waits for the guard while ctx lasts, and once more after that,
// so that the last change is mirrored too.
func (a *App) mirrorServed(ctx context.Context, name string) (*view.Snapshot, error) {
	for {
		current, err := a.withShortWait(ctx)
		if err != nil {
			return a.emptySnapshot(), err
		}
		snapshot, err := current.mirrorList(context.WithoutCancel(ctx), name)
		if !errors.Is(err, disk.ErrBusy) || ctx.Err() != nil {
			return snapshot, err
		}
	}
}

// withShortWait returns a new App for the same root, which sees a provider that has
// appeared since, and waits for the guard no longer than for a todo's lock.
func (a *App) withShortWait(ctx context.Context) (*App, error) {
	config := a.config
	config.GuardWait = min(config.GuardWait, DefaultLockWait)
	fresh, err := New(ctx, config)
	if err == nil && fresh.Root != a.Root {
		fresh.Project = a.Project
	}
	return fresh, err
}
