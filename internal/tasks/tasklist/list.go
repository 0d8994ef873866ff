// Package tasklist is the task list that todosync keeps for an agent.
//
// The rules are pure: [Snapshot.Apply] gives the list after a [Call], and a
// rejected call changes nothing. A [Store] keeps each list in one versioned
// file. No writer's change is lost, a kill leaves the old list or the new, and
// a damaged or newer file is refused and never overwritten.
package tasklist

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// formatVersion is the format of a list's file and of a snapshot.
const formatVersion = 1

// maxID keeps ids and revisions exact in every JSON reader, and in an int.
const maxID = 1<<31 - 1

// Status is a task's progress.
type Status string

// The statuses. A deleted task stays in the list as a tombstone.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Deleted    Status = "deleted"
)

// state is empty for a status that does not exist.
func (s Status) state() provider.State {
	switch s {
	case Pending:
		return provider.Open
	case InProgress:
		return provider.Active
	case Completed:
		return provider.Done
	case Deleted:
		return provider.Dropped
	}
	return ""
}

func (s Status) mayBecome(next Status) bool {
	return s == next || s == Pending || s == InProgress || next == Deleted
}

// A Task is one item of a list.
type Task struct {
	ID          int    `json:"id"`
	Subject     string `json:"subject"`
	Status      Status `json:"status"`
	Description string `json:"description,omitempty"`
	ActiveForm  string `json:"activeForm,omitempty"`
	// BlockedBy is advice: a blocked task can be completed.
	BlockedBy []int                      `json:"blockedBy,omitempty"`
	Note      string                     `json:"note,omitempty"`
	Owner     string                     `json:"owner,omitempty"`
	Metadata  map[string]json.RawMessage `json:"metadata,omitempty"`
}

// Title is the subject as it is shown. It is never blank, though an update may empty the subject.
func (t Task) Title() string { return cmp.Or(text.Trim(t.Subject), "(no subject)") }

// A Snapshot is a whole list at one moment. Its methods never modify it.
type Snapshot struct {
	Version int    `json:"version"`
	Name    string `json:"list"`
	// Revision rises with each change, and is 0 before the first.
	Revision int    `json:"revision"`
	NextID   int    `json:"nextId"`
	Tasks    []Task `json:"tasks"`
}

// Empty returns a list that has never been written.
func Empty(name string) Snapshot {
	return Snapshot{Version: formatVersion, Name: name, NextID: 1, Tasks: []Task{}}
}

// List returns the snapshot as a source for a provider.
func (s Snapshot) List() provider.List {
	return provider.List{Kind: provider.TaskList, ID: s.Name, Items: s.Items()}
}

// Items returns one item for each task, tombstones too.
func (s Snapshot) Items() []provider.Item {
	items := make([]provider.Item, len(s.Tasks))
	for i, t := range s.Tasks {
		items[i] = provider.Item{
			Number: t.ID, Key: strconv.Itoa(t.ID), Text: t.Title(), State: t.Status.state(),
			Details: t.Description, ActiveForm: t.ActiveForm, Note: t.Note, Owner: t.Owner, BlockedBy: distinct(t.BlockedBy),
		}
	}
	return items
}

func distinct(ids []int) []int {
	var out []int
	seen := map[int]bool{}
	for _, id := range ids {
		if !seen[id] {
			seen[id], out = true, append(out, id)
		}
	}
	return out
}

// SameTasks reports whether two snapshots hold the same tasks.
func (s Snapshot) SameTasks(other Snapshot) bool {
	return slices.EqualFunc(s.Tasks, other.Tasks, Task.equal)
}

// equal compares encodings, in which metadata has no layout and absent is empty.
func (t Task) equal(other Task) bool {
	a, errA := json.Marshal(t)
	b, errB := json.Marshal(other)
	return errA == nil && errB == nil && string(a) == string(b)
}

// validate checks what the rules rely on in a snapshot that came from outside.
func (s Snapshot) validate() error {
	switch {
	case s.Version != formatVersion:
		return fmt.Errorf(`"version" is not %d`, formatVersion)
	case s.Tasks == nil:
		return fmt.Errorf(`it has no "tasks"`)
	case s.NextID < 1 || s.NextID > maxID:
		return fmt.Errorf(`"nextId" is missing or out of range`)
	case s.Revision < 0 || s.Revision > maxID:
		return fmt.Errorf(`"revision" is out of range`)
	}
	seen := make(map[int]bool, len(s.Tasks))
	for i, t := range s.Tasks {
		switch {
		case t.ID < 1:
			return fmt.Errorf("the task at position %d has no id", i+1)
		case t.ID >= s.NextID:
			return fmt.Errorf(`task #%d is not below "nextId", which is %d`, t.ID, s.NextID)
		case seen[t.ID]:
			return fmt.Errorf("two tasks have the id %d", t.ID)
		case t.Status.state() == "":
			return fmt.Errorf("task #%d has the unknown status %q", t.ID, text.Shorten(string(t.Status), 40))
		}
		seen[t.ID] = true
	}
	return nil
}
