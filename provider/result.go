package provider

// A Result is what a sync found and did.
type Result struct {
	// Todos holds the todo of each item, in the order of List.Items.
	Todos    []Todo
	Changes  []Change
	Warnings []Warning
	// Forgotten reports that nothing was done because the source is forgotten.
	Forgotten bool
}

// A Todo is the state of an item's todo after a sync.
type Todo struct {
	// ID is empty if the item has no todo, or would only get one after a dry run.
	ID       string
	Status   string
	Closed   bool
	Assignee string
	// Diverged reports that a person has set a status that the item lacks.
	Diverged bool
	// Notes is the text that people and agents have added.
	Notes string
	// IsAdopted reports that another mirror, such as plannotator's, made the todo.
	IsAdopted bool
}

// Action is what happened to a todo.
type Action string

// The actions of a sync.
const (
	ActionCreated   Action = "created"
	ActionUpdated   Action = "updated"
	ActionCompleted Action = "completed"
	ActionReopened  Action = "reopened"
	ActionDropped   Action = "dropped"
	ActionSkipped   Action = "skipped"
)

// The reasons for a change.
const (
	ReasonLocked     = "locked"     // skipped: another writer holds the todo
	ReasonUnreadable = "unreadable" // skipped: the todo, or a file that may be it, is damaged
	ReasonDuplicate  = "duplicate"  // dropped: its notes were copied to the item's other todo
	ReasonForgotten  = "forgotten"  // dropped: its source was forgotten
)

// A Change is one todo that was written, or that needed it and was skipped.
type Change struct {
	Action Action
	Number int // the item's number; for a dropped todo, the last it had
	Todo   string
	Text   string // the item's text
	Reason string // one of the Reason constants, or empty for an ordinary change
	// OldTitle is a title that someone gave the todo and the sync replaced.
	OldTitle string
	// HasNotes reports that a dropped todo holds notes that no other todo has.
	HasNotes bool
}

// A Warning is something amiss that did not stop the work.
type Warning struct {
	File    string
	Line    int // from 1; 0 if the warning is about the whole file
	Message string
	Hint    string // the remedy
	// Topic, if set, names the sort of warning, so that a caller can pick it out
	// without reading Message. The package that gives the warning has the constant.
	Topic string
}

// A Finding is damage that [Store.Examine] found.
type Finding struct {
	Warning
	// Code names the sort of damage, such as "stale-lock".
	Code  string
	Fixed bool
}
