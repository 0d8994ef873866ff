package view

import (
	"time"

	"github.com/todosync/todosync/internal/journal"
)

// An Entry is one line of "todosync log".
type Entry struct {
	ID     string         `json:"id"`
	Time   time.Time      `json:"time"`
	Action journal.Action `json:"action"`
	Plan   string         `json:"plan"`
	Step   int            `json:"step"`
	// Address is set for a sub-step. Step is then the number of the step above it, and Text is the sub-step's.
	Address string         `json:"address,omitempty"`
	Text    string         `json:"text"`
	By      journal.Writer `json:"by"`
	Reason  string         `json:"reason"`
	Marker  string         `json:"marker,omitempty"`
	// Remedies is set for a marker that still waits, with one for each step that the marker may mean.
	Remedies []Remedy `json:"remedies,omitempty"`
}

// A Remedy is the command that ticks what a waiting marker may mean.
type Remedy struct {
	Text    string `json:"text"`
	Command string `json:"command"`
	Plan    string `json:"-"`
	// Marker is what an agent can write instead of running Command.
	// It is empty if no words would tell the step apart.
	Marker string `json:"-"`
}
