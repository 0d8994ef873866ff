package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// An agentPayload holds the fields that Claude Code, Codex and Gemini CLI send.
type agentPayload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`

	Subagent           string  `json:"agent_id"`
	SubagentType       *string `json:"agent_type"`
	SubagentTranscript string  `json:"agent_transcript_path"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	Continued   bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Reply       string `json:"prompt_response"`
	// Background is nil unless a Claude Code that has background tasks ends a turn.
	Background []struct{ Status string } `json:"background_tasks"`

	// Codex's notify setting sends these instead.
	Type              string   `json:"type"`
	Thread            string   `json:"thread-id"`
	NotifyLastMessage string   `json:"last-assistant-message"`
	NotifyTurn        string   `json:"turn-id"`
	NotifyPrompts     []string `json:"input-messages"`
}

// otherEvents lists the events that are valid for any agent, even one for which todosync
// does not install them: a user may add such a hook by hand.
func otherEvents() []string {
	return []string{
		"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "PermissionRequest", "Notification",
		"SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted", "PreCompact", "PostCompact", "PostToolBatch", "BeforeTool", "BeforeAgent",
	}
}

func (c *Call) agentPayload(ctx context.Context, client agent.Agent, args []string) (in agentPayload, err error) {
	if len(args) > 0 {
		c.Stdin = strings.NewReader(args[len(args)-1])
	}
	if err := c.Payload(ctx, &in); err != nil {
		return in, err
	}
	if in.Type == "agent-turn-complete" {
		in.Event, in.Session = client.Hooks.AfterTurn, in.Thread
	}
	c.About(in.Session, in.Event)
	c.learn(func(f *facts) {
		f.cwd = cmp.Or(c.Config.Cwd, projectDir(c.Config.Getenv(client.ProjectVariable), in.Cwd))
	})
	switch {
	case in.Event == "":
		err = errors.New("the hook's payload names no event")
	case slices.Contains(otherEvents(), in.Event):
	case in.Event != client.Hooks.AfterTool && in.Event != client.Hooks.AfterTurn:
		err = fmt.Errorf("the hook's payload names the unknown event %.60q", in.Event)
	case in.Event == client.Hooks.AfterTool && in.Tool == "":
		err = errors.New("the hook's payload names no tool")
	case in.Session == "" && in.Transcript == "":
		err = errors.New("the hook's payload has neither a transcript nor a session id")
	}
	if err != nil {
		return in, UnknownShape(err)
	}
	return in, nil
}

// eventOf returns nil for an event that needs nothing done. isOtherTool is set
// for a call of a tool that keeps neither a list nor a plan.
func eventOf(client agent.Agent, in agentPayload, opts install.Options) (ev *app.Event, isOtherTool bool) {
	session := &app.SessionEvent{Options: transcript.Options{SessionID: in.Session}, SaveApproved: true, CanTell: true, CarryFork: true}
	ev = &app.Event{Unattended: true, NoTick: opts.NoTick, Session: session}
	switch {
	case in.Event == client.Hooks.AfterSubagent:
		// Claude Code also sends this event for its own requests, such as compaction, with an empty type.
		if in.SubagentTranscript == "" || in.SubagentType != nil && *in.SubagentType == "" {
			return nil, false
		}
		session.Moment, session.IsSubagent = app.AtTurnEnd, true
		session.CanTell, session.SaveApproved = false, false
		session.Options.PendingText = in.LastMessage
	case in.Subagent != "" && in.Event == client.Hooks.AfterTool && claude.WritesStore(in.Tool):
		session.Moment, session.CanTell = app.AtTool, false // a sub-agent changes its parent's list
		session.Completions = claude.CompletionsIn(transcript.Call{ID: in.CallID, Tool: in.Tool, Input: in.Input, Response: in.Response})
	case in.Subagent != "":
		return nil, false
	case in.Event == client.Hooks.AfterTurn:
		session.Moment, ev.Plans = app.AtTurnEnd, app.PlansInUseOrDefault
		session.CanTell = false // text for the model would keep the agent running
		session.Options.PendingText = cmp.Or(in.LastMessage, in.Reply, in.NotifyLastMessage)
		session.Options.TurnID = in.NotifyTurn
		session.EarlierPrompts = strings.Join(in.NotifyPrompts, "\n")
	case in.Event == client.Hooks.BeforeTurn:
		prompt, isPrompt := userWords(client, in.Prompt)
		if !isPrompt {
			return nil, false
		}
		session.Moment, session.Prompt = app.AtPrompt, prompt
		session.Options.PendingPrompt = in.Prompt
	case in.Event == client.Hooks.AtStart:
		session.Moment, session.StartCause = app.AtStart, in.Source
	case in.Event == client.Hooks.AtEnd:
		session.Moment, session.CanTell = app.AtPrompt, false // like a prompt, it shows that the last turn is over
	case in.Event != client.Hooks.AfterTool:
		return nil, false
	case carriesBriefing(client, in):
		session.Moment = app.AtTool
	case slices.Contains(client.Hooks.Tools, in.Tool):
		session.Moment = app.AtTool
		session.Options.Pending = &transcript.Call{Format: client.Name, ID: in.CallID, Tool: in.Tool, Input: in.Input, Response: in.Response}
	default:
		session.Moment, isOtherTool = app.AtTool, true
	}
	return ev, isOtherTool
}

// userWords reads a payload's prompt as the agent's transcript would be read.
func userWords(client agent.Agent, sent string) (prompt string, isPrompt bool) {
	for _, f := range client.Formats {
		if f.UserWords != nil {
			return f.UserWords(sent)
		}
	}
	return sent, true
}
