package tasklist

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/lock"
)

func TestWriterWaitsWhileOthersSave(t *testing.T) {
	home, lists := t.TempDir(), t.TempDir()
	holder, err := lock.Acquire(t.Context(), home, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := takeLock(t.Context(), home, lists, 10*time.Millisecond); !errors.Is(err, lock.ErrBusy) {
		t.Fatalf("behind a holder that is stuck: %v", err)
	}
	tries := 0
	guard, err := takeLock(disk.WithFaults(t.Context(), func(op, _ string) error {
		if op != "flock" {
			return nil
		}
		if tries++; tries == 8 {
			return holder.Release()
		}
		return os.Chtimes(lists, time.Time{}, time.Unix(int64(tries)*10, 0))
	}), home, lists, 10*time.Millisecond)
	if err != nil {
		t.Fatalf("behind a queue that moves: %v", err)
	}
	_ = guard.Release()
}
