package transcript

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

// recentCalls is how many calls of list tools are remembered. No result and no hook comes
// so late that this many newer calls precede it.
const recentCalls = 64

// Calls pairs the calls of list tools with their results, which come later.
type Calls struct {
	Open     []ToolCall `json:",omitempty"`
	Finished []string   `json:",omitempty"` // ids
	ListFrom int64      `json:",omitzero"`  // where the call that set the list starts
}

// A ToolCall is a call as a transcript records it.
type ToolCall struct {
	ID, Tool string
	Input    string // JSON
	Start    int64
}

// Arguments returns the parsed input.
func (c ToolCall) Arguments() gjson.Result { return gjson.Parse(c.Input) }

// Begin records a call that has no result yet.
func (c *Calls) Begin(opened ToolCall) {
	if opened.ID != "" && c.IsFinished(opened.ID) {
		return
	}
	c.Take(opened.ID)
	c.Open = keepLast(append(c.Open, opened), recentCalls)
}

// Take removes and returns the open call with an id.
func (c *Calls) Take(id string) (ToolCall, bool) {
	i := slices.IndexFunc(c.Open, func(open ToolCall) bool { return open.ID == id })
	if i < 0 {
		return ToolCall{}, false
	}
	taken := c.Open[i]
	c.Open = slices.Delete(c.Open, i, i+1)
	return taken, true
}

// Finish records that a call has its result.
func (c *Calls) Finish(id string) {
	if id != "" {
		c.Finished = keepLast(append(c.Finished, id), recentCalls)
	}
}

// IsFinished reports whether a recent call has its result.
func (c *Calls) IsFinished(id string) bool { return slices.Contains(c.Finished, id) }

func keepLast[T any](values []T, n int) []T {
	return slices.Delete(values, 0, max(0, len(values)-n))
}

// SetList replaces the list, unless a later call has.
func (s *State) SetList(c ToolCall, list RawList) {
	if c.Start >= s.Calls.ListFrom {
		s.List, s.Calls.ListFrom = list, c.Start
	}
}

// replayPending replays a hook's call, unless the transcript holds its result.
func (s *State) replayPending(pending *Call) error {
	if pending.Format != s.Format {
		return problem.New("the hook's call is from %s, but the transcript is from %s", pending.Format, s.Format).
			Hint("install the hook that is meant for this agent")
	}
	if s.Calls.IsFinished(pending.ID) {
		return nil
	}
	c := ToolCall{ID: pending.ID, Tool: pending.Tool, Input: string(pending.Input), Start: s.Offset}
	if _, recorded := s.Calls.Take(c.ID); !recorded {
		s.Run.Call("pending", c.Tool)
	}
	if reader, ok := s.Reader.(CallReader); !ok || !reader.ReadCall(s, c, gjson.ParseBytes(pending.Response)) {
		return problem.New("the %q call from %s is %w", c.Tool, s.Format, ErrUnknownShape).Hint("check for a newer todosync")
	}
	return nil
}
