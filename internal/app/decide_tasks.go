package app

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// completions are a session's own calls that completed tasks in a list that holds plans.
// Such a call is a report. The status in the task's file never is.
type completions struct {
	Session string                  `json:"session"`
	ListDir string                  `json:"listDir"`
	Calls   []transcript.Completion `json:"calls"`
}

func (c *completions) reportOf(call transcript.Completion) report {
	return report{
		Marker: marker.Marker{Text: "task " + call.Task}, by: journal.Writer{Kind: journal.Session, ID: c.Session},
		keys: []string{memory.Digest(c.ListDir, call.Task, call.Call)},
	}
}

// sessionsTaskList returns the directory of the named list of the Claude Code that runs this process, or "".
func (a *App) sessionsTaskList() string {
	return claudetasks.DirOf(a.config.Getenv(claudetasks.ListVariable), a.config.Getenv)
}

// isInSessionsTasks reports whether that list shows a plan. In a linked work tree it may be the main one's list.
func (r *run) isInSessionsTasks(id string) bool {
	dir := r.sessionsTaskList()
	if dir == "" || !r.holdsOwnPlans(dir) || r.snapshot.HasFailedProvider() {
		return false
	}
	return claudetasks.Provider{Dir: dir}.Shows(r.ctx, id)
}

// holdsOwnPlans reports whether a list holds the plans of this project, in this work tree or in another.
func (r *run) holdsOwnPlans(listDir string) bool {
	root := claudetasks.ProjectOf(r.ctx, listDir)
	if root == "" || root == r.Root {
		return root != ""
	}
	there := git.At(project.WorkTreeOf(root))
	return git.AreOneRepository(there, r.repo) && root == filepath.Join(there.Top, r.catalog.RepoPath("."))
}

// enqueueCompletions queues those of an event's completions that are new.
func (r *run) enqueueCompletions(ev Event) {
	if ev.Session == nil || ev.Session.Options.SessionID == "" || !claude.KeepsList(ev.Session.Read) {
		return
	}
	c := &completions{Session: ev.Session.Read.ID, Calls: slices.Concat(ev.Session.Read.Completions, ev.Session.Completions)}
	if len(c.Calls) == 0 {
		return
	}
	if c.ListDir = r.sessionsTaskList(); c.ListDir == "" || !r.holdsOwnPlans(c.ListDir) {
		return
	}
	queued := r.queuedKeys()
	c.Calls = slices.DeleteFunc(c.Calls, func(call transcript.Completion) bool {
		keys := c.reportOf(call).keys
		_, isHandled := r.journal.Handled(keys...)
		return isHandled || queued[keys[0]]
	})
	if len(c.Calls) == 0 {
		return
	}
	if err := r.enqueue(&message{At: r.now, NoTick: ev.NoTick, Completions: c}); err != nil {
		r.snapshot.Warn("", err)
	}
}

func (d *decider) decideCompletions() error {
	list := claudetasks.Provider{Dir: d.Completions.ListDir}
	isOwnList := d.holdsOwnPlans(list.Dir)
	for _, call := range d.Completions.Calls {
		rep := d.Completions.reportOf(call)
		if _, isHandled := d.isHandled(rep, rep.keys); isHandled {
			continue
		}
		source, err := list.SourceOf(d.ctx, call.Task)
		if err == nil && (source == "" || !isOwnList) {
			d.remember(rep, "") // it is a task of the model's own
		} else if err == nil {
			err = d.decideCompletion(rep, list, source, call.Task)
		}
		if err != nil {
			return planError{err}
		}
	}
	return nil
}

// decideCompletion finds the task's step as a mirror would, so an edit of the plan cannot move the tick.
func (d *decider) decideCompletion(rep report, list provider.Provider, source, task string) error {
	p := d.planByID(d.catalog.NewestID(source))
	s, err := d.loadSource(p)
	if errors.Is(err, fs.ErrNotExist) {
		d.ignore(rep, p.ID, problem.New("%s is missing", p.ID), true)
		return nil
	} else if err != nil {
		return err
	}
	store, err := list.Open(d.ctx, provider.Options{DryRun: true})
	if err != nil {
		return err
	}
	mirrored := s.List
	mirrored.ID = source
	result, err := store.(reader).Read(d.ctx, mirrored)
	if err != nil {
		return err
	}
	today, at := d.loaded[p.ID], slices.IndexFunc(result.Todos, func(todo provider.Todo) bool { return todo.ID == task })
	switch {
	case at < 0:
		d.ignore(rep, p.ID, problem.New("its step is cancelled, or no longer in the plan"), true)
	case result.Todos[at].Status == "":
		return problem.New("task %s of Claude Code's list cannot be read", task).Hint(`run "todosync doctor"`)
	case !result.Todos[at].Closed:
		d.ignore(rep, p.ID, errors.New(reopenedSince), false)
	default:
		_ = d.catalog.History(p.ID).Note(today) // a failure of the state stops the decision
		d.tick(rep, marker.Target{Plan: p.ID, Today: today, Steps: []int{s.List.Items[at].Number}})
	}
	return nil
}

// hintOfReopenedTask explains why a task that the model has just opened again is completed once more.
func (r *run) hintOfReopenedTask(ev SessionEvent) string {
	task := claude.TaskOpenedBy(ev.Options.Pending)
	if task == "" {
		return ""
	}
	for _, s := range r.snapshot.Sources {
		for _, other := range s.Secondaries {
			at := slices.IndexFunc(other.Changes, func(c provider.Change) bool { return c.Todo == task && c.Action == provider.ActionCompleted })
			if at >= 0 && r.isInSessionsTasks(s.List.ID) {
				return fmt.Sprintf("todosync: task %s is completed again, since its step is ticked in the plan. If that work is not finished, run: %s",
					task, address.Command("reopen", r.catalog.Name(s.List.ID), s.Lead(other.Changes[at].Number)))
			}
		}
	}
	return ""
}
