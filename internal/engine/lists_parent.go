package engine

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
	"github.com/todosync/todosync/provider"
)

// ApplyParentTask is [Engine.ApplyTask] for the list of a session, by default the
// one that spawned this process. A list that is not this project's is reached
// through the channel, and mirrored by its own session.
func (e *Engine) ApplyParentTask(ctx context.Context, session string, call tasklist.Call) (tasklist.Result, *Report, error) {
	session = cmp.Or(session, channel.ParentSession(e.config.Getenv))
	listeners := channel.Listeners(ctx, session, e.config.Getenv)
	direct, err := e.isParentHere(session, listeners)
	if err != nil {
		return tasklist.Result{}, e.emptyReport(), err
	}
	if direct {
		ctx, cancel := context.WithTimeoutCause(ctx, channel.Timeout,
			problem.New("gave up after %v: %w", channel.Timeout, disk.ErrBusy).Hint("run the command again"))
		defer cancel()
		quick, err := e.impatient(ctx)
		if err != nil {
			return tasklist.Result{}, e.emptyReport(), err
		}
		result, report, err := quick.ApplyTask(ctx, session, call)
		if len(e.otherProjects(listeners)) > 0 {
			result.Project = e.Root
		}
		return result, report, err
	}
	if e.config.DryRun && call.Action.Writes() {
		return tasklist.Result{}, e.emptyReport(), problem.New("the parent's list is not in this project, so a change to it cannot be rehearsed").
			Hint("run the command without --dry-run")
	}
	result, err := channel.Child{Session: session, Getenv: e.config.Getenv}.Call(ctx, call)
	return result, e.emptyReport(), err
}

// isParentHere reports whether a child is to change this project's list of that
// name. Where the name could mean two lists it fails, rather than guess.
func (e *Engine) isParentHere(name string, listeners []channel.Listener) (bool, error) {
	kept, others := name != "" && e.Lists().IsKeptHere(name), e.otherProjects(listeners)
	has := func(kind channel.Kind) bool {
		return slices.ContainsFunc(listeners, func(l channel.Listener) bool { return l.Kind == kind })
	}
	switch {
	case has(channel.RpivTodo) && !has(channel.Watch):
		return false, nil
	case len(others) == 0:
		return kept, nil
	case slices.ContainsFunc(listeners, func(l channel.Listener) bool { return l.Project == e.Root }):
		return true, nil
	case len(others) > 1:
		return false, problem.New("the parent's list is ambiguous: %q is served in %s", name, strings.Join(others, " and in ")).
			Hint("choose the project with -C, or give each watch a list name of its own")
	case kept && !has(channel.Pi): // a session's id, unlike a name, cannot be shared by chance
		return false, problem.New("the parent's list is ambiguous: %q is served in %s, and this project has a list of that name too", name, others[0]).
			Hint("add -C %s for that one, or leave out --parent for this one; if this one is a stray, delete %s",
				text.ShellWord(others[0]), e.Show(e.Lists().Path(name)))
	}
	return false, nil
}

func (e *Engine) otherProjects(listeners []channel.Listener) (roots []string) {
	for _, l := range listeners {
		if l.Project != e.Root {
			roots = append(roots, l.Project)
		}
	}
	return slices.Compact(roots)
}

// sharedNameWarnings say when a list's name may draw the requests of others' children.
func (e *Engine) sharedNameWarnings(ctx context.Context, name string) (warnings []provider.Warning) {
	const hint = "choose a name that no other project uses, and give it to the children as PI_SUBAGENT_PARENT_SESSION"
	if name == tasklist.DefaultName {
		warnings = append(warnings, provider.Warning{Hint: hint,
			Message: fmt.Sprintf("a list's name is its address in all your projects, so a child in any of them that names %q changes this list", name)})
	}
	for _, root := range e.otherProjects(channel.Listeners(ctx, name, e.config.Getenv)) {
		warnings = append(warnings, provider.Warning{Message: fmt.Sprintf("a list %q is also served in %s", name, root), Hint: hint})
	}
	return warnings
}

// ServeList answers children's requests for a list until ctx ends. It mirrors the
// list at the start and after each change, and passes notify the outcome, or a
// problem with the channel; the report is never nil. It makes one such call at a
// time, and needs an engine that no watch is using. It fails only if it cannot start.
func (e *Engine) ServeList(ctx context.Context, name string, notify func(*Report, error)) error {
	if _, _, err := e.Lists().Load(ctx, name); err != nil {
		return err
	}
	if !e.config.DryRun {
		withdraw := channel.Listener{List: name, Project: e.Root, Kind: channel.Watch, PID: os.Getpid()}.Announce(ctx, e.config.Getenv)
		defer withdraw()
	}
	if warnings := e.sharedNameWarnings(ctx, name); len(warnings) > 0 {
		report := e.emptyReport()
		report.Warnings = warnings
		notify(report, nil)
	}
	var calls sync.Mutex
	tell := func(report *Report, err error) {
		calls.Lock()
		defer calls.Unlock()
		notify(report, err)
	}
	// A mirror that waits for the guard must keep no child waiting.
	changed := make(chan struct{}, 1)
	changed <- struct{}{}
	var mirroring sync.WaitGroup
	mirroring.Go(func() {
		for range changed {
			tell(e.mirrorServed(ctx, name))
		}
	})
	channel.Parent{Store: e.Lists(), List: name, Getenv: e.config.Getenv}.Serve(ctx, func(round channel.Round) {
		for _, err := range round.Problems {
			tell(e.emptyReport(), err)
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
func (e *Engine) mirrorServed(ctx context.Context, name string) (*Report, error) {
	for {
		current, err := e.impatient(ctx)
		if err != nil {
			return e.emptyReport(), err
		}
		report, err := current.mirrorList(context.WithoutCancel(ctx), name)
		if !errors.Is(err, disk.ErrBusy) || ctx.Err() != nil {
			return report, err
		}
	}
}

// impatient returns a new engine for the same root, which sees a provider that has
// appeared since, and waits for the guard no longer than for a todo's lock.
func (e *Engine) impatient(ctx context.Context) (*Engine, error) {
	config := e.config
	config.GuardWait = min(config.GuardWait, DefaultLockWait)
	fresh, err := New(ctx, config)
	if err == nil && fresh.Root != e.Root {
		fresh.Project = e.Project
	}
	return fresh, err
}
