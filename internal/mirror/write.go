package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// runAll does every job whose lock is free, then waits for the others together,
// so that one held lock delays no other todo.
func (r *run) runAll(ctx context.Context, jobs []*job) error {
	total, finished := len(jobs), 0
	pass := func() (bool, error) {
		var held []*job
		isCreationHeld := false // once one creation waits, the later ones do too, to keep their order
		for i := 0; i < len(jobs); i++ {
			if ctx.Err() != nil {
				return false, context.Cause(ctx)
			}
			j, err := jobs[i], lock.ErrHeld
			if j.id != "" || !isCreationHeld {
				err = r.do(j)
			}
			switch {
			case errors.Is(err, lock.ErrHeld):
				held = append(held, j)
				isCreationHeld = isCreationHeld || j.id == ""
			case err != nil:
				return false, err
			default:
				jobs = append(jobs, j.then...)
				finished++
				if r.opts.Progress != nil {
					r.opts.Progress(min(finished, total), total)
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
	err := disk.Retry(ctx, began.Add(r.waitLeft), pass)
	r.waitLeft -= time.Since(began)
	if !errors.Is(err, disk.ErrBusy) {
		return err
	}
	for _, j := range jobs {
		r.skipLocked(j)
	}
	return nil
}

func (r *run) do(j *job) error {
	switch {
	case r.opts.DryRun && j.decide != nil:
		return r.write(j, j.id, j.found)
	case r.opts.DryRun:
		return r.rereadUnlocked(j.id)
	case j.id == "":
		return r.driver.WithNewTodo(func(id string) error { return r.write(j, id, nil) })
	}
	return r.driver.WithTodo(j.id, func() error {
		t, unreadable := r.reread(j.id)
		switch {
		case j.decide == nil:
		case unreadable != nil:
			r.skip(j, unreadable)
		default:
			return r.write(j, j.id, t)
		}
		return nil
	})
}

func (r *run) reread(id string) (*reconcile.Todo, *reconcile.Unreadable) {
	t, unreadable := r.driver.Read(id)
	if unreadable != nil {
		unreadable.WasReread = true
	}
	return t, unreadable
}

// rereadUnlocked is for a dry run, which takes no lock but can wait for a writer to finish.
func (r *run) rereadUnlocked(id string) error {
	if _, unreadable := r.reread(id); unreadable == nil {
		return nil
	}
	if r.isLocked(id) {
		return lock.ErrHeld
	}
	_, _ = r.reread(id) // the next Find has the result
	return nil
}

func (r *run) isLocked(id string) bool {
	_, path := r.driver.Paths(id)
	_, err := os.Lstat(path)
	return err == nil
}

func (r *run) write(j *job, id string, current *reconcile.Todo) (err error) {
	w, writes := j.decide(id, current)
	if !writes {
		return nil
	}
	draft := r.driver.Render(w)
	if draft.Save == nil {
		return nil
	}
	if !r.opts.DryRun {
		err = draft.Save()
	}
	if refusal, isRefused := errors.AsType[*reconcile.Unreadable](err); isRefused {
		r.skip(j, refusal)
		return nil
	}
	if err == nil {
		w.Change.OldTitle = draft.OldTitle
		r.result.Changes = append(r.result.Changes, w.Change)
	}
	return err
}

func skipped(number int, itemText, id, reason string) provider.Change {
	return provider.Change{Action: provider.ActionSkipped, Number: number, Todo: id, Text: itemText, Reason: reason}
}

func (r *run) skip(j *job, u *reconcile.Unreadable) {
	j.then = nil
	if j.onSkip != nil {
		j.onSkip()
	}
	r.skipUnreadable(j.number, j.text, u)
}

func (r *run) skipLocked(j *job) {
	if j.decide == nil {
		return // the job only reread an unreadable file, and the caller warns of those
	}
	if j.onSkip != nil {
		j.onSkip()
	}
	_, path := r.driver.Paths(j.id)
	r.result.Changes = append(r.result.Changes, skipped(j.number, j.text, j.id, provider.ReasonLocked))
	r.result.Warnings = append(r.result.Warnings, provider.Warning{
		File:    path,
		Message: fmt.Sprintf("skipped the todo of item %d: it is locked by another writer", j.number),
		Hint:    `run the command again; if the lock stays, run "todosync doctor"`,
		Topic:   provider.ReasonLocked,
	})
}

func (r *run) skipUnreadable(number int, itemText string, u *reconcile.Unreadable) {
	r.result.Changes = append(r.result.Changes, skipped(number, itemText, u.ID, provider.ReasonUnreadable))
	r.warnUnreadable(u)
}

func (r *run) warnUnreadable(u *reconcile.Unreadable) {
	path, _ := r.driver.Paths(u.ID)
	w := provider.Warning{
		File:    path,
		Message: "skipped an unreadable todo, and created nothing in its place: " + u.Error(),
		Hint:    "repair the file, or move it away to get a new todo",
	}
	if r.isLocked(u.ID) {
		w.Hint = `it is locked by another writer: run the command again, and if the lock stays, run "todosync doctor"`
	}
	r.result.Warnings = append(r.result.Warnings, w)
}
