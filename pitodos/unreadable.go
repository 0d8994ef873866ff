package pitodos

import (
	"errors"
	"strings"

	"github.com/todosync/todosync/internal/reconcile"
)

// An unreadable is a file that could not be read as a todo.
type unreadable struct {
	reconcile.Unreadable
	head string // its first bytes, in which to look for tags
}

func unreadableFor(id string, cause error) *unreadable {
	return &unreadable{Unreadable: reconcile.Unreadable{ID: id, Cause: cause}}
}

var (
	errEmpty    = errors.New("it is empty")
	errCutShort = errors.New("its header is cut short")
	errConflict = errors.New("it holds git conflict markers")
	errBadJSON  = errors.New("its header is not valid JSON")
	errNoHeader = errors.New("it has no JSON header")
	errTooLarge = errors.New("it would be over the limit of 16 MiB")
)

func newUnreadable(id, content string) *unreadable {
	u := unreadableFor(id, errBadJSON)
	u.head = strings.Clone(content[:min(len(content), 64<<10)])
	switch {
	case content == "":
		u.Cause = errEmpty
	case strings.Contains(u.head, "<<<<<<< "):
		u.Cause = errConflict
	case content[0] != '{':
		u.Cause = errNoHeader
	case headerEnd(content) < 0:
		u.Cause = errCutShort
	}
	return u
}

// mayBeAnyones reports whether too little of the file is left to show its tags.
func (u *unreadable) mayBeAnyones() bool {
	_, tags, _ := strings.Cut(u.head, `"tags"`)
	return isID(u.ID) && !errors.Is(u.Cause, errNoHeader) && !strings.Contains(tags, "]")
}

func (u *unreadable) hasTag(tag string) bool {
	return strings.Contains(u.head, string(stringify(tag)))
}
