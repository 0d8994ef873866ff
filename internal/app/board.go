package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/internal/watch"
	"github.com/todosync/todosync/provider"
)

// WatchBoard calls show with the status and the waiting markers now, and after every change.
// A source that has not changed is the same value as in the call before.
func (a *App) WatchBoard(ctx context.Context, show func(*view.Board)) error {
	earlier := &reuse{stamps: map[sourceID]uint64{}}
	return watch.Run(ctx, func() watch.Need {
		board := &view.Board{Snapshot: a.emptySnapshot(), Project: filepath.Base(a.Root)}
		var planFolders []string
		board.Failure = a.refresh(ctx, Selection{})
		if board.Failure == nil {
			board.Snapshot, board.Failure = a.do(ctx, showing, func(r *run) error {
				r.reuse = earlier
				err := r.fillBoard(board)
				if len(r.snapshot.Sources) == 0 {
					planFolders = r.planFolders()
				}
				return err
			})
		}
		if ctx.Err() == nil {
			show(board)
		}
		return watch.Need{Files: append(a.statusDependencies(Selection{}), planFolders...), Retry: mayPass(board.Failure), IsUrgent: true}
	})
}

func (r *run) fillBoard(board *view.Board) error {
	// The journal's stamp comes first, so that it is never newer than what is shown.
	board.Journal, board.Branch = disk.StatusOf(r.journal.Path()).Stamp, r.catalog.Branch()
	err := r.status(Selection{})
	if errors.Is(err, catalog.ErrNoPlan) || len(r.snapshot.Sources) == 0 && err == nil {
		board.Found, err = r.plans()
	}
	for _, s := range r.snapshot.Sources {
		if s.Plan != nil {
			s.Name, s.UsedAt = r.catalog.Name(s.List.ID), modified(s.Path)
			board.AddMoves(s.List.ID, append(r.catalog.FormerIDs(s.List.ID), r.catalog.MovedFrom(s.List.ID)))
		}
		r.dateActiveItems(s, r.reuse.earlier[sourceID{s.List.Kind, s.List.ID}].source)
	}
	r.reuse.keep(r.snapshot.Sources, err)
	board.Waits = r.entries(r.waitingEntries())
	r.followRepository()
	for _, transcript := range r.executingFiles() {
		r.used[transcript] = true // it decides how a plan's steps are numbered
	}
	return err
}

// dateActiveItems says since when each item is in flight. No source records that,
// so it is the last change of the item's todo or source when it was first seen so.
func (r *run) dateActiveItems(s, earlier *view.Source) {
	if s == earlier {
		return
	}
	s.ActiveSince = map[string]time.Time{}
	for i := range s.List.Items {
		for _, item := range s.InFlight(i) {
			since := s.UsedAt
			if store, isDated := r.store.(datedStore); isDated && s.Todos[i].ID != "" && s.Todos[i].Status == reconcile.StatusActive {
				since = store.TodoChangedAt(s.Todos[i].ID)
			}
			if earlier != nil && !earlier.ActiveSince[item.Text].IsZero() {
				since = earlier.ActiveSince[item.Text]
			}
			s.ActiveSince[item.Text] = since
		}
	}
}

// followRepository has a watch follow the branch, and the claims and plans of other work trees.
func (r *run) followRepository() {
	if r.repo == nil {
		return
	}
	trees := filepath.Join(r.repo.Common, "worktrees")
	r.used[filepath.Join(r.repo.Dir, "HEAD")], r.used[filepath.Join(trees, "*")] = true, true
	// git makes a work tree's folder first, then its gitdir, and removes its lock after the checkout.
	entries, _ := os.ReadDir(trees)
	for _, entry := range entries {
		r.used[filepath.Join(trees, entry.Name(), "gitdir")], r.used[filepath.Join(trees, entry.Name(), "locked")] = true, true
	}
	for _, other := range r.otherWorkTrees() {
		// Its claims move into its own state's folder when that appears.
		r.used[other.state.Path(claims.Name)], r.used[filepath.Join(other.Root, state.Dir)] = true, true
		for _, l := range other.layouts() {
			r.used[l.FileOf("*")] = true // pi claims a step in the todo itself
		}
		maps.Copy(r.used, other.used)
	}
}

// planFolders returns a pattern for each place in which plans are looked for.
func (r *run) planFolders() []string {
	files := &notingFS{FS: os.DirFS(r.Root), root: r.Root}
	r.catalog.FoundIn(files)
	return files.patterns
}

// A notingFS notes what is looked at, as patterns for a watch.
type notingFS struct {
	fs.FS
	root     string
	patterns []string
}

func (n *notingFS) Stat(name string) (fs.FileInfo, error) {
	n.patterns = append(n.patterns, filepath.Join(n.root, name))
	return fs.Stat(n.FS, name)
}

func (n *notingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	n.patterns = append(n.patterns, filepath.Join(n.root, name, "*"))
	return fs.ReadDir(n.FS, name)
}

// History returns what the journal says of a step and its sub-steps, newest first.
func (a *App) History(ctx context.Context, plan string, number int) (entries []view.Entry, err error) {
	_, err = a.do(ctx, showing, func(r *run) error {
		today, err := r.load(r.planByID(plan))
		if err != nil {
			return err
		}
		texts := map[string][]int{}
		for _, item := range today.Items() {
			for _, box := range append([]provider.Item{item}, item.Substeps...) {
				texts[box.Text] = append(texts[box.Text], item.Number)
			}
		}
		isOfStep := func(step journal.Step) bool {
			if step.Number == 0 || r.catalog.NewestID(step.Plan) != plan {
				return false
			}
			// Following a step through the plan's versions is slow, and a text that stands once needs none.
			if steps := texts[step.Text]; len(steps) == 1 {
				return steps[0] == number
			}
			found := r.locate(step, today)
			return found > 0 && today.Book.Step(found) == number
		}
		entries = r.entries(entriesAbout(r.journal.Entries(), isOfStep))
		return nil
	})
	return entries, err
}
