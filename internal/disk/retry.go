package disk

import (
	"context"
	"math/rand/v2"
	"time"
)

// Retry calls try until it succeeds or fails, and returns ErrBusy at the deadline.
func Retry(ctx context.Context, deadline time.Time, try func() (bool, error)) error {
	for pause := 500 * time.Microsecond; ; pause = min(2*pause, 8*time.Millisecond) {
		if ok, err := try(); ok || err != nil {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return ErrBusy
		}
		// The jitter keeps a crowd of waiters from waking together.
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(left, pause+rand.N(pause))):
		}
	}
}
