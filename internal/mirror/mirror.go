// Package mirror carries out what package reconcile decides, through a provider's
// [Driver]. It owns the order of the writes, the waiting for locks, and the history.
//
// A run that fails or is killed leaves each todo old or new, and the next run finishes the job.
package mirror

import (
	"time"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// A Driver is all that a provider must do itself: list, read and write its own todos
// under its own locks. A sync calls Describe, Find and Review, and then the others.
type Driver interface {
	// Describe fills in the Title, Content and Sum of each item of a list.
	Describe(list *provider.List, items []reconcile.Item)
	// Find returns the todos of one source.
	Find(q Query) (Found, error)
	// Review adds to a matching what only the provider can know.
	Review(m *reconcile.Matching)

	// Read reads one todo afresh, for Find to return from then on. If it is gone, both results are nil.
	Read(id string) (*reconcile.Todo, *reconcile.Unreadable)
	// Render prepares a write, and changes nothing.
	Render(w reconcile.Write) Draft
	// WithTodo calls work under a todo's lock, and WithNewTodo with an id that nobody else
	// can take meanwhile. Both return [lock.ErrHeld] at once rather than wait.
	WithTodo(id string, work func() error) error
	WithNewTodo(work func(id string) error) error

	// All returns this project's todos of one kind of source.
	All(kind provider.Kind) ([]*reconcile.Todo, error)
	// Paths returns the path of a todo's file and the path of its lock.
	Paths(id string) (todo, lock string)
}

// A Query names a source.
type Query struct {
	List  *provider.List
	Items []reconcile.Item
	// FormerID, if set, is an earlier id of the source, whose todos count too.
	FormerID string
	// Rows are those of the source's history.
	Rows []reconcile.Record
	// IsThorough asks the driver to read every file, and not to trust its index.
	IsThorough bool
}

// Found is a source's todos.
type Found struct {
	Todos []*reconcile.Todo
	// Unreadable holds every file that could not be read, by id.
	Unreadable map[string]*reconcile.Unreadable
	// FormerID, if set, is an earlier id of the source, which some of these todos still name.
	FormerID string
	// IsPartial is set if the driver has trusted its index, and left files unread.
	// Before it creates a todo, a sync asks again with IsThorough.
	IsPartial bool
}

// A Draft is a write in the provider's own form.
type Draft struct {
	// Save is nil if the todo is as it should be. It returns a
	// [*reconcile.Unreadable] if it refuses the write, as for a todo too large to read back.
	Save func() error
	// OldTitle is a title that someone gave the todo, and that would be lost.
	OldTitle string
}

// A Store gives a driver the methods of [provider.Store] that all providers share.
// Its caller keeps other syncs out.
type Store struct {
	driver    Driver
	histories Histories
	opts      provider.Options
	waitLeft  time.Duration // what is left of opts.LockWait
}

// New returns the store of a driver.
func New(driver Driver, histories Histories, opts provider.Options) *Store {
	return &Store{driver: driver, histories: histories, opts: opts, waitLeft: opts.LockWait}
}

// FileOf returns the file of a todo. For "*" it is a pattern that matches them all.
func (s *Store) FileOf(id string) string {
	file, _ := s.driver.Paths(id)
	return file
}

// HistoryFiles returns a pattern for the files that appear when a source of a kind is first mirrored.
func (s *Store) HistoryFiles(kind provider.Kind) string {
	return s.histories.Folder.Path(string(kind) + "-*")
}
