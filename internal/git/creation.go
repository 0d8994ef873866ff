package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A Creation is how a branch began, as far as its reflog still tells.
type Creation struct {
	// Stamp tells the branch from an earlier one of its name. It is empty if unknown.
	Stamp string
	// Names are the branch's name and those that it had before.
	Names []string

	// from is the start point as the user named it, and commit what that was at the time seconds.
	from, commit string
	seconds      int64
}

// CreationOf reads the reflog of a branch.
func (r *Repo) CreationOf(ctx context.Context, branch string) Creation {
	creation := Creation{Names: []string{branch}}
	if branch == "" {
		return creation
	}
	for _, m := range r.reflog(ctx, branchPrefix+branch) {
		if from, found := strings.CutPrefix(m.message, "branch: Created from "); found {
			creation.Stamp, creation.from = m.stamp(), strings.TrimPrefix(from, branchPrefix)
			creation.commit, creation.seconds = m.commit, m.seconds()
		} else if names, found := strings.CutPrefix(m.message, "Branch: renamed "+branchPrefix); found {
			former, _, _ := strings.Cut(names, " ")
			creation.Names = append(creation.Names, former)
		}
	}
	return creation
}

// ParentBranch returns the branch from which a branch was created, or "". git records
// that only if the user named it, so the rest are guesses from the reflogs, the surest first.
// A detached HEAD has an empty name; its parent is the branch that was named or left.
func (r *Repo) ParentBranch(ctx context.Context, creation Creation) string {
	if creation.from != "HEAD" && creation.from != "" && !IsID(creation.from) {
		return strings.TrimPrefix(creation.from, "origin/")
	}
	var parent, checkedOut string
	isDetached := creation.Names[0] == ""
	if isDetached {
		parent = r.detachedFrom(ctx)
		if moves := r.reflog(ctx, "HEAD"); len(moves) > 0 && r.IsLinked() { // it may have been added detached
			creation.commit, creation.seconds = moves[0].commit, moves[0].seconds()
		}
	}
	if parent == "" && creation.commit != "" {
		for _, tree := range append([]*Repo{r}, r.OtherWorkTrees()...) {
			moves := tree.reflog(ctx, "HEAD")
			parent = cmp.Or(parent, leftAtCreation(moves, creation))
			checkedOut = cmp.Or(checkedOut, tree.checkedOutAtCreation(ctx, moves, creation))
		}
	}
	if parent = cmp.Or(parent, checkedOut); parent != "" {
		return parent
	}
	if isDetached && creation.commit != "" {
		tips, _ := r.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--points-at="+creation.commit, branchPrefix)
		if branches := strings.Fields(tips); len(branches) == 1 {
			return branches[0]
		}
	}
	if parent = r.branchAt(ctx, creation); parent != "" {
		return parent
	}
	if origin := r.ParentWorkTree(ctx, creation); origin != nil {
		return origin.Branch(ctx)
	}
	return ""
}

// detachedFrom returns the branch that the newest checkout of HEAD named or left, or "".
func (r *Repo) detachedFrom(ctx context.Context) string {
	for _, m := range slices.Backward(r.reflog(ctx, "HEAD")) {
		switch from, to, ok := m.checkout(); {
		case ok && !IsID(to) && slices.Contains(r.Branches(ctx), to):
			return to
		case ok && !IsID(from):
			return from
		}
	}
	return ""
}

// leftAtCreation returns the branch that HEAD left as "checkout -b" created the branch, or "".
func leftAtCreation(moves []reflogEntry, creation Creation) string {
	for i, m := range moves {
		from, to, ok := m.checkout()
		isCreation := ok && slices.Contains(creation.Names, to) && m.stamp() == creation.Stamp
		keptCommit := i > 0 && moves[i-1].commit == m.commit
		if isCreation && keptCommit && !IsID(from) && !slices.Contains(creation.Names, from) {
			return from
		}
	}
	return ""
}

// checkedOutAtCreation returns the branch that the work tree was on when the new branch was
// created, if HEAD then stood at the new branch's first commit. Reflogs count whole
// seconds, so of several branches in that second it returns the last.
func (r *Repo) checkedOutAtCreation(ctx context.Context, moves []reflogEntry, creation Creation) string {
	branch := r.Branch(ctx)
	for _, m := range slices.Backward(moves) {
		isOther := !IsID(branch) && !slices.Contains(creation.Names, branch)
		if m.seconds() <= creation.seconds && m.commit == creation.commit && isOther {
			return branch
		}
		if m.seconds() < creation.seconds {
			break
		}
		if from, _, ok := m.checkout(); ok {
			branch = from
		}
	}
	return ""
}

// branchAt returns the one other branch that has been at the commit where a branch began.
func (r *Repo) branchAt(ctx context.Context, creation Creation) (found string) {
	if creation.commit == "" {
		return ""
	}
	for _, branch := range r.Branches(ctx) {
		wasThere := func(m reflogEntry) bool {
			return m.commit == creation.commit && !strings.HasPrefix(m.message, "branch: Created")
		}
		if branch != creation.Names[0] && slices.ContainsFunc(r.reflog(ctx, branchPrefix+branch), wasThere) {
			if found != "" {
				return ""
			}
			found = branch
		}
	}
	return found
}

// ParentWorkTree returns the work tree from which this linked one was added, or nil.
// git records no such link, so it guesses, in this order:
//   - the work tree that has the branch's start point checked out;
//   - the first whose HEAD has been at this work tree's first commit;
//   - the main work tree.
func (r *Repo) ParentWorkTree(ctx context.Context, creation Creation) *Repo {
	others := r.OtherWorkTrees()
	if !r.IsLinked() || len(others) == 0 {
		return nil
	}
	if at := slices.IndexFunc(others, func(other *Repo) bool { return creation.from != "" && other.Branch(ctx) == creation.from }); at >= 0 {
		return others[at]
	}
	if own := r.reflog(ctx, "HEAD"); len(own) > 0 {
		for _, other := range others {
			if slices.ContainsFunc(other.reflog(ctx, "HEAD"), func(m reflogEntry) bool { return m.commit == own[0].commit }) {
				return other
			}
		}
	}
	return others[0]
}
