package app

import (
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
)

// candidates returns the plans that a marker can mean. If it returns none, it has recorded the marker.
func (s *sessionDecider) candidates(rep report, m transcript.Marker) (candidates []marker.Candidate, doubt, err error) {
	under := s.findApproval(m.Approval)
	isBound := under != nil && (under.Kind != transcript.ApprovedText || m.Superseded)
	earlier, _ := s.journal.Handled(rep.keys...)
	var strong, weak []catalog.Plan
	switch {
	case rep.Plan != "" || s.Plan != "":
		strong, doubt, err = s.plansMeant(rep)
		if len(strong) == 1 && err == nil && !isBound {
			if _, wasBriefed := s.lastBriefing(strong[0], m); wasBriefed {
				break
			}
		}
		if len(strong) == 1 && err == nil && under != nil && (under.Plan == strong[0].ID || rep.Plan == "" && under.Kind != transcript.ApprovedList) {
			c, err := s.approvedCandidate(under, strong[0], isBound || under.Plan != strong[0].ID)
			return []marker.Candidate{c}, nil, err
		}
	case isBound:
		c, err := s.approvedCandidate(under, s.planByID(under.Plan), true)
		return []marker.Candidate{c}, nil, err
	case earlier != "":
		strong = s.plansByID(earlier)
	case m.Superseded:
		strong, doubt = s.plansByID(s.session.Former...), errBeforeApproval
		if len(strong) == 0 || m.Approval != "" {
			s.ignore(rep, "", errBeforeApproval, false)
			return nil, nil, nil
		}
	default:
		strong, weak = append(s.plansInReach(m.Turn), s.briefedInstead()...), s.plansByID(s.session.Former...)
		if s.IsOvertaken && !s.IsSubagent {
			weak = append(weak, s.plansByID(s.current.ID)...)
		}
		if s.isAsked || s.IsOvertaken { // an old marker may be from the time of a former plan
			strong, weak = append(strong, weak...), nil
		}
		strong, doubt, err = s.withoutOwnPlan(rep, strong)
		if len(strong) == 0 && !s.session.FollowsApproval {
			return nil, nil, err
		}
	}
	if err != nil {
		return nil, nil, err
	}
	approved := s.findApproval(s.session.Approval)
	followsUnsavedPlan := s.session.FollowsApproval && approved != nil && approved.Plan == ""
	if followsUnsavedPlan && rep.Plan == "" && s.Plan == "" && !m.Superseded {
		c, err := s.approvedCandidate(approved, s.current, true)
		if err != nil {
			return nil, nil, err
		}
		candidates = append(candidates, c)
	}
	for i, p := range slices.Concat(strong, weak) {
		if slices.ContainsFunc(candidates, func(c marker.Candidate) bool { return c.Plan == p.ID }) {
			continue
		}
		c, err := s.planCandidate(p, m)
		c.Weak = i >= len(strong)
		if err == nil {
			candidates = append(candidates, c)
		} else if !c.Weak {
			return nil, nil, err
		}
	}
	return candidates, doubt, nil
}

// plansInReach returns the session's plan, those that prompts have named since,
// and the current plan if the session may have moved on to it.
func (s *sessionDecider) plansInReach(turn int) []catalog.Plan {
	plans := s.plansByID(s.session.Plan)
	for _, named := range s.session.Named {
		p := s.planByID(named.Path)
		if today, err := s.load(p); named.Turn <= turn && err == nil && len(today.Items()) > 0 && (catalog.CouldBePlan(p.ID) || s.catalog.IsInUse(p.ID)) {
			plans = append(plans, p)
		}
	}
	hasOwn, isFinished := s.session.Plan != "" || s.session.FollowsApproval, s.isOwnFinished()
	switch {
	case s.current.ID == "", s.IsSubagent, s.session.FollowsApproval && !isFinished:
	case isFinished, s.current.ID != s.session.CurrentThen, !hasOwn && len(plans) == 0:
		plans = append(plans, s.current)
	}
	return plans
}

func (s *sessionDecider) isOwnFinished() bool {
	if s.session.Plan != "" {
		return s.catalog.IsFinished(s.planByID(s.session.Plan))
	}
	return s.session.FollowsApproval && (s.Approval == nil || !s.Approval.Executing)
}

var errApprovedNoSteps = problem.New("the plan that the session had approved has no steps").
	Hint("write its steps into the saved copy as a checklist, then tick those that are finished")

// hasNoSteps reports whether a plan lacks steps. If the agent was asked to write them in, criteria do not count.
func (s *sessionDecider) hasNoSteps(id string) bool {
	today, err := s.load(s.planByID(id))
	approved := s.findApproval(s.session.Approval)
	wasAsked := approved != nil && approved.Kind == transcript.ApprovedText && approved.Text != ""
	return err == nil && (len(today.Steps) == 0 || wasAsked && !today.HasWork())
}

// withoutOwnPlan makes a marker wait if its session has no unfinished plan while none is current,
// or if the session's approval has no steps. If it returns no plan, it has recorded the marker.
func (s *sessionDecider) withoutOwnPlan(rep report, plans []catalog.Plan) (_ []catalog.Plan, doubt, err error) {
	isAtWork := slices.ContainsFunc(plans, func(p catalog.Plan) bool { return !s.catalog.IsFinished(p) })
	switch hasOwn := len(plans) > 0 || s.session.FollowsApproval; {
	case s.IsSubagent && !hasOwn:
		s.ignore(rep, "", errSubagent, false)
	case !hasOwn:
		return s.plansMeant(rep)
	case s.session.FollowsApproval && len(s.session.Named) == 0 && s.hasNoSteps(s.session.Plan):
		return plans, errApprovedNoSteps, nil
	case !isAtWork && s.isOwnFinished() && s.current.ID == "" && !s.IsSubagent:
		return append(plans, s.unchosenPlans()...), errNoCurrentPlan, nil
	}
	return plans, nil, nil
}

func (s *sessionDecider) plansByID(ids ...string) (plans []catalog.Plan) {
	for _, id := range ids {
		if id != "" {
			plans = append(plans, s.planByID(id))
		}
	}
	return plans
}

// planCandidate gives a plan the versions that it has had since the session was
// last told its steps by a briefing or an approval, else since it was first seen.
func (s *sessionDecider) planCandidate(p catalog.Plan, m transcript.Marker) (marker.Candidate, error) {
	if last, wasBriefed := s.lastBriefing(p, m); wasBriefed {
		c, err := s.candidate(p)
		c.Seen, c.Unreadable = s.catalog.History(p.ID).Between(last.At, s.FrozenAt)
		c.Given = last.Addresses
		return c, err
	}
	if approved := s.findApproval(s.session.Approval); approved != nil && approved.Plan != "" && s.planByID(approved.Plan).ID == p.ID {
		return s.approvedCandidate(approved, p, false)
	}
	c, err := s.candidate(p)
	history := s.catalog.History(p.ID)
	c.Seen, c.Unreadable = history.Between(s.session.FirstSeen, s.FrozenAt)
	earlier, _ := history.Between(s.session.Began, s.session.FirstSeen)
	for _, v := range slices.Backward(earlier) {
		if len(c.Seen) > 0 && !slices.Contains(c.Seen, v) && len(v.Follow(c.Seen[0])) > 0 {
			c.Seen = slices.Insert(c.Seen, 0, v)
		}
	}
	c.Seen = s.seenAtHome(p, c.Seen)
	return c, err
}

// plansNamedBy returns the plans that the reports among some markers name.
func (r *run) plansNamedBy(markers []transcript.Marker) (mentions []transcript.Mention) {
	for _, m := range markers {
		if m.Plan == "" || m.NoReport != "" {
			continue
		}
		if p, err := r.catalog.FindExactly(m.Plan); err == nil {
			mentions = append(mentions, transcript.Mention{Path: p.ID, Turn: m.Turn})
		}
	}
	return mentions
}
