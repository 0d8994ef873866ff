package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/todosync/todosync/internal/channel"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasklist"
	"github.com/todosync/todosync/provider"
)

// ApplyParentTask is [Engine.ApplyTask] for the list of a session, by default the
// one that spawned this process. A list that is not kept in this project is
// reached through the channel, and mirrored by its own session.
func (e *Engine) ApplyParentTask(ctx context.Context, session string, call tasklist.Call) (tasklist.Result, *Report, error) {
	session = cmp.Or(session, channel.ParentSession(e.config.Getenv))
	if session != "" && e.Lists().IsKeptHere(session) {
		ctx, cancel := context.WithTimeoutCause(ctx, channel.Timeout,
			problem.New("gave up after %v: %w", channel.Timeout, disk.ErrBusy).Hint("run the command again"))
		defer cancel()
		quick, err := e.impatient(ctx)
		if err != nil {
			return tasklist.Result{}, e.emptyReport(), err
		}
		return quick.ApplyTask(ctx, session, call)
	}
	if e.config.DryRun && call.Action.Writes() {
		return tasklist.Result{}, e.emptyReport(), problem.New("the parent's list is not in this project, so a change to it cannot be rehearsed").
			Hint("run the command without --dry-run")
	}
	result, err := channel.Child{Session: session, Getenv: e.config.Getenv}.Call(ctx, call)
	return result, e.emptyReport(), err
}

// AnswerList answers the children's requests that are waiting for a list, or for
// session if that is set, and then mirrors the list. It returns the results of
// those that changed it. Call it only where the session's list is todosync's.
func (e *Engine) AnswerList(ctx context.Context, name, session string) ([]tasklist.Result, *Report) {
	round := channel.Parent{Store: e.Lists(), List: name, Session: session, Getenv: e.config.Getenv}.Answer(ctx)
	report := e.emptyReport()
	if n := len(round.Changes); n > 0 {
		report = e.mirrorSaved(ctx, round.Changes[n-1].Snapshot)
	}
	for _, err := range round.Problems {
		report.Warnings = append(report.Warnings, provider.Warning{Message: err.Error(), Hint: problem.HintOf(err)})
	}
	return round.Changes, report
}

// ServeList answers children's requests for a list until ctx ends. It mirrors the
// list at the start and after each change, and passes notify the outcome, or a
// problem with the channel; the report is never nil. It makes one such call at a
// time, and needs an engine that no watch is using. It fails only if it cannot start.
func (e *Engine) ServeList(ctx context.Context, name string, notify func(*Report, error)) error {
	if _, _, err := e.Lists().Load(ctx, name); err != nil {
		return err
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
		report, err := current.MirrorList(context.WithoutCancel(ctx), name)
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
