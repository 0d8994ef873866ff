package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

const branchPrefix = "refs/heads/"

// Branch returns the branch that is checked out, being rebased or being
// bisected. It is "" if HEAD is detached for another reason.
func (r *Repo) Branch(ctx context.Context) string {
	head := strings.TrimPrefix(r.state("HEAD"), "ref: ")
	if !r.keepsRefsInFiles() {
		head, _ = r.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	if name, found := strings.CutPrefix(head, branchPrefix); found {
		return strings.TrimSpace(name)
	}
	if name, found := strings.CutPrefix(r.rebaseState("head-name"), branchPrefix); found {
		return name
	}
	if name := r.state("BISECT_START"); !IsID(name) {
		return name
	}
	return ""
}

// Branches lists the local branches.
func (r *Repo) Branches(ctx context.Context) []string {
	out, _ := r.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", branchPrefix)
	return strings.Fields(out)
}

// BranchTree returns the files at the tip of a local branch.
func (r *Repo) BranchTree(ctx context.Context, branch string) (*Tree, error) {
	return r.Tree(ctx, branchPrefix+branch)
}

// IsLinked reports whether the work tree was added to a repository that has another.
func (r *Repo) IsLinked() bool { return r.Dir != r.Common }

// OtherWorkTrees returns the repository's other work trees, the main one first.
func (r *Repo) OtherWorkTrees() (others []*Repo) {
	links := []string{r.Common}
	entries, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(r.Common, "worktrees", entry.Name())
		links = append(links, relativeTo(dir, readSmall(filepath.Join(dir, "gitdir"))))
	}
	for _, link := range links {
		top, err := filepath.EvalSymlinks(filepath.Dir(link))
		if err == nil && filepath.Base(link) == ".git" && top != r.Top {
			others = append(others, At(top))
		}
	}
	return others
}

// AreOneRepository reports whether two work trees belong to the same repository. Either may be nil.
func AreOneRepository(a, b *Repo) bool { return a != nil && b != nil && a.Common == b.Common }
