package view

import (
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// A Board is the Snapshot of status, with what the web panel shows beside it.
type Board struct {
	*Snapshot
	Project, Branch string
	// Failure is what kept the status from being read, if anything.
	Failure error
	Waits   []Entry
	// Found holds the project's plans, if there is no source to show.
	Found []Plan
	// Journal changes whenever the journal does.
	Journal uint64
	// Moved holds the ids of the plans that have moved, by their former ids.
	Moved map[string]string
}

// AddMoves notes a plan's former ids. Empty ones are left out.
func (b *Board) AddMoves(id string, formerIDs []string) {
	for _, former := range formerIDs {
		if former == "" {
			continue
		}
		if b.Moved == nil {
			b.Moved = map[string]string{}
		}
		b.Moved[former] = id
	}
}

// InFlight returns what is being worked on within an item: its active sub-steps,
// else the item if it is active or claimed, or its todo is in progress.
func (s *Source) InFlight(index int) (boxes []*provider.Item) {
	item, todo := &s.List.Items[index], &s.Todos[index]
	if item.State == provider.Dropped || progress.Work(item) == nil || s.Claims[item.Number].IsFinished {
		return nil
	}
	for i := range item.Substeps {
		if item.Substeps[i].State == provider.Active {
			boxes = append(boxes, &item.Substeps[i])
		}
	}
	isActive := item.State == provider.Active || todo.Assignee != "" || todo.Status == reconcile.StatusActive
	for _, other := range s.Secondaries {
		isActive = isActive || other.TodoIn(index).Status == reconcile.StatusActive
	}
	if isActive && len(boxes) == 0 {
		return []*provider.Item{item}
	}
	return boxes
}
