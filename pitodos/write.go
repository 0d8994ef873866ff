package pitodos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// A job is the work on one todo, done under its lock.
type job struct {
	id              string
	number          int
	text            string
	isNew, addsNote bool
	// scanned stands in for the fresh read in a dry run.
	scanned *entry
	// rewrite is given the todo as it is now, or nil if it is gone. It returns
	// a change with no action to leave the file alone. A job without rewrite only reads.
	rewrite func(*entry) (todo, provider.Change)
	onSkip  func()
	// then holds the jobs that may run only after this one.
	then []*job
}

func (y *syncing) rereadJob(u *unreadable) *job {
	u.reread = true
	return &job{id: u.id}
}

func (y *syncing) run(ctx context.Context, jobs []*job) error {
	if len(jobs) > 0 && !y.opts.DryRun {
		if err := y.beginHistory(); err != nil {
			return err
		}
	}
	return y.runAll(ctx, jobs)
}

// runAll does every job whose lock is free, then waits for the others together,
// so that one held lock delays no other todo.
func (y *syncing) runAll(ctx context.Context, jobs []*job) error {
	total, finished := len(jobs), 0
	pass := func() (bool, error) {
		var held []*job
		for i := 0; i < len(jobs); i++ {
			if ctx.Err() != nil {
				return false, context.Cause(ctx)
			}
			switch err := y.do(jobs[i]); {
			case errors.Is(err, lock.ErrHeld):
				held = append(held, jobs[i])
			case err != nil:
				return false, problem.File("write", y.path(jobs[i].id), err)
			default:
				jobs = append(jobs, jobs[i].then...)
				if finished++; y.opts.Progress != nil {
					y.opts.Progress(min(finished, total), total)
				}
			}
		}
		jobs = held
		return len(held) == 0, nil
	}
	if done, err := pass(); done || err != nil {
		return err
	}
	began := time.Now()
	err := disk.Retry(ctx, began.Add(y.patience), pass)
	y.patience -= time.Since(began)
	if !errors.Is(err, disk.ErrBusy) {
		return err
	}
	for _, j := range jobs {
		y.skipLocked(j)
	}
	return nil
}

func (y *syncing) do(j *job) error {
	switch {
	case !y.opts.DryRun:
		return y.withTodo(j.id, func() error { return y.write(j) })
	case j.rewrite != nil:
		if _, change := j.rewrite(j.scanned); change.Action != "" {
			y.result.Changes = append(y.result.Changes, change)
		}
		return nil
	}
	// A dry run takes no lock, but it can wait for a writer to finish.
	if err := y.write(j); err != nil || y.damaged[j.id] == nil {
		return err
	}
	if _, err := os.Lstat(y.lockPath(j.id)); err == nil {
		return lock.ErrHeld
	}
	return y.write(j)
}

func (y *syncing) write(j *job) error {
	var current *entry
	var info fs.FileInfo
	if !j.isNew {
		var damaged *unreadable
		current, info, damaged = y.read(j.id)
		y.note(j.id, current, damaged)
		if damaged != nil {
			damaged.reread = true
			y.skip(j, damaged)
			return nil
		}
	}
	if j.rewrite == nil {
		return nil
	}
	t, change := j.rewrite(current)
	if change.Action == "" {
		return nil
	}
	data := t.encode()
	if len(data) > maxTodoSize {
		y.skip(j, &unreadable{id: j.id, cause: errTooLarge})
		return nil
	}
	err := y.files.Replace(disk.Replacement{
		Path: y.path(j.id), Data: data, Temp: y.memory.Temp(), Like: info,
		// A sync costs more than all the rest, so it is spent on what could be lost.
		Durable: j.addsNote || current != nil && !current.isRebuildable(),
	})
	if err != nil {
		return err
	}
	y.written[j.id] = data
	y.result.Changes = append(y.result.Changes, change)
	return nil
}

// newID draws a random id: ids made from the text would make every todo
// conflict when two branches that both mirrored are merged.
func (y *syncing) newID() string {
	for {
		if id := fmt.Sprintf("%08x", rand.Uint32()); !y.has(id) {
			y.taken[id] = true
			return id
		}
	}
}

func skipped(number int, itemText, id, reason string) provider.Change {
	return provider.Change{Action: provider.ActionSkipped, Number: number, Todo: id, Text: itemText, Reason: reason}
}

func (y *syncing) skip(j *job, u *unreadable) {
	if j.rewrite == nil {
		return
	}
	if j.then = nil; j.onSkip != nil {
		j.onSkip()
	}
	y.skipUnreadable(j.number, j.text, u)
}

func (y *syncing) skipLocked(j *job) {
	if j.rewrite == nil {
		return // still unreadable, which is reported where it matters
	}
	if j.onSkip != nil {
		j.onSkip()
	}
	y.result.Changes = append(y.result.Changes, skipped(j.number, j.text, j.id, provider.ReasonLocked))
	y.result.Warnings = append(y.result.Warnings, provider.Warning{
		File:    y.lockPath(j.id),
		Message: fmt.Sprintf("skipped the todo of item %d: it is locked by another writer", j.number),
		Hint:    `run the command again; if the lock stays, run "todosync doctor"`,
		Topic:   provider.ReasonLocked,
	})
}

func (y *syncing) skipUnreadable(number int, itemText string, u *unreadable) {
	y.result.Changes = append(y.result.Changes, skipped(number, itemText, u.id, provider.ReasonUnreadable))
	y.warnUnreadable(u)
}

func (y *syncing) warnUnreadable(u *unreadable) {
	w := provider.Warning{
		File:    y.path(u.id),
		Message: "skipped an unreadable todo, and created nothing in its place: " + u.reason(),
		Hint:    "repair the file, or move it away to get a new todo",
	}
	if _, err := os.Lstat(y.lockPath(u.id)); err == nil {
		w.Hint = `it is locked by another writer: run the command again, and if the lock stays, run "todosync doctor"`
	}
	y.result.Warnings = append(y.result.Warnings, w)
}
