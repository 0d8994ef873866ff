package view

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/provider"
)

// A Provider is one that the gate names.
type Provider struct {
	Name string `json:"name"`
	Dir  string `json:"dir,omitempty"`
	// Notice says why it has no place here, and Error why it has failed.
	Notice string `json:"notice,omitempty"`
	Error  string `json:"error,omitempty"`
}

// A Secondary is a plan's todos in a provider beside pi-todos.
type Secondary struct {
	Name string
	provider.Result
}

// SetSecondary replaces a provider's result. Unless that is a preview's, it keeps the earlier changes.
func (s *Source) SetSecondary(newest Secondary, isPreview bool) {
	at := slices.IndexFunc(s.Secondaries, func(other Secondary) bool { return other.Name == newest.Name })
	if at < 0 {
		s.Secondaries = append(s.Secondaries, newest)
		return
	}
	if !isPreview {
		newest.Changes = slices.Concat(s.Secondaries[at].Changes, newest.Changes)
	}
	s.Secondaries[at] = newest
}

// AllChanges returns the changes of every provider.
func (s *Source) AllChanges() []provider.Change {
	all := slices.Clip(s.Changes)
	for _, other := range s.Secondaries {
		all = append(all, other.Changes...)
	}
	return all
}

// TodoIn returns an item's todo, or the zero value if the provider has failed.
func (other Secondary) TodoIn(index int) provider.Todo {
	if index >= len(other.Todos) {
		return provider.Todo{}
	}
	return other.Todos[index]
}

// ClosedIn returns the secondary provider in which someone has closed an open item's todo, or "".
func (s *Source) ClosedIn(index int) string {
	for _, other := range s.Secondaries {
		if todo := other.TodoIn(index); todo.Closed && todo.Diverged {
			return other.Name
		}
	}
	return ""
}

// OwnerElsewhere returns the assignee of an item's todo in a secondary provider, or "".
func (s *Source) OwnerElsewhere(index int) (owner string) {
	for _, other := range s.Secondaries {
		owner = cmp.Or(owner, other.TodoIn(index).Assignee)
	}
	return owner
}

// HasDiverged reports whether any provider has a todo whose status its item lacks.
func (s *Source) HasDiverged() bool {
	hasOne := func(result provider.Result) bool {
		return slices.ContainsFunc(result.Todos, func(todo provider.Todo) bool { return todo.Diverged })
	}
	return hasOne(s.Result) || slices.ContainsFunc(s.Secondaries, func(other Secondary) bool { return hasOne(other.Result) })
}

// KeepDrift keeps the changes that show the todos to be out of date. Creating the
// todo of a done item is not one: it may have been collected.
func (s *Source) KeepDrift() {
	done := map[int]bool{}
	for _, item := range s.List.Items {
		done[item.Number] = item.State == provider.Done
	}
	isHarmless := func(c provider.Change) bool { return c.Todo == "" && done[c.Number] }
	s.Changes = slices.DeleteFunc(s.Changes, isHarmless)
	for i := range s.Secondaries {
		s.Secondaries[i].Changes = slices.DeleteFunc(s.Secondaries[i].Changes, isHarmless)
	}
}

// HasFailedProvider reports whether a provider's todos could not be read or written.
func (snapshot *Snapshot) HasFailedProvider() bool {
	return slices.ContainsFunc(snapshot.Providers, func(p Provider) bool { return p.Error != "" })
}

type secondaryJSON struct {
	Name    string              `json:"name"`
	Items   []secondaryItemJSON `json:"items"`
	Changes []changeJSON        `json:"changes,omitzero"`
}

type secondaryItemJSON struct {
	Step      int    `json:"step"`
	Todo      string `json:"todo"`
	Status    string `json:"status,omitempty"`
	ClaimedBy string `json:"claimedBy,omitempty"`
	Notes     string `json:"notes,omitempty"`
}

func secondariesJSON(s *Source, withChanges bool) (all []secondaryJSON) {
	for _, other := range s.Secondaries {
		out := secondaryJSON{Name: other.Name, Items: []secondaryItemJSON{}}
		for i, todo := range other.Todos {
			item := secondaryItemJSON{Step: s.List.Items[i].Number, Todo: todo.ID, ClaimedBy: todo.Assignee, Notes: todo.Notes}
			if todo.Diverged {
				item.Status = todo.Status
			}
			if todo.ID != "" {
				out.Items = append(out.Items, item)
			}
		}
		if withChanges {
			out.Changes = changesJSON(other.Changes)
		}
		all = append(all, out)
	}
	return all
}
