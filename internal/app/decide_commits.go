package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// A commitDecider reads the markers of one batch of commits.
type commitDecider struct {
	*decider
	*commits.Batch
	// versions holds the plans that have been read from git, by blob; nil for one that is no plan.
	versions map[string]*marker.Version
	// tickedInPull has, by plan, today's steps that were ticked in any commit that came in.
	tickedInPull map[string]map[int]bool
	paths        map[string][]string
	// lacksPlan holds the reports whose commits do not hold the plan, which are told together.
	lacksPlan []report
}

var errPlanNotCommitted = problem.New("that commit does not hold the plan, so its numbers are unknown").
	Hint(`tick the step with "todosync done"; commit the plan to let others' markers count`)

func (d *decider) decideCommits() error {
	c := &commitDecider{decider: d, Batch: d.Commits, versions: map[string]*marker.Version{}, tickedInPull: map[string]map[int]bool{}, paths: map[string][]string{}}
	for _, id := range c.CutOff {
		d.snapshot.Warn("", problem.New("cannot read the commits before %s: this clone is shallow", git.Short(id)).Hint(`run "git fetch --unshallow"`))
	}
	for i, rep := range d.reports() {
		m := c.Markers[i]
		if _, handled := d.isHandled(rep, m.KnownAs()); handled || !d.isUsable(rep, !rep.isBrought && !m.IsEcho) {
			continue
		}
		if err := cmp.Or(c.decideMarker(rep, m), context.Cause(d.ctx)); err != nil {
			return err
		}
	}
	if n := len(c.lacksPlan); n > 0 {
		name := c.lacksPlan[0].name()
		if n > 1 {
			name += fmt.Sprintf(" and %d more", n-1)
		}
		d.snapshot.Warn("", problem.New("skipped %s: %w", name, errPlanNotCommitted).Hint("%s", problem.HintOf(errPlanNotCommitted)))
	}
	c.offerUndo()
	return nil
}

func (c *commitDecider) decideMarker(rep report, m commits.Marker) error {
	seen := c.filesOf(m.Seen)
	plans, doubt, err := c.plansOf(rep, m, seen)
	if err != nil {
		return err
	}
	if ticked, rest := c.ownTicks(rep, m, seen, plans); ticked != "" {
		if len(rest) == 0 {
			return nil
		}
		rep.Addresses = rest
		plans, doubt = []commitPlan{{Plan: c.planByID(ticked), isForeign: !c.isOurs(ticked)}}, nil
	}
	var candidates []marker.Candidate
	holdsPlan := false
	for _, p := range plans {
		candidate, err := c.commitCandidate(p, m, seen)
		if err != nil {
			return err
		}
		holdsPlan = holdsPlan || !p.isForeign && (len(candidate.Seen) > 0 || candidate.Unreadable != nil || candidate.Today == nil)
		if !p.mustBeUnfinished || candidate.Unreadable != nil || slices.ContainsFunc(candidate.Seen, func(v *marker.Version) bool { return !v.IsFinished() }) {
			candidates = append(candidates, candidate)
		}
	}
	if ours := slices.IndexFunc(plans, func(p commitPlan) bool { return !p.isForeign }); !holdsPlan && ours >= 0 {
		c.ignore(rep, plans[ours].ID, errPlanNotCommitted, false)
		if !c.isAsked {
			c.lacksPlan = append(c.lacksPlan, rep)
		}
		return nil
	}
	if _, isRecorded := c.Plans[rep.keys[0]]; len(plans) == 0 && isRecorded {
		return nil
	}
	verdict := marker.Resolve(rep.Marker, candidates, doubt)
	if target := verdict.Chosen; target != nil && rep.isBrought && len(target.OpenSteps()) > 0 {
		if reason := c.outdated(m, *target); reason != nil {
			c.ignore(rep, target.Plan, reason, false)
			return nil
		}
	}
	for _, candidate := range candidates {
		if candidate.Unreadable != nil && verdict.Chosen != nil && c.isAsked {
			c.snapshot.Warn(candidate.Plan, candidate.Unreadable)
		}
	}
	c.record(rep, candidates, verdict)
	return nil
}

// A commitPlan is a plan that a commit's marker can mean.
type commitPlan struct {
	catalog.Plan
	// isForeign is set for a plan that is neither in use nor current here.
	isForeign, isWeak bool
	// mustBeUnfinished leaves the plan out if the commit has it finished.
	mustBeUnfinished bool
}

func (c *commitDecider) isOurs(id string) bool {
	current, _ := c.currentFor(c.message)
	return id == current.ID || c.catalog.IsInUse(id)
}

func (c *commitDecider) plansOf(rep report, m commits.Marker, seen commitFiles) (plans []commitPlan, doubt, err error) {
	if !rep.isBrought || rep.Plan != "" || c.Plan != "" {
		meant, doubt, err := c.plansMeant(rep)
		for _, p := range meant {
			plans = append(plans, commitPlan{Plan: p, isForeign: rep.isBrought && !c.isOurs(p.ID)})
		}
		return plans, doubt, err
	}
	for _, repo := range c.repo.OtherWorkTrees() {
		if other := c.inWorkTree(repo); other != nil {
			if id, _ := other.journal.Handled(m.KnownAs()...); id != "" {
				p := c.planByID(id)
				return []commitPlan{{Plan: p, isForeign: !c.isOurs(p.ID)}}, nil, nil
			}
		}
	}

	ours, err := c.catalog.InUse()
	current, noCurrent := c.currentFor(c.message)
	if noCurrent == nil && !c.catalog.IsInUse(current.ID) {
		ours = append(slices.Clone(ours), current)
	}
	var ids []string
	listed := map[string]bool{}
	add := func(p catalog.Plan, isForeign bool) {
		isWeak := current.ID == catalog.DefaultPlan && p.ID != current.ID && !c.isTickedInPull(p)
		plans = append(plans, commitPlan{p, isForeign, isWeak, true})
	}
	for _, p := range ours {
		add(p, false)
		for _, file := range c.pathsOf(p) {
			listed[file] = true
		}
		if seen.own != nil {
			ids = append(ids, catalog.Beside(seen.own.Sub(c.catalog.RepoPath(".")), p.ID)...)
		}
	}
	if seen.own != nil && len(ours) > 0 {
		ids = append(ids, c.catalog.FoundIn(seen.own.Sub(c.catalog.RepoPath(".")))...)
	}
	for _, id := range ids {
		if file := c.catalog.RepoPath(id); !listed[file] {
			listed[file] = true
			add(catalog.Plan{ID: id}, true)
		}
	}
	return plans, nil, err
}

func (c *commitDecider) commitCandidate(p commitPlan, m commits.Marker, seen commitFiles) (candidate marker.Candidate, err error) {
	if p.isForeign {
		candidate = marker.Candidate{Plan: p.ID, Untouchable: p.ID + " is not in use here"}
	} else if candidate, err = c.candidate(p.Plan); err != nil {
		return candidate, err
	}
	candidate.Weak = p.isWeak
	candidate.Seen, candidate.Unreadable = c.versionsIn(seen, p.Plan)
	if m.IsNew && candidate.Today != nil {
		inWorkTree, unknown := c.catalog.History(p.ID).Between(c.At, c.FrozenAt)
		candidate.Seen, candidate.Unreadable = append(candidate.Seen, inWorkTree...), cmp.Or(candidate.Unreadable, unknown)
	}
	return candidate, nil
}

// ownTicks records the addresses whose steps the commit itself ticks, in any
// Markdown file. It returns that file's id, and the other addresses.
func (c *commitDecider) ownTicks(rep report, m commits.Marker, seen commitFiles, plans []commitPlan) (id string, rest []string) {
	isNamed := rep.Plan != "" || c.Plan != ""
	for _, change := range c.markdownChanges(seen) {
		if isNamed && !slices.ContainsFunc(plans, func(p commitPlan) bool { return slices.Contains(c.pathsOf(p.Plan), change.Path) }) {
			continue
		}
		file := c.idOf(change.Path)
		before, _ := c.version(change.Before, file)
		after, _ := c.version(change.After, file)
		if after == nil {
			continue
		}
		for _, address := range rep.Addresses {
			steps, allDone := marker.TickedBetween(address, before, after)
			if len(steps) > 0 && (!m.IsNew || !c.wasTickedByAnother(file, after.Steps[steps[0]-1].Text, m)) {
				id = file
			} else {
				allDone = false
			}
			if !allDone {
				rest = append(rest, address)
				continue
			}
			e := rep.entry(c.now, journal.Ignored, "its commit has ticked the step itself")
			e.Step = journal.Step{Plan: file, Number: steps[0], Text: after.Steps[steps[0]-1].Text}
			c.Entries = append(c.Entries, e)
			c.remember(rep, file)
		}
		if id != "" {
			return id, rest
		}
		rest = nil
	}
	return "", nil
}

// wasTickedByAnother spots a tick that an earlier commit's marker left in the
// work tree, and that this commit only carries along.
func (c *commitDecider) wasTickedByAnother(plan, stepText string, m commits.Marker) bool {
	standing := c.journal.Standing()
	at := slices.IndexFunc(standing, func(e journal.Entry) bool { return e.Plan == plan && e.Text == stepText })
	return at >= 0 && standing[at].By.Kind == journal.Commit && standing[at].By.ID != m.Commit
}

// outdated says why a marker that came in must not tick its open steps, or returns nil.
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

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// offerUndo tells how to take back the ticks of commits that have been reverted.
func (c *commitDecider) offerUndo() {
	if len(c.Reverted) == 0 {
		return
	}
	for _, e := range c.journal.Standing() {
		isReverted := slices.ContainsFunc(c.Reverted, func(id string) bool { return id == e.Identity || strings.HasPrefix(e.By.ID, id) })
		if isReverted && e.Action == journal.Ticked && (e.NoTick || c.isTicked(e.Step)) {
			c.snapshot.Remarks = append(c.snapshot.Remarks,
				fmt.Sprintf(`the reverted commit %s ticked %q; to reopen it, run "todosync undo %s"`, git.Short(e.By.ID), text.Shorten(e.Text, 60), e.ID))
		}
	}
}
