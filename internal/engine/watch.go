package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/project"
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
	mirrored := map[string]bool{}
	return watch.Run(ctx, func() (need watch.Need) {
		outcomes := e.watchOnce(ctx, sel, mirrored)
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

func (e *Engine) watchOnce(ctx context.Context, sel Selection, mirrored map[string]bool) []Outcome {
	names, err := e.refresh(ctx, sel)
	if err != nil {
		return []Outcome{{Err: err}}
	}
	if len(names) == 0 {
		report, err := e.Mirror(ctx, MirrorRequest{})
		return []Outcome{{"", report, err}}
	}
	var outcomes []Outcome
	var plans, transcripts []string
	for _, name := range names {
		if isTranscript(ctx, e.Abs(name)) || LooksLikeTranscript(name) {
			transcripts = append(transcripts, name)
		} else {
			plans = append(plans, name)
		}
	}
	if len(plans) == 1 {
		e.watchedPlan = plans[0]
	}
	for _, name := range plans {
		// Only the first time is the user's doing; later, a forgotten plan stays so.
		report, err := e.Mirror(ctx, MirrorRequest{Selection: Selection{Names: []string{name}}, unattended: mirrored[name]})
		mirrored[name] = mirrored[name] || err == nil
		outcomes = append(outcomes, Outcome{name, report, err})
	}
	for _, name := range transcripts {
		report, _, err := e.Turn(ctx, TurnRequest{Path: name, Options: transcript.Options{Leaf: sel.Leaf}, Markers: true})
		outcomes = append(outcomes, Outcome{name, report, err})
	}
	return outcomes
}

// LooksLikeTranscript goes by the name, for a file that cannot be read yet.
func LooksLikeTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json")
}

// WatchStatus calls show with the status now, and after every change.
func (e *Engine) WatchStatus(ctx context.Context, sel Selection, show func(*Report, error)) error {
	return watch.Run(ctx, func() watch.Need {
		var report *Report
		_, err := e.refresh(ctx, sel)
		if err == nil {
			report, err = e.Status(ctx, sel)
		}
		if ctx.Err() == nil {
			show(report, err)
		}
		files := append(e.dependencies(sel), filepath.Join(e.Dir, "*.md"), filepath.Join(e.Root, ".pi", "todosync", "lists", "*"))
		return watch.Need{Files: files}
	})
}

// refresh finds the project again, since a provider may have appeared, and the
// selection's files, since a newer session may have.
func (e *Engine) refresh(ctx context.Context, sel Selection) (names []string, err error) {
	p, err := project.Find(ctx, e.config.Options)
	if err != nil {
		return nil, err
	}
	e.Project = p
	if names, err = e.namesOf(sel); err == nil && sel.Session {
		e.used[filepath.Join(filepath.Dir(e.Abs(names[len(names)-1])), "*.jsonl")] = true
	}
	for _, name := range names {
		e.used[e.Abs(name)] = true
	}
	return names, err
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
	return errors.Is(err, lock.ErrBusy) || errors.Is(err, transcript.ErrNoSession) || errors.As(err, &errno) && !errors.Is(err, fs.ErrNotExist)
}
