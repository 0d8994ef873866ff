// Package hook is what runs when git or an agent calls todosync.
//
// Every call goes through [Run], which returns within a few seconds whatever
// happens. Hooks run often, so Run also says whether the user has already been
// given a failure or a warning.
package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

const (
	guardWait = 2 * time.Second
	// deadline stops the work between two todos. Work that is stuck in a system
	// call does not notice, and is abandoned after a further grace.
	deadline = 4 * time.Second
	grace    = 500 * time.Millisecond
)

var errOutOfTime = problem.New("stopped after %v, so as not to keep the caller waiting", deadline).
	Hint(`the next call carries on; "todosync mirror" has no time limit`)

// A Call is one call of a hook.
type Call struct {
	Kind   string
	Config app.Config
	Stdin  io.Reader

	mu    sync.Mutex // abandoned work may still be writing facts
	facts facts
}

// facts holds what [Run] needs to know of a call's work, even of work that it had to abandon.
type facts struct {
	app *app.App
	// A failure is reported once for each project directory, session and plan.
	cwd, session, plan string
	// A payload of an unknown shape is reported once for each event.
	event    string
	idle     bool
	warnings []provider.Warning
	// lateRead is the job for a long transcript that there was no time to read.
	lateRead job
}

func (c *Call) learn(change func(*facts)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.facts)
}

// About names the call's session and event. Reported failures are remembered separately for each.
func (c *Call) About(session, event string) {
	c.learn(func(f *facts) { f.session, f.event = session, event })
}

// idle records that the call did no work. An idle call does not clear a reported failure.
func (c *Call) idle() { c.learn(func(f *facts) { f.idle = true }) }

// Warn passes on a snapshot's warnings. The snapshot may be nil.
func (c *Call) Warn(snapshot *view.Snapshot) {
	if snapshot == nil {
		return
	}
	// A plan that plannotator executes is numbered as plannotator numbers it. A warning that
	// the two numberings differ thus matters only in pi, and only if --numbering overrules that.
	isOverruled := c.Kind == "pi" && c.Config.Numbering != ""
	warnings := slices.DeleteFunc(slices.Clone(snapshot.Warnings), func(w provider.Warning) bool { return w.Topic == plan.TopicNumbering && !isOverruled })
	c.learn(func(f *facts) { f.warnings = append(f.warnings, warnings...) })
}

// App finds the project around cwd, which -C overrides and which may be empty.
func (c *Call) App(ctx context.Context, cwd string) (*app.App, error) {
	config := c.Config
	config.GuardWait, config.Progress = guardWait, nil
	config.Cwd = cmp.Or(config.Cwd, cwd)
	a, err := app.New(ctx, config)
	c.learn(func(f *facts) { f.app, f.cwd = a, config.Cwd })
	return a, err
}

// An Outcome is how a call ended.
type Outcome[T any] struct {
	Value T
	// Failure is why the call failed. IsNews is true if the user has not been told of it
	// before; show it only then.
	Failure error
	IsNews  bool
	// Warnings are those that the user has not been given before.
	Warnings []provider.Warning
}

// Run does a call's work. It returns a failure if the work panics or hangs.
func Run[T any](ctx context.Context, c *Call, work func(context.Context) (T, error)) Outcome[T] {
	noteLateRead := func(path, leaf string) {
		c.learn(func(f *facts) { f.lateRead = job{Transcript: path, Leaf: leaf} })
	}
	out := within(app.OnLateRead(ctx, noteLateRead), deadline, work)
	var f facts
	c.learn(func(known *facts) { f = *known })
	if f.lateRead.Transcript != "" && f.app != nil {
		// Otherwise every call would begin the same read, and none would finish it.
		_ = c.startJob(f.app, f.lateRead)
	}
	// The record of what was reported is on a disk that may hang too.
	recorded := within(context.WithoutCancel(ctx), grace, func(ctx context.Context) (Outcome[T], error) {
		filtered := out
		filtered.IsNews, filtered.Warnings = c.recordReported(ctx, f, out.Failure)
		return filtered, nil
	})
	if recorded.Failure != nil {
		out.IsNews = out.Failure != nil
		return out
	}
	return recorded.Value
}

// within runs work with a time limit, and abandons it if it overruns that by the grace.
func within[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) Outcome[T] {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errOutOfTime)
	defer cancel()
	finished := make(chan Outcome[T], 1)
	go func() {
		var out Outcome[T]
		defer func() {
			if cause := recover(); cause != nil {
				out.Failure = problem.New("internal error: %v", cause).Hint("please report it; your todos are safe")
			}
			finished <- out
		}()
		out.Value, out.Failure = work(ctx)
	}()
	select {
	case out := <-finished:
		if errors.Is(out.Failure, context.DeadlineExceeded) {
			out.Failure = errOutOfTime
		}
		return out
	case <-time.After(limit + grace):
		return Outcome[T]{Failure: errOutOfTime}
	}
}

func absolute(dir string) string {
	dir, _ = filepath.Abs(dir)
	return project.Resolve(dir)
}

// workTreeOf returns the top of the work tree that holds dir, or "". It reads none of the
// project's settings, since those may be what is broken.
func workTreeOf(dir string) string { return project.WorkTreeOf(absolute(dir)) }
