package app

import (
	"errors"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/plan"
)

// noteNumbering records when plannotator took the steps from the plan's file.
func (s *sessionDecider) noteNumbering(approved *approval) error {
	if approved.Kind != transcript.ApprovedFile || approved.Text != "" || approved.NumberedTurn == s.Approval.Turn && !approved.NumberedUntil.IsZero() {
		return nil
	}
	now := s.At
	// If markers already follow the approval, this call is late, and the plan may have been edited in between.
	isLate := !s.isAsked && slices.ContainsFunc(s.Markers, func(m transcript.Marker) bool { return m.Approval == s.Approval.Key })
	switch {
	case !isLate:
		approved.NumberedFrom = now
	case approved.NumberedFrom.IsZero():
		approved.NumberedFrom = s.session.Began
	}
	approved.NumberedTurn, approved.NumberedUntil = s.Approval.Turn, later(now, s.FrozenAt)
	if s.isFromQueue && s.FrozenAt.IsZero() {
		approved.NumberedUntil = s.now
	}
	if s.isAsked {
		return nil
	}
	return approvals.Save(s.state, sessionKey(s.Approval.Key), *approved)
}

var errApprovalHasNoFile = errors.New("it is for the approved plan, which has no file")

// approvedCandidate reads markers against an approved plan, and follows them to
// p. Unless onlyApproved is set, the session can also have seen p's later versions.
func (s *sessionDecider) approvedCandidate(approved *approval, p catalog.Plan, onlyApproved bool) (c marker.Candidate, err error) {
	if approved.Kind == transcript.ApprovedList || p.ID == "" {
		c.Plan, c.Untouchable = "the approved plan", "the approved plan has no file to tick"
	} else if c, err = s.candidate(p); err != nil {
		return c, err
	}
	c.ByPosition = approved.Kind != transcript.ApprovedFile || approved.Plannotator && onlyApproved
	switch given, unreadable := approved.steps(); {
	case unreadable == nil:
		c.Seen = append(c.Seen, given)
	case approved.Plan == "":
		c.Unreadable = errApprovalHasNoFile
	default:
		own := s.planByID(approved.Plan)
		if today, err := s.load(own); err == nil {
			_ = s.catalog.History(own.ID).Note(today) // a failure of the state stops the decision
		}
		c.Seen, c.Unreadable = s.catalog.History(own.ID).Between(approved.NumberedFrom, approved.NumberedUntil)
		for i, v := range c.Seen {
			if v.Plannotator != approved.Plannotator {
				c.Seen[i], _ = marker.ParseVersion(v.Data, plan.Options{Name: v.Name, Plannotator: approved.Plannotator}) // it was read once
			}
		}
	}
	if !onlyApproved {
		since, _ := s.catalog.History(p.ID).Between(approved.At, s.FrozenAt)
		c.Seen = append(c.Seen, since...)
	}
	if approved.Kind == transcript.ApprovedText && approved.Text != "" && len(c.Seen) > 0 && !c.Seen[0].HasWork() {
		// The agent was given no numbers, so it can mean only the steps that it has written since.
		c.Seen, c.MayOmitCriteria = slices.DeleteFunc(c.Seen, func(v *marker.Version) bool { return !v.HasWork() }), true
	}
	return c, nil
}
