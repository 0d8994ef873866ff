package git

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/problem"
)

// SharedWith returns the newest commit that both work trees have, as a tree.
func (r *Repo) SharedWith(ctx context.Context, other *Repo) (*Tree, error) {
	head := "main-worktree/HEAD"
	if other.IsLinked() {
		head = "worktrees/" + filepath.Base(other.Dir) + "/HEAD"
	}
	base, err := r.run(ctx, "merge-base", "HEAD", head)
	if err != nil {
		return nil, err
	}
	return r.Tree(ctx, strings.TrimSpace(base))
}

// DifferFromBase returns a function that reports whether a file in the work tree differs from
// its version at HEAD's merge base with rev. Paths are from the top. A new file differs.
func (r *Repo) DifferFromBase(ctx context.Context, rev string) (differs func(path string) bool, err error) {
	const deepen = `fetch the history: set "fetch-depth: 0" for actions/checkout, or run "git fetch --unshallow"`
	commit := r.Resolve(ctx, rev)
	switch _, notFound := exec.LookPath("git"); {
	case commit == "" && notFound != nil:
		return nil, problem.New("--changed needs git: %w", notFound).Hint("install git, or put it on the PATH")
	case commit == "" && r.IsShallow():
		return nil, problem.New("this clone is shallow, and has no commit %q", rev).Hint(deepen + ", and fetch that branch")
	case commit == "":
		return nil, problem.New("git knows no commit %q", rev).Hint("name a branch that has been fetched, such as origin/main")
	}
	base, err := r.run(ctx, "merge-base", commit, "HEAD")
	switch {
	case err != nil && r.IsShallow():
		return nil, problem.New("this clone is shallow, and lacks the merge base with %s", rev).Hint(deepen)
	case err != nil:
		return nil, problem.New("HEAD has no merge base with %s", rev).Hint("name the branch that this one is to be merged into")
	}
	tree, err := r.Tree(ctx, strings.TrimSpace(base))
	if err != nil {
		return nil, err
	}
	// Unlike "git diff", this never rewrites the index. It also lists files that were only touched.
	out, err := r.run(ctx, "diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules", tree.Commit, "--")
	touched := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		touched[name] = true
	}
	return func(path string) bool {
		before, _ := tree.BlobID(path)
		if before == "" || !touched[path] {
			return before == ""
		}
		now, _ := r.run(ctx, "hash-object", "--", path)
		return strings.TrimSpace(now) != before
	}, err
}

// ChangedSince reports whether dir is in HEAD, and is absent or different in another commit.
func (r *Repo) ChangedSince(ctx context.Context, commit, dir string) bool {
	idIn := func(rev string) string {
		t, err := r.Tree(ctx, rev)
		if err != nil {
			return ""
		}
		entry, _ := t.lookUp(dir)
		return entry.id
	}
	now := idIn("HEAD")
	return now != "" && now != idIn(commit)
}
