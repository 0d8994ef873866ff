// Package claudetasks mirrors plans into a named task list of Claude Code's.
//
// It writes under Claude Code's own locks and ids. A task is ours if its metadata
// says so; no other is ever written. What the model adds to one of ours is kept.
// The format is not documented, so a list of another shape is left alone.
package claudetasks

import (
	"cmp"
	"context"
	"slices"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// Name is the provider's name in settings.
const Name = "claude-tasks"

// A Provider is one list's directory, which Open creates unless it is a dry run.
type Provider struct {
	Dir string
	// Root is the project whose plans the list holds.
	Root string
}

// Open implements [provider.Provider].
func (p Provider) Open(ctx context.Context, opts provider.Options) (provider.Store, error) {
	s, err := p.open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (p Provider) open(ctx context.Context, opts provider.Options) (s *store, err error) {
	d := &driver{list: newList(ctx, p.Dir), isDryRun: opts.DryRun}
	s = &store{driver: d, histories: mirror.Histories{Folder: d.memory}}
	s.Store = mirror.New(d, s.histories, opts)
	if opts.DryRun {
		return s, nil
	}
	if !d.memory.Exists() {
		// The guard would be the first write to a list that must be left alone.
		if err := d.scan(); err != nil {
			return nil, err
		}
		d.forget()
	}
	if err := d.files.MkdirIfMissing(p.Dir); err != nil {
		return nil, problem.File("write to", p.Dir, err)
	}
	if s.guard, err = lock.Acquire(ctx, p.Dir, opts.GuardWait); err != nil {
		return nil, err
	}
	if ProjectOf(ctx, p.Dir) != p.Root {
		err = d.memory.Write(projectFile, []byte(p.Root))
	}
	if err != nil {
		_ = s.guard.Release()
		return nil, err
	}
	return s, nil
}

type store struct {
	*mirror.Store
	driver    *driver
	histories mirror.Histories
	guard     *lock.Guard // nil in a dry run
}

// Sync goes round again if a task was written before its blocker had an id.
func (s *store) Sync(ctx context.Context, req provider.Request) (provider.Result, error) {
	result, err := s.Store.Sync(ctx, req)
	if err != nil || !s.driver.hasLateBlocker {
		return result, err
	}
	again, err := s.Store.Sync(ctx, provider.Request{List: req.List})
	for _, change := range again.Changes {
		if !slices.ContainsFunc(result.Changes, func(c provider.Change) bool { return c.Number == change.Number && c.Todo == change.Todo }) {
			result.Changes = append(result.Changes, change)
		}
	}
	slices.SortStableFunc(result.Changes, func(a, b provider.Change) int { return cmp.Compare(a.Number, b.Number) })
	for _, warning := range again.Warnings {
		if !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	return result, err
}

// Fingerprint changes with a source's tasks. It is 0 if that cannot be told.
func (s *store) Fingerprint(kind provider.Kind, id string) uint64 {
	stamp := disk.StatusOf(s.driver.memory.Path(s.histories.Name(kind, id))).Stamp
	if stamp == 0 || s.driver.scan() != nil {
		return 0
	}
	for _, part := range s.driver.summariesOf(source{kind, id}) {
		stamp += part.Content
	}
	return stamp
}

// SourcesBesides is Sources without those that are known. It reads only the tasks of a source that has no history.
func (s *store) SourcesBesides(kind provider.Kind, known []provider.Source) ([]provider.Source, error) {
	histories, err := s.histories.Besides(kind, known)
	if err != nil {
		return nil, err
	}
	isSettled := map[string]bool{}
	for _, other := range known {
		isSettled[other.List.ID] = true
	}
	for _, h := range histories {
		isSettled[h.Source] = true
	}
	todos, err := s.driver.todosIfKnownShape(func(from source) bool { return from.Kind == kind && !isSettled[from.ID] })
	sources := mirror.SourcesOf(kind, histories, todos)
	for i := range sources {
		sources[i].Todos = s.driver.liveTasksOf(source{kind, sources[i].List.ID})
	}
	return sources, err
}

// StartAfter keeps new tasks from taking the ids up to n. A model remembers ids, also of a list that was deleted.
func (s *store) StartAfter(n int) { s.driver.highestEver = n }

// HighestID returns what to pass to StartAfter the next time.
func (s *store) HighestID() int {
	return max(s.driver.highestEver, s.driver.highest, s.driver.deletedUpTo)
}

// Examine names the files that Claude Code passes over. A forgotten lock expires by itself.
func (s *store) Examine(context.Context, bool) (findings []provider.Finding, err error) {
	if err := s.driver.scan(); err != nil {
		return nil, err
	}
	for _, id := range sortedIDs(s.driver.unreadable) {
		path, lockPath := s.driver.Paths(id)
		if disk.Exists(lockPath) {
			continue
		}
		if _, u := s.driver.Read(id); u != nil {
			findings = append(findings, provider.Finding{Code: "unreadable-todo", Warning: provider.Warning{
				File: path, Message: "Claude Code cannot read this task: " + u.Error(), Hint: "repair the file, or delete it",
			}})
		}
	}
	return findings, nil
}

func (s *store) Close() error {
	guard := s.guard
	if guard == nil {
		return nil
	}
	s.driver.saveIndex()
	s.guard = nil
	if err := guard.Release(); err != nil {
		return problem.File("release the guard of", s.driver.dir, err)
	}
	return nil
}
