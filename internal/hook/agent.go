package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// An agentPayload holds the fields that Claude Code, Codex and Gemini CLI send.
type agentPayload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Subagent   string `json:"agent_id"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`

	Continued   bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Reply       string `json:"prompt_response"`

	// Codex's notify setting sends these instead.
	Type         string `json:"type"`
	Thread       string `json:"thread-id"`
	LastOfNotify string `json:"last-assistant-message"`
}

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
	client := agentNamed(c.Kind)
	in, err := c.agentPayload(ctx, client, args)
	if err != nil {
		return Reply{}, err
	}
	req := engine.TurnRequest{
		Path: c.expandHome(in.Transcript), Options: transcript.Options{SessionID: in.Session}, NoTick: opts.NoTick, KeepApproved: true,
	}
	atEnd := in.Event == client.settings.AfterTurn
	switch {
	case in.Subagent != "", !atEnd && in.Event != client.settings.AfterTool:
		c.idle()
		return Reply{}, nil
	case atEnd:
		req.Markers, req.Plans, req.Options.PendingText = true, true, cmp.Or(in.LastMessage, in.Reply, in.LastOfNotify)
	case slices.Contains(client.settings.Tools, in.Tool):
		req.Options.Pending = &transcript.Call{Format: client.format, ID: in.CallID, Tool: in.Tool, Input: in.Input, Response: in.Response}
	default:
		if c.idle(); !opts.Nudge {
			return Reply{}, nil
		}
		req.OnlyRead = true
	}

	e, err := c.Engine(ctx, projectDir(c.Config.Getenv(client.projectVariable), in.Cwd))
	if err != nil {
		return Reply{}, err
	}
	if req.Options.Pending != nil && e.Gate.Provider == nil && !opts.Nudge {
		c.idle()
		return Reply{}, nil
	}
	report, session, err := c.Turn(ctx, e, req)
	var reply Reply
	told := stepsOfApproved(report)
	if opts.Nudge && session != nil && atEnd {
		if reply.Reason = check(session, in); reply.Reason != "" {
			reply.Decision = "block"
		}
	} else if opts.Nudge && session != nil && told == "" {
		told = reminder(e, session, in)
	}
	// At the end of a turn, context would keep the agent running.
	if told != "" && !atEnd {
		reply.Context = modelContext{in.Event, told}
	}
	return reply, err
}

func (c *Call) agentPayload(ctx context.Context, client agent, args []string) (in agentPayload, err error) {
	if len(args) > 0 {
		c.Stdin = strings.NewReader(args[len(args)-1])
	}
	if err := c.Payload(ctx, &in); err != nil {
		return in, err
	}
	if in.Type == "agent-turn-complete" {
		in.Event, in.Session = client.settings.AfterTurn, in.Thread
	}
	c.About(in.Session, in.Event)
	c.learn(func(f *facts) {
		f.cwd = cmp.Or(c.Config.Cwd, projectDir(c.Config.Getenv(client.projectVariable), in.Cwd))
	})
	switch {
	case in.Event == "":
		err = errors.New("the hook's payload names no event")
	case slices.Contains(otherEvents(), in.Event):
	case in.Event != client.settings.AfterTool && in.Event != client.settings.AfterTurn:
		err = fmt.Errorf("the hook's payload names the unknown event %.60q", in.Event)
	case in.Event == client.settings.AfterTool && in.Tool == "":
		err = errors.New("the hook's payload names no tool")
	case in.Session == "" && in.Transcript == "":
		err = errors.New("the hook's payload has neither a transcript nor a session id")
	}
	if err != nil {
		return in, UnknownShape(err)
	}
	return in, nil
}

func (c *Call) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// projectDir chooses between where a session began and where its shell is now.
// The agent's "cd" must not send its markers to another project's plan, but a
// linked worktree that it has entered has a plan and todos of its own.
func projectDir(began, now string) string {
	if began == "" || !disk.IsDir(began) {
		return now
	}
	if top := workTreeOf(now); now != "" && top != "" && top != workTreeOf(began) {
		if link, _ := (disk.Files{}).Read(filepath.Join(top, ".git"), 1<<16); strings.Contains(string(link), "/worktrees/") {
			return now
		}
	}
	return began
}
