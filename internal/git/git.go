// Package git reads commits, old versions of files, branches and the state of an
// operation such as a rebase. It never prompts or fetches, and writes only for [Repo.Amend].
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

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
)

// A Repo is one work tree of a repository. Close it after use.
type Repo struct {
	// Top is the work tree's top, Dir its own git directory, and Common the one
	// that all work trees share.
	Top, Dir, Common string
	// Hooks is where git looks for hooks, with no link resolved. Only Open sets it.
	Hooks string

	objects *process
	trees   map[string][]treeEntry
	commits map[string]*Tree
}

// At returns the repository whose work tree has its top at top, or nil if top is
// empty. It runs no process.
func At(top string) *Repo {
	if top == "" {
		return nil
	}
	r := &Repo{Top: top, Dir: filepath.Join(top, ".git")}
	if link := readSmall(r.Dir); link != "" {
		r.Dir = r.abs(strings.TrimSpace(strings.TrimPrefix(link, "gitdir:")))
	}
	r.Common = relativeTo(r.Dir, r.state("commondir"))
	return r
}

// ErrNoWorkTree is the failure of a command that needs git, outside a work tree.
var ErrNoWorkTree = problem.New("this is not a git work tree").Hint(`run the command inside one, or run "git init"`)

// Open is like At, but has git confirm the repository and name its hooks.
func Open(ctx context.Context, top string) (*Repo, error) {
	r := At(top)
	if r == nil {
		return nil, ErrNoWorkTree
	}
	hooks, err := r.run(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	r.Hooks = r.abs(strings.TrimSuffix(hooks, "\n"))
	return r, nil
}

func (r *Repo) abs(path string) string { return relativeTo(r.Top, path) }

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func readSmall(path string) string {
	data, _ := disk.Files{}.Read(path, 16<<20)
	return strings.TrimSpace(string(data))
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
	switch reason := reasonIn(stderr.String()); {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", problem.New("cannot run git: it is not on the PATH").Hint("install git")
	case reason != "":
		err = errors.New(reason)
	}
	return "", problem.New("git %s: %w", cmd.Args[1], err).Hint(`see that "git log" works here, and knows the commits`)
}

// reasonIn returns the first line of what git wrote to standard error.
func reasonIn(stderr string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return strings.TrimPrefix(line, "fatal: ")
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

// Tracks reports whether git tracks a file in a directory. It reports true if git fails.
func (r *Repo) Tracks(ctx context.Context, dir string) bool {
	if rel, err := filepath.Rel(r.Top, dir); err != nil || !filepath.IsLocal(rel) {
		return false
	}
	out, err := r.run(ctx, "ls-files", "--", ":(literal)"+dir)
	return err != nil || out != ""
}

// Ignores reports whether git's rules ignore a path, even one that it tracks.
func (r *Repo) Ignores(ctx context.Context, path string) bool {
	_, err := r.run(ctx, "check-ignore", "--quiet", "--no-index", "--", path)
	return err == nil
}

// MarkdownFiles lists the Markdown files under a directory that git does not ignore.
func (r *Repo) MarkdownFiles(ctx context.Context, dir string) (paths []string) {
	out, _ := r.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(literal)"+dir)
	for name := range strings.SplitSeq(out, "\x00") {
		if project.IsMarkdown(name) {
			paths = append(paths, r.abs(name))
		}
	}
	return paths
}
