package tasklist

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// A Result is the whole list after a call, and what the call did. Its JSON also
// decodes as a [Snapshot].
type Result struct {
	Snapshot
	Action  Action `json:"action"`
	Changed bool   `json:"changed"`
	Op      Op     `json:"op,omitzero"`
	// Project is the root that holds the list, if a child could take it for another.
	Project string `json:"project,omitempty"`
	// Error is the cause of a rejection, and Hint its remedy.
	Error string `json:"error,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

// An Op is what a call did, in the shape of the parent channel's replies.
type Op struct {
	Kind Action `json:"kind"`

	// A create gives both, since some readers know only TaskID and others only TaskIDs.
	TaskID  int   `json:"taskId,omitempty"`
	TaskIDs []int `json:"taskIds,omitempty"`

	ID         int    `json:"id,omitempty"`         // update, delete
	FromStatus Status `json:"fromStatus,omitempty"` // update
	ToStatus   Status `json:"toStatus,omitempty"`   // update
	Changed    *bool  `json:"changed,omitempty"`    // update
	Ignored    string `json:"ignored,omitempty"`    // a field of the call that had no effect
	Subject    string `json:"subject,omitempty"`    // delete
	// FormerOwner is the owner that an update has replaced or removed.
	FormerOwner string `json:"formerOwner,omitempty"`

	Task           *Task  `json:"task,omitempty"`           // get
	IncludeDeleted *bool  `json:"includeDeleted,omitempty"` // list
	StatusFilter   Status `json:"statusFilter,omitempty"`   // list
	Count          *int   `json:"count,omitempty"`          // clear
}

// Concerned returns the tasks that the call listed, got, made or changed.
func (r Result) Concerned() []Task {
	op := r.Op
	if op.Task != nil {
		return []Task{*op.Task}
	}
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t Task) bool {
		switch {
		case r.Action != List:
			_, made := slices.BinarySearch(op.TaskIDs, t.ID)
			return !made && t.ID != op.ID
		case op.StatusFilter != "":
			return t.Status != op.StatusFilter
		}
		return t.Status == Deleted && (op.IncludeDeleted == nil || !*op.IncludeDeleted)
	})
}

// Text is what the model reads. It is short, since the list travels beside it.
func (r Result) Text() string {
	if r.Error != "" {
		return errorText(r.Error, r.Hint) + "\nNothing was changed."
	}
	var lines []string
	switch {
	case r.Action == Clear && r.Op.Count != nil:
		return fmt.Sprintf("Cleared the list (%d removed).", *r.Op.Count)
	case r.Action == Get && r.Op.Task != nil:
		return strings.Join(append([]string{r.Op.Task.line()}, r.Op.Task.Facts()...), "\n")
	case r.Action == Create:
		lines = []string{"Created:"}
	case r.Action == Delete:
		lines = []string{"Deleted:"}
	case r.Action == Update && r.Changed:
		lines = []string{"Updated:"}
	case r.Action == Update:
		lines = []string{"Already so; nothing changed:"}
	}
	for _, task := range r.Concerned() {
		lines = append(lines, "- "+task.line())
	}
	if len(lines) == 0 && r.Op.StatusFilter != "" {
		lines = []string{"No task is " + string(r.Op.StatusFilter) + "."}
	}
	if caveat := r.Caveat(); caveat != "" {
		lines = append(lines, "Warning: "+caveat+".")
	}
	if done, total := r.List().Progress(); total > 0 {
		lines = append(lines, fmt.Sprintf("%d of %d completed.", done, total))
	} else {
		lines = append(lines, "The list is empty.")
	}
	return strings.Join(lines, "\n")
}

// Caveat says what the caller may not have meant or expected, or is "".
func (r Result) Caveat() string {
	if r.Op.FormerOwner != "" {
		return fmt.Sprintf("task #%d was owned by %s, who may still be at work on it", r.Op.ID, text.Line(text.Shorten(r.Op.FormerOwner, 80)))
	}
	switch r.Op.Ignored {
	case "blockedBy":
		return "blockedBy was ignored: an update takes addBlockedBy and removeBlockedBy"
	case "note":
		return "the note was not saved: the parent's list has no notes, so use the description"
	case "status":
		return "the status was ignored: a new task is pending until it is updated"
	}
	erased := func(t Task) bool { return t.ID == r.Op.ID && text.Trim(t.Subject) == "" }
	if r.Action == Update && r.Changed && slices.ContainsFunc(r.Tasks, erased) {
		return fmt.Sprintf("task #%d has no subject: an empty one erases it, so give it again", r.Op.ID)
	}
	return ""
}

// ErrorText is what the model reads of a call that failed.
func ErrorText(err error) string { return errorText(err.Error(), problem.HintOf(err)) }

func errorText(cause, hint string) string {
	if hint != "" {
		hint = "\nHint: " + text.Line(hint)
	}
	return "Error: " + text.Line(cause) + hint
}

func (t Task) line() string {
	line := fmt.Sprintf("#%d %s (%s)", t.ID, text.Shorten(t.Title(), 300), t.Status)
	if len(t.BlockedBy) > 0 {
		line += "; blocked by " + joinIDs(distinct(t.BlockedBy), ", ")
	}
	if t.Owner != "" {
		line += "; owner: " + text.Shorten(t.Owner, 80)
	}
	if t.Note != "" {
		line += "; note: " + text.Shorten(t.Note, 300)
	}
	return text.Line(line)
}

// Facts returns the task's optional fields in full, as lines that are safe to show.
func (t Task) Facts() []string {
	var metadata []byte
	if len(t.Metadata) > 0 {
		metadata, _ = json.Marshal(t.Metadata)
	}
	var lines []string
	for _, fact := range [][2]string{
		{"description", t.Description}, {"activeForm", t.ActiveForm}, {"blockedBy", joinIDs(distinct(t.BlockedBy), ", ")},
		{"note", t.Note}, {"owner", t.Owner}, {"metadata", string(metadata)},
	} {
		if fact[1] != "" {
			indented := strings.ReplaceAll(text.Lines(text.Trim(fact[1])), "\n", "\n  ")
			lines = append(lines, strings.Split(fact[0]+": "+indented, "\n")...)
		}
	}
	return lines
}
