package ticks

import (
	"slices"
	"strings"
)

// An entry is one of "todosync log --json".
type entry struct {
	ID, Action, Text, Marker, Reason string
	By                               struct{ Kind, ID string }
	Remedies                         []struct{ Command string }
}

func (h *history) readJournal(tr *tree, flags ...string) []entry {
	var log struct{ Entries []entry }
	h.ask(tr, &log, append([]string{"log"}, flags...)...)
	return log.Entries
}

// stepOf returns the step that an entry is about, or nil.
func (h *history) stepOf(e entry) *step {
	_, withoutLabel, _ := strings.Cut(e.Text, " ")
	if s := h.steps[withoutLabel]; s != nil {
		return s
	}
	return h.steps[e.Text]
}

func (h *history) entriesOf(tr *tree, d *delivery, journal []entry) []entry {
	return filter(journal, func(e entry) bool {
		if d.session != nil { // it may have written the same marker in an earlier turn
			return e.Marker == d.marker && e.By.ID == d.session.id && !d.older[e.ID]
		}
		return e.Marker == d.marker && e.By.Kind == "commit" && h.commitOf(tr, e.By.ID) == d.commit
	})
}

// check holds a work tree to the invariants.
func (h *history) check(tr *tree) {
	if tr == h.colleague {
		return
	}
	hasTicked := h.checkTicks(tr)
	if len(tr.unsettled) == 0 {
		return
	}
	tr.journal = h.readJournal(tr)
	var waiting []entry
	if slices.ContainsFunc(tr.journal, func(e entry) bool { return e.Action == "waiting" }) {
		waiting = h.readJournal(tr, "--waiting")
	}
	for _, d := range slices.Clone(tr.unsettled) {
		d.sawTick = d.sawTick || hasTicked
		entries, listed := h.entriesOf(tr, d, tr.journal), h.entriesOf(tr, d, waiting)
		// A marker that is queued is listed as waiting, with no remedies.
		isQueued := slices.ContainsFunc(listed, func(e entry) bool { return len(e.Remedies) == 0 })
		if d.isDelayed && (len(entries) == 0 || isQueued) {
			continue
		}
		if len(entries) == 0 {
			h.t.Fatalf("the journal of %s has no entry for %s", tr.name, d.report)
		}
		o := h.outcomeOf(tr, d, entries, listed)
		if o == "" {
			h.t.Fatalf("%s is neither ticked nor waiting in %s, whose journal has %+v", d.report, tr.name, entries)
		}
		if h.isPlain && slices.ContainsFunc(entries, isWait) {
			h.t.Fatalf("%s waits in a plain plan: %+v", d.report, entries)
		}
		// A session's plan is the one that it last ticked.
		if s := d.session; s != nil && slices.ContainsFunc(entries, isTick) {
			s.own, s.currentThen, s.hasTicked = d.step.plan, d.current, true
			clear(s.named)
		}
		h.settle(tr, d, o)
	}
}

func isWait(e entry) bool { return e.Action == "waiting" }
func isTick(e entry) bool { return e.Action == "ticked" }

// checkTicks fails if todosync has changed a plan in any way but to tick a step that was reported.
func (h *history) checkTicks(tr *tree) (hasTicked bool) {
	now := h.onDisk(tr)
	for _, p := range h.plans {
		before := tr.files[p]
		if now[p] == nil || !now[p].hasOrderOf(before) {
			h.t.Fatalf("%s had %s\nand has %s", tr.name, before, now[p])
		}
		for i, l := range now[p].lines {
			if l == before.lines[i] {
				continue
			}
			reports := filter(tr.received, func(r *report) bool { return r.step == l.step && !r.isPromise })
			switch {
			case !l.done || l.text != before.lines[i].text:
				h.t.Fatalf("%s had %s\nand has %s", tr.name, before, now[p])
			case len(reports) == 0:
				h.t.Fatalf("%s is ticked in %s, and nobody reported it: %+v", l.step, tr.name, h.newestEntry(tr, l.step))
			case !slices.ContainsFunc(reports, func(r *report) bool { return !tr.branch.spent[r] }):
				h.t.Fatalf("%s was reopened, and an old marker has ticked it in %s: %+v", l.step, tr.name, h.newestEntry(tr, l.step))
			}
			h.tell("    todosync ticks %s in %s", l.step, tr.name)
			hasTicked = true
		}
	}
	tr.files = now
	return hasTicked
}

func (h *history) newestEntry(tr *tree, s *step) []entry {
	entries := filter(h.readJournal(tr), func(e entry) bool { return h.stepOf(e) == s })
	return entries[:min(len(entries), 1)]
}

// outcomeOf returns "" if the report has been lost. listed holds those of its entries that still wait.
func (h *history) outcomeOf(tr *tree, d *delivery, entries, listed []entry) outcome {
	today := tr.files[d.step.plan]
	switch {
	case d.isPromise && len(listed) > 0:
		return ""
	case d.isPromise:
		return promise
	case today.isDone(d.step) && slices.ContainsFunc(entries, isTick):
		return ticked
	case slices.ContainsFunc(listed, func(e entry) bool { return offers(e, today, d.step) }):
		return waits
	case today.isDone(d.step):
		return alreadyDone
	case today.index(d.step) < 0 || !d.seen.isSamePlanAs(today):
		return gone
	case tr.branch.reopenedAt[d.step] > d.reopenedAt:
		return reopened
	case d.path != today.path && (!tr.pathsInUse[d.path] || d.step.plan.wasMovedUnused) && d.excuse == "",
		// The session has followed the plan to its new path, and this branch still has the old one.
		d.session != nil && tr.pathsInUse[d.step.plan.pathAfterMove()] && !tr.pathsInUse[today.path]:
		return movedUnseen
	case len(listed) == 0 && d.sawTick && slices.ContainsFunc(entries, isWait):
		return waitEnded
	}
	return d.excuse
}

// offers reports whether one of an entry's remedies would tick a step.
func offers(e entry, today *version, s *step) bool {
	for _, remedy := range e.Remedies {
		name, addresses, _ := strings.Cut(strings.Trim(strings.TrimPrefix(remedy.Command, "todosync done "), "'"), ":")
		isOfPlan := name == today.path || name == strings.TrimSuffix(today.name(), ".md")
		if isOfPlan && slices.ContainsFunc(strings.Split(addresses, ","), func(address string) bool { return today.isAt(address, s) }) {
			return true
		}
	}
	return false
}

func (h *history) settle(tr *tree, d *delivery, o outcome) {
	if d.isPromise {
		o = promise
	}
	h.tell("    %s: %s", d.marker, o)
	h.tally.add(o)
	tr.unsettled = slices.DeleteFunc(tr.unsettled, func(other *delivery) bool { return other == d })
}
