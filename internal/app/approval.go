package app

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/ui/briefing"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// An approval is the acceptance of a plan in a session, as todosync first saw it.
type approval struct {
	Kind transcript.ApprovalKind `json:"kind"`
	// Plan is empty if the plan has no file.
	Plan string    `json:"plan,omitempty"`
	At   time.Time `json:"at"`
	// Text is the plan as approved, with boxes added, if the transcript has it.
	Text        string `json:"text,omitempty"`
	Plannotator bool   `json:"plannotator,omitempty"`
	// Without Text, the session was given the steps that the file had at some time
	// between NumberedFrom and NumberedUntil, in the turn NumberedTurn.
	NumberedTurn  int       `json:"numberedTurn,omitempty"`
	NumberedFrom  time.Time `json:"numberedFrom,omitzero"`
	NumberedUntil time.Time `json:"numberedUntil,omitzero"`
}

var approvals = state.Kind[approval]{Name: "approvals", Version: 1}

// findApproval returns nil for an approval that no call has seen.
func (r *run) findApproval(key string) *approval {
	if key != "" && r.approvals[key] == nil {
		if stored, found := approvals.Load(r.state, sessionKey(key)); found {
			r.approvals[key] = &stored
		}
	}
	return r.approvals[key]
}

// mirrorApproved mirrors the plan that a session has approved.
func (r *run) mirrorApproved(s *speech) error {
	if s == nil || s.Approval == nil {
		return nil
	}
	approved, err := r.approve(s, r.mode == showing)
	if err != nil || approved.Plan == "" || s.Moment == AtTool || r.snapshot.HasPlan(approved.Plan) {
		return err
	}
	return r.mirrorPlan(r.planByID(approved.Plan), s.request(), true)
}

func (s *speech) request() (req provider.Request) {
	if s.Assign {
		req.Assign = s.ID
	}
	return req
}

// approve returns a session's newest approval. A new one counts as mirroring its
// plan by name, unless the call is only to look.
func (r *run) approve(s *speech, onlyLook bool) (*approval, error) {
	given := s.Approval
	if known := r.findApproval(given.Key); known != nil {
		return known, nil
	}
	approved := &approval{Kind: given.Kind, Plan: s.ApprovedFile, At: r.now, Text: r.approvedText(given)}
	approved.Plannotator = given.Kind == transcript.ApprovedFile && !given.External
	carriedOver := r.releasedPlans().Approved[given.Key]
	if v, err := approved.steps(); err == nil && carriedOver == "" && (len(v.Steps) == 0 || given.Kind == transcript.ApprovedText) {
		approved.Text = string(v.AddBoxes())
	}
	switch {
	case carriedOver != "":
		// Format version 1 boxed an outline in another way, so only its copy says what the agent was told.
		approved.Plan = carriedOver
		if v, err := approved.steps(); err == nil && len(v.Steps) == 0 {
			approved.Text = ""
		}
	case onlyLook:
	case given.Kind == transcript.ApprovedText && (!s.SaveApproved || approved.Text == "" || !r.mirrors()):
		onlyLook = true // with no provider, no directory may be made in the project
	case given.Kind == transcript.ApprovedText:
		if err := r.saveApproved(s, approved); err != nil {
			return nil, err
		}
	case approved.Plan != "":
		if err := r.mirrorPlan(r.planByID(approved.Plan), s.request(), true); err != nil {
			return nil, err
		}
	}
	r.approvals[given.Key] = approved
	if onlyLook {
		return approved, nil
	}
	if carriedOver == "" && r.snapshot.HasPlan(approved.Plan) && approved.Plan != "" {
		if err := r.catalog.NoteNamed(approved.Plan); err != nil {
			return nil, err
		}
	}
	return approved, approvals.Save(r.state, sessionKey(given.Key), *approved)
}

// approvedText returns "" for a plan whose text is neither in the transcript nor in a file that can be read.
func (r *run) approvedText(given *transcript.Approval) string {
	if given.File == "" {
		return given.Text
	}
	data, err := disk.From(r.ctx).Read(given.File, plan.MaxSize)
	var file text.File
	if err == nil {
		file, err = text.Decode(data)
	}
	if err != nil {
		r.snapshot.Warn(given.File, problem.New("cannot read the approved plan: %w", err).Hint(`save the plan in the project, and run "todosync use" with it`))
	}
	return file.Text
}

func (r *run) saveApproved(s *speech, approved *approval) error {
	name := strings.TrimSuffix(filepath.Base(s.Approval.Path), ".md")
	if checkPlanName(name) != nil {
		name = ""
	}
	saved, req, err := r.savePlan(planToSave{data: []byte(approved.Text), name: name, maySkip: !s.JustApproved})
	if err != nil {
		return err
	}
	approved.Plan, req.Assign = saved.List.ID, s.request().Assign
	if err := r.syncPlan(saved, req); err != nil {
		return err
	}
	if given, err := approved.steps(); err == nil && !saved.Forgotten {
		r.approvedSteps = describeApproved(saved.List.ID, r.nameInMarkers(saved.List.ID), given, r.loaded[saved.List.ID])
		if r.isInSessionsTasks(saved.List.ID) {
			r.approvedSteps += "\n" + briefing.TasksAreThePlan
		}
		r.approvedPlan = saved.List.ID
	}
	return nil
}

// steps returns the plan as it was approved.
func (a *approval) steps() (*marker.Version, error) {
	return marker.ParseVersion([]byte(a.Text), plan.Options{Name: "the approved plan", Plannotator: a.Plannotator})
}

// noteNumbering records when plannotator took the steps from the plan's file.
func (s *sessionDecider) noteNumbering(approved *approval) error {
	if approved.Kind != transcript.ApprovedFile || approved.Text != "" || approved.NumberedTurn == s.Approval.Turn && !approved.NumberedUntil.IsZero() {
		return nil
	}
	now := s.At
	// Markers that follow already show that this call is late, and an edit may lie in between.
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

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

var errOwnList = errors.New("it is for the approved plan, which has no file")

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
		c.Unreadable = errOwnList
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
