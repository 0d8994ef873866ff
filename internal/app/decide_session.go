package app

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
)

// A sessionRecord says which plans a session can mean, and from when on it can have seen their versions.
type sessionRecord struct {
	Transcript string `json:"transcript,omitempty"`
	// FirstSeen is by todosync's clock. Began is earlier if the session was already at work.
	FirstSeen time.Time `json:"firstSeen"`
	Began     time.Time `json:"began"`
	// FirstTurn is a forked sub-agent's first turn of its own.
	FirstTurn int `json:"firstTurn,omitempty"`

	// Plan is the plan that the session last approved or ticked, else the plan in use that was
	// current when the session was first seen. CurrentThen is the plan that was current when Plan was set.
	Plan        string `json:"plan,omitempty"`
	CurrentThen string `json:"currentThen,omitempty"`
	// Approval is the key of the session's newest approval. FollowsApproval is set while Plan comes from that approval.
	Approval        string `json:"approval,omitempty"`
	FollowsApproval bool   `json:"followsApproval,omitempty"`
	// Named holds the plans that prompts, or reports that ticked nothing, have named since Plan was set.
	// Former holds the session's plans before Plan.
	Named  []transcript.Mention `json:"named,omitempty"`
	Former []string             `json:"former,omitempty"`
	// Heard holds the transcript's mentions that Named has taken in.
	Heard []transcript.Mention `json:"heard,omitempty"`
}

var sessions = state.Kind[sessionRecord]{Name: "sessions", Version: 1}

func sessionKey(id string) string { return memory.Digest(id) }

const maxFormerPlans = 8

// switchTo makes a plan the session's own, in a turn.
func (s *sessionRecord) switchTo(plan, current string, turn int) {
	former := append(slices.Clone(s.Former), s.Plan)
	s.Named = slices.DeleteFunc(slices.Clone(s.Named), func(m transcript.Mention) bool {
		if m.Turn <= turn {
			former = append(former, m.Path)
		}
		return m.Turn <= turn
	})
	s.Former = nil
	for _, id := range slices.Backward(former) {
		if id != "" && id != plan && !slices.Contains(s.Former, id) && len(s.Former) < maxFormerPlans {
			s.Former = slices.Insert(s.Former, 0, id)
		}
	}
	s.FollowsApproval = s.FollowsApproval && plan == s.Plan
	s.Plan, s.CurrentThen = plan, current
}

func (s *sessionRecord) addNamed(mentions []transcript.Mention) {
	for _, m := range mentions {
		if m.Turn >= s.FirstTurn && !slices.Contains(s.Named, m) {
			s.Named = append(slices.Clip(s.Named[max(len(s.Named)-63, 0):]), m)
		}
	}
}

// A sessionDecider reads the markers of one session.
type sessionDecider struct {
	*decider
	*speech
	session sessionRecord
	current catalog.Plan // its ID is empty if there is none
}

func (d *decider) decideSpeech() error {
	before, isKnown := loadOfSession(d.run, sessions, d.Speech.ID, d.Speech.Home)
	s := &sessionDecider{decider: d, speech: d.Speech, session: before}
	s.current, _ = d.currentFor(d.message) // a marker that needs it says why there is none
	isFirstSight := !isKnown || d.IsOvertaken && before.FirstSeen.After(d.At)
	if isFirstSight {
		s.begin()
	}
	s.session.addNamed(slices.DeleteFunc(slices.Clone(s.Mentions), func(m transcript.Mention) bool { return slices.Contains(before.Heard, m) }))
	s.session.Heard, s.session.Transcript = s.Mentions, cmp.Or(s.Transcript, s.session.Transcript) // a transcript can move
	if err := s.adoptApproval(); err != nil {
		return err
	}
	for i, rep := range d.reports() {
		if err := s.decideMarker(rep, s.Markers[i], isFirstSight && !d.isAsked); err != nil {
			return err
		}
	}
	s.session.addNamed(s.PromptMentions)
	for _, p := range s.plansInReach(s.Turn) {
		if today, err := d.load(p); err == nil {
			_ = d.catalog.History(p.ID).Note(today) // a failure of the state stops the decision
		}
	}
	if d.IsOvertaken && isKnown {
		// The newer record stands, and the session may go on with either plan.
		plan := s.session.Plan
		if s.session = before; plan != "" && plan != before.Plan {
			s.session.addNamed([]transcript.Mention{{Path: plan, Turn: s.Turn}})
		}
	}
	if !d.isAsked && (!isKnown || !reflect.DeepEqual(before, s.session)) {
		d.Session = &s.session
	}
	return nil
}

// begin fills in the record of a session that is seen for the first time.
func (s *sessionDecider) begin() {
	now := s.At
	s.session = sessionRecord{Transcript: s.Transcript, FirstSeen: now, Began: now, CurrentThen: s.current.ID}
	if s.catalog.IsInUse(s.current.ID) && !s.IsSubagent {
		s.session.Plan = s.current.ID
	}
	if s.IsFork && s.IsSubagent {
		s.session.FirstTurn = s.Turn
		if s.Moment == AtStart {
			s.session.FirstTurn++
		}
	}
	if s.isAsked || (s.Moment == AtStart || s.Moment == AtPrompt) && len(s.Markers) == 0 {
		return
	}
	// The session may have read the plan before an edit that this call is the first to see.
	s.session.Began = now.Add(-time.Nanosecond)
	began := s.Began
	if skew := now.Sub(s.Latest); s.Moment == AtTurnEnd && skew.Abs() > time.Hour {
		began = began.Add(skew) // the turn ends now, so the agent goes by another clock
	}
	if !s.Began.IsZero() && began.Before(now) {
		s.session.Began = began
	}
}

func (s *sessionDecider) adoptApproval() error {
	if s.Approval == nil {
		return nil
	}
	approved, err := s.approve(s.speech, s.isAsked)
	if err != nil {
		return err
	}
	if s.session.Approval != s.Approval.Key {
		s.session.switchTo(approved.Plan, s.current.ID, s.Approval.Turn)
		s.session.Approval, s.session.FollowsApproval = s.Approval.Key, true
	} else if s.session.FollowsApproval {
		s.session.Plan = approved.Plan // its copy may have been saved only now
	}
	return s.noteNumbering(approved)
}

var (
	errBeforeFirstSight = errors.New("it was written before todosync first saw the session")
	errBeforePlan       = errors.New("it was written before todosync knew the plan")
	errBeforeApproval   = errors.New("it was written before the session's newest approval")
	errSubagent         = errors.New("it is a sub-agent's, whose prompt named no plan")
)

// resumeAfter gives a new session record the plan of a marker that was handled earlier: in the
// session's parent, or before an upgrade or a loss of state. If that plan is unknown, the session
// can mean any plan that was in use then.
func (s *sessionDecider) resumeAfter(plan string, m transcript.Marker) {
	s.session.FirstSeen = s.session.Began // todosync has seen it before
	if plan != "" && !s.planByID(plan).IsMissing() {
		s.session.switchTo(plan, plan, m.Turn) // another that is current now may have become so since
		return
	}
	inUse, _ := s.catalog.InUse() // a marker that needs a plan reports a failure
	for _, p := range inUse {
		if !s.IsSubagent && !s.session.FollowsApproval && (m.At.IsZero() || s.catalog.History(p.ID).KnownAt(m.At)) {
			s.session.addNamed([]transcript.Mention{{Path: p.ID, Turn: m.Turn}})
		}
	}
}

func (s *sessionDecider) decideMarker(rep report, m transcript.Marker, isFirstSight bool) error {
	if m.Turn < s.session.FirstTurn {
		return nil // it is the parent's
	}
	if plan, handled := s.isHandled(rep, rep.keys); handled {
		if isFirstSight && !m.Superseded {
			s.resumeAfter(plan, m)
		}
		return nil
	}
	s.writersPlan = s.session.Plan
	isOld := isFirstSight && m.Turn < s.Turn
	isLate := m.Turn < s.Turn || s.Moment == AtPrompt || s.Moment == AtStart
	if isLate && !s.isAsked {
		rep.writtenAt = m.At
	}
	switch {
	case s.Moment == AtTool && !isOld, !s.isUsable(rep, s.isAsked):
		return nil
	case isFirstSight && !isOld && s.Moment != AtTurnEnd:
		s.ignore(rep, "", errBeforeFirstSight, false)
		return nil
	}
	candidates, doubt, err := s.candidates(rep, m)
	if err != nil || len(candidates) == 0 {
		return err
	}
	if doubt == nil && s.Branch != "" && s.Branch != s.catalog.Branch() {
		doubt = errors.New("it was written on the branch " + s.Branch + ", which is gone and whose work may not be here")
	}
	for i, c := range candidates {
		candidates[i].ChecksWords = true
		if s.isCopyIn(m.WorkTree, c.Plan) && doubt == nil {
			doubt = errors.New("it was written in the work tree " + s.Show(m.WorkTree) + ", whose work may not be here")
		}
	}
	isUnknown := func(c marker.Candidate) bool {
		return !c.Weak && c.Today != nil && (m.At.IsZero() || !s.catalog.History(c.Plan).KnownAt(m.At))
	}
	if at := slices.IndexFunc(candidates, isUnknown); isOld && at >= 0 {
		s.ignore(rep, candidates[at].Plan, errBeforePlan, false)
	} else if plan := s.judge(rep, candidates, doubt); plan != "" && !m.Superseded {
		currentThen := s.current.ID
		if isLate {
			currentThen = s.session.CurrentThen // another plan may have become current since the marker was written
		}
		s.session.switchTo(plan, currentThen, m.Turn)
	} else if !m.Superseded {
		s.session.addNamed(slices.DeleteFunc(s.plansNamedBy([]transcript.Marker{m}), func(named transcript.Mention) bool {
			return named.Path == s.session.Plan || s.catalog.IsFinished(s.planByID(named.Path))
		}))
	}
	return nil
}
