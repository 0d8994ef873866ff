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

// SetCompleted records whether the session's own call has completed a task of a list that others share.
func (s *State) SetCompleted(id string, isCompleted bool) {
	s.Completed = slices.DeleteFunc(s.Completed, func(other string) bool { return other == id })
	if isCompleted {
		s.Completed = append(s.Completed[max(0, len(s.Completed)-maxCompleted+1):], id)
	}
}
