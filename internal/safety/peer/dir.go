package peer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Dir is a todo directory.
type Dir string

// Path returns the file of a todo.
func (d Dir) Path(id string) string { return filepath.Join(string(d), id+".md") }

// LockPath returns the lock of a todo.
func (d Dir) LockPath(id string) string { return filepath.Join(string(d), id+".lock") }

// Stamp formats a time as JavaScript's toISOString does.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// List returns the todos in the order in which /todos shows them.
func (d Dir) List() []Todo {
	files, _ := os.ReadDir(string(d))
	var todos []Todo
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".md"); ok && file.Type().IsRegular() {
			if content, err := os.ReadFile(d.Path(id)); err == nil {
				todos = append(todos, Parse(id, string(content)))
			}
		}
	}
	group := func(t Todo) int {
		switch {
		case t.Closed():
			return 2
		case t.Assignee == "":
			return 1
		}
		return 0
	}
	slices.SortStableFunc(todos, func(a, b Todo) int { return cmp.Or(group(a)-group(b), cmp.Compare(a.CreatedAt, b.CreatedAt)) })
	return todos
}

// Lock takes a todo's lock, or fails at once with fs.ErrExist. unlock fails if
// someone has removed the lock meanwhile.
func (d Dir) Lock(id string) (unlock func() error, err error) {
	file, err := os.OpenFile(d.LockPath(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(file, "{\n  \"id\": %q,\n  \"pid\": %d,\n  \"session\": null,\n  \"created_at\": %q\n}", id, os.Getpid(), Stamp(time.Now()))
	return func() error { return os.Remove(d.LockPath(id)) }, errors.Join(err, file.Close())
}

// Update changes a todo as pi-todos does: it locks, reads, truncates and writes.
func (d Dir) Update(id string, change func(*Todo)) (err error) {
	unlock, err := d.Lock(id)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	content, err := os.ReadFile(d.Path(id))
	if err != nil {
		return err
	}
	t := Parse(id, string(content))
	change(&t)
	if t.Closed() {
		t.Assignee = ""
	}
	return d.Write(t)
}

// Write truncates a todo's file and writes it, without a lock.
func (d Dir) Write(t Todo) error { return os.WriteFile(d.Path(t.ID), []byte(t.Format()), 0o666) }

// Collect unlinks, as pi-todos does when a session starts, the closed todos
// that were created before cutoff. It returns them.
func (d Dir) Collect(cutoff time.Time) (collected []Todo) {
	for _, t := range d.List() {
		created, err := time.Parse(time.RFC3339, t.CreatedAt)
		if err != nil || !t.Closed() || !created.Before(cutoff) {
			continue
		}
		if os.Remove(d.Path(t.ID)) == nil {
			collected = append(collected, t)
		}
	}
	return collected
}

// A Step is a step as plannotator holds it in memory.
type Step struct {
	Text string
	Done bool
}

// Plannotator is one sync of plannotator's mirror, which knows a step by its number alone.
func (d Dir) Plannotator(plan string, steps []Step) error {
	todos := d.List()
	slices.SortFunc(todos, func(a, b Todo) int { return cmp.Compare(a.ID, b.ID) })
	managed := map[int]Todo{}
	for _, t := range todos {
		managed[t.Step(plan)] = t
	}
	var failure error
	set := func(t Todo, title, status string) {
		if t.Title == title && t.Status == status {
			return
		}
		t.Title, t.Status = title, status
		if t.Closed() {
			t.Assignee = ""
		}
		unlock, err := d.Lock(t.ID)
		if err == nil {
			err = errors.Join(d.Write(t), unlock())
		}
		if !errors.Is(err, fs.ErrExist) {
			failure = errors.Join(failure, err)
		}
	}
	start := time.Now()
	for i, step := range steps {
		t, found := managed[i+1]
		if !found {
			t = Todo{
				ID: fmt.Sprintf("%08x", rand.Uint32()), CreatedAt: Stamp(start.Add(time.Duration(i) * time.Millisecond)),
				Tags: []string{"plannotator", "plannotator:plan:" + plan, fmt.Sprint("plannotator:step:", i+1)},
				Body: fmt.Sprintf("Plan step %d from `%s`.", i+1, plan),
			}
		}
		set(t, fmt.Sprintf("%d. %s", i+1, step.Text), map[bool]string{false: "open", true: "done"}[step.Done])
	}
	for n, t := range managed {
		if n > len(steps) && !t.Closed() {
			set(t, t.Title, "closed")
		}
	}
	return failure
}
