// Package pitodos mirrors lists into the todo directory of pi's /todos.
//
// It writes byte for byte what the pi-todos extension would, under that
// extension's locks, and adopts the todos that plannotator made. Notes, claims,
// tags and header keys that others add are kept, and follow their item when the
// list is edited. No todo is ever unlinked by a sync.
package pitodos

import (
	"context"
	"os"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

// A Provider is one todo directory, which Open creates unless it is a dry run.
type Provider struct {
	Dir string
	// Root names the project if Dir lies outside it, where several projects may
	// each have a PLAN.md. The todos of other roots are left alone.
	Root string
	// ShortTitles titles a todo with its item's address, words and section, and no
	// Markdown marks. A list that is Verbatim keeps plannotator's titles.
	ShortTitles bool
}

// Open implements [provider.Provider].
func (p Provider) Open(ctx context.Context, opts provider.Options) (provider.Store, error) {
	s := &store{
		dir: p.Dir, root: p.Root, shortTitles: p.ShortTitles, opts: opts,
		files: disk.From(ctx), memory: memory.In(ctx, p.Dir), now: time.Now,
	}
	s.histories = mirror.Histories{Folder: s.memory, Root: p.Root, BeforeWrite: s.beforeHistoryWrite}
	s.Store = mirror.New(&driver{store: s}, s.histories, opts)
	if opts.DryRun {
		return s, nil
	}
	err := s.files.MkdirIfMissing(p.Dir)
	if err != nil {
		return nil, problem.File("write to", p.Dir, err)
	}
	if s.guard, err = lock.Acquire(ctx, p.Dir, opts.GuardWait); err != nil {
		return nil, err
	}
	return s, nil
}

type store struct {
	*mirror.Store
	histories   mirror.Histories
	dir, root   string
	shortTitles bool
	opts        provider.Options
	files       disk.Files
	memory      memory.Folder
	now         func() time.Time

	guard       *lock.Guard // nil in a dry run
	scanned     *directory
	trustsIndex bool
	wrote       bool // a todo was locked or a history written, so the index is to be saved
}

func (s *store) path(id string) string { return s.dir + string(os.PathSeparator) + id + ".md" }

func (s *store) lockPath(id string) string { return s.dir + string(os.PathSeparator) + id + ".lock" }

func (s *store) Close() error {
	if s.guard == nil {
		return nil
	}
	s.saveIndex()
	if err := s.guard.Release(); err != nil {
		return problem.File("release the guard of", s.dir, err)
	}
	return nil
}

// isOurs reports whether a todo belongs to this project. A todo without a block
// names no project, and counts as this one's.
func (s *store) isOurs(e *entry) bool { return !e.hasBlock || e.block.Root == s.root }
