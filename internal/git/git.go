// Package git reads commits, old versions of files and the state of a rebase,
// by running git. It never writes to a repository, prompts or fetches.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/problem"
)

// A Repo is one work tree of a repository. Close it after use.
type Repo struct {
	// Top is the work tree's top, and Dir its own git directory.
	Top, Dir string
	// Hooks is where git looks for hooks, with no link resolved.
	Hooks   string
	objects *objects
}

// Open returns the repository whose work tree has its top at top.
func Open(ctx context.Context, top string) (*Repo, error) {
	if top == "" {
		return nil, problem.New("this is not a git work tree").Hint(`run the command inside one, or run "git init"`)
	}
	r := &Repo{Top: top}
	out, err := r.run(ctx, "rev-parse", "--git-dir", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	dir, hooks, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	r.Dir, r.Hooks = r.abs(dir), r.abs(hooks)
	return r, nil
}

func (r *Repo) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.Top, path)
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	// A hook inherits these from the git that called it, perhaps for another repository.
	inherited := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(inherited, name)
	})
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0")
	cmd.Dir, cmd.WaitDelay = r.Top, 100*time.Millisecond
	return cmd
}

func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return output(ctx, r.command(ctx, args...))
}

func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", problem.New("cannot run git: it is not on the PATH").Hint("install git")
	case said != "":
		err = errors.New(strings.TrimPrefix(said, "fatal: "))
	}
	return "", problem.New("git %s: %w", cmd.Args[1], err).Hint(`see that "git log" works here, and knows the commits`)
}

// Resolve returns the id of the commit that rev names, or "".
func (r *Repo) Resolve(ctx context.Context, rev string) string {
	out, _ := r.run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	return strings.TrimSpace(out)
}

// Reaches reports whether a commit is in HEAD's history.
func (r *Repo) Reaches(ctx context.Context, id string) bool {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", id, "HEAD")
	return err == nil
}

// LastMove returns the reflog's words for how HEAD last moved, such as
// "commit (amend): Add the cache", or "" if no reflog is kept.
func (r *Repo) LastMove(ctx context.Context) string {
	out, _ := r.run(ctx, "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--")
	return strings.TrimSpace(out)
}
