package claudetasks

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
)

var errUnknownShape = errors.New("its format is not the known one")

func (l *list) unknownShape(name string, cause error) error {
	return problem.New("Claude Code's task list %s is left alone, since %w: %s %w", l.dir, errUnknownShape, name, cause).
		Hint(`if another program wrote that file, move it away; else update todosync, or run "todosync hook install claude --tasks=false"`)
}

// scan reads, once, every task that the index does not vouch for.
func (l *list) scan() (err error) {
	if l.tasks != nil {
		return nil
	}
	l.began = time.Now()
	l.unread, l.unreadSources = l.readIndex()
	names, err := l.namesToRead()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.File("list", l.dir, err)
	}
	l.tasks, l.bySource, l.unreadable = map[string]*task{}, map[source]map[string]*task{}, map[string]*damaged{}
	for _, name := range names {
		if err = l.scanFile(name); err != nil {
			l.forget()
			return err
		}
	}
	// The mark is read last, so that it covers every task that was found gone.
	if err = l.readMark(); err != nil {
		l.forget()
	}
	return err
}

// forget makes the next scan look at the files again.
func (l *list) forget() { l.tasks, l.bySource, l.unread, l.unreadSources = nil, nil, nil, nil }

// namesToRead returns the names in order, so that every run names the same file of another shape.
func (l *list) namesToRead() (names []string, err error) {
	dir, err := l.files.OpenDir(l.dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	err = dir.List(func(name string, _ bool) {
		if id := strings.TrimSuffix(name, ".json"); l.isUnread(id) {
			l.highest = max(l.highest, number(id))
		} else {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	return names, err
}

func (l *list) isUnread(id string) bool { return l.unreadSources[id].ID != "" }

// has reports whether a task's file was there when it was last looked for.
func (l *list) has(id string) bool {
	return l.tasks[id] != nil || l.unreadable[id] != nil || l.isUnread(id)
}

// tasksOf reads what the scan has left unread of a source.
func (l *list) tasksOf(from source) (map[string]*task, error) {
	summaries := l.unread[from]
	delete(l.unread, from)
	for _, s := range summaries {
		for _, n := range s.IDs {
			id := strconv.Itoa(n)
			err := l.read(id)
			if err == nil && l.has(id) {
				continue
			}
			// Only a new scan can tell whether the task went with a finished list.
			l.forget()
			if err = cmp.Or(err, l.scan()); err != nil {
				return nil, err
			}
			return l.tasksOf(from)
		}
	}
	return l.bySource[from], nil
}

// sources returns those that have a task, and may name one that has none left.
func (l *list) sources() []source {
	all := slices.Collect(maps.Keys(l.bySource))
	for from := range l.unread {
		if l.bySource[from] == nil {
			all = append(all, from)
		}
	}
	return all
}

// set notes what a task now is, or for nil, that it cannot be read.
func (l *list) set(id string, t *task) {
	if old := l.tasks[id]; old != nil {
		delete(l.bySource[old.source()], id)
	}
	delete(l.tasks, id)
	delete(l.unreadable, id)
	delete(l.unreadSources, id)
	if t == nil {
		return
	}
	if l.tasks[id] = t; t.mark == nil {
		return
	}
	if l.bySource[t.source()] == nil {
		l.bySource[t.source()] = map[string]*task{}
	}
	l.bySource[t.source()][id] = t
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
	l.set(id, nil)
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
			t.stored = string(data)
			l.set(id, t)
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
