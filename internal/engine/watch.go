package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/watch"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// An Outcome is one attempt to mirror a watched source. Report may be nil.
type Outcome struct {
	// Name is the source as it was named; empty for the project's known plans.
	Name   string
	Report *Report
	Err    error
}

// Watch mirrors the selection on every change and applies each new marker once,
// until ctx ends. A failure does not end it: the next change may mend the cause.
func (e *Engine) Watch(ctx context.Context, sel Selection, show func(Outcome)) error {
	w := watching{Engine: e, sel: sel, mirrored: map[string]bool{}}
	return watch.Run(ctx, func() (need watch.Need) {
		outcomes := w.once(ctx)
		need.Files = e.dependencies(sel)
		for _, o := range outcomes {
			if ctx.Err() != nil {
				break
			}
			show(o)
			need.Retry = need.Retry || mayPass(o.Err)
			if o.Report != nil {
				need.Files = append(need.Files, e.obstacles(o.Report)...)
				need.Retry = need.Retry || slices.ContainsFunc(o.Report.Sources, hasLockedTodo)
			}
		}
		return need
	})
}

// A watching is what a watch carries from one change to the next.
type watching struct {
	*Engine
	sel Selection
	// sessions are those that --session has meant; an older one may still be live.
	sessions []string
	mirrored map[string]bool
}

func (w *watching) once(ctx context.Context) (outcomes []Outcome) {
	if err := w.refresh(ctx, w.sel); err != nil {
		return []Outcome{{Err: err}}
	}
	if len(w.sel.Names) == 0 && !w.sel.Session {
		report, err := w.Mirror(ctx, MirrorRequest{})
		return []Outcome{{"", report, err}}
	}
	if newest, err := w.namesOf(Selection{Session: w.sel.Session}); err != nil {
		outcomes = append(outcomes, Outcome{Err: err})
	} else if len(newest) > 0 && !slices.Contains(w.sessions, newest[0]) {
		w.sessions = append(w.sessions, newest[0])
	}
	var plans, transcripts []string
	for _, name := range slices.Concat(w.sel.Names, w.sessions) {
		if isTranscript(ctx, w.Abs(name)) || !disk.Exists(w.Abs(name)) && LooksLikeTranscript(name) {
			transcripts = append(transcripts, name)
		} else {
			plans = append(plans, name)
		}
	}
	if len(plans) == 1 {
		w.watchedPlan = plans[0]
	}
	for _, name := range plans {
		// Only the first time is the user's doing; later, a forgotten plan stays so.
		report, err := w.Mirror(ctx, MirrorRequest{Selection: Selection{Names: []string{name}}, unattended: w.mirrored[name]})
		w.mirrored[name] = w.mirrored[name] || err == nil
		outcomes = append(outcomes, Outcome{name, report, err})
	}
	for _, name := range transcripts {
		req := TurnRequest{Path: name, Options: transcript.Options{Leaf: w.sel.Leaf}, Markers: true}
		if !w.mirrored[name] {
			w.passOverOldMarkers(ctx, req)
		}
		report, _, err := w.Turn(ctx, req)
		w.mirrored[name] = w.mirrored[name] || err == nil
		outcomes = append(outcomes, Outcome{name, report, err})
	}
	return outcomes
}

// passOverOldMarkers voids the markers of a transcript that is older than the plan.
func (e *Engine) passOverOldMarkers(ctx context.Context, req TurnRequest) {
	const clockSlack = 2 * time.Second // the coarsest that file systems keep times
	path := e.Abs(req.Path)
	_ = e.ReadAhead(ctx, req)
	_, _ = e.write(ctx, func(r *run) error { // the Turn that follows reports any failure
		session, err := r.readSession(path, req.Options)
		if err != nil {
			return err
		}
		return r.voidOutdatedMarkers(session, path, modified(path).Add(clockSlack))
	})
}

// WatchStatus calls show with the status now, and after every change.
func (e *Engine) WatchStatus(ctx context.Context, sel Selection, show func(*Report, error)) error {
	return watch.Run(ctx, func() watch.Need {
		var report *Report
		err := e.refresh(ctx, sel)
		if err == nil {
			report, err = e.Status(ctx, sel)
		}
		if ctx.Err() == nil {
			show(report, err)
		}
		files := append(e.dependencies(sel), filepath.Join(e.Dir, "*.md"), filepath.Join(e.Root, tasklist.Dir, "*"))
		return watch.Need{Files: files, Retry: mayPass(err)}
	})
}

// refresh finds the project again, since a provider may have appeared, and the
// selection's files, since a newer session may have.
func (e *Engine) refresh(ctx context.Context, sel Selection) error {
	p, err := project.Find(ctx, e.config.Options)
	if err != nil {
		return err
	}
	e.Project = p
	for _, name := range sel.Names {
		e.used[e.Abs(name)] = true
	}
	if e.config.Plan != "" {
		e.used[e.Abs(e.config.Plan)] = true
	}
	if newest, _ := e.namesOf(Selection{Session: sel.Session}); len(newest) > 0 {
		e.used[filepath.Join(filepath.Dir(e.Abs(newest[0])), "*.jsonl")] = true
		e.used[e.Abs(newest[0])] = true
	}
	return nil
}

// dependencies are the files whose change could change a result.
func (e *Engine) dependencies(sel Selection) []string {
	files := append(slices.Collect(maps.Keys(e.used)), filepath.Join(e.Root, project.SettingsFile), e.Dir)
	if len(sel.Names) == 0 {
		// Another run records there that it has mirrored a new plan.
		files = append(files, memory.In(context.Background(), e.Dir).Path(string(provider.Plan)+"-*"))
	}
	return files
}

// obstacles are the locks and damaged todos that made a run skip something.
func (e *Engine) obstacles(report *Report) (files []string) {
	for _, s := range report.Sources {
		for _, w := range s.Warnings {
			if filepath.IsAbs(w.File) {
				files = append(files, w.File)
			} else {
				files = append(files, filepath.Join(e.Root, w.File))
			}
		}
	}
	return files
}

func hasLockedTodo(s *Source) bool {
	return slices.ContainsFunc(s.Changes, func(c provider.Change) bool { return c.Reason == provider.ReasonLocked })
}

// mayPass reports whether a failure can end without any watched file changing.
func mayPass(err error) bool {
	var errno interface{ Temporary() bool } // every system error has this method
	return errors.Is(err, lock.ErrBusy) || errors.Is(err, pi.ErrNoSession) || errors.As(err, &errno) && !errors.Is(err, fs.ErrNotExist)
}
