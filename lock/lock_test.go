package lock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/testkit"
)

const id = "0a1b2c3d"

func acquire(t *testing.T, dir string) *Guard {
	t.Helper()
	g, err := Acquire(t.Context(), dir, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Release() })
	return g
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func backdate(t *testing.T, path string, age time.Duration) {
	t.Helper()
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
		t.Fatal(err)
	}
}

func TestGuardAdmitsOneAtATime(t *testing.T) {
	dir := t.TempDir()
	var inside atomic.Int32
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			g, err := Acquire(t.Context(), dir, time.Minute)
			if err != nil {
				t.Error(err)
				return
			}
			if inside.Add(1) > 1 {
				t.Error("two hold the guard")
			}
			time.Sleep(time.Millisecond)
			inside.Add(-1)
			if err := g.Release(); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if !exists(filepath.Join(dir, ".todosync", "guard")) || testkit.Read(t, filepath.Join(dir, ".todosync", ".gitignore")) != "*\n" {
		t.Error("the guard's file is unlinked, or git would see it")
	}
}

func TestWaitingForTheGuardEnds(t *testing.T) {
	dir := t.TempDir()
	acquire(t, dir)
	if _, err := Acquire(t.Context(), dir, 5*time.Millisecond); !errors.Is(err, ErrBusy) {
		t.Errorf("after the wait: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if _, err := Acquire(ctx, dir, time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after the context ended: %v", err)
	}
}

func TestGuardOutlivesItsFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not delete an open file")
	}
	dir := t.TempDir()
	first := acquire(t, dir)
	time.AfterFunc(20*time.Millisecond, func() {
		_ = os.RemoveAll(filepath.Join(dir, ".todosync"))
		_ = first.flock.Unlock()
	})
	acquire(t, dir)
	if _, err := Acquire(t.Context(), dir, 0); !errors.Is(err, ErrBusy) {
		t.Errorf("a third run got in beside the second: %v", err)
	}
}

func TestLockHasPiTodosShape(t *testing.T) {
	g := acquire(t, t.TempDir())
	failure := errors.New("the work failed")
	err := g.WithTodo(id, func() error {
		var got struct {
			ID        string `json:"id"`
			PID       int    `json:"pid"`
			Session   string `json:"session"`
			CreatedAt string `json:"created_at"`
		}
		content := testkit.Read(t, g.lockPath(id))
		_ = json.Unmarshal([]byte(content), &got)
		again, _ := json.MarshalIndent(got, "", "  ")
		if _, err := time.Parse("2006-01-02T15:04:05.000Z", got.CreatedAt); err != nil || string(again) != content || got.ID != id || got.PID != os.Getpid() {
			t.Errorf("the lock holds %s", content)
		}
		return failure
	})
	if !errors.Is(err, failure) || exists(g.lockPath(id)) {
		t.Errorf("got %v, or the lock is left", err)
	}
}

func TestAnothersLockIsNeverTaken(t *testing.T) {
	for _, content := range []string{"", `{"pid": 999999999}`} {
		for _, when := range []string{"long before", "at the last moment"} {
			dir := t.TempDir()
			path := filepath.Join(dir, id+".lock")
			if when == "long before" {
				testkit.Write(t, path, content)
				backdate(t, path, 1000*time.Hour)
			}
			g, err := Acquire(disk.WithFaults(t.Context(), func(op, target string) error {
				if op == "create" && target == path && !exists(path) {
					testkit.Write(t, path, content)
				}
				return nil
			}), dir, 0)
			if err != nil {
				t.Fatal(err)
			}
			if err := g.WithTodo(id, func() error { return nil }); !errors.Is(err, ErrHeld) {
				t.Errorf("%q, made %s: got %v", content, when, err)
			}
			die(g)
			if acquire(t, dir); !exists(path) {
				t.Errorf("%q, made %s, was removed", content, when)
			}
		}
	}
}

// die does to a guard what the kernel does when its holder is killed.
func die(g *Guard) {
	if g.intent.file != nil {
		_ = g.intent.file.Close()
	}
	_ = g.flock.Unlock()
}

func TestIDsCannotLeaveTheDirectory(t *testing.T) {
	g := acquire(t, t.TempDir())
	for _, bad := range []string{"", "../x", `..\x`, "a\nb", `a"b`, "c:x"} {
		if g.WithTodo(bad, func() error { return nil }) == nil {
			t.Errorf("%q was locked", bad)
		}
	}
}

func TestReclaimNeedsProof(t *testing.T) {
	const dead = "todosync-0123456789abcdef"
	for name, c := range map[string]struct {
		intent, lock       string
		intentAge, lockAge time.Duration
		removed            bool
	}{
		"it names the dead run":      {dead + "\nsettled\n" + id + "\n", `{"session": "` + dead + `"}`, 0, 0, true},
		"empty, as the run died":     {dead + "\ncreating\n" + id + "\n", "", time.Hour, time.Hour, true},
		"no intent":                  {"", `{"session": "` + dead + `"}`, 0, time.Hour, false},
		"it names another session":   {dead + "\ncreating\n" + id + "\n", `{"session": "pi.jsonl"}`, time.Hour, time.Hour, false},
		"it names another todosync":  {dead + "\ncreating\n" + id + "\n", `{"session": "todosync-1"}`, time.Hour, time.Hour, false},
		"empty, after ours was gone": {dead + "\nsettled\n" + id + "\n", "", time.Hour, time.Hour, false},
		"empty, from another time":   {dead + "\ncreating\n" + id + "\n", "", 2 * time.Hour, time.Hour, false},
		"an intent for another todo": {dead + "\ncreating\nffffffff\n", "", time.Hour, time.Hour, false},
		"an intent that is cut":      {dead + "\ncreating\n" + id, "", time.Hour, time.Hour, false},
		"an intent with no run":      {"session\nsettled\n" + id + "\n", `{"session": null}`, time.Hour, time.Hour, false},
	} {
		dir := t.TempDir()
		intent, lock := filepath.Join(dir, ".todosync", "intent"), filepath.Join(dir, id+".lock")
		testkit.Write(t, intent, c.intent)
		testkit.Write(t, lock, c.lock)
		backdate(t, intent, c.intentAge)
		backdate(t, lock, c.lockAge)
		if acquire(t, dir); exists(lock) == c.removed || exists(intent) {
			t.Errorf("%s: lock left: %v, intent left: %v", name, exists(lock), exists(intent))
		}
	}
}

func TestAnEmptyLockIsGivenTimeToFill(t *testing.T) {
	dir := t.TempDir()
	lock := filepath.Join(dir, id+".lock")
	testkit.Write(t, filepath.Join(dir, ".todosync", "intent"), "todosync-1\ncreating\n"+id+"\n")
	testkit.Write(t, lock, "")
	looks := 0
	g, err := Acquire(disk.WithFaults(t.Context(), func(op, path string) error {
		if op == "open" && path == lock {
			if looks++; looks == 2 {
				testkit.Write(t, lock, `{"session": null}`)
			}
		}
		return nil
	}), dir, 0)
	if err != nil || g.Release() != nil || !exists(lock) {
		t.Errorf("pi's lock is gone, or: %v", err)
	}
}

func TestDeathAtEveryOperationLeavesNoLock(t *testing.T) {
	for n, reached := 1, true; reached; n++ {
		dir, count := t.TempDir(), 0
		g, err := Acquire(disk.WithFaults(t.Context(), func(string, string) error {
			if count++; count >= n {
				return errors.New("dead")
			}
			return nil
		}), dir, 0)
		if err == nil {
			// A long id first: the record of the short one is written over it.
			_ = g.WithTodo(id+"-with-a-long-name", func() error { return nil })
			_ = g.WithTodo(id, func() error { return nil })
			die(g)
		}
		reached = count >= n
		left, _ := filepath.Glob(filepath.Join(dir, "*.lock"))
		for _, path := range left {
			backdate(t, path, emptyGrace)
		}
		acquire(t, dir)
		left, _ = filepath.Glob(filepath.Join(dir, "*.lock"))
		inFolder, _ := os.ReadDir(filepath.Join(dir, ".todosync"))
		if len(left) > 0 || fmt.Sprint(inFolder) != "[- .gitignore - guard]" {
			t.Errorf("death at operation %d leaves %v and %v", n, left, inFolder)
		}
	}
}
