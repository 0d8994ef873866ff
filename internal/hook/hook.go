// Package hook is what runs when git or an agent calls todosync.
//
// Every call goes through [Run], which returns within a few seconds whatever
// happens, and says of each failure and warning whether it is news.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

const (
	guardWait = 2 * time.Second
	// deadline stops the work between two todos. Work that is stuck in a system
	// call does not notice, and is abandoned after a further grace.
	deadline = 4 * time.Second
	grace    = 500 * time.Millisecond

	payloadWait = 2 * time.Second
	maxPayload  = 64 << 20
)

var errOutOfTime = problem.New("stopped after %v, so as not to keep the caller waiting", deadline).
	Hint(`the next call carries on; "todosync mirror" has no time limit`)

// A Call is one call of a hook.
type Call struct {
	Kind   string
	Config engine.Config
	Stdin  io.Reader

	mu    sync.Mutex // abandoned work may still be writing facts
	facts facts
}

// facts is what a call has learned, which decides whether its failure is news.
type facts struct {
	engine                    *engine.Engine
	cwd, session, event, plan string
	idle                      bool
	warnings                  []provider.Warning
	// reading is a long transcript that there was no time to read.
	reading engine.TurnRequest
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

// idle says that the call had nothing to do, so it is no success that starts afresh.
func (c *Call) idle() { c.learn(func(f *facts) { f.idle = true }) }

// Warn passes on a report's warnings. The report may be nil.
func (c *Call) Warn(report *engine.Report) {
	if report != nil {
		warnings := slices.DeleteFunc(slices.Clone(report.Warnings), c.isAboutAbsentPlannotator)
		c.learn(func(f *facts) { f.warnings = append(f.warnings, warnings...) })
	}
}

// isAboutAbsentPlannotator spots the warning that plannotator would number a plan
// differently. A plan that it executes gets its numbers and no such warning, unless
// --numbering overrules that, and it runs only in pi.
func (c *Call) isAboutAbsentPlannotator(w provider.Warning) bool {
	overruled := c.Kind == "pi" && c.Config.Numbering != ""
	return !overruled && strings.HasPrefix(w.Message, "plannotator ") && strings.Contains(w.Message, "its step numbers differ")
}

// Engine finds the project around cwd, which -C overrides and which may be empty.
func (c *Call) Engine(ctx context.Context, cwd string) (*engine.Engine, error) {
	config := c.Config
	if config.GuardWait, config.Progress = guardWait, nil; config.Cwd == "" {
		config.Cwd = cwd
	}
	e, err := engine.New(ctx, config)
	c.learn(func(f *facts) { f.engine, f.cwd = e, config.Cwd })
	return e, err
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
	out := within(engine.OnLateRead(ctx, func(path, leaf string) {
		c.learn(func(f *facts) { f.reading.Path, f.reading.Options.Leaf = path, leaf })
	}), deadline, work)
	var f facts
	c.learn(func(known *facts) { f = *known })
	if f.reading.Path != "" && f.engine != nil {
		// Otherwise every call would begin the same read, and none would finish it.
		f.reading.OnlyRead = true
		_ = c.start(f.engine, job{Turn: f.reading})
	}
	news := within(context.WithoutCancel(ctx), grace, func(ctx context.Context) (Outcome[T], error) {
		told := out
		told.IsNews, told.Warnings = c.sift(ctx, f, out.Failure)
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

// Payload reads one JSON value from standard input. It does not wait for the
// end of the input, which some callers never close.
func (c *Call) Payload(ctx context.Context, into any) error {
	finished := make(chan error, 1)
	var raw []byte
	go func() {
		var err error
		raw, err = readValue(c.Stdin)
		finished <- err
	}()
	select {
	case err := <-finished:
		if errors.Is(err, disk.ErrTooLarge) {
			return problem.New("the hook's payload is too large: %w of %d MiB", err, maxPayload>>20).Hint("the next call carries on")
		}
		if err == nil {
			err = decode(raw, into)
		}
		if err != nil {
			return UnknownShape(fmt.Errorf("cannot read the hook's payload: %w", err))
		}
		return nil
	case <-time.After(payloadWait):
		return problem.New("no payload came on standard input").Hint(`this command is for %s to call; see "todosync hook install --help"`, c.Kind)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

type shapeError struct{ error }

func (e shapeError) Unwrap() error { return e.error }

// UnknownShape marks a payload that this version cannot read. Only a success of
// the same event makes that failure news again.
func UnknownShape(err error) error {
	return shapeError{problem.New("%w", err).Hint("nothing was changed; check for a newer todosync")}
}
