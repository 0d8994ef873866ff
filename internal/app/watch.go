package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/internal/watch"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// An Outcome is one attempt to mirror a watched source. Snapshot may be nil.
type Outcome struct {
	// Name is the source as it was named; empty for the project's known plans.
	Name     string
	Snapshot *view.Snapshot
	Err      error
}

// Watch mirrors the selection on every change and applies each new marker once,
// until ctx ends. A failure does not end it: the next change may mend the cause.
func (a *App) Watch(ctx context.Context, sel Selection, show func(Outcome)) error {
	w := watcher{App: a, sel: sel, began: a.config.Now(), mirrored: map[string]bool{}, heard: map[string][]string{}}
	return watch.Run(ctx, func() (need watch.Need) {
		outcomes := w.once(ctx)
		need.Files = a.dependencies(sel)
		for _, o := range outcomes {
			if ctx.Err() != nil {
				break
			}
			show(o)
			need.Retry = need.Retry || mayPass(o.Err)
			if o.Snapshot != nil {
				need.Files = append(need.Files, a.obstacles(o.Snapshot)...)
				need.Retry = need.Retry || o.Snapshot.IsDelayed || slices.ContainsFunc(o.Snapshot.Sources, hasLockedTodo)
			}
		}
		return need
	})
}

// A watcher is what a watch carries from one change to the next.
type watcher struct {
	*App
	sel Selection
	// sessions are those that --session has meant; an older one may still be live.
	sessions []string
	began    time.Time
	// mirrored holds the names that have been mirrored once.
	mirrored map[string]bool
	// wasThere holds the transcripts that existed when the watch began.
	wasThere map[string]bool
	// heard holds each transcript's markers, so that a loss of state repeats none.
	heard map[string][]string
}

func (w *watcher) once(ctx context.Context) (outcomes []Outcome) {
	if err := w.refresh(ctx, w.sel); err != nil {
		return []Outcome{{Err: err}}
	}
	if len(w.sel.Names) == 0 && !w.sel.Session {
		snapshot, err := w.mirrorPlans(ctx, MirrorRequest{})
		return []Outcome{{"", snapshot, err}}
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
	if w.wasThere == nil {
		w.wasThere = map[string]bool{}
		for _, name := range transcripts {
			w.wasThere[name] = disk.Exists(w.Abs(name))
		}
	}
	for _, name := range plans {
		// Only the first time is the user's doing; later, a forgotten plan stays so.
		snapshot, err := w.mirrorPlans(ctx, MirrorRequest{Selection: Selection{Names: []string{name}}, isRepeat: w.mirrored[name]})
		w.mirrored[name] = w.mirrored[name] || err == nil
		outcomes = append(outcomes, Outcome{name, snapshot, err})
	}
	for _, name := range transcripts {
		snapshot, err := w.followSession(ctx, name, plans)
		outcomes = append(outcomes, Outcome{name, snapshot, err})
	}
	return outcomes
}

func (w *watcher) mirrorPlans(ctx context.Context, req MirrorRequest) (*view.Snapshot, error) {
	return w.Handle(ctx, Event{Unattended: true, IsWatch: true, ExpectsCleanTree: w.isDetached(ctx), Mirror: &req})
}

// followSession takes a session's markers to mean the watched plan, if there is just one.
func (w *watcher) followSession(ctx context.Context, name string, plans []string) (*view.Snapshot, error) {
	session := SessionEvent{Path: w.Abs(name), Options: transcript.Options{Leaf: w.sel.Leaf}, Moment: AtTurnEnd, Heard: w.heard[name]}
	var err error
	if session.Read, err = w.ReadSession(ctx, session.Path, session.Options); err != nil {
		return nil, err
	}
	// A transcript that appears under the watch is live, unless its own times say otherwise.
	if latest := session.Read.Latest; !w.mirrored[name] && (w.wasThere[name] || !latest.IsZero() && latest.Before(w.began)) {
		session.Moment = AtStart
	}
	ev := Event{Unattended: true, IsWatch: true, Session: &session}
	if len(plans) == 1 {
		ev.Plan = plans[0]
	}
	snapshot, err := w.Handle(ctx, ev)
	if err == nil {
		w.mirrored[name], w.heard[name] = true, MarkerKeys(session.Read)
	}
	return snapshot, err
}

// MarkerKeys returns what to pass as [SessionEvent.Heard] the next time.
func MarkerKeys(session *transcript.Session) (keys []string) {
	for _, m := range session.Markers {
		keys = append(keys, m.Key)
	}
	return keys
}

// WatchStatus calls show with the status now, and after every change.
func (a *App) WatchStatus(ctx context.Context, sel Selection, show func(*view.Snapshot, error)) error {
	return watch.Run(ctx, func() watch.Need {
		var snapshot *view.Snapshot
		err := a.refresh(ctx, sel)
		if err == nil {
			snapshot, err = a.Status(ctx, sel)
		}
		if ctx.Err() == nil {
			show(snapshot, err)
		}
		return watch.Need{Files: a.statusDependencies(sel), Retry: mayPass(err)}
	})
}

// statusDependencies adds the files that only a panel shows.
func (a *App) statusDependencies(sel Selection) []string {
	records := state.Open(context.Background(), a.Project)
	files := append(a.dependencies(sel), filepath.Join(a.Root, tasklist.Dir, "*"), records.Path(claims.Name), records.Path(queue.Name+"/*"))
	for _, l := range a.layouts() {
		files = append(files, l.FileOf("*"))
	}
	return append(files, journal.Open(records).Path(), journal.Open(records).WaitingPath(), filepath.Join(a.Root, state.Dir))
}

// refresh finds the project again, since a provider may have appeared, and the
// selection's files, since a newer session may have.
func (a *App) refresh(ctx context.Context, sel Selection) error {
	p, err := project.Find(ctx, a.config.Options)
	if err != nil {
		return err
	}
	a.Project = p
	for _, name := range sel.Names {
		a.used[a.Abs(name)] = true
	}
	if a.config.Plan != "" {
		a.used[a.Abs(a.config.Plan)] = true
	}
	if newest, _ := a.namesOf(Selection{Session: sel.Session}); len(newest) > 0 {
		a.used[filepath.Join(filepath.Dir(a.Abs(newest[0])), "*.jsonl")] = true
		a.used[a.Abs(newest[0])] = true
	}
	return nil
}

// dependencies are the files whose change could change a result.
func (a *App) dependencies(sel Selection) []string {
	files := append(slices.Collect(maps.Keys(a.used)), filepath.Join(a.Root, project.SettingsFile), a.Dir)
	if len(sel.Names) == 0 {
		// Another run records there that it has mirrored or chosen a new plan.
		for _, l := range a.layouts() {
			files = append(files, l.HistoryFiles(provider.Plan))
		}
		files = append(files, filepath.Join(a.Root, catalog.DefaultPlan), catalog.RecordPath(state.Open(context.Background(), a.Project)))
	}
	return files
}

// layouts returns those of the providers that are on, and that of pi-todos, which may appear.
func (a *App) layouts() (all []layout) {
	providers := []provider.Provider{a.PiTodos()}
	for _, s := range a.Providers.Secondaries {
		providers = append(providers, s.Provider)
	}
	for _, p := range providers {
		if store, err := p.Open(context.Background(), provider.Options{DryRun: true}); err == nil {
			all = append(all, store.(layout))
		}
	}
	return all
}

// obstacles are the locks and damaged todos that made a run skip something.
func (a *App) obstacles(snapshot *view.Snapshot) (files []string) {
	for _, s := range snapshot.Sources {
		for _, w := range s.Warnings {
			if filepath.IsAbs(w.File) {
				files = append(files, w.File)
			} else {
				files = append(files, filepath.Join(a.Root, w.File))
			}
		}
	}
	return files
}

func hasLockedTodo(s *view.Source) bool {
	return slices.ContainsFunc(s.AllChanges(), func(c provider.Change) bool { return c.Reason == provider.ReasonLocked })
}

// mayPass reports whether a failure can end without any watched file changing.
func mayPass(err error) bool {
	var errno interface{ Temporary() bool } // every system error has this method
	return errors.Is(err, lock.ErrBusy) || errors.Is(err, pi.ErrNoSession) || errors.As(err, &errno) && !errors.Is(err, fs.ErrNotExist)
}
