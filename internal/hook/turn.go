package hook

import (
	"context"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// readWait is how long a call reads a transcript before it leaves that to the background.
const readWait = 1500 * time.Millisecond

// Turn is [engine.Engine.Turn] for a hook. It passes on the warnings, and notes
// which plan the call is about. While a long transcript is being read in the
// background, it gives an empty report, no session and no error.
func (c *Call) Turn(ctx context.Context, e *engine.Engine, req engine.TurnRequest) (*engine.Report, *transcript.Session, error) {
	if !c.readAhead(ctx, e, req) {
		c.idle()
		report := &engine.Report{Root: e.Root, Dir: e.Show(e.Dir), Provider: e.Gate.Name}
		if e.Gate.Provider != nil {
			report.Warnings = []provider.Warning{{
				File: req.Path, Message: "this transcript is long, so it is being read in the background",
				Hint: "if its list does not appear, run once: todosync mirror " + text.ShellWord(req.Path),
			}}
		}
		c.Warn(report)
		// By the time that it is read, the transcript will have caught up with the payload.
		req.Options.Pending, req.Options.PendingText = nil, ""
		return report, nil, c.start(e, job{Turn: req})
	}
	report, session, err := e.Turn(ctx, req)
	if session != nil && session.Plan != nil {
		c.learn(func(f *facts) { f.plan = session.Plan.Key })
	}
	if req.Options.Pending != nil && strings.Contains(problem.HintOf(err), "newer todosync") {
		err = shapeError{err}
	}
	c.Warn(report)
	return report, session, err
}

// Ready is for a call that reads a transcript by itself. It reports whether that
// will be quick; if not, it has the transcript read in the background.
func (c *Call) Ready(ctx context.Context, e *engine.Engine, path, leaf string) (bool, error) {
	req := engine.TurnRequest{Path: path, Options: transcript.Options{Leaf: leaf}, OnlyRead: true}
	if c.readAhead(ctx, e, req) {
		return true, nil
	}
	c.idle()
	return false, c.start(e, job{Turn: req})
}

// readAhead reads a long transcript before the guard is taken, and reports
// whether there was time to.
func (c *Call) readAhead(ctx context.Context, e *engine.Engine, req engine.TurnRequest) bool {
	if req.Path == "" {
		return true
	}
	if isRunning(ctx, job{Turn: req}.lockName(e)) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, c.readWait())
	defer cancel()
	return e.ReadAhead(ctx, req) == nil
}

func (c *Call) readWait() time.Duration {
	if wait, err := time.ParseDuration(c.Config.Getenv("TODOSYNC_HOOK_READ_WAIT")); err == nil {
		return min(wait, readWait)
	}
	return readWait
}
