package transcript

import (
	"encoding/json"
	"slices"
)

// maxAhead is how many calls a transcript may lag by, and how many texts of a
// session without a transcript are remembered.
const maxAhead = 256

// ahead holds the calls that hooks have reported and the transcript does not hold yet. It keeps
// only those that a later payload does not repeat: a change to one task, and an approval.
type ahead struct {
	Version int
	// After is the id of the last call that the transcript held.
	After string
	Calls []Call
	// Texts are the newest messages with markers, for a session that has no transcript.
	Texts []firstSaid `json:",omitempty"`
}

// firstSaid holds the digests of a text and of the first turn that ended with it.
type firstSaid struct{ Text, Turn string }

const aheadVersion = 1

func decodeAhead(data []byte) (a ahead) {
	if json.Unmarshal(data, &a) != nil || a.Version != aheadVersion {
		return ahead{Version: aheadVersion}
	}
	return a
}

// encode returns nil if there is nothing to remember.
func (a *ahead) encode() ([]byte, error) {
	if len(a.Calls)+len(a.Texts) == 0 {
		return nil, nil
	}
	return json.Marshal(a)
}

// nameText names a message of which only the text and the turn are known. The
// text alone is its name, unless an earlier turn ended with the same text.
func (a *ahead) nameText(text, turnID string) string {
	said := firstSaid{Digest(text), Digest(turnID)}
	i := slices.IndexFunc(a.Texts, func(earlier firstSaid) bool { return earlier.Text == said.Text })
	switch {
	case turnID == "":
	case i < 0:
		a.Texts = keepLast(append(a.Texts, said), maxAhead)
	case a.Texts[i] != said:
		return Digest(text, turnID)
	}
	return said.Text
}

// replay replays the earlier calls that the transcript still lacks, then
// pending, which may be nil. It keeps them for the next read.
func (a *ahead) replay(s *State, f Format, pending *Call) error {
	last := ""
	if n := len(s.Calls.Finished); n > 0 {
		last = s.Calls.Finished[n-1]
	}
	// If the transcript has gone on to a call that is not among the kept ones, that call may be
	// newer than all of them, and replaying them would undo it.
	if last != a.After && !slices.ContainsFunc(a.Calls, func(c Call) bool { return c.ID == last }) {
		a.Calls = nil
	}
	a.After = last
	a.Calls = slices.DeleteFunc(a.Calls, func(c Call) bool {
		return s.Calls.IsFinished(c.ID) || pending != nil && pending.ID == c.ID
	})
	for _, c := range a.Calls {
		_ = s.replayPending(&c) // its own hook has reported any failure
	}
	if pending != nil {
		if err := s.replayPending(pending); err != nil {
			return err
		}
		if pending.ID != "" && !s.Calls.IsFinished(pending.ID) && f.IsIncremental != nil && f.IsIncremental(pending.Tool) {
			a.Calls = keepLast(append(a.Calls, *pending), maxAhead)
		}
	}
	return nil
}
