package app

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A report is a marker, and who wrote it.
type report struct {
	marker.Marker
	by       journal.Writer
	keys     []string
	identity string
	// original is the commit for which the marker was first written, if by names a copy of it.
	original string
	// isBrought is set for a marker of a commit that came from elsewhere.
	isBrought bool
	// writtenAt is set for a session's marker that is read after its turn. Its step may have been
	// reopened since, or it may be a fork's copy of one that was applied and taken back.
	writtenAt time.Time
}

// reports returns a message's markers, in the order of its source.
func (m *message) reports() (reports []report) {
	for _, found := range m.text {
		reports = append(reports, report{Marker: found, by: journal.Writer{Kind: journal.Command, ID: "done --from"}})
	}
	if m.Speech != nil {
		for _, found := range m.Speech.Markers {
			reports = append(reports, report{Marker: found.Marker, by: journal.Writer{Kind: journal.Session, ID: m.Speech.ID}, keys: keysOf(found)})
		}
	}
	if m.Commits != nil {
		for _, found := range m.Commits.Markers {
			by := journal.Writer{Kind: journal.Commit, ID: found.Commit}
			rep := report{Marker: found.Marker, by: by, keys: found.Keys(), identity: found.Identity, isBrought: !found.IsNew && !m.isAsked}
			if found.Seen != found.Commit {
				rep.original = found.Seen
			}
			reports = append(reports, rep)
		}
	}
	if m.Completions != nil {
		for _, call := range m.Completions.Calls {
			reports = append(reports, m.Completions.reportOf(call))
		}
	}
	return reports
}

// name is what messages call the marker.
func (rep report) name() string {
	if rep.by.Kind == journal.Commit {
		return rep.Text + " of commit " + git.Short(rep.by.ID)
	}
	return rep.Text
}

func (rep report) entry(now time.Time, action journal.Action, reason string) journal.Entry {
	e := journal.Entry{ID: journal.NewID(), Time: now, Action: action, By: rep.by, Reason: reason, Marker: rep.Text, Keys: rep.keys, Identity: rep.identity, Original: rep.original}
	if len(rep.Addresses) > 0 {
		e.Number, _ = strconv.Atoi(rep.Addresses[0])
	}
	return e
}

// A decision is what is to become of a message's markers.
type decision struct {
	Entries []journal.Entry `json:"entries,omitempty"`
	// Plans has, for the key of each marker, the plan that it was resolved to or "".
	Plans map[string]string `json:"plans,omitempty"`
	// Session is the session's record afterwards, if that has changed.
	Session *sessionRecord `json:"session,omitempty"`
}

// A decider reads the markers of one message.
type decider struct {
	*run
	*message
	decision
	// ticked holds the steps that earlier markers of the message will tick.
	ticked map[journal.Step]bool
	// writersPlan is the session's own plan, if it has one.
	writersPlan string
	// waiting holds the waits of commits that came from elsewhere, which are told together.
	waiting []journal.Entry
}

// decide resolves a message's markers, and changes no plan.
func (r *run) decide(m *message) (_ *decision, err error) {
	d := &decider{run: r, message: m, decision: decision{Plans: map[string]string{}}, ticked: map[journal.Step]bool{}}
	if m.hasNews() {
		_, _ = r.catalog.InUse() // this follows moved plans; a marker that needs a plan reports a failure
	}
	switch {
	case m.Speech != nil:
		err = d.decideSpeech()
	case m.Completions != nil:
		err = d.decideCompletions()
	case m.Commits != nil:
		err = d.decideCommits()
	default:
		err = d.decideText()
	}
	if err != nil {
		return nil, err
	}
	d.tellWaitsOfPull()
	return &d.decision, r.state.Err()
}

// isHandled reports whether a marker has been dealt with. If so, it remembers the marker under its new keys too.
func (d *decider) isHandled(rep report, knownAs []string) (plan string, handled bool) {
	if d.isAsked {
		return "", false
	}
	plan, handled = d.journal.Handled(knownAs...)
	for _, key := range knownAs {
		if earlier, decided := d.Plans[key]; decided {
			plan, handled = earlier, true
		}
	}
	if handled && !d.journal.HasAll(rep.keys) {
		d.remember(rep, plan)
	}
	return plan, handled
}

func (d *decider) remember(rep report, plan string) {
	for _, key := range rep.keys {
		d.Plans[key] = plan
	}
}

// ignore records a marker that is not applied.
func (d *decider) ignore(rep report, plan string, reason error, tell bool) {
	e := rep.entry(d.now, journal.Ignored, reason.Error())
	e.Plan = plan
	d.Entries = append(d.Entries, e)
	d.remember(rep, "")
	if tell || d.isAsked && plan != "" {
		d.snapshot.Warn(plan, problem.New("skipped %s: %w", rep.name(), reason).Hint("%s", problem.HintOf(reason)))
	}
}

// isUsable reports whether a marker is a report that can be read, and otherwise records it.
func (d *decider) isUsable(rep report, tellNoReport bool) bool {
	switch {
	case rep.NoReport != "":
		d.ignore(rep, "", fmt.Errorf("it is no report, since %s", rep.NoReport), tellNoReport)
	case rep.Addresses == nil:
		d.ignore(rep, "", problem.New("it cannot be read").Hint("write it as [DONE:2], [DONE:1,2], [DONE:1-3], [DONE:T002] or [DONE:PLAN:2]"), !rep.isBrought)
	default:
		return true
	}
	d.Entries[len(d.Entries)-1].Plan = d.likelyPlan(rep)
	return false
}

// likelyPlan returns the plan under which the log lists a marker that is not resolved, or "".
func (d *decider) likelyPlan(rep report) string {
	var p catalog.Plan
	switch {
	case rep.Plan != "":
		p, _ = d.catalog.FindExactly(rep.Plan)
	case d.writersPlan != "":
		p.ID = d.writersPlan
	case !rep.isBrought:
		p, _ = d.currentFor(d.message)
	}
	return p.ID
}

// judge resolves a report, records the outcome, and returns the plan in which it ticks a step, if any.
func (d *decider) judge(rep report, candidates []marker.Candidate, doubt error) (tickedPlan string) {
	return d.record(rep, candidates, marker.Resolve(rep.Marker, candidates, doubt))
}

func (d *decider) record(rep report, candidates []marker.Candidate, verdict marker.Verdict) (tickedPlan string) {
	plan, isOurs := "", false
	for _, c := range candidates {
		if !c.Weak && (plan == "" || c.Today != nil && !isOurs) {
			plan, isOurs = c.Plan, c.Today != nil
		}
	}
	for _, unknown := range verdict.Unknown {
		d.ignore(rep, plan, unknown, !rep.isBrought)
	}
	switch {
	case verdict.Chosen != nil:
		return d.tick(rep, *verdict.Chosen)
	case len(verdict.Doubt) > 0:
		d.wait(rep, verdict)
	default:
		d.ignore(rep, plan, verdict.Reason, isOurs && !rep.isBrought)
	}
	return ""
}

func (d *decider) tick(rep report, target marker.Target) (tickedPlan string) {
	d.remember(rep, target.Plan)
	for _, number := range target.Steps {
		e := rep.entry(d.now, journal.Ticked, "")
		e.Step, e.NoTick = stepOf(target.Plan, target.Today, number), d.NoTick
		e.Was, e.Becomes = target.Today.StateOf(number), provider.Done
		switch {
		case e.Was == provider.Done || d.ticked[e.Step]:
			e.Action, e.Reason = journal.Ignored, "its step is already done"
		case !rep.writtenAt.IsZero() && d.wasReopenedSince(e.Step, rep.writtenAt):
			e = asIgnored(reopenedSince, e)[0]
		default:
			d.ticked[e.Step], tickedPlan = true, target.Plan
		}
		d.Entries = append(d.Entries, e)
	}
	return tickedPlan
}

func (d *decider) wait(rep report, verdict marker.Verdict) {
	const maxOptions = 20
	e := rep.entry(d.now, journal.Waiting, verdict.Reason.Error())
	for _, target := range verdict.Doubt[:min(len(verdict.Doubt), maxOptions)] {
		var option []journal.Step
		for _, number := range target.OpenSteps() {
			option = append(option, stepOf(target.Plan, target.Today, number))
		}
		e.Options = append(e.Options, option)
	}
	e.Step = e.Options[0][0]
	d.remember(rep, "")
	d.Entries = append(d.Entries, e)
	if rep.isBrought {
		d.waiting = append(d.waiting, e)
	} else {
		d.snapshot.Warn("", problem.New("%s waits (%s): %s", rep.name(), e.ID, e.Reason).Hint("%s", d.remedyHint(e)))
	}
}

func stepOf(plan string, v *marker.Version, number int) journal.Step {
	step := journal.Step{Plan: plan, Version: catalog.KeyOf(v), Number: v.Book.Step(number), Text: v.Box(number).Text}
	if number != step.Number {
		step.Substep, step.Address = number, v.Book.Address(number)
	}
	return step
}

// A planError is a plan that cannot be read or written now. Its markers stay queued.
type planError struct{ error }

func (e planError) Unwrap() error { return e.error }

// candidate returns a plan as it is today. The caller adds the versions that the marker's writer saw.
func (d *decider) candidate(p catalog.Plan) (marker.Candidate, error) {
	c := marker.Candidate{Plan: p.ID}
	today, err := d.load(p)
	switch {
	case err != nil && d.isAsked:
		return c, err
	case errors.Is(err, fs.ErrNotExist):
		c.Untouchable = p.ID + " is missing"
	case p.Err != nil:
		c.Untouchable = p.Err.Error()
	case err != nil:
		return c, planError{err}
	case !d.isAsked && d.catalog.IsForgotten(p.ID):
		c.Untouchable = p.ID + " is forgotten"
	default:
		c.Today = today
		return c, d.catalog.History(p.ID).Note(today)
	}
	return c, nil
}

// plansMeant returns the plan that a report names, else the current one. With no
// current plan it returns those that the report may mean, and why it must wait.
// If it returns none, it has recorded the report.
func (d *decider) plansMeant(rep report) (plans []catalog.Plan, doubt, err error) {
	if rep.Plan != "" {
		p, err := d.catalog.FindExactly(rep.Plan)
		if err != nil {
			d.ignore(rep, "", err, !rep.isBrought)
			return nil, nil, nil
		}
		return []catalog.Plan{p}, nil, nil
	}
	p, err := d.currentFor(d.message)
	if err == nil || d.isAsked || d.Plan == "" && !errors.Is(err, catalog.ErrNoPlan) && !errors.Is(err, catalog.ErrSeveralPlans) {
		return []catalog.Plan{p}, nil, err
	}
	if plans = d.unchosenPlans(); len(plans) == 0 || d.Plan != "" {
		d.ignore(rep, "", err, d.Plan != "" || d.store != nil && rep.by.Kind == journal.Commit && !rep.isBrought)
		return nil, nil, nil
	}
	return plans, errNoCurrentPlan, nil
}

var errNoCurrentPlan = errors.New(`it names no plan, and none is current ("todosync use" chooses one)`)

// unchosenPlans returns the unfinished plans in use, else the unfinished found ones.
func (d *decider) unchosenPlans() []catalog.Plan {
	inUse, _ := d.catalog.InUse()
	unfinished := slices.DeleteFunc(slices.Clone(inUse), func(p catalog.Plan) bool { return p.Err != nil || d.catalog.IsFinished(p) })
	if len(unfinished) > 0 {
		return unfinished
	}
	return d.catalog.Unfinished()
}
