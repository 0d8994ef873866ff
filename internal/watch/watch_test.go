package watch

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
)

// start watches files, and returns a function that waits for the work to see
// want in the first of them, and the count of calls.
func start(t *testing.T, files ...string) (sees func(want string), calls *atomic.Int32) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	var seen atomic.Value
	calls = new(atomic.Int32)
	go func() {
		ended <- Run(ctx, func() Need {
			content, _ := os.ReadFile(files[0])
			calls.Add(1)
			seen.Store(string(content))
			return Need{Files: files}
		})
	}()
	t.Cleanup(func() {
		if cancel(); <-ended != nil {
			t.Error("Run failed")
		}
	})
	return func(want string) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); seen.Load() != want || calls.Load() < 2; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("saw %q, want %q", seen.Load(), want)
			}
		}
	}, calls
}

func TestIdleDoesNoWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "plan"), "one")
	sees, calls := start(t, filepath.Join(dir, "plan"), filepath.Join(dir, "*.md"))
	sees("one")
	before := calls.Load()
	testkit.Write(t, filepath.Join(dir, "unrelated.lock"), "")
	time.Sleep(2 * firstRetry)
	if after := calls.Load(); after != before {
		t.Errorf("%d calls while nothing changed", after-before)
	}
}

func TestFollowsADirectoryThatComesAndGoes(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a")
	plan := filepath.Join(dir, "b", "plan")
	sees, _ := start(t, plan)
	sees("")
	for _, content := range []string{"one", "three", "seventeen"} {
		testkit.Write(t, plan, content)
		sees(content)
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFollowsALink(t *testing.T) {
	t.Parallel()
	target, link := filepath.Join(t.TempDir(), "real"), filepath.Join(t.TempDir(), "link")
	testkit.Write(t, target, "one")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	sees, _ := start(t, link)
	sees("one")
	testkit.Write(t, target, "three")
	sees("three")
}

// A need that is not urgent would wait for as long as the file is written.
func TestAnUrgentNeedSeesAShrunkFileThatNeverRests(t *testing.T) {
	t.Parallel()
	plan := filepath.Join(t.TempDir(), "plan")
	testkit.Write(t, plan, "a long plan")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var calls atomic.Int32
	var sawShort atomic.Bool
	go func() {
		_ = Run(ctx, func() Need { // a failure shows as the lack of a call
			content, _ := os.ReadFile(plan)
			if len(content) < len("a long plan") {
				sawShort.Store(true)
			}
			calls.Add(1)
			return Need{Files: []string{plan}, IsUrgent: true}
		})
	}()
	for ; !sawShort.Load(); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatal("the shrunk file was never read")
		}
		if calls.Load() >= 2 { // the second call is the last that comes without a change
			testkit.Write(t, plan, "a")
		}
	}
}
