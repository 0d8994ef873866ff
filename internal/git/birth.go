package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A move is one entry of a reflog.
type move struct{ commit, time, message string }

// checkout returns what a move of HEAD left and went to, if it is a checkout.
func (m move) checkout() (from, to string, ok bool) {
	names, ok := strings.CutPrefix(m.message, "checkout: moving from ")
	from, to, _ = strings.Cut(names, " to ")
	return from, to, ok
}

func (m move) seconds() int64 {
	seconds, _ := strconv.ParseInt(m.time, 10, 64)
	return seconds
}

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
	seconds      int64
}

// BirthOf reads the reflog of a branch.
func (r *Repo) BirthOf(ctx context.Context, branch string) Birth {
	birth := Birth{Names: []string{branch}}
	if branch == "" {
		return birth
	}
	for _, m := range r.reflog(ctx, branchPrefix+branch) {
		if from, found := strings.CutPrefix(m.message, "branch: Created from "); found {
			birth.Stamp, birth.from, birth.commit, birth.seconds = m.commit+" "+m.time, strings.TrimPrefix(from, branchPrefix), m.commit, m.seconds()
		} else if names, found := strings.CutPrefix(m.message, "Branch: renamed "+branchPrefix); found {
			former, _, _ := strings.Cut(names, " ")
			birth.Names = append(birth.Names, former)
		}
	}
	return birth
}

// ParentBranch returns the branch that another was created from, or "". For a
// detached HEAD, whose name is empty, it is the branch that was named or left.
func (r *Repo) ParentBranch(ctx context.Context, birth Birth) string {
	if birth.from != "HEAD" && birth.from != "" && !IsID(birth.from) {
		return strings.TrimPrefix(birth.from, "origin/")
	}
	var parent, checkedOut string
	if birth.Names[0] == "" {
		parent = r.detachedFrom(ctx)
		if moves := r.reflog(ctx, "HEAD"); len(moves) > 0 && r.IsLinked() { // it may have been added detached
			birth.commit, birth.seconds = moves[0].commit, moves[0].seconds()
		}
	}
	if parent == "" && birth.commit != "" {
		for _, tree := range append([]*Repo{r}, r.OtherWorkTrees()...) {
			moves := tree.reflog(ctx, "HEAD")
			parent = cmp.Or(parent, leftAtBirth(moves, birth))
			checkedOut = cmp.Or(checkedOut, tree.checkedOutAtBirth(ctx, moves, birth))
		}
	}
	if parent = cmp.Or(parent, checkedOut); parent != "" {
		return parent
	}
	if birth.Names[0] == "" && birth.commit != "" {
		tips, _ := r.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--points-at="+birth.commit, branchPrefix)
		if branches := strings.Fields(tips); len(branches) == 1 {
			return branches[0]
		}
	}
	if parent = r.branchAt(ctx, birth); parent != "" {
		return parent
	}
	if origin := r.ParentWorkTree(ctx, birth); origin != nil {
		return origin.Branch(ctx)
	}
	return ""
}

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

// leftAtBirth returns the branch that a work tree left as it created another.
func leftAtBirth(moves []move, birth Birth) string {
	for i, m := range moves {
		from, to, ok := m.checkout()
		isBirth := ok && slices.Contains(birth.Names, to) && m.commit+" "+m.time == birth.Stamp && i > 0 && moves[i-1].commit == m.commit
		if isBirth && !IsID(from) && !slices.Contains(birth.Names, from) {
			return from
		}
	}
	return ""
}

// checkedOutAtBirth returns the branch that the work tree was on when another
// began, if it stood at that one's first commit. Reflogs count whole seconds, so
// of several in that second it is the last.
func (r *Repo) checkedOutAtBirth(ctx context.Context, moves []move, birth Birth) string {
	branch := r.Branch(ctx)
	for _, m := range slices.Backward(moves) {
		isOther := !IsID(branch) && !slices.Contains(birth.Names, branch)
		if m.seconds() <= birth.seconds && m.commit == birth.commit && isOther {
			return branch
		}
		if m.seconds() < birth.seconds {
			break
		}
		if from, _, ok := m.checkout(); ok {
			branch = from
		}
	}
	return ""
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
