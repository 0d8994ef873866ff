package reconcile

import (
	"strings"

	"github.com/todosync/todosync/provider"
)

// The statuses that a mirror gives. A provider translates its own into these, and passes on any other.
const (
	StatusOpen    = "open"
	StatusActive  = "in_progress"
	StatusDone    = "done"
	StatusDropped = "closed"
)

// StatusOf returns the status of a todo that agrees with its item.
func StatusOf(state provider.State) string {
	switch state {
	case provider.Done:
		return StatusDone
	case provider.Active:
		return StatusActive
	}
	return StatusOpen
}

// IsClosed reports whether a status ends the work on a todo.
func IsClosed(status string) bool {
	status = strings.ToLower(status)
	return status == StatusDone || status == StatusDropped
}

// A Todo is a provider's record of an item, as it was read.
type Todo struct {
	ID       string
	Status   string
	Assignee string
	Record   *Record
	// IsGuessed is set if the todo has lost its record, or another mirror made it.
	// Record then has only what its title shows, and no state unless it looks dropped.
	IsGuessed bool
	// IsAdopted is set if another mirror, such as plannotator's, made the todo.
	IsAdopted bool
	// IsMisnamed is set if the provider's own tools cannot address the todo.
	IsMisnamed bool
	// Created is compared as a string, to find the newest dropped todo of a text.
	Created string
	File    File
}

// A File is the provider's own form of a todo.
type File interface {
	// Notes returns the text that people and agents have added.
	Notes() string
}

// IsDropped reports whether the todo's item had left its source.
func (t *Todo) IsDropped() bool { return t.Record.State == provider.Dropped }
