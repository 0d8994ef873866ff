package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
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
	// lacksPlan holds the reports whose commits do not hold the plan. They get one warning together.
	lacksPlan []report
}

var errPlanNotCommitted = problem.New("that commit does not hold the plan, so its numbers are unknown").
	Hint(`tick the step with "todosync done STEP"; commit the plan to let others' markers count`)

var errOriginalNotFound = errors.New("the commit that it was picked from is not found, so its numbers are unknown")

func (d *decider) decideCommits() error {
	c := &commitDecider{decider: d, Batch: d.Commits, versions: map[string]*marker.Version{}, tickedInPull: map[string]map[int]bool{}, paths: map[string][]string{}}
	for _, id := range c.CutOff {
		d.snapshot.Warn("", problem.New("cannot read the commits before %s: this clone is shallow", git.Short(id)).Hint(`run "git fetch --unshallow"`))
	}
	for i, rep := range d.reports() {
		m := c.Markers[i]
		_, handled := d.isHandled(rep, m.KnownAs())
		if handled {
			c.linkToFormerKeys(rep, m)
		}
		if handled && m.IsReworded {
			c.settleByNewWords(rep, m)
		}
		if handled || !d.isUsable(rep, !rep.isBrought && !m.IsEcho) {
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
	var original, twin string
	if rep.isBrought || c.isAsked {
		original, twin = c.knownCopies(m)
	}
	rep.original = cmp.Or(original, rep.original)
	seen := c.filesOf(cmp.Or(rep.original, m.Seen))
	plans, doubt, err := c.plansOf(rep, m, seen)
	if err != nil {
		return err
	}
	switch ticked, rest, carried := c.ownTicks(rep, m, seen, plans); {
	case ticked != "" && len(rest) == 0:
		return nil
	case ticked != "":
		rep.Addresses, plans, doubt = rest, []commitPlan{c.planIn(ticked)}, nil
	case carried != "" && len(plans) > 0:
		plans = append(plans, c.planIn(carried))
	}
	var twinFiles commitFiles
	if twin != "" {
		twinFiles = c.filesOf(twin)
	}
	var candidates []marker.Candidate
	holdsPlan := false
	for _, p := range plans {
		candidate, err := c.commitCandidate(p, m, seen)
		if err != nil {
			return err
		}
		inTwin, _ := c.versionsIn(twinFiles, p.Plan) // git may have collected it
		candidate.Seen = append(candidate.Seen, inTwin...)
		isInCommit := len(candidate.Seen) > 0 || candidate.Unreadable != nil
		hasOwnReason := candidate.Today == nil && (rep.isBrought || !p.IsMissing()) // such as being forgotten
		holdsPlan = holdsPlan || !p.isForeign && (isInCommit || hasOwnReason)
		if !p.mustBeUnfinished || candidate.Unreadable != nil || slices.ContainsFunc(candidate.Seen, func(v *marker.Version) bool { return !v.IsFinished() }) {
			candidates = append(candidates, candidate)
		}
		if m.IsNew && candidate.Today != nil && rep.Words != "" {
			// The writer may still be at work on the plan whose path this one has taken.
			if replaced := c.catalog.History(p.ID).Replaced(candidate.Today); replaced != nil {
				candidates = append(candidates, marker.Candidate{Plan: p.ID, Seen: []*marker.Version{replaced}, Today: candidate.Today, Weak: true})
			}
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
	if rep.isBrought {
		verdict = c.heedOtherWorkTrees(m, verdict)
	}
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

func (c *commitDecider) planIn(id string) commitPlan {
	return commitPlan{Plan: c.planByID(id), isForeign: !c.isOurs(id)}
}

// plansOf returns the plans that a commit's marker can mean. For a commit from elsewhere that
// names none, they include the commit's own plans, since its writer may have worked on any of them.
func (c *commitDecider) plansOf(rep report, m commits.Marker, seen commitFiles) (plans []commitPlan, doubt, err error) {
	if !rep.isBrought || rep.Plan != "" || c.Plan != "" {
		meant, doubt, err := c.plansMeant(rep)
		for _, p := range meant {
			plans = append(plans, commitPlan{Plan: p, isForeign: rep.isBrought && !c.isOurs(p.ID)})
		}
		return plans, doubt, err
	}
	for _, other := range c.workTreesThatRead(m) {
		if id, _ := other.journal.Handled(m.KnownAs()...); id != "" {
			return []commitPlan{c.planIn(c.catalog.IDHere(id))}, nil, nil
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
		plans = append(plans, commitPlan{Plan: p, isForeign: isForeign, isWeak: isWeak, mustBeUnfinished: true})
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
	// A commit from elsewhere may have been rebased onto another numbering.
	candidate.Weak, candidate.ChecksWords = p.isWeak, !m.IsNew && !c.isAsked
	candidate.Seen, candidate.Unreadable = c.versionsIn(seen, p.Plan)
	if m.LacksOriginal {
		candidate.Unreadable = errOriginalNotFound
	}
	if m.IsNew && candidate.Today != nil {
		inWorkTree, unknown := c.catalog.History(p.ID).Between(c.At, c.FrozenAt)
		candidate.Seen, candidate.Unreadable = append(candidate.Seen, inWorkTree...), cmp.Or(candidate.Unreadable, unknown)
	}
	return candidate, nil
}

// ownTicks records the addresses whose steps the commit itself ticks, in any
// Markdown file. It returns that file's id, and the other addresses. carried is a
// file where an earlier marker made the tick, which the writer may or may not mean.
func (c *commitDecider) ownTicks(rep report, m commits.Marker, seen commitFiles, plans []commitPlan) (id string, rest []string, carried string) {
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
			switch {
			case len(steps) == 0:
			case m.IsNew && c.wasTickedByAnother(file, after.Box(steps[0]).Text, m):
				carried, allDone = file, false
			default:
				id = file
			}
			if !allDone {
				rest = append(rest, address)
				continue
			}
			e := rep.entry(c.now, journal.Ignored, "its commit has ticked the step itself")
			e.Step = stepOf(file, after, steps[0])
			e.Version = "" // the commit's version is not noted
			c.Entries = append(c.Entries, e)
			c.remember(rep, file)
		}
		if id != "" {
			return id, rest, ""
		}
		rest = nil
	}
	return "", nil, carried
}

// wasTickedByAnother spots a tick that an earlier commit's marker left in the
// work tree, and that this commit only carries along.
func (c *commitDecider) wasTickedByAnother(plan, stepText string, m commits.Marker) bool {
	standing := c.journal.Standing()
	at := slices.IndexFunc(standing, func(e journal.Entry) bool { return e.Plan == plan && e.Text == stepText })
	return at >= 0 && standing[at].By.Kind == journal.Commit && standing[at].By.ID != m.Commit
}
