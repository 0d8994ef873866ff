package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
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

// A move is one entry of a reflog.
type move struct{ commit, time, message string }

// reflog returns the moves of a ref, oldest first.
func (r *Repo) reflog(ctx context.Context, ref string) (moves []move) {
	if r.keepsRefsInFiles() {
		dir := r.Common
		if ref == "HEAD" {
			dir = r.Dir
		}
		for line := range strings.Lines(readSmall(filepath.Join(dir, "logs", ref))) {
			head, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
			if fields := strings.Fields(head); len(fields) > 3 {
				moves = append(moves, move{fields[1], fields[len(fields)-2], message})
			}
		}
		return moves
	}
	out, _ := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H%x09%gd%x09%gs", ref, "--")
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3); len(fields) == 3 {
			moves = append(moves, move{fields[0], strings.TrimSuffix(fields[1][strings.LastIndexByte(fields[1], '{')+1:], "}"), fields[2]})
		}
	}
	slices.Reverse(moves)
	return moves
}

// A Birth is how a branch began, as far as its reflog still tells.
type Birth struct {
	// Stamp tells the branch from an earlier one of its name. It is empty if unknown.
	Stamp string
	// Names are the branch's name and those that it had before.
	Names []string

	from, commit string
}

// BirthOf reads the reflog of a branch.
func (r *Repo) BirthOf(ctx context.Context, branch string) Birth {
	birth := Birth{Names: []string{branch}}
	if branch == "" {
		return birth
	}
	for _, m := range r.reflog(ctx, branchPrefix+branch) {
		if from, found := strings.CutPrefix(m.message, "branch: Created from "); found {
			birth.Stamp, birth.from, birth.commit = m.commit+" "+m.time, strings.TrimPrefix(from, branchPrefix), m.commit
		} else if names, found := strings.CutPrefix(m.message, "Branch: renamed "+branchPrefix); found {
			former, _, _ := strings.Cut(names, " ")
			birth.Names = append(birth.Names, former)
		}
	}
	return birth
}

// ParentBranch returns the branch that another was created from, or "". For a
// detached HEAD, whose name is empty, it is the branch that was left.
func (r *Repo) ParentBranch(ctx context.Context, birth Birth) (parent string) {
	if birth.from != "HEAD" && birth.from != "" && !IsID(birth.from) {
		return strings.TrimPrefix(birth.from, "origin/")
	}
	moves := r.reflog(ctx, "HEAD")
	for i, m := range slices.Backward(moves) {
		names, isCheckout := strings.CutPrefix(m.message, "checkout: moving from ")
		from, to, _ := strings.Cut(names, " to ")
		switch {
		case !isCheckout, IsID(from), slices.Contains(birth.Names, from):
		case birth.Names[0] == "":
			return from
		case slices.Contains(birth.Names, to) && m.commit+" "+m.time == birth.Stamp && i > 0 && moves[i-1].commit == m.commit:
			parent = from // an earlier checkout in the same second replaces it
		}
	}
	if parent != "" {
		return parent
	}
	if origin := r.ParentWorkTree(ctx, birth); origin != nil {
		return origin.Branch(ctx)
	}
	return r.branchAt(ctx, birth)
}

// branchAt returns the one other branch that has been at the commit where a branch began.
func (r *Repo) branchAt(ctx context.Context, birth Birth) (found string) {
	if birth.commit == "" {
		return ""
	}
	for _, branch := range r.Branches(ctx) {
		wasThere := func(m move) bool { return m.commit == birth.commit && !strings.HasPrefix(m.message, "branch: Created") }
		if branch != birth.Names[0] && slices.ContainsFunc(r.reflog(ctx, branchPrefix+branch), wasThere) {
			if found != "" {
				return ""
			}
			found = branch
		}
	}
	return found
}

// ParentWorkTree returns the work tree from which this linked one was added, or
// nil. git records no such link, so it is the one that has the branch that this
// one's began from, else the first whose HEAD has been at this one's first
// commit, else the main one.
func (r *Repo) ParentWorkTree(ctx context.Context, birth Birth) *Repo {
	others := r.OtherWorkTrees()
	if !r.IsLinked() || len(others) == 0 {
		return nil
	}
	if at := slices.IndexFunc(others, func(other *Repo) bool { return birth.from != "" && other.Branch(ctx) == birth.from }); at >= 0 {
		return others[at]
	}
	if own := r.reflog(ctx, "HEAD"); len(own) > 0 {
		for _, other := range others {
			if slices.ContainsFunc(other.reflog(ctx, "HEAD"), func(m move) bool { return m.commit == own[0].commit }) {
				return other
			}
		}
	}
	return others[0]
}
