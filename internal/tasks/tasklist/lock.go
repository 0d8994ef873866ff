package tasklist

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"time"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/lock"
)

const (
	lockWait = 15 * time.Second
	// longestPause keeps a crowd of waiters from taking the processor from the holder.
	longestPause = 128 * time.Millisecond
)

// takeLock takes the lock in home. Giving up would refuse a change, so it waits for as long
// as other writers make progress: each save in the directory lists starts the wait again.
func takeLock(ctx context.Context, home, lists string, wait time.Duration) (*lock.Guard, error) {
	var lastSave time.Time
	deadline := time.Now().Add(wait)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		guard, err := lock.Acquire(ctx, home, 0)
		if !errors.Is(err, lock.ErrBusy) {
			return guard, err
		}
		if info, err := os.Stat(lists); err == nil && !info.ModTime().Equal(lastSave) {
			lastSave, deadline = info.ModTime(), time.Now().Add(wait)
		}
		if time.Now().After(deadline) {
			return nil, problem.New("gave up on %s after %v: %w", Dir, wait, lock.ErrBusy).Hint("nothing was changed; run the command again")
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}
