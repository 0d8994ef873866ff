package app

import (
	"path/filepath"
	"strings"
	"time"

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
	// Without Text, plannotator read the steps from the file, in the turn NumberedTurn,
	// at some time between NumberedFrom and NumberedUntil.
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

// approve returns a session's newest approval. Unless onlyLook is set, it records an approval
// that is new, and mirrors its plan as if the user had named it.
func (r *run) approve(s *speech, onlyLook bool) (*approval, error) {
	given := s.Approval
	if known := r.findApproval(given.Key); known != nil {
		return known, nil
	}
	approved := &approval{Kind: given.Kind, Plan: s.ApprovedFile, At: r.now, Text: r.approvedText(given)}
	approved.Plannotator = given.Kind == transcript.ApprovedFile && !given.External
	carriedOver := r.version1Plans().Approved[given.Key]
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
