package hook

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
)

// BackgroundCommand is the hidden subcommand of "hook" that calls [Background].
const BackgroundCommand = "catch-up"

const (
	jobLimit = 10 * time.Minute
	// stashWait is how long git may take to finish after its last hook.
	stashWait = 30 * time.Second
	// readWait is how long a call reads a transcript before it leaves that to a job.
	readWait = 1500 * time.Millisecond
)

// A job is the rest of a call that cannot be done while its caller waits. One background
// process does the job and exits. If that process fails, the next call does the same work.
type job struct {
	Cwd, Dir, Provider, Numbering, Plan string
	// Transcript is read first, as far as the entry Leaf.
	Transcript, Leaf string
	// Event, if set, is then handled. Its commits from Base to Head have not been read.
	Event *app.Event
}

// readingLock names the lock that keeps two jobs from reading one transcript for one project.
func readingLock(a *app.App, transcript string) string {
	return "reading/" + memory.Digest(a.Root, transcript)
}

// ReadSession reads a transcript. If that would take long, it returns no session and no
// error, and starts a job that reads the transcript and handles the event then, which may be nil.
func (c *Call) ReadSession(ctx context.Context, a *app.App, path string, opts transcript.Options, then *app.Event) (*transcript.Session, error) {
	if !app.IsLong(path) {
		return a.ReadSession(ctx, path, opts)
	}
	if !isBeingRead(ctx, a, path) {
		wait := readWait
		if chosen, err := time.ParseDuration(c.Config.Getenv("TODOSYNC_HOOK_READ_WAIT")); err == nil {
			wait = min(chosen, readWait)
		}
		// A read that times out here is given to a job below, so Run must not start a second one.
		limited, cancel := context.WithTimeout(app.OnLateRead(ctx, func(string, string) {}), wait)
		defer cancel()
		if session, err := a.ReadSession(limited, path, opts); err == nil || limited.Err() == nil {
			return session, err
		}
	}
	c.idle()
	return nil, c.startJob(a, job{Transcript: path, Leaf: opts.Leaf, Event: then})
}

func isBeingRead(ctx context.Context, a *app.App, transcript string) bool {
	store, name := state.OpenUser(ctx), readingLock(a, transcript)
	if !store.Has(name) {
		return false
	}
	release, err := store.Lock(ctx, name, 0)
	if err == nil {
		release()
	}
	return errors.Is(err, disk.ErrBusy)
}

// startJob begins a job in a process that holds none of the caller's pipes.
func (c *Call) startJob(a *app.App, j job) error {
	if c.Config.DryRun {
		return nil
	}
	j.Cwd, j.Dir, j.Provider = a.Cwd, c.Config.Dir, c.Config.Provider
	j.Numbering, j.Plan = c.Config.Numbering, c.Config.Plan
	arg, _ := json.Marshal(j)
	self, err := os.Executable()
	if err == nil {
		cmd := exec.Command(self, "hook", BackgroundCommand, string(arg))
		cmd.SysProcAttr = detached()
		err = cmd.Start()
	}
	if err != nil {
		return problem.New("cannot carry on in the background: %w", err).Hint(`run "todosync mirror" with the transcript or the plan once`)
	}
	return nil
}

// Background does the job that a call passed as arg.
func Background(ctx context.Context, config app.Config, arg string) error {
	ctx, cancel := context.WithTimeout(ctx, jobLimit)
	defer cancel()
	var j job
	if err := json.Unmarshal([]byte(arg), &j); err != nil {
		return err
	}
	config.Cwd, config.Dir, config.Provider = j.Cwd, j.Dir, j.Provider
	config.Numbering, config.Plan = j.Numbering, j.Plan
	a, err := app.New(ctx, config)
	if err != nil {
		return err
	}
	if j.Transcript != "" {
		if err := readLong(ctx, a, j); err != nil {
			return err
		}
	}
	switch ev := j.Event; {
	case ev == nil:
		return nil
	case ev.Session != nil:
		ev.Session.Read, err = a.ReadSession(ctx, ev.Session.Path, ev.Session.Options)
	case ev.Commits != nil:
		err = awaitGit(ctx, git.At(a.WorkTree), ev.Commits)
	}
	if err == nil {
		_, err = a.Handle(ctx, *j.Event)
	}
	return err
}

// readLong reads a job's transcript, so that later calls find a checkpoint. If another job is
// reading it, a job with an event to handle waits its turn, and any other gives up.
func readLong(ctx context.Context, a *app.App, j job) error {
	store, name := state.OpenUser(ctx), readingLock(a, j.Transcript)
	wait := 100 * time.Millisecond
	if j.Event != nil {
		wait = jobLimit
	}
	release, err := store.Lock(ctx, name, wait)
	if err != nil {
		return err
	}
	defer func() {
		_ = store.Remove(name) // at worst two jobs read
		release()
	}()
	_, err = a.ReadSession(ctx, j.Transcript, transcript.Options{Leaf: j.Leaf})
	return err
}

// awaitGit reads a batch's commits, and then waits until git has no operation under way.
func awaitGit(ctx context.Context, repo *git.Repo, unread *commits.Batch) error {
	defer repo.Close()
	if err := unread.Read(ctx, repo); err != nil {
		return err
	}
	return disk.Retry(ctx, time.Now().Add(stashWait), func() (bool, error) {
		repo.Close() // a running git may not see that a ref has gone
		return repo.Operation(ctx) == "", nil
	})
}
