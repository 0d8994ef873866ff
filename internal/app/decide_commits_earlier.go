package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/text"
)

// workTreesThatRead returns the other work trees that have dealt with a marker.
func (c *commitDecider) workTreesThatRead(m commits.Marker) (runs []*run) {
	for _, other := range c.otherWorkTrees() {
		if _, handled := other.journal.Handled(m.KnownAs()...); handled {
			runs = append(runs, other)
		}
	}
	return runs
}

// knownCopies returns what the work trees' journals know of a marker's commit, whose own plan may be
// numbered differently from the one that the writer saw: its original, and a twin that may be the original.
func (c *commitDecider) knownCopies(m commits.Marker) (original, twin string) {
	trees, keys := c.workTreesThatRead(m), m.KnownAs()
	if c.isAsked {
		trees = append(trees, c.run)
	}
	for _, other := range trees {
		for _, e := range other.journal.Entries() {
			switch {
			case !e.IsOfMarker(keys):
			case git.IsID(e.Original):
				return e.Original, ""
			case git.IsID(e.By.ID) && e.By.ID != m.Seen:
				twin = e.By.ID
			}
		}
	}
	return "", twin
}

var errTakenBack = errors.New("it was taken back in another work tree")

// heedOtherWorkTrees corrects a verdict by what another work tree made of the marker.
// Only there is it known which versions the writer saw, and what was undone.
func (c *commitDecider) heedOtherWorkTrees(m commits.Marker, v marker.Verdict) marker.Verdict {
	for _, other := range c.workTreesThatRead(m) {
		var steps []journal.Step
		kept, wasTakenBack := other.journal.OfMarker(m.KnownAs())
		for _, e := range kept {
			switch {
			case e.Action == journal.Waiting:
				v = v.WithDoubt(c.openTargets(other, e.Options), errors.New(e.Reason))
			case c.wasReopenedSince(e.Step, e.Time):
				return marker.Verdict{Reason: errors.New(reopenedSince)}
			case e.Text != "":
				steps = append(steps, e.Step)
			}
		}
		switch target := c.targetOf(other, steps); {
		case len(target.Steps) > 0:
			return marker.Verdict{Chosen: &target}
		case target.Today != nil:
			return marker.Verdict{Reason: fmt.Errorf("its step, %q, is no longer in the plan", text.Shorten(target.Text, 60))}
		case len(steps) == 0 && wasTakenBack:
			return marker.Verdict{Reason: errTakenBack}
		}
	}
	return v
}

// targetOf follows the steps that recorder's work tree has recorded, all of one plan, to that plan as it is here today.
func (c *commitDecider) targetOf(recorder *run, steps []journal.Step) (t marker.Target) {
	if len(steps) == 0 {
		return t
	}
	p := c.planIn(c.catalog.IDHere(steps[0].Plan))
	if p.isForeign {
		return t
	}
	candidate, _ := c.candidate(p.Plan) // the marker's own reading reports a failure
	t = marker.Target{Plan: p.ID, Today: candidate.Today, Text: steps[0].Text}
	for _, step := range steps {
		if t.Today == nil {
			break
		}
		if number := recorder.locate(step, t.Today); t.Today.CanTick(number) {
			t.Steps = append(t.Steps, number)
		}
	}
	return t
}

func (c *commitDecider) openTargets(recorder *run, options [][]journal.Step) (targets []marker.Target) {
	for _, option := range options {
		if t := c.targetOf(recorder, option); len(t.Steps) > 0 && len(t.OpenSteps()) > 0 {
			targets = append(targets, t)
		}
	}
	return targets
}

// linkToFormerKeys lets other work trees find a marker's entries by its reworded commit.
func (c *commitDecider) linkToFormerKeys(rep report, m commits.Marker) {
	if _, isKnown := c.journal.Handled(rep.keys...); !isKnown && m.RewrittenFrom != 0 && rep.NoReport == "" {
		e := rep.entry(c.now, journal.Reworded, "")
		e.FormerKeys = m.KnownAs()
		c.Entries = append(c.Entries, e)
	}
}

// settleByNewWords lets an amended message say which step its waiting marker means.
func (c *commitDecider) settleByNewWords(rep report, m commits.Marker) {
	for _, w := range c.run.waiting() {
		if !w.IsOfMarker(m.KnownAs()) {
			continue
		}
		targets := c.openTargets(c.run, w.Options)
		readings := make([]marker.Reading, len(targets))
		for i, t := range targets {
			readings[i] = marker.Reading{Target: fmt.Sprint(t.Plan, t.Steps), Text: t.Text, Weak: true}
		}
		rep.keys = append(rep.keys, w.Keys...)
		if at, isClear := marker.Choose(rep.Words, readings); isClear {
			c.tick(rep, targets[at])
		} else if len(targets) > 0 {
			c.wait(rep, marker.Verdict{Doubt: targets, Reason: errors.New(w.Reason)})
		}
	}
}

// outdated says why the marker of a commit from elsewhere must not tick its open steps, or returns nil.
func (c *commitDecider) outdated(m commits.Marker, target marker.Target) error {
	// After a loss of state, the ledger cannot say that the marker was applied and its step reopened.
	if m.RewrittenFrom != 0 && !c.catalog.History(target.Plan).KnownAt(earlier(c.At, time.Unix(m.RewrittenFrom+1, 0))) {
		return errBeforePlan
	}
	p := c.planByID(target.Plan)
	wasTicked := func(ticked map[int]bool) bool {
		return slices.ContainsFunc(target.OpenSteps(), func(n int) bool { return ticked[n] })
	}
	if !git.IsID(c.Base) || !git.IsID(m.Commit) {
		return nil
	}
	// Asking git about each marker would be slow, so first see whether any commit ticks the step.
	if c.tickedInPull[p.ID] == nil {
		c.tickedInPull[p.ID] = c.tickedIn(p, target.Today, c.repo.Revisions(c.ctx, c.pathsOf(p)[0], "--full-history", "^"+c.Base))
	}
	if !wasTicked(c.tickedInPull[p.ID]) && !wasTicked(c.tickedIn(p, target.Today, []string{m.Commit})) {
		return nil
	}
	since := c.repo.Revisions(c.ctx, c.pathsOf(p)[0], "--full-history", "--ancestry-path", "^"+m.Commit)
	if len(since) > 0 && wasTicked(c.tickedIn(p, target.Today, append(since, m.Commit))) {
		return errors.New("its step has been ticked and reopened since")
	}
	return nil
}

// offerUndo tells how to take back the ticks of commits that have been reverted.
func (c *commitDecider) offerUndo() {
	if len(c.Reverted) == 0 {
		return
	}
	named := c.writerNames()
	for _, e := range c.journal.Standing() {
		e.By = named(e.By)
		isReverted := slices.ContainsFunc(c.Reverted, func(id string) bool { return id == e.Identity || strings.HasPrefix(e.By.ID, id) })
		if isReverted && e.Action == journal.Ticked && e.CausedBy == "" && (e.NoTick || c.isTicked(e.Step)) {
			c.snapshot.Remarks = append(c.snapshot.Remarks,
				fmt.Sprintf(`the reverted commit %s ticked %q; to reopen it, run "todosync undo %s"`, git.Short(e.By.ID), text.Shorten(e.Text, 60), e.ID))
		}
	}
}
