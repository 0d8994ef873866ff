package pitodos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// settleTime is far longer than a writer holds a lock, or leaves a todo empty.
const settleTime = time.Second

// Examine also reads the todos that mirror nothing, since pi shows them all.
func (s *store) Examine(ctx context.Context, fix bool) ([]provider.Finding, error) {
	dir, err := s.scanKind("")
	if err != nil {
		return nil, err
	}
	histories, err := s.histories.All("")
	if err != nil {
		return nil, err
	}
	x := examination{store: s, fix: fix && !s.opts.DryRun, remembered: map[string]bool{}}
	for _, h := range histories {
		for _, row := range h.Rows {
			x.remembered[row.Todo] = true
		}
	}
	names := slices.Clone(dir.otherNames)
	for _, id := range dir.listed {
		names = append(names, id+".md")
	}
	slices.Sort(names)
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".lock"); ok {
			x.examineLock(ctx, id)
		} else if id, ok := strings.CutSuffix(name, ".md"); ok && isID(id) {
			err = x.examineTodo(ctx, id)
		}
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return x.findings, err
		}
	}
	return x.findings, nil
}

type examination struct {
	*store
	fix        bool
	remembered map[string]bool // the ids of the todos that some history lists
	findings   []provider.Finding
}

func (x *examination) report(code, file, message, hint string, fixed bool) {
	x.findings = append(x.findings, provider.Finding{
		Warning: provider.Warning{File: file, Message: message, Hint: hint}, Code: code, Fixed: fixed,
	})
}

// staysUnchanged waits until a file has stood unchanged for settleTime, and reports
// false if it changes or goes meanwhile.
func staysUnchanged(ctx context.Context, path string) (fs.FileInfo, bool) {
	first, err := os.Lstat(path)
	if err != nil {
		return nil, false
	}
	wait := min(settleTime-time.Since(first.ModTime()), settleTime)
	err = disk.Retry(ctx, time.Now().Add(wait), func() (changed bool, _ error) {
		now, err := os.Lstat(path)
		return err == nil && !now.ModTime().Equal(first.ModTime()), err
	})
	return first, errors.Is(err, disk.ErrBusy)
}

func (x *examination) examineLock(ctx context.Context, id string) {
	path := x.lockPath(id)
	if info, stale := staysUnchanged(ctx, path); stale {
		x.report("stale-lock", path,
			fmt.Sprintf("stale lock, %v old: nobody can change its todo", time.Since(info.ModTime()).Round(time.Second)),
			"if no pi or todosync is still writing that todo, run: rm "+text.ShellWord(path), false)
	}
}

func (x *examination) examineTodo(ctx context.Context, id string) (err error) {
	path := x.path(id)
	e := x.scanned.mirrors[id]
	var damaged *unreadable
	if e == nil {
		e, damaged = x.read(id)
	}
	if damaged != nil {
		if _, stays := staysUnchanged(ctx, path); !stays {
			return nil
		}
	}
	fixed := false
	switch {
	case damaged != nil && errors.Is(damaged.Cause, errEmpty) && x.remembered[id]:
		fixed, err = x.repair(id, x.removeIfEmpty)
		x.report("unreadable-todo", path, "unreadable todo: it is empty", `run "todosync doctor --fix" to replace it`, fixed)
	case damaged != nil:
		x.report("unreadable-todo", path, "unreadable todo: "+damaged.Error(), "repair the file, or move it out of the todo directory", false)
	case e == nil:
	case e.resaved && e.owner != "":
		fixed, err = x.repair(id, x.saveAsPiDoes)
		x.report("unreadable-todo", path, resavedMessage, `run "todosync doctor --fix" to save it as pi does`, fixed)
	case e.resaved:
		x.report("unreadable-todo", path, resavedMessage, `save it as UTF-8, with the "{" of a JSON header as its first byte`, false)
	}
	// This is never fixed: pi-todos deletes old closed todos, notes and all.
	if e != nil && soundsFinished(e.status) {
		x.report("open-status", path, fmt.Sprintf("pi-todos takes the status %q for open", e.status),
			`tick its step with "todosync done STEP", or set the status to "done"`, false)
	}
	return err
}

const resavedMessage = "pi-todos cannot read this todo's header: it has a byte order mark or blank line before it, another encoding, or is YAML"

func soundsFinished(status string) bool {
	switch strings.ToLower(text.Trim(status)) {
	case "done", "closed", "complete", "completed", "finished", "resolved", "fixed", "cancelled", "canceled", "wontfix":
		return !reconcile.IsClosed(status)
	}
	return false
}

func (x *examination) repair(id string, work func(id string) (bool, error)) (fixed bool, err error) {
	if !x.fix {
		return false, nil
	}
	err = x.withTodo(id, func() (err error) {
		fixed, err = work(id)
		e, damaged := x.read(id)
		x.scanned.note(id, e, damaged)
		return err
	})
	if err != nil && !errors.Is(err, lock.ErrHeld) {
		return false, problem.File("repair", x.path(id), err)
	}
	return fixed, nil
}

func (x *examination) removeIfEmpty(id string) (bool, error) {
	if _, damaged := x.read(id); damaged == nil || !errors.Is(damaged.Cause, errEmpty) {
		return false, nil
	}
	return true, x.files.Remove(x.path(id))
}

func (x *examination) saveAsPiDoes(id string) (bool, error) {
	e, _ := x.read(id)
	if e == nil {
		return false, nil
	}
	if reconcile.IsClosed(e.status) {
		// pi-todos can read the todo from now on, and would delete it if it were old.
		e.createdAt = restamp(e.createdAt, x.now())
	}
	return true, x.files.Replace(disk.Replacement{Path: x.path(id), Data: e.encode(), Temp: x.memory.Temp(), Like: e.info, Durable: true})
}
