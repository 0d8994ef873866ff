package ticks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (h *history) editPlan(tr *tree) {
	p := pick(h, h.plans)
	if chosen := tr.branch.chosen; chosen != nil && h.oneIn(2) {
		p = chosen
	}
	h.edit(tr, p)
	if h.oneIn(2) {
		h.saveWork(tr)
	}
}

// edit inserts, removes, reorders or lightly rewords one step.
func (h *history) edit(tr *tree, p *plan) {
	v := tr.files[p].clone()
	at, kind := h.random.IntN(len(v.lines)), h.random.IntN(5)
	l, canAdd := v.lines[at], len(h.unusedTexts) > 0
	switch {
	case h.isPlain && kind < 2 && canAdd && tr.branch == h.branches[0]:
		// Steps that two branches append would be renumbered by their merge.
		v.lines = append(v.lines, h.newLine(p))
	case h.isPlain || kind == 4:
		v.lines[at].text = l.step.reworded()
		h.steps[v.lines[at].text] = l.step
	case kind < 2 && canAdd:
		v.lines = slices.Insert(v.lines, at, h.newLine(p))
	case kind == 2 && len(v.lines) > 3:
		v.lines = slices.Delete(v.lines, at, at+1)
	default:
		v.lines = slices.Insert(slices.Delete(v.lines, at, at+1), h.random.IntN(len(v.lines)), l)
	}
	h.tell("%s: %s is edited", tr.name, v.path)
	h.write(tr, v)
}

// movePlan moves a plan once at most, since git cannot merge two moves.
func (p *plan) pathAfterMove() string { return "docs/plans/q3-" + p.title + ".md" }

func (h *history) movePlan(tr *tree) {
	v := tr.files[pick(h, h.plans)].clone()
	if v.plan.hasMoved {
		return
	}
	from, isInUse := v.path, h.standingIn(tr).inUse[v.plan]
	v.path, v.plan.hasMoved = v.plan.pathAfterMove(), true
	v.plan.wasMovedUnused = !isInUse
	h.tell("%s: git mv %s %s", tr.name, from, v.path)
	h.must(os.MkdirAll(filepath.Join(tr.dir, "docs", "plans"), 0o777))
	h.run(tr, "git", "mv", from, v.path)
	tr.files[v.plan] = v
	if !isInUse || h.oneIn(2) {
		h.saveWork(tr)
	}
}

func (h *history) choosePlan(tr *tree) {
	v, command := tr.files[pick(h, h.plans)], "mirror"
	if !h.oneIn(3) {
		command, tr.branch.chosen = "use", v.plan
	}
	h.tell("%s: todosync %s %s", tr.name, command, v.path)
	h.run(tr, "todosync", command, v.path)
}

// setDone edits a step's box.
func (h *history) setDone(tr *tree, s *step, done bool) {
	v := tr.files[s.plan].clone()
	v.lines[v.index(s)].done = done
	h.write(tr, v)
}

func (h *history) tickByHand(tr *tree) {
	if l := pick(h, tr.files[pick(h, h.plans)].openLines()); l.step != nil {
		h.tell("%s: %s is ticked by hand", tr.name, l.step)
		h.setDone(tr, l.step, true)
	}
}

// reopen takes a tick back: with undo, with reopen, or in an editor.
func (h *history) reopen(tr *tree) {
	var done []*step
	for _, p := range h.plans {
		for _, l := range filter(tr.files[p].lines, func(l line) bool { return l.done }) {
			done = append(done, l.step)
		}
	}
	s := pick(h, done)
	if s == nil {
		return
	}
	v := tr.files[s.plan].clone()
	args := []string{"reopen", fmt.Sprintf("%s:@%d", v.name(), v.index(s)+1)}
	journal := h.readJournal(tr)
	newest := slices.IndexFunc(journal, func(e entry) bool { return e.Action != "ignored" && e.Action != "waiting" && h.stepOf(e) == s })
	if newest >= 0 && journal[newest].Action == "ticked" && h.oneIn(2) {
		args = []string{"undo", journal[newest].ID}
	}
	// An edit leaves no trace, so a report that is still delayed could not know of it.
	isUntraced := false
	if len(tr.unsettled) == 0 && h.oneIn(4) {
		isUntraced = !h.atHead(tr)[s.plan].isDone(s)
		h.tell("%s: %s is reopened by hand", tr.name, s)
		h.setDone(tr, s, false)
	} else {
		h.tell("%s: todosync %s, for %s", tr.name, strings.Join(args, " "), s)
		h.run(tr, "todosync", args...)
		v.lines[v.index(s)].done = false
		tr.files[s.plan] = v
		if h.onDisk(tr)[s.plan].isDone(s) {
			h.t.Fatalf("%s is still ticked", s)
		}
	}
	tr.branch.reopenedAt[s] = len(h.story)
	for _, r := range tr.received {
		if r.step == s {
			tr.branch.spent[r], r.isReopeningUntraced = true, r.isReopeningUntraced || isUntraced
		}
	}
}
