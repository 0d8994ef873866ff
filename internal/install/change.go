package install

import (
	"bytes"
	"slices"

	"github.com/todosync/todosync/internal/project"
)

// A Change is the edits that install or uninstall a hook, in order.
type Change struct {
	Edits []Edit
	// Notes say what the user should know or do next.
	Notes []string
	// Findings say why the hook will still not run once the edits are made.
	Findings []Finding
}

// Then appends next, which was planned on [Site.After] of c. Two edits of one file become one.
func (c Change) Then(next Change) Change {
	joined := Change{slices.Clone(c.Edits), slices.Concat(c.Notes, next.Notes), slices.Concat(c.Findings, next.Findings)}
	for _, edit := range next.Edits {
		switch at := slices.IndexFunc(c.Edits, func(earlier Edit) bool { return earlier.Path == edit.Path }); {
		case at < 0:
			joined.Edits = append(joined.Edits, edit)
		case joined.Edits[at].Action == Created:
			joined.Edits[at].Data = edit.Data
		case edit.Action != Unchanged:
			joined.Edits[at] = edit
		}
	}
	return joined
}

// The actions of an edit.
const (
	Created   = "created"
	Updated   = "updated"
	Removed   = "removed"
	Moved     = "moved"
	Unchanged = "unchanged"
)

// An Edit is what happens to one file.
type Edit struct {
	Action     string
	Path       string
	Data       []byte
	Executable bool
	// To is where a moved file goes.
	To string
	// Prune also removes the directories that a removal leaves empty, below the root.
	Prune bool
}

// rewrite returns the edit that turns old into data; nil stands for no file.
// It goes through a link, which [Site.read] has checked.
func rewrite(path string, old, data []byte) Edit {
	edit := Edit{Action: Updated, Path: project.Resolve(path), Data: data}
	switch {
	case (old == nil) == (data == nil) && bytes.Equal(old, data):
		edit.Action = Unchanged
	case old == nil:
		edit.Action = Created
	case data == nil:
		edit.Action, edit.Prune = Removed, true
	}
	return edit
}
