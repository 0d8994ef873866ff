package claudetasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/lock"
)

const (
	maxTaskSize = 1 << 20
	// lockLife is the age at which Claude Code, too, takes a lock over. A lock records no owner.
	lockLife = 11 * time.Second
)

// A list is the files of one task list.
type list struct {
	dir    string
	files  disk.Files
	memory memory.Folder

	// tasks holds those that have been read, and is nil until the list has been scanned.
	tasks      map[string]*task
	bySource   map[source]map[string]*task
	unreadable map[string]*damaged
	// unread holds the tasks that the index vouches for, and unreadSources their sources by id.
	unread        map[source][]summary
	unreadSources map[string]source
	began         time.Time
	wrote         bool
	// highest is the highest id that is known to be taken, and deletedUpTo the highest that was deleted.
	highest, deletedUpTo int
	// highestEver is the highest id that was written here, or in an earlier list of this name.
	highestEver int
}

func newList(ctx context.Context, dir string) *list {
	return &list{dir: dir, files: disk.From(ctx), memory: memory.In(ctx, dir)}
}

// A damaged file is named as a task is, and cannot be read.
type damaged struct {
	reconcile.Unreadable
	content string
}

func sortedIDs[T any](byID map[string]T) []string {
	return slices.SortedFunc(maps.Keys(byID), func(a, b string) int { return cmp.Compare(number(a), number(b)) })
}

// number returns 0 for a name that is no id.
func number(id string) int {
	if n, err := strconv.ParseInt(id, 10, 31); err == nil && n > 0 && strconv.Itoa(int(n)) == id {
		return int(n)
	}
	return 0
}

// Paths implements [mirror.Driver]. The empty id stands for a task that is to be created.
func (l *list) Paths(id string) (task, lock string) {
	path := filepath.Join(l.dir, id+".json")
	if id == "" {
		path = filepath.Join(l.dir, ".lock")
	}
	return path, path + ".lock"
}

// WithTodo implements [mirror.Driver].
func (l *list) WithTodo(id string, work func() error) error {
	path, lockPath := l.Paths(id)
	err := l.files.Mkdir(lockPath)
	if errors.Is(err, fs.ErrExist) && hasExpired(lockPath) && l.files.Rmdir(lockPath) == nil {
		err = l.files.Mkdir(lockPath)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return lock.ErrHeld
	case err != nil:
		return problem.File("lock", path, err)
	}
	err = work()
	if failure := l.files.Rmdir(lockPath); failure != nil && err == nil {
		return problem.File("unlock", path, failure)
	}
	return err
}

func hasExpired(lockPath string) bool {
	info, err := os.Lstat(lockPath)
	return err == nil && time.Since(info.ModTime()) > lockLife
}

// nextID needs the list's lock. Since the scan, ids have only been taken in order, or deleted.
func (l *list) nextID() (string, error) {
	if err := l.readMark(); err != nil {
		return "", err
	}
	for n := max(l.highest, l.deletedUpTo, l.highestEver) + 1; ; n++ {
		id := strconv.Itoa(n)
		if number(id) == 0 {
			return "", l.unknownShape(id, errors.New("is too high for the next id"))
		}
		path, _ := l.Paths(id)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			l.highest = n - 1
			return id, nil
		} else if err != nil {
			return "", problem.File("look at", path, err)
		}
	}
}

// save renames the file into place, since Claude Code reads without a lock.
func (l *list) save(t *task) error {
	if len(t.stored) > maxTaskSize {
		return &reconcile.Unreadable{ID: t.ID, Cause: fmt.Errorf("with its notes %w", disk.ErrTooLarge)}
	}
	path, _ := l.Paths(t.ID)
	like, _ := os.Lstat(path)
	if err := l.files.Replace(disk.Replacement{Path: path, Data: []byte(t.stored), Temp: l.memory.Temp(), Like: like, Durable: t.Notes() != ""}); err != nil {
		return problem.File("write", path, err)
	}
	l.set(t.ID, t)
	l.highestEver, l.wrote = max(l.highestEver, number(t.ID)), true
	return nil
}
