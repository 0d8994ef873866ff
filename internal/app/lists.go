package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Lists returns the task lists that todosync keeps in this project.
func (a *App) Lists() tasklist.Store {
	return tasklist.Store{Project: a.Project, DryRun: a.config.DryRun}
}

// ApplyTask carries out a call on a list, and mirrors the list if the call is
// one that writes. The error is the call's alone: a mirror that fails is a
// warning in the snapshot, which is never nil.
func (a *App) ApplyTask(ctx context.Context, name string, call tasklist.Call) (tasklist.Result, *view.Snapshot, error) {
	result, err := a.Lists().Apply(ctx, name, call)
	if err != nil || !call.Action.Writes() {
		return result, a.emptySnapshot(), err
	}
	return result, a.mirrorSaved(ctx, result.Snapshot), nil
}

// mirrorList mirrors a list as it is now. A forgotten one stays forgotten, and
// one that has no file changes nothing.
func (a *App) mirrorList(ctx context.Context, name string) (*view.Snapshot, error) {
	if !a.Lists().Exists(name) {
		return a.emptySnapshot(), nil
	}
	return a.write(ctx, func(r *run) error {
		s, err := r.loadList(name)
		if s == nil {
			return err
		}
		return r.sync(s, provider.Request{})
	})
}

// ReviveList mirrors a list that the user named, even if it was forgotten.
func (a *App) ReviveList(ctx context.Context, name string) (*view.Snapshot, error) {
	return a.write(ctx, func(r *run) error {
		s, err := r.requireList(name)
		if err != nil {
			return err
		}
		return r.sync(s, provider.Request{Revive: true})
	})
}

// mirrorSaved mirrors a list that was just changed. It loads the list again
// under the guard, or a slow writer could mirror its snapshot over a later one.
func (a *App) mirrorSaved(ctx context.Context, saved tasklist.Snapshot) (snapshot *view.Snapshot) {
	var err error
	if a.config.DryRun {
		snapshot, err = a.do(ctx, previewing, func(r *run) error { return r.sync(&view.Source{List: saved.List()}, provider.Request{}) })
	} else {
		snapshot, err = a.mirrorList(ctx, saved.Name)
	}
	if err != nil {
		snapshot.Warnings = append(snapshot.Warnings, provider.Warning{
			Message: fmt.Sprintf("the list is saved, but not mirrored: %v", err),
			Hint:    "do not repeat the change; the next one mirrors the whole list, as does \"todosync task mirror\"",
		})
	}
	return snapshot
}

// listNamed returns the list that a source's name stands for, or "". It is the
// list's file, or its name where no file has that name.
func (a *App) listNamed(source string) string {
	lists, path := a.Lists(), a.Abs(source)
	if name := tasklist.NameOfFile(filepath.Base(path)); name != "" && project.Resolve(path) == project.Resolve(lists.Path(name)) {
		source = name
	} else if info, err := os.Stat(path); err == nil && !info.IsDir() || source == "-" {
		return ""
	}
	if !lists.Exists(source) {
		return ""
	}
	return source
}

// loadList returns nil for a list that has no file, which is not an empty list.
func (r *run) loadList(name string) (*view.Source, error) {
	list, found, err := r.Lists().Load(r.ctx, name)
	if !found {
		return nil, err
	}
	return &view.Source{List: list.List(), Path: r.Lists().Path(name)}, nil
}

// requireList loads a list that the user named.
func (r *run) requireList(name string) (*view.Source, error) {
	s, err := r.loadList(name)
	if s == nil && err == nil {
		err = problem.New("there is no list %q", name).Hint(`run "todosync status --short" to see the lists`)
	}
	return s, err
}
