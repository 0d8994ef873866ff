package hook

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
)

// BackgroundCommand is the hidden subcommand of "hook" that calls [Background].
const BackgroundCommand = "catch-up"

const (
	jobLimit = 10 * time.Minute
	// stashWait is how long git may take to finish after its last hook.
	stashWait = 30 * time.Second
)

// A job is the rest of a call that cannot be done while its caller waits. One
// process does it and exits. If that fails, the next call does the same work.
type job struct {
	Cwd, Dir, Provider, Numbering, Plan string
	// Git applies the waiting markers, and uses only Turn.NoTick.
	Git  bool
	Turn engine.TurnRequest
}

// lockName keeps two jobs from reading one transcript for one project.
func (j job) lockName(e *engine.Engine) string {
	return "reading-" + memory.Digest(e.Root, j.Turn.Path)
}

func isRunning(ctx context.Context, lockName string) bool {
	for _, path := range findState(lockName) {
		held, err := disk.From(ctx).Flock(ctx, path, os.O_RDWR|disk.NoFollow, 0)
		if err != nil {
			return errors.Is(err, disk.ErrBusy)
		}
		_ = held.Unlock()
	}
	return false
}

// start begins a job in a process that holds none of the caller's pipes.
func (c *Call) start(e *engine.Engine, j job) error {
	if c.Config.DryRun {
		return nil
	}
	j.Cwd, j.Dir, j.Provider, j.Numbering, j.Plan = e.Cwd, c.Config.Dir, c.Config.Provider, c.Config.Numbering, c.Config.Plan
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
func Background(ctx context.Context, config engine.Config, arg string) error {
	ctx, cancel := context.WithTimeout(ctx, jobLimit)
	defer cancel()
	var j job
	if err := json.Unmarshal([]byte(arg), &j); err != nil {
		return err
	}
	config.Cwd, config.Dir, config.Provider, config.Numbering, config.Plan = j.Cwd, j.Dir, j.Provider, j.Numbering, j.Plan
	e, err := engine.New(ctx, config)
	if err != nil {
		return err
	}
	if j.Git {
		return settleLater(ctx, e, config, j.Turn.NoTick)
	}
	path, err := statePath(j.lockName(e))
	if err != nil {
		return err
	}
	held, err := disk.From(ctx).Flock(ctx, path, os.O_RDWR|os.O_CREATE|disk.NoFollow, 100*time.Millisecond)
	if err != nil {
		return err
	}
	defer func() {
		_ = os.Remove(path) // at worst two jobs run, and the guard keeps them apart
		_ = held.Unlock()
	}()
	_, _, err = e.Turn(ctx, j.Turn)
	return err
}

func settleLater(ctx context.Context, e *engine.Engine, config engine.Config, noTick bool) error {
	repo, err := git.Open(ctx, e.WorkTree)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := e.ReadAhead(ctx, engine.TurnRequest{Path: config.Getenv("PI_SESSION_FILE")}); err != nil {
		return err
	}
	finished := func() (bool, error) { return !repo.HasStash() && !repo.InSeries(false), nil }
	if err := disk.Retry(ctx, time.Now().Add(stashWait), finished); err != nil {
		return err
	}
	_, err = settle(ctx, e, queueOf(repo, config), nil, noTick)
	return err
}
