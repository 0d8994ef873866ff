package ticks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/testkit"
)

// A commit keeps its identity, which is its subject, when it is rebased or picked.
type commit struct {
	subject string
	// hash is set for the colleague's commits, which can be picked.
	hash   string
	report *report // nil if it has no marker
	// excuse is set if the commit itself ticks a step that has its marker's address, which leaves nothing to do.
	excuse outcome
	// meansUncommitted is set if the marker's address is right only in its writer's
	// work tree. A commit that comes from elsewhere cannot mean that, so no merge may bring it.
	meansUncommitted bool
	// isForgotten is set once a work tree that had seen the commit has lost its state.
	isForgotten bool
}

// commit commits a file of its own, and the plans too if withPlans is set.
func (h *history) commit(tr *tree, c *commit, withPlans bool, f fault) {
	serial := h.nextSerial()
	c.subject = fmt.Sprintf("Change %d", serial)
	h.commits, tr.branch.commits[c] = append(h.commits, c), true
	file, message := fmt.Sprintf("change-%d.txt", serial), c.subject
	testkit.Write(h.t, filepath.Join(tr.dir, file), strings.Repeat(file, 3))
	h.run(tr, "git", "add", file)
	if c.report != nil {
		message += "\n\n" + c.report.sentence
		h.tell("%s: commits %q on %s (plans too: %t) with %s", tr.name, c.subject, tr.branch.name, withPlans, c.report)
	} else {
		h.tell("%s: commits %q on %s (plans too: %t)", tr.name, c.subject, tr.branch.name, withPlans)
	}
	args := []string{"commit", "-qm", message, file}
	if withPlans {
		args = []string{"commit", "-qam", message}
	}
	if f == noFault {
		h.run(tr, "git", args...)
		return
	}
	h.run(tr, "git", append([]string{"-c", "core.hooksPath=no-hooks"}, args...)...)
	h.failPostCommit(tr, f)
}

// saveWork commits until the work tree is clean: a commit's hook may apply a delayed marker.
func (h *history) saveWork(tr *tree) {
	for h.run(tr, "git", "status", "--porcelain") != "" {
		h.commit(tr, &commit{}, true, noFault)
		h.check(tr)
	}
}

// commitReport commits a marker. It means the current plan, or names another.
func (h *history) commitReport(tr *tree) {
	current := h.standingIn(tr).current
	p, f := current, h.drawFault()
	if p == nil || h.oneIn(5) {
		p = pick(h, h.plans)
	}
	c, withPlans := h.prepareReport(tr, p, p != current, f)
	if c == nil {
		return
	}
	d := h.deliver(tr, c.report)
	d.isDelayed = f != noFault
	h.commit(tr, c, withPlans, f)
	if f == crash && len(h.entriesOf(tr, d, h.readJournal(tr))) == 0 {
		h.settle(tr, d, killedAtOnce)
	}
}

func (h *history) colleagueWorks(*tree) {
	tr := h.colleague
	if main := h.branches[0]; h.oneIn(3) && h.canMerge(tr, main) {
		h.tell("colleague: pulls main")
		h.bring(tr, main, "merge", "pull", "--no-rebase", "--no-edit", "origin", "main")
	}
	p := pick(h, h.plans)
	if main := h.branches[0]; main.chosen != nil && h.oneIn(2) {
		p = main.chosen
	}
	if h.oneIn(4) {
		h.edit(tr, p)
	}
	if c, _ := h.prepareReport(tr, p, false, noFault); c != nil {
		h.commit(tr, c, true, noFault)
		c.hash = strings.TrimSpace(h.run(tr, "git", "rev-parse", "HEAD"))
	}
	h.saveWork(tr)
}

// prepareReport chooses the step that a commit reports, and perhaps ticks it. It
// returns nil if the plan has no open step.
func (h *history) prepareReport(tr *tree, p *plan, needsName bool, f fault) (c *commit, withPlans bool) {
	parent := h.atHead(tr)
	withPlans = tr == h.colleague || h.oneIn(2) || parent[p].path != tr.files[p].path
	seen := tr.files[p]
	// A call that crashes has no chance to see the work tree.
	canMeanUncommitted := f != crash && tr.branch != h.branches[0]
	if h.oneIn(4) || !withPlans && !canMeanUncommitted {
		seen = parent[p]
	}
	l := pick(h, filter(seen.openLines(), func(l line) bool { return !tr.files[p].isDone(l.step) && !parent[p].isDone(l.step) }))
	if l.step == nil {
		return nil, false
	}
	// Where the root's PLAN.md is current, a commit that comes in means another plan only if its words say so.
	hasRoot := slices.ContainsFunc(h.plans, func(other *plan) bool { return other != p && parent[other].path == "PLAN.md" })
	r := h.newReport(tr, seen, l.step, wording{needsName: needsName, needsWords: hasRoot})
	c = &commit{report: r, meansUncommitted: !withPlans && !seen.hasOrderOf(parent[p])}
	r.commit = c
	if !withPlans {
		return c, false
	}
	if !r.isPromise && tr.files[p].index(l.step) >= 0 && h.oneIn(4) {
		h.setDone(tr, l.step, true)
	}
	for other, own := range tr.files {
		for _, l := range own.lines {
			isNew := l.done && !parent[other].isDone(l.step) && l.step != r.step
			isAddressed := own.canMean(r.address, l.step) || parent[other].canMean(r.address, l.step)
			if isNew && isAddressed {
				c.excuse = lookalikeTicked
			}
		}
	}
	if tr.files[p].isDone(r.step) {
		c.excuse = alreadyDone
	}
	return c, true
}

// commitOf returns the commit that a hash in the journal stands for, or nil.
func (h *history) commitOf(tr *tree, hash string) *commit {
	if _, known := h.byHash[hash]; !known {
		subject := strings.TrimSpace(h.run(tr, "git", "log", "-1", "--format=%s", hash))
		h.byHash[hash] = nil
		if at := slices.IndexFunc(h.commits, func(c *commit) bool { return c.subject == subject }); at >= 0 {
			h.byHash[hash] = h.commits[at]
		}
	}
	return h.byHash[hash]
}

// newIn returns the commits of another branch that a tree's branch lacks, oldest first.
func (h *history) newIn(from *branch, tr *tree) []*commit {
	return filter(h.commits, func(c *commit) bool { return from.commits[c] && !tr.branch.commits[c] })
}

// takeIn records that a tree's branch now has the commits of another.
func (h *history) takeIn(tr *tree, from *branch, before standing) {
	arrived := h.newIn(from, tr)
	tr.branch.inherit(from)
	if tr == h.colleague {
		return
	}
	for _, c := range filter(arrived, func(c *commit) bool { return c.report != nil }) {
		r := c.report
		if c.isForgotten || r.isReopeningUntraced && !slices.Contains(tr.received, r) {
			delete(tr.branch.spent, r) // nothing tells it from a commit that comes for the first time
		}
		if slices.Contains(tr.received, r) {
			continue // a work tree applies a marker once
		}
		d := h.deliver(tr, r)
		if !before.inUse[r.step.plan] && before.current != r.step.plan {
			d.excuse = planNotInUse
		}
	}
}
