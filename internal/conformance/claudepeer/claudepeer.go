// Package claudepeer plays Claude Code's task tools, for tests. It shares no code
// with package claudetasks, so that each checks the other.
package claudepeer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Task is a file as Claude Code sees it. It has no place for other keys.
type Task struct {
	ID          string         `json:"id"`
	Subject     string         `json:"subject"`
	Description string         `json:"description"`
	ActiveForm  string         `json:"activeForm,omitempty"`
	Owner       string         `json:"owner,omitempty"`
	Status      string         `json:"status"`
	Blocks      []string       `json:"blocks"`
	BlockedBy   []string       `json:"blockedBy"`
	Metadata    map[string]any `json:"metadata,omitempty"`
}

// IsHidden reports whether the list and the panel leave the task out.
func (t Task) IsHidden() bool { return t.Metadata["_internal"] == true }

// A Dir is a task list's directory.
type Dir string

// Path returns the file of a task.
func (d Dir) Path(id string) string { return filepath.Join(string(d), id+".json") }

// LockPath returns the lock of a task, or for the empty id that of the list.
func (d Dir) LockPath(id string) string {
	if id == "" {
		return filepath.Join(string(d), ".lock.lock")
	}
	return d.Path(id) + ".lock"
}

func (d Dir) markPath() string { return filepath.Join(string(d), ".highwatermark") }

func (d Dir) mark() int {
	data, _ := os.ReadFile(d.markPath())
	n, _ := strconv.Atoi(string(data))
	return n
}

// numbers returns the ids of all files, readable or not, in order.
func (d Dir) numbers() (all []int) {
	files, _ := os.ReadDir(string(d))
	for _, file := range files {
		id, isJSON := strings.CutSuffix(file.Name(), ".json")
		if n, err := strconv.Atoi(id); isJSON && err == nil {
			all = append(all, n)
		}
	}
	slices.Sort(all)
	return all
}

// Get fails for a file that Claude Code would pass over.
func (d Dir) Get(id string) (t Task, err error) {
	data, err := os.ReadFile(d.Path(id))
	if err != nil {
		return t, err
	}
	var keys map[string]any
	if err := errors.Join(json.Unmarshal(data, &t), json.Unmarshal(data, &keys)); err != nil {
		return t, err
	}
	owner, hasOwner := keys["owner"]
	if t.ID != id || keys["subject"] == nil || keys["description"] == nil || t.Blocks == nil || t.BlockedBy == nil ||
		hasOwner && owner == nil || !slices.Contains([]string{"pending", "in_progress", "completed"}, t.Status) {
		return t, fmt.Errorf("%s is no task", d.Path(id))
	}
	return t, nil
}

// List returns the readable tasks in order, hidden ones too.
func (d Dir) List() (tasks []Task) {
	for _, n := range d.numbers() {
		if t, err := d.Get(strconv.Itoa(n)); err == nil {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Lock fails at once with fs.ErrExist if the lock is held. Unlock fails if someone has removed it.
func (d Dir) Lock(id string) (unlock func() error, err error) {
	return func() error { return os.Remove(d.LockPath(id)) }, os.Mkdir(d.LockPath(id), 0o777)
}

func (d Dir) locked(id string, work func() error) error {
	unlock, err := d.Lock(id)
	if err != nil {
		return err
	}
	return errors.Join(work(), unlock())
}

// Write rewrites a task's file in place, without a lock.
func (d Dir) Write(t Task) error {
	t.Blocks, t.BlockedBy = append([]string{}, t.Blocks...), append([]string{}, t.BlockedBy...)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(t); err != nil {
		return err
	}
	return os.WriteFile(d.Path(t.ID), bytes.TrimSpace(out.Bytes()), 0o666)
}

// Create makes a pending task with the next id.
func (d Dir) Create(subject string) (id string, err error) {
	err = d.locked("", func() error {
		id = strconv.Itoa(slices.Max(append(d.numbers(), d.mark())) + 1)
		return d.Write(Task{ID: id, Subject: subject, Status: "pending"})
	})
	return id, err
}

// Update changes a task under its own lock, and ignores the list's.
func (d Dir) Update(id string, change func(*Task)) error {
	return d.locked(id, func() error {
		t, err := d.Get(id)
		if err != nil {
			return err
		}
		change(&t)
		return d.Write(t)
	})
}

// Delete unlinks a task whoever holds its lock, and takes its id out of the others.
func (d Dir) Delete(id string) error {
	n, _ := strconv.Atoi(id)
	err := d.unlink(n)
	for _, t := range d.List() {
		if err == nil && slices.Contains(t.BlockedBy, id) {
			err = d.Update(t.ID, func(t *Task) {
				t.BlockedBy = slices.DeleteFunc(t.BlockedBy, func(blocker string) bool { return blocker == id })
			})
		}
	}
	return err
}

// Collect deletes every task file, if no task is open.
func (d Dir) Collect() error {
	if slices.ContainsFunc(d.List(), func(t Task) bool { return t.Status != "completed" }) {
		return nil
	}
	return d.unlink(d.numbers()...)
}

func (d Dir) unlink(numbers ...int) error {
	return d.locked("", func() error {
		err := os.WriteFile(d.markPath(), []byte(strconv.Itoa(slices.Max(append(numbers, d.mark())))), 0o666)
		for _, n := range numbers {
			if failure := os.Remove(d.Path(strconv.Itoa(n))); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
		return err
	})
}
