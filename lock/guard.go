// Package lock keeps writers of one todo directory apart.
//
// The guard is a kernel lock that admits one todosync at a time, and that the
// kernel frees when its holder dies. A lock is the file <id>.lock that pi-todos
// also takes before it writes a todo. Another's lock is never removed, however
// old. A lock is reclaimed only on proof that a dead holder of the guard left it.
package lock

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
)

// ErrBusy is returned when the guard stays taken for the whole wait.
var ErrBusy = disk.ErrBusy

// A Guard is exclusive access to a todo directory among todosync processes.
// It is not safe for concurrent use.
type Guard struct {
	dir    string
	files  disk.Files
	flock  *flock.Flock
	intent intent
}

// Acquire takes the guard of dir, waiting for up to wait, and clears away what
// a killed holder left behind.
func Acquire(ctx context.Context, dir string, wait time.Duration) (*Guard, error) {
	g := &Guard{dir: dir, files: disk.From(ctx)}
	folder := memory.In(ctx, dir)
	g.intent = intent{files: g.files, path: folder.Path("intent")}
	path := folder.Path("guard")
	for deadline := time.Now().Add(wait); g.flock == nil; {
		if err := folder.Create(); err != nil {
			return nil, problem.File("write to", dir, err)
		}
		held, err := g.files.Flock(ctx, path, os.O_RDWR|os.O_CREATE|disk.NoFollow, time.Until(deadline))
		switch {
		case errors.Is(err, ErrBusy):
			return nil, problem.New("gave up on %s after %v: %w", dir, wait, err).Hint("run the command again")
		case errors.Is(err, fs.ErrNotExist) && time.Now().Before(deadline):
		case err != nil:
			return nil, problem.File("lock", path, err)
		case isAt(held, path):
			g.flock = held
		default: // the folder was deleted while this run waited
			_ = held.Unlock()
		}
	}
	err := g.reclaim(ctx)
	if err == nil {
		err = folder.Tidy()
	}
	if err != nil {
		_ = g.flock.Unlock()
		return nil, problem.File("clean up", dir, err)
	}
	return g, nil
}

// isAt reports whether the locked file is still the one at path.
func isAt(held *flock.Flock, path string) bool {
	locked, err := held.Stat()
	if err != nil {
		return false
	}
	current, err := os.Lstat(path)
	return err == nil && os.SameFile(locked, current)
}

// Release gives up the guard. Its file stays, because unlinking it would let
// two runs each lock a file of that name.
func (g *Guard) Release() error {
	return errors.Join(g.intent.finish(), g.flock.Unlock())
}

func (g *Guard) lockPath(id string) string { return filepath.Join(g.dir, id+".lock") }
