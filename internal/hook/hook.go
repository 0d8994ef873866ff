// Package hook is what runs when git or an agent calls todosync.
//
// Every call goes through [Run], which returns within a few seconds whatever
// happens, and says of each failure and warning whether it is news.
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

// facts is what a call has learned, which decides whether its failure is news.
type facts struct {
	app                       *app.App
	cwd, session, event, plan string
	idle                      bool
	warnings                  []provider.Warning
	// reading is a long transcript that there was no time to read.
	reading job
}

func (c *Call) learn(change func(*facts)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.facts)
}

// About names the session and the event, which have failures of their own.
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
	// A plan that plannotator executes gets its numbers, so a warning that they differ
	// matters only in pi, and only if --numbering overrules that.
	isOverruled := c.Kind == "pi" && c.Config.Numbering != ""
	warnings := slices.DeleteFunc(slices.Clone(snapshot.Warnings), func(w provider.Warning) bool { return w.Topic == plan.TopicNumbering && !isOverruled })
	c.learn(func(f *facts) { f.warnings = append(f.warnings, warnings...) })
}

// App finds the project around cwd, which -C overrides and which may be empty.
func (c *Call) App(ctx context.Context, cwd string) (*app.App, error) {
	config := c.Config
	config.GuardWait, config.Progress, config.Cwd = guardWait, nil, cmp.Or(config.Cwd, cwd)
	a, err := app.New(ctx, config)
	c.learn(func(f *facts) { f.app, f.cwd = a, config.Cwd })
	return a, err
}

// An Outcome is how a call ended.
type Outcome[T any] struct {
	Value T
	// Failure is why the call failed. Tell the user only if IsNews.
	Failure error
	IsNews  bool
	// Warnings are those that the user has not been given before.
	Warnings []provider.Warning
}

// Run does a call's work, and survives its panic and its hanging.
func Run[T any](ctx context.Context, c *Call, work func(context.Context) (T, error)) Outcome[T] {
	out := within(app.OnLateRead(ctx, func(path, leaf string) {
		c.learn(func(f *facts) { f.reading = job{Transcript: path, Leaf: leaf} })
	}), deadline, work)
	var f facts
	c.learn(func(known *facts) { f = *known })
	if f.reading.Transcript != "" && f.app != nil {
		// Otherwise every call would begin the same read, and none would finish it.
		_ = c.start(f.app, f.reading)
	}
	news := within(context.WithoutCancel(ctx), grace, func(ctx context.Context) (Outcome[T], error) {
		told := out
		told.IsNews, told.Warnings = c.keepNews(ctx, f, out.Failure)
		return told, nil
	})
	if news.Failure != nil {
		out.IsNews = out.Failure != nil
		return out
	}
	return news.Value
}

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

// workTreeOf does without the project's settings, which may be what is broken.
func workTreeOf(dir string) string { return project.WorkTreeOf(absolute(dir)) }
