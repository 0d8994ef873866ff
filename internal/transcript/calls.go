package transcript

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

// recentCalls is how many calls are remembered. A result, or a hook, is never
// that many list calls late.
const recentCalls = 64

// calls pairs the calls of list tools with their results, which come later.
type calls struct {
	Open     []call   `json:",omitempty"`
	Finished []string `json:",omitempty"` // ids
	ListFrom int64    `json:",omitzero"`  // where the call that set the list starts
}

type call struct {
	ID, Tool string
	Input    string // JSON
	Start    int64
}

func (c call) input() gjson.Result { return gjson.Parse(c.Input) }

func (c *calls) open(opened call) {
	if opened.ID != "" && c.finished(opened.ID) {
		return
	}
	c.take(opened.ID)
	c.Open = keepLast(append(c.Open, opened), recentCalls)
}

// take removes and returns the open call with an id.
func (c *calls) take(id string) (call, bool) {
	i := slices.IndexFunc(c.Open, func(open call) bool { return open.ID == id })
	if i < 0 {
		return call{}, false
	}
	taken := c.Open[i]
	c.Open = slices.Delete(c.Open, i, i+1)
	return taken, true
}

func (c *calls) finish(id string) {
	if id != "" {
		c.Finished = keepLast(append(c.Finished, id), recentCalls)
	}
}

func (c *calls) finished(id string) bool { return slices.Contains(c.Finished, id) }

func keepLast[T any](values []T, n int) []T {
	return slices.Delete(values, 0, max(0, len(values)-n))
}

// setList replaces the list, unless a later call has.
func (s *state) setList(c call, list snapshot) {
	if c.Start >= s.Calls.ListFrom {
		s.List, s.Calls.ListFrom = list, c.Start
	}
}

// replayPending replays a hook's call, unless the transcript holds its result.
func (s *state) replayPending(f format, pending *Call) error {
	if pending.Format != s.Format {
		return problem.New("the hook's call is from %s, but the transcript is from %s", pending.Format, s.Format).
			Hint("install the hook that is meant for this agent")
	}
	if s.Calls.finished(pending.ID) {
		return nil
	}
	c := call{ID: pending.ID, Tool: pending.Tool, Input: string(pending.Input), Start: s.Offset}
	if _, recorded := s.Calls.take(c.ID); !recorded {
		s.Run.call("pending", c.Tool)
	}
	if f.pending == nil || !f.pending(s, c, gjson.ParseBytes(pending.Response)) {
		return problem.New("the %q call from %s is of an unknown shape", c.Tool, s.Format).Hint("check for a newer todosync")
	}
	return nil
}
