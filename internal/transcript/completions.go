package transcript

import (
	"slices"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

const maxCompleted = 256

// ItemsOf returns tasks that have ids of their own as a session's items would be.
func ItemsOf(tasks []Task) []provider.Item {
	for i := range tasks {
		tasks[i].Subject = text.Trim(tasks[i].Subject)
	}
	return number(tasks, true)
}

// A Completion is an agent's own call that completed a task.
type Completion struct {
	Task string `json:"task"`
	Call string `json:"call,omitempty"`
}

// NoteStatus records a call that sets a task's status, if it completes the task.
func (s *State) NoteStatus(c Completion, isCompleted bool) {
	s.Completions = slices.DeleteFunc(s.Completions, func(other Completion) bool { return other.Task == c.Task })
	if s.SetCompleted(c.Task, isCompleted); isCompleted {
		s.Completions = append(s.Completions[max(0, len(s.Completions)-maxCompleted+1):], c)
	}
}

// SetCompleted records whether the session's own call has completed a task of a list that others share.
func (s *State) SetCompleted(id string, isCompleted bool) {
	s.Completed = slices.DeleteFunc(s.Completed, func(other string) bool { return other == id })
	if isCompleted {
		s.Completed = append(s.Completed[max(0, len(s.Completed)-maxCompleted+1):], id)
	}
}
