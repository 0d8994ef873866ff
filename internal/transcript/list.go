package transcript

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A Shape says how to read a RawList.
type Shape int

// The shapes of a list.
const (
	ShapeNone   Shape = iota
	ShapeTasks        // an array of tasks with ids of their own
	ShapeTodos        // an array whose ids, if any, the model made up
	ShapePhases       // an array of named groups of tasks
	ShapeScript       // set by code that only the agent can run
)

// A RawList is a whole list as the agent wrote it. Most are soon replaced, so
// only the last is decoded.
type RawList struct {
	Tool  string `json:",omitzero"`
	Shape Shape
	Title string `json:",omitzero"` // the key of a task's title
	JSON  string `json:",omitzero"`
	// Script is the id of the call that ran the script that set the list, if one did.
	Script string `json:",omitzero"`
	// AllDone overrides the tasks' own statuses.
	AllDone bool `json:",omitzero"`
	// Clears is how often the list was emptied before this version of it. Ids start again
	// each time, so it is a part of the items' keys.
	Clears int `json:",omitzero"`
}

// A Task is an item before it has a number.
type Task struct {
	ID          string   `json:"id"`
	Subject     string   `json:"subject"`
	Status      string   `json:"status,omitzero"`
	Description string   `json:"description,omitzero"`
	ActiveForm  string   `json:"activeForm,omitzero"`
	Owner       string   `json:"owner,omitzero"`
	BlockedBy   []string `json:"blockedBy,omitempty"`

	phase, note string
}

// items decodes the list. ok is false if it has members and none is a readable task,
// because a change in an agent's format must not drop every todo.
func (s RawList) items() (items []provider.Item, unreadable int, ok bool) {
	array := gjson.Parse(s.JSON)
	if !array.IsArray() {
		return nil, 0, false
	}
	var tasks []Task
	collect := func(members gjson.Result, phase string) {
		if !members.IsArray() {
			unreadable++
		}
		for member := range Elements(members) {
			if t := s.task(member, phase); t.Subject != "" {
				tasks = append(tasks, t)
			} else {
				unreadable++
			}
		}
	}
	if s.Shape == ShapePhases {
		for phase := range Elements(array) {
			collect(phase.Get("tasks"), Str(phase, "name"))
		}
	} else {
		collect(array, "")
	}
	items = number(tasks, s.Shape == ShapeTasks)
	for i := range items {
		if s.Clears > 0 && items[i].Key != "" {
			items[i].Key += "/" + strconv.Itoa(s.Clears)
		}
	}
	return items, unreadable, len(tasks) > 0 || unreadable == 0
}

// Readable reports whether the list is empty or holds a task that can be read.
func (s RawList) Readable() bool {
	_, _, ok := s.items()
	return ok
}

func (s RawList) task(v gjson.Result, phase string) Task {
	t := Task{
		ID: IDOf(v.Get("id")), Subject: text.Trim(Str(v, s.Title)), Status: Str(v, "status"),
		ActiveForm: Str(v, "activeForm"), Owner: Str(v, "owner"), BlockedBy: IDsOf(v.Get("blockedBy")),
		phase: phase, note: FirstStr(v, "note", "blocker"),
	}
	if s.Title != "description" {
		t.Description = Str(v, "description")
	}
	if s.AllDone || v.Get("done").Type == gjson.True || v.Get("completed").Type == gjson.True {
		t.Status = "completed"
	}
	return t
}

// number makes items of tasks. An item's number is the task's id if that is a positive number,
// else its position, else the next number that is free. Ids become keys only if dependableIDs is set.
func number(tasks []Task, dependableIDs bool) []provider.Item {
	if len(tasks) == 0 {
		return nil
	}
	items := make([]provider.Item, len(tasks))
	taken, highest := map[int]bool{}, 0
	take := func(i, n int) {
		items[i].Number = n
		taken[n] = true
		highest = max(highest, n)
	}
	for i, t := range tasks {
		items[i] = provider.Item{
			Text: t.Subject, State: stateOf(t.Status), Heading: t.phase, Details: t.Description,
			ActiveForm: t.ActiveForm, Note: t.note, Owner: t.Owner,
		}
		if n, err := strconv.ParseInt(t.ID, 10, 30); err == nil && n > 0 && !taken[int(n)] {
			take(i, int(n))
		}
	}
	byID := map[string]int{}
	for i, t := range tasks {
		switch {
		case items[i].Number != 0:
		case taken[i+1]:
			take(i, highest+1)
		default:
			take(i, i+1)
		}
		if t.ID != "" && byID[t.ID] == 0 {
			byID[t.ID] = items[i].Number
			if dependableIDs {
				items[i].Key = t.ID
			}
		}
	}
	for i, t := range tasks {
		seen := map[int]bool{0: true}
		for _, id := range t.BlockedBy {
			if n := byID[id]; !seen[n] {
				seen[n] = true
				items[i].BlockedBy = append(items[i].BlockedBy, n)
			}
		}
	}
	return items
}

// stateOf takes a status that it does not know for open: OpenCode accepts any.
func stateOf(status string) provider.State {
	switch strings.ToLower(strings.TrimSpace(status)) {
	case "in_progress", "in-progress", "in progress":
		return provider.Active
	case "completed", "complete", "done":
		return provider.Done
	case "deleted", "cancelled", "canceled", "abandoned":
		return provider.Dropped
	}
	return provider.Open
}

// ItemsOf makes items of tasks that have ids of their own, as a read of a transcript would.
func ItemsOf(tasks []Task) []provider.Item {
	for i := range tasks {
		tasks[i].Subject = text.Trim(tasks[i].Subject)
	}
	return number(tasks, true)
}
