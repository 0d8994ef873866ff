package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A Reply is the one JSON object that an agent is given. It is usually empty.
type Reply struct {
	// Decision "block" keeps the agent going, with Reason as its next input.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Notice is for the user alone.
	Notice  string       `json:"systemMessage,omitempty"`
	Context modelContext `json:"hookSpecificOutput,omitzero"`
}

type modelContext struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}

// Agent answers an event of Claude Code, Codex or Gemini CLI. The payload is
// the last of args, as Codex's notify passes it, or else on standard input.
func (c *Call) Agent(ctx context.Context, args []string, opts install.Options) (Reply, error) {
	client, _ := agent.Named(c.Kind)
	in, err := c.agentPayload(ctx, client, args)
	if err != nil {
		return Reply{}, err
	}
	ev, isOtherTool := eventOf(client, in, opts)
	if ev == nil || isOtherTool && !opts.Nudge || c.isSparePluginCall(ctx) {
		c.idle()
		return Reply{}, nil
	}
	a, home, projectErr := c.projects(ctx, claude.Began(c.Config.Getenv(client.ProjectVariable)), in, ev.Session)
	if a == nil {
		return Reply{}, projectErr
	}
	isTool := ev.Session.Moment == app.AtTool
	if projectErr == nil && isTool && !opts.Nudge && !carriesBriefing(client, in) && !c.usesLists(a, in, ev.Session) {
		c.idle()
		return Reply{}, nil
	}
	path := in.Transcript
	if ev.Session.IsSubagent {
		path = in.SubagentTranscript
	}
	if path != "" {
		ev.Session.Path = a.Abs(expandHome(path))
	}
	session, err := c.readTurn(ctx, a, ev)
	switch {
	case session == nil:
		return Reply{}, cmp.Or(projectErr, err)
	case ev.Session.IsSubagent && !session.IsSubagent:
		// Without a transcript of its own, the message may be a compaction's summary.
		c.idle()
		return Reply{}, nil
	case projectErr != nil:
		return Reply{}, cmp.Or(a.Delay(ctx, *ev), projectErr)
	}

	fitToSession(ev.Session)
	var reply Reply
	forAgent := ""
	if isOtherTool {
		c.idle()
	} else {
		forAgent, err = c.handle(ctx, a, home, *ev)
	}
	mayBeSubagents := in.Subagent != "" || ev.Session.IsSubagent || isTool && session.AwaitsSubagent
	if opts.Nudge && forAgent == "" && !mayBeSubagents {
		reply = nudge(ctx, cmp.Or(home, a), *ev.Session, in)
	}
	if forAgent != "" {
		reply.Context = modelContext{in.Event, forAgent}
	}
	return reply, err
}

func (c *Call) isSparePluginCall(ctx context.Context) bool {
	return c.Kind == claude.Name && claude.IsSparePluginCall(ctx, c.Config.Getenv)
}

// usesLists reports whether anything would be done with the list that a tool's call changed.
// If nothing would, the hook need not read the transcript.
func (c *Call) usesLists(a *app.App, in agentPayload, ev *app.SessionEvent) bool {
	inNamedList := claude.WritesStore(in.Tool) && c.Config.Getenv(claude.ListVariable) != ""
	return a.Providers.AnyIsOn() || inNamedList || ev.ListIsAtHome || a.Settings.FollowTasks
}

// readTurn fills in the event's session. It returns nil while a long transcript is read in the background.
func (c *Call) readTurn(ctx context.Context, a *app.App, ev *app.Event) (*transcript.Session, error) {
	session, err := c.ReadSession(ctx, a, ev.Session.Path, ev.Session.Options, eventForJob(*ev))
	switch {
	case errors.Is(err, transcript.ErrUnknownShape):
		err = shapeError{err}
	case err == nil && session == nil && a.Providers.Pi != nil:
		c.Warn(&view.Snapshot{Warnings: []provider.Warning{{
			File: ev.Session.Path, Message: "this transcript is long, so it is being read in the background",
			Hint: "if its list does not appear, run once: todosync mirror " + text.ShellWord(ev.Session.Path),
		}}})
	case session != nil && session.Plan != nil:
		c.learn(func(f *facts) { f.plan = session.Plan.Key })
	}
	ev.Session.Read = session
	return session, err
}

// eventForJob returns the event that a background job handles after its read, or nil for a
// tool's call that changed no list or plan. It leaves out the payload's call and text,
// because the transcript will hold them by then.
func eventForJob(ev app.Event) *app.Event {
	s := ev.Session
	if s.Moment == app.AtTool && s.Options.Pending == nil {
		return nil
	}
	ev.Session = &app.SessionEvent{
		Path: s.Path, Options: transcript.Options{SessionID: s.Options.SessionID},
		Moment: s.Moment, IsSubagent: s.IsSubagent, SaveApproved: s.SaveApproved, CarryFork: s.CarryFork,
	}
	return &ev
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
