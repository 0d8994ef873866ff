package claudetasks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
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

	// tasks is nil until the list has been scanned.
	tasks      map[string]*task
	unreadable map[string]*damaged
	// highest is the highest id that is known to be taken, and deletedUpTo the highest that was deleted.
	highest, deletedUpTo int
	// highestEver is the highest id that was written here, or in an earlier list of this name.
	highestEver int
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

var errUnknownShape = errors.New("its format is not the known one")

func (l *list) unknownShape(name string, cause error) error {
	return problem.New("Claude Code's task list %s is left alone, since %w: %s %w", l.dir, errUnknownShape, name, cause).
		Hint(`if another program wrote that file, move it away; else update todosync, or run "todosync hook install claude --tasks=false"`)
}

// scan reads every task, once.
func (l *list) scan() (err error) {
	if l.tasks != nil {
		return nil
	}
	files, err := l.files.List(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.File("list", l.dir, err)
	}
	l.tasks, l.unreadable = map[string]*task{}, map[string]*damaged{}
	slices.SortFunc(files, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, file := range files {
		if err = l.scanFile(file.Name()); err != nil {
			l.tasks = nil
			return err
		}
	}
	// The mark is read last, so that it covers every task that was found gone.
	if err = l.readMark(); err != nil {
		l.tasks = nil
	}
	return err
}

func (l *list) scanFile(name string) error {
	id, isJSON := strings.CutSuffix(name, ".json")
	if !isJSON || strings.HasPrefix(name, ".") {
		return nil
	}
	if number(id) == 0 {
		data, _ := l.files.Read(filepath.Join(l.dir, name), maxTaskSize)
		if file, _ := text.Decode(data); strings.Contains(file.Text, `"subject"`) {
			return l.unknownShape(name, errors.New("holds a task, and its name is no number"))
		}
		return nil
	}
	l.highest = max(l.highest, number(id))
	return l.read(id)
}

// read notes what a task's file holds now. It fails for a whole file of another shape, and for the machine's faults.
func (l *list) read(id string) error {
	delete(l.tasks, id)
	delete(l.unreadable, id)
	path, _ := l.Paths(id)
	data, _, err := l.files.ReadNoFollow(path, maxTaskSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	file, _ := text.Decode(data) // what cannot be decoded is no JSON
	var failure error
	if err == nil {
		var t *task
		if t, err = decode(id, file.Text); err == nil {
			t.stored, l.tasks[id] = string(data), t
			return nil
		} else if !errors.Is(err, errNotJSON) {
			failure = l.unknownShape(id+".json", err)
		}
	} else if !disk.IsRefusal(err) && !errors.Is(err, fs.ErrPermission) {
		failure = problem.File("read", path, err)
	}
	l.unreadable[id] = &damaged{reconcile.Unreadable{ID: id, Cause: err}, file.Text}
	return failure
}

// readMark reads the highest id that Claude Code has deleted. It rewrites the file in place, so that may be empty.
func (l *list) readMark() error {
	const name = ".highwatermark"
	data, err := l.files.Read(filepath.Join(l.dir, name), 64)
	switch mark := strings.TrimSpace(string(data)); {
	case disk.IsRefusal(err), number(mark) == 0 && mark != "" && mark != "0":
		return l.unknownShape(name, errors.New("holds no number"))
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return problem.File("read", filepath.Join(l.dir, name), err)
	default:
		l.deletedUpTo = max(l.deletedUpTo, number(mark))
		return nil
	}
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
	l.tasks[t.ID], l.highestEver = t, max(l.highestEver, number(t.ID))
	return nil
}
