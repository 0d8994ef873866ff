package lock

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// ErrHeld is returned when another writer holds a todo's lock.
var ErrHeld = errors.New("locked by another writer")

// WithTodo calls work while it holds the lock of the todo with that id. If the
// lock is taken it returns ErrHeld at once. Calls must not nest.
func (g *Guard) WithTodo(id string, work func() error) error {
	if !isPlainName(id) {
		return fmt.Errorf("%q is not a todo id", id)
	}
	if g.intent.unsettled {
		return errors.New("an earlier lock is still held")
	}
	path := g.lockPath(id)
	// Check before recording the intent, or a kill could leave an intent that names another writer's lock.
	if _, err := os.Lstat(path); err == nil {
		return ErrHeld
	}
	if err := g.intent.record(id, creating); err != nil {
		return err
	}
	file, err := g.files.Create(path)
	if errors.Is(err, fs.ErrExist) {
		err = ErrHeld
	}
	if err != nil {
		return cmp.Or(g.intent.record(id, settled), err)
	}

	g.intent.unsettled = true
	err = cmp.Or(file.WriteAt(g.lockContent(id), 0), file.Close())
	if err == nil {
		err = g.intent.record(id, settled)
	}
	if err == nil {
		err = work()
	}
	removeErr := g.files.Remove(path)
	g.intent.unsettled = removeErr != nil
	return cmp.Or(removeErr, err)
}

// lockContent has the form that pi-todos writes. pi-todos names the session when it finds
// the todo locked, and reclaim recognises a dead run's lock by it.
func (g *Guard) lockContent(id string) []byte {
	return fmt.Appendf(nil, "{\n  \"id\": \"%s\",\n  \"pid\": %d,\n  \"session\": \"%s\",\n  \"created_at\": \"%s\"\n}",
		id, os.Getpid(), g.intent.run, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
}

// isPlainName reports whether id can be part of a file name, and of JSON, as it is.
func isPlainName(id string) bool {
	return id != "" && len(id) <= maxIDLength && !strings.ContainsFunc(id, func(r rune) bool {
		return r < ' ' || strings.ContainsRune(`/\":`, r)
	})
}
