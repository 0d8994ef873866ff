package transcript

import (
	"encoding/json"
	"slices"
)

// maxAhead is how many calls a transcript may lag by.
const maxAhead = 256

// ahead holds the calls that hooks have reported and the transcript lacks. Only
// those are kept that a later payload does not repeat: a task's change, and an approval.
type ahead struct {
	Version int
	// After is the id of the last call that the transcript held.
	After string
	Calls []Call
}

const aheadVersion = 1

func decodeAhead(data []byte) (a ahead) {
	if json.Unmarshal(data, &a) != nil || a.Version != aheadVersion {
		return ahead{Version: aheadVersion}
	}
	return a
}

// replayAhead replays the earlier calls that the transcript still lacks, then
// pending, which may be nil. It returns them for the next read.
func (s *state) replayAhead(f format, a ahead, pending *Call) ([]byte, error) {
	last := ""
	if n := len(s.Calls.Finished); n > 0 {
		last = s.Calls.Finished[n-1]
	}
	// A call that no hook reported may have overtaken them all.
	if last != a.After && !slices.ContainsFunc(a.Calls, func(c Call) bool { return c.ID == last }) {
		a.Calls = nil
	}
	a.After, a.Calls = last, slices.DeleteFunc(a.Calls, func(c Call) bool {
		return s.Calls.finished(c.ID) || pending != nil && pending.ID == c.ID
	})
	for _, c := range a.Calls {
		_ = s.replayPending(f, &c) // its own hook has reported any failure
	}
	if pending != nil {
		if err := s.replayPending(f, pending); err != nil {
			return nil, err
		}
		if pending.ID != "" && !s.Calls.finished(pending.ID) && (isTaskTool(pending.Tool) || pending.Tool == exitPlanMode) {
			a.Calls = keepLast(append(a.Calls, *pending), maxAhead)
		}
	}
	if len(a.Calls) == 0 {
		return nil, nil
	}
	return json.Marshal(a)
}
