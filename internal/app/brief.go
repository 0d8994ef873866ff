package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/ui/briefing"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A BriefingRule says when a call that can tell the model briefs it.
type BriefingRule int

// The rules.
const (
	// BriefIfDue briefs at a start, after a compaction, and at a prompt if there is news.
	BriefIfDue BriefingRule = iota
	// BriefNever is for an answer that the model sees only once.
	BriefNever
	// BriefAlways is for a caller that knows that the model's context holds no briefing.
	BriefAlways
)

// A briefingRecord says what a session's model has been told.
type briefingRecord struct {
	Plans       map[string]briefedPlan `json:"plans,omitempty"` // by id
	Compactions int                    `json:"compactions,omitempty"`
}

// A briefedPlan is the version of a plan whose addresses a session was given, and when.
type briefedPlan struct {
	Version string    `json:"version"`
	At      time.Time `json:"at"`
	Turn    int       `json:"turn"`
	// Compactions is the session's count then. After another, the model may have only an older briefing.
	Compactions int      `json:"compactions,omitempty"`
	StartCause  string   `json:"startCause,omitempty"`
	Addresses   []string `json:"addresses,omitempty"`
	// ByApproval is set if the addresses were those of an approval, which has rules of its own.
	ByApproval bool `json:"byApproval,omitempty"`
}

// repeats reports whether two hooks, such as a plugin's and a project's, have answered one start.
func (t briefedPlan) repeats(last briefedPlan) bool {
	const hookTimeout = 10 * time.Second
	return t.StartCause != "" && t.StartCause == last.StartCause && t.Version == last.Version && t.Turn == last.Turn && t.At.Sub(last.At) < hookTimeout
}

var briefings = state.Kind[briefingRecord]{Name: "briefings", Version: 1}

// Brief returns the briefing on the current plan.
// It returns "" for a plan that is finished.
func (a *App) Brief(ctx context.Context) (words string, snapshot *view.Snapshot, err error) {
	snapshot, err = a.do(ctx, showing, func(r *run) error {
		p, err := r.current()
		if err != nil {
			return err
		}
		words, _, err = r.briefingOn(p, r.claimant(), true)
		return err
	})
	return words, snapshot, err
}

// briefingOn returns a plan's briefing and the addresses in it. Unless withUntold is set, it leaves
// out the waiting markers that the hook is about to explain.
func (r *run) briefingOn(p catalog.Plan, session string, withUntold bool) (words string, given []string, err error) {
	s, err := r.loadSource(p)
	if err != nil || progress.IsFinished(s.List.Items) {
		return "", nil, err
	}
	s.Todos = make([]provider.Todo, len(s.List.Items))
	if r.store != nil {
		if s.Result, err = r.readTodos(s.List); err != nil {
			return "", nil, err
		}
	}
	r.showsClaims = true
	if err := r.showClaims(s); err != nil {
		return "", nil, err
	}
	r.syncSecondaries(s, provider.Request{}, true)
	s.Reader = cmp.Or(r.config.As, r.workTreeName()) // an agent whose shell does not know its session claims under that name
	var waiting []string
	for _, w := range r.waiting() {
		if w.By == (journal.Writer{Kind: journal.Session, ID: session}) && (w.Told || withUntold) {
			waiting = append(waiting, w.Marker)
		}
	}
	words, given = briefing.Write(briefing.Subject{
		Plan: s, Path: r.FromHere(p.Path), Name: r.nameInMarkers(p.ID), Session: session, Waiting: waiting,
		IsInTasks: r.isInSessionsTasks(p.ID),
	})
	return words, given, nil
}

// nameInMarkers returns "" for a project's only plan, which needs no name.
func (r *run) nameInMarkers(id string) string {
	// Looking for the current plan can read every plan, so it comes last.
	if !r.catalog.HasOtherThan(id) && (r.catalog.IsInUse(id) || r.isCurrent(id)) {
		return ""
	}
	return r.catalog.Name(id)
}

// brief returns the briefings that are due, and records that they were given.
func (r *run) brief(ev SessionEvent, hasWait bool) (all []string, err error) {
	if ev.Briefing == BriefNever || ev.IsSubagent || ev.Read.IsSubagent || ev.IsDrafting || r.hold.operation != "" {
		return nil, nil
	}
	key := sessionKey(ev.Read.ID)
	before, _ := briefings.Load(r.state, key)
	record := briefingRecord{Plans: map[string]briefedPlan{}, Compactions: ev.Read.Compactions}
	maps.Copy(record.Plans, before.Plans)
	hasForgotten := ev.Briefing == BriefAlways || ev.Moment == AtStart || before.Compactions != record.Compactions
	named := r.plansNamedIn(ev)
	for _, p := range append(r.plansToBrief(ev), named...) {
		today, err := r.load(p)
		if err != nil || record.Plans[p.ID].At.Equal(r.now) {
			continue // a call that mirrors the plan reports a failure
		}
		now := briefedPlan{Version: catalog.KeyOf(today), At: r.now, Turn: ev.Read.Turn, Compactions: ev.Read.Compactions, StartCause: ev.StartCause}
		if now.repeats(record.Plans[p.ID]) {
			continue
		}
		if p.ID == r.approvedPlan {
			now.ByApproval = true
			record.Plans[p.ID] = now
			continue
		}
		if hasNews := hasWait || record.Plans[p.ID].Version != now.Version; !hasForgotten && (ev.Moment != AtPrompt || !hasNews) {
			continue
		}
		if words, given, _ := r.briefingOn(p, ev.Read.ID, false); words != "" && r.catalog.History(p.ID).Note(today) == nil {
			now.Addresses = given
			all, record.Plans[p.ID] = append(all, words), now
		}
	}
	if len(all) == 0 && r.approvedPlan == "" {
		return nil, nil
	}
	return all, briefings.Save(r.state, key, record)
}

// plansToBrief returns the plan that a session is at work on, if that is in use.
// While plannotator or plan-mode executes a plan, they do the briefing.
func (r *run) plansToBrief(ev SessionEvent) []catalog.Plan {
	if approval := ev.Read.Plan; approval != nil && approval.Executing && !approval.External && approval.Kind != transcript.ApprovedText {
		return nil
	}
	session, _ := loadOfSession(r, sessions, ev.Read.ID, ev.Home)
	p, _ := r.current()
	if own := r.planByID(session.Plan); r.config.Plan == "" && session.Plan != "" && own.Err == nil && !r.catalog.IsFinished(own) &&
		(session.FollowsApproval || p.ID == "" || p.ID == session.CurrentThen) {
		p = own
	}
	home := r.runAt(ev.Home)
	if isInUse := r.catalog.IsInUse(p.ID) || home != nil && home.catalog.IsInUse(p.ID) || r.isInSessionsTasks(p.ID); p.ID == "" || !isInUse && r.config.Plan == "" {
		return nil
	}
	return []catalog.Plan{p}
}

// plansNamedIn returns the first few plans whose paths a prompt gives.
func (r *run) plansNamedIn(ev SessionEvent) (plans []catalog.Plan) {
	const maxNamed = 3
	for _, mention := range r.mentionsIn(ev.Read, ev.Prompt) {
		p := r.planByID(mention.Path)
		if today, err := r.load(p); err == nil && len(plans) < maxNamed && !today.IsFinished() && !r.catalog.IsForgotten(p.ID) &&
			(catalog.CouldBePlan(p.ID) || r.catalog.IsInUse(p.ID)) {
			plans = append(plans, p)
		}
	}
	return plans
}

// lastBriefing returns what the session was last told of a plan, if that was before it wrote a marker.
func (s *sessionDecider) lastBriefing(p catalog.Plan, m transcript.Marker) (last briefedPlan, wasBriefed bool) {
	record, _ := briefings.Load(s.state, sessionKey(s.ID))
	last, found := record.Plans[p.ID]
	// A marker that only a payload holds has no time, and is of the turn that ends.
	isLater := m.Turn > last.Turn || m.At.After(last.At) || m.At.IsZero() && m.Turn == s.Turn && s.Moment == AtTurnEnd
	return last, found && !last.ByApproval && last.Compactions == s.Compactions && isLater && s.At.After(last.At) && !s.isAsked && !m.Superseded
}

// briefedInstead returns the plans that the session was briefed on, if it was never told the steps of its approval.
func (s *sessionDecider) briefedInstead() []catalog.Plan {
	record, _ := briefings.Load(s.state, sessionKey(s.ID))
	if _, wasTold := record.Plans[s.session.Plan]; wasTold || !s.session.FollowsApproval || s.session.Plan == "" {
		return nil
	}
	return s.plansByID(slices.Sorted(maps.Keys(record.Plans))...)
}
