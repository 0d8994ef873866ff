package disk

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy is returned when another process holds a kernel lock for too long.
var ErrBusy = errors.New("another todosync is still at work")

// Flock takes the kernel's exclusive lock on path, opened with flag, waiting
// for up to wait. The kernel releases it when the process dies.
func (f Files) Flock(ctx context.Context, path string, flag int, wait time.Duration) (*flock.Flock, error) {
	if err := f.before("flock", path); err != nil {
		return nil, err
	}
	lock := flock.New(path, flock.SetFlag(flag|nonBlock), flock.SetPermissions(0o666))
	err := Retry(ctx, time.Now().Add(wait), lock.TryLock)
	if err != nil {
		return nil, err
	}
	return lock, nil
}

// LockForEdit keeps other todosync processes from editing the file at path,
// whose links must be resolved. It creates nothing in the project.
func (f Files) LockForEdit(ctx context.Context, path string, wait time.Duration) (release func(), err error) {
	target, flag := editLockTarget(path)
	lock, err := f.Flock(ctx, target, flag, wait)
	if flockUnsupported(err) {
		// The next best lock keeps out the processes of this machine.
		target, flag = lockInTempDir(path)
		lock, err = f.Flock(ctx, target, flag|NoFollow, wait)
		if err != nil && !errors.Is(err, ErrBusy) && ctx.Err() == nil {
			return func() {}, nil // no lock can be had here, so the edit goes ahead without one
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

func lockInTempDir(path string) (target string, flag int) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.ToLower(path)))
	return filepath.Join(os.TempDir(), fmt.Sprintf("todosync-%x.lock", hash.Sum64())), os.O_RDONLY | os.O_CREATE
}
