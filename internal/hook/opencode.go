package hook

import (
	"cmp"
	"context"

	"github.com/todosync/todosync/internal/agent/opencode"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
)

// An OpenCodeReply is what OpenCode's plugin is given. If it has no Context, the plugin asks
// for a briefing at the next prompt; a Context with empty text prevents that.
type OpenCodeReply struct {
	Reply
	// Wanted asks for the same call again, with this many messages.
	Wanted int `json:"wanted,omitempty"`
}

// OpenCode answers an event of the plugin that todosync installs in OpenCode.
func (c *Call) OpenCode(ctx context.Context, opts install.Options) (reply OpenCodeReply, err error) {
	var in opencode.Payload
	if err := c.Payload(ctx, &in); err != nil {
		return reply, err
	}
	c.About(in.Session.ID, in.Event)
	ev, isKnown := openCodeEvent(in, opts)
	if !isKnown || in.Version != opencode.Protocol || in.Session.ID == "" {
		return reply, UnknownShape(problem.New("the payload is not version %d of what the OpenCode plugin sends", opencode.Protocol))
	}
	a, projectErr := c.App(ctx, "")
	if a == nil {
		return reply, projectErr
	}
	store := state.OpenUser(ctx)
	store.DryRun = c.Config.DryRun
	kept, err := opencode.Keep(ctx, store, in)
	if err != nil || kept.Wanted > 0 {
		c.idle()
		return OpenCodeReply{Wanted: kept.Wanted}, err
	}
	ev.Session.Path = kept.Path
	// An undo may have taken the newest briefing out of the model's context.
	if in.Event == opencode.EventPrompt && (kept.IsAfresh || !in.IsInformed) {
		ev.Session.Briefing = app.BriefAlways
	}
	session, err := c.readTurn(ctx, a, &ev)
	switch {
	case session == nil:
		return reply, cmp.Or(projectErr, err)
	case projectErr != nil:
		return reply, cmp.Or(a.Delay(ctx, ev), projectErr)
	}
	session.JustApproved = in.IsApproval()
	snapshot, err := a.Handle(ctx, ev)
	c.Warn(snapshot)
	needsBriefing := kept.IsAfresh && in.Event != opencode.EventPrompt
	if snapshot.ForAgent != "" || err == nil && !needsBriefing {
		reply.Context = modelContext{in.Event, snapshot.ForAgent}
	}
	return reply, err
}

func openCodeEvent(in opencode.Payload, opts install.Options) (ev app.Event, isKnown bool) {
	session := &app.SessionEvent{
		Options: transcript.Options{SessionID: in.Session.ID}, IsSubagent: in.Session.ParentID != "",
		CanTell: in.Event != opencode.EventIdle, SaveApproved: true, CarryFork: true,
	}
	ev = app.Event{Unattended: true, NoTick: opts.NoTick, Session: session}
	switch in.Event {
	case opencode.EventPrompt:
		session.Moment, session.Prompt = app.AtPrompt, in.Words()
	case opencode.EventTool, opencode.EventCompacted:
		session.Moment = app.AtTool
	case opencode.EventIdle:
		session.Moment, ev.Plans = app.AtTurnEnd, app.PlansInUseOrDefault
		if !in.HadPrompt {
			session.Moment = app.AtStart // what has ended is a compaction or the user's shell command, and no turn
		}
	}
	return ev, session.Moment != ""
}
