package transcript

import (
	"slices"
)

const maxCompleted = 256

// A Completion is an agent's own call that completed a task.
type Completion struct {
	Task string `json:"task"`
	Call string `json:"call,omitempty"`
}

// NoteStatus records a call that sets a task's status. A call that does not complete the
// task cancels an earlier completion.
func (s *State) NoteStatus(c Completion, isCompleted bool) {
	s.Completions = slices.DeleteFunc(s.Completions, func(other Completion) bool { return other.Task == c.Task })
	s.SetCompleted(c.Task, isCompleted)
	if isCompleted {
		s.Completions = keepLast(append(s.Completions, c), maxCompleted)
	}
}

// SetCompleted records whether the session's own call has completed a task of a list that others share.
func (s *State) SetCompleted(id string, isCompleted bool) {
	s.Completed = slices.DeleteFunc(s.Completed, func(other string) bool { return other == id })
	if isCompleted {
		s.Completed = keepLast(append(s.Completed, id), maxCompleted)
	}
}
