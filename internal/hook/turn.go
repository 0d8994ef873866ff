package hook

import (
	"context"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/transcript"
)

// Turn is [engine.Engine.Turn] for a hook. It passes on the warnings, and notes
// which plan the call is about. While a long transcript is being read in the
// background, it gives an empty report, no session and no error.
func (c *Call) Turn(ctx context.Context, e *engine.Engine, req engine.TurnRequest) (*engine.Report, *transcript.Session, error) {
	report, session, err := e.Turn(ctx, req)
	if session != nil && session.Plan != nil {
		c.learn(func(f *facts) { f.plan = session.Plan.Key })
	}
	c.Warn(report)
	return report, session, err
}
