package view

import (
	"cmp"
	"slices"

	"github.com/todosync/todosync/provider"
)

// A Provider is a provider that the settings name, and how it fared.
type Provider struct {
	Name string `json:"name"`
	Dir  string `json:"dir,omitempty"`
	// Notice says why its directory was not found, and Error why reading or writing it failed.
	Notice string `json:"notice,omitempty"`
	Error  string `json:"error,omitempty"`
}

// A Secondary is a plan's todos in a provider beside pi-todos.
type Secondary struct {
	Name string
	provider.Result
}

// SetSecondary replaces a provider's result, and keeps the earlier changes. A preview
// writes nothing and so lists every change again: its changes replace the earlier ones.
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

// isClosedElsewhere reports whether someone has closed an open item's todo in a secondary provider.
func (s *Source) isClosedElsewhere(index int) bool {
	return slices.ContainsFunc(s.Secondaries, func(other Secondary) bool {
		todo := other.TodoIn(index)
		return todo.Closed && todo.Diverged
	})
}

// OwnerElsewhere returns the assignee of an item's todo in a secondary provider, or "".
func (s *Source) OwnerElsewhere(index int) (owner string) {
	for _, other := range s.Secondaries {
		owner = cmp.Or(owner, other.TodoIn(index).Assignee)
	}
	return owner
}

// HasDiverged reports whether any provider has a todo whose status differs from its item's state.
func (s *Source) HasDiverged() bool {
	hasOne := func(result provider.Result) bool {
		return slices.ContainsFunc(result.Todos, func(todo provider.Todo) bool { return todo.Diverged })
	}
	return hasOne(s.Result) || slices.ContainsFunc(s.Secondaries, func(other Secondary) bool { return hasOne(other.Result) })
}

// KeepDrift keeps only the changes that show the todos to be out of date. A done item
// without a todo is not out of date, since its todo may have been collected.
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
