package ticks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

func (h *history) changeBranch(tr *tree) {
	to := pick(h, filter(h.branches, func(b *branch) bool { return b.tree == tr && b != tr.branch }))
	if to != nil && !h.oneIn(4) {
		h.switchTo(tr, to)
		return
	}
	name := fmt.Sprintf("topic-%d", h.nextSerial())
	h.saveWork(tr)
	h.tell("%s: git switch -c %s", tr.name, name)
	h.run(tr, "git", "switch", "-qc", name)
	tr.branch = newBranch(name, tr, tr.branch)
	h.branches = append(h.branches, tr.branch)
	h.check(tr)
	if h.oneIn(2) {
		h.choosePlan(tr)
	}
}

func (h *history) switchTo(tr *tree, to *branch) {
	h.saveWork(tr)
	h.tell("%s: git switch %s", tr.name, to.name)
	h.run(tr, "git", "switch", "-q", to.name)
	tr.branch, tr.files = to, h.atHead(tr)
	h.check(tr)
}

func (h *history) addWorkTree(from *tree) {
	name := fmt.Sprintf("linked-%d", h.nextSerial())
	tr := newTree(name, filepath.Join(filepath.Dir(from.dir), name))
	if from != h.trees[0] {
		// git does not record where a work tree came from, so only a commit that no other has can tell.
		h.commit(from, &commit{}, true, noFault)
		h.check(from)
	}
	h.saveWork(from)
	h.tell("%s: git worktree add -b %s", from.name, name)
	h.run(from, "git", "worktree", "add", "-qb", name, tr.dir)
	tr.branch, tr.files = newBranch(name, tr, from.branch), h.atHead(tr)
	tr.received = filter(from.received, func(r *report) bool { return tr.branch.commits[r.commit] })
	h.trees, h.branches = append(h.trees, tr), append(h.branches, tr.branch)
	if !h.oneIn(3) {
		h.tell("%s: todosync init", name)
		h.run(tr, "todosync", "init")
	}
}

func (h *history) canMerge(tr *tree, from *branch) bool {
	arriving := h.newIn(from, tr)
	return len(arriving) > 0 && !slices.ContainsFunc(arriving, func(c *commit) bool { return c.meansUncommitted })
}

func (h *history) mergeBranch(tr *tree) {
	from := pick(h, filter(h.branches, func(b *branch) bool { return h.canMerge(tr, b) }))
	if from == nil {
		return
	}
	if from.tree.branch == from && (h.oneIn(2) || h.hasReopened(from.tree)) {
		h.saveWork(from.tree)
	}
	h.saveWork(tr)
	h.tell("%s: git merge %s", tr.name, from.name)
	h.bring(tr, from, "merge", "merge", "--no-edit", from.name)
}

// hasReopened reports whether the work tree has reopened a step that its last commit has ticked.
func (h *history) hasReopened(tr *tree) bool {
	for p, committed := range h.atHead(tr) {
		if slices.ContainsFunc(tr.files[p].openLines(), func(l line) bool { return committed.isDone(l.step) }) {
			return true
		}
	}
	return false
}

// receiveColleague brings the colleague's commits by a merge, a rebase or a pick.
func (h *history) receiveColleague(tr *tree) {
	theirs := h.colleague.branch
	if !h.canMerge(tr, theirs) {
		h.colleagueWorks(tr)
	}
	if !h.canMerge(tr, theirs) {
		return
	}
	picked := pick(h, filter(h.newIn(theirs, tr), func(c *commit) bool { return c.hash != "" }))
	switch way := h.random.IntN(3); {
	case way == 0 && picked != nil:
		h.saveWork(tr)
		h.tell("%s: git cherry-pick %q", tr.name, picked.subject)
		h.run(tr, "git", "fetch", "-q", h.colleague.dir, pick(h, []string{"main", "+main:refs/remotes/colleague/main"}))
		h.bring(tr, &branch{commits: map[*commit]bool{picked: true}}, "cherry-pick", "cherry-pick", picked.hash)
	case way == 1:
		// By git's clock here, every commit is older than the state, so a rebased copy of a delayed marker would not count.
		h.catchUp(tr)
		h.saveWork(tr)
		h.tell("%s: git pull --rebase colleague, on %s", tr.name, tr.branch.name)
		h.bring(tr, theirs, "rebase", "pull", "--rebase", h.colleague.dir, "main")
	default:
		h.saveWork(tr)
		h.tell("%s: git pull colleague, on %s", tr.name, tr.branch.name)
		h.bring(tr, theirs, "merge", "pull", "--no-rebase", "--no-edit", h.colleague.dir, "main")
	}
}

// bring runs a git command that starts an operation in a clean tree, and sees the operation through.
func (h *history) bring(tr *tree, from *branch, operation string, args ...string) {
	var before standing
	if tr != h.colleague {
		before = h.standingIn(tr)
	}
	for out := h.try(tr, "git", args...); out.ExitCode != 0; out = h.try(tr, "git", operation, "--continue") {
		if !h.resolveConflicts(tr) {
			h.tell("    git %s --abort, after: %s", operation, strings.Join(strings.Fields(out.Stdout+out.Stderr), " "))
			h.run(tr, "git", operation, "--abort")
			tr.files = h.atHead(tr)
			return
		}
	}
	old := tr.files
	tr.files = h.atHead(tr)
	for _, p := range h.plans {
		if old[p].String() != tr.files[p].String() {
			h.tell("    git leaves %s", tr.files[p])
		}
	}
	earlier := len(tr.unsettled)
	h.takeIn(tr, from, before)
	for _, d := range tr.unsettled[earlier:] {
		// git calls no hook at the end of a rebase that has dropped all its commits.
		d.isDelayed = operation == "rebase"
	}
}

// resolveConflicts merges the plans that both sides changed. It returns false if git has stopped for another reason.
func (h *history) resolveConflicts(tr *tree) bool {
	files := strings.Fields(h.run(tr, "git", "diff", "--name-only", "--diff-filter=U"))
	for _, file := range files {
		var sides [3]*version
		for i := range sides {
			out := h.try(tr, "git", "show", fmt.Sprintf(":%d:%s", i+1, file))
			if out.ExitCode != 0 {
				return false
			}
			sides[i] = h.parse(file, out.Stdout)
		}
		h.tell("    a conflict in %s is resolved", file)
		h.save(tr, mergeVersions(sides[0], sides[1], sides[2]))
		h.run(tr, "git", "add", file)
	}
	return len(files) > 0
}
