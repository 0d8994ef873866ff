package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// A TurnRequest is what a hook or a watch knows when a transcript has grown.
type TurnRequest struct {
	// Path is the transcript. It may be missing if Options names the session.
	Path    string
	Options transcript.Options
	// Markers applies the markers that have not been applied before.
	Markers bool
	NoTick  bool
	// Assign assigns the new todos of an approved plan to the session.
	Assign bool
	// KeepApproved saves a copy of a plan that Claude Code approved, once.
	KeepApproved bool
	// Plans also mirrors every plan that is known here.
	Plans bool
	// OnlyRead mirrors nothing, and only makes the next read quick.
	OnlyRead bool
}

// Turn does all that follows from a transcript, unattended: forgotten sources
// stay forgotten, and a session with no list or a project with no plan is no
// error. One part's failure stops no other.
func (e *Engine) Turn(ctx context.Context, req TurnRequest) (report *Report, session *transcript.Session, err error) {
	path := req.Path
	if path != "" {
		path = e.Abs(path)
	}
	_ = e.ReadAhead(ctx, req) // if ctx has ended, what follows says so
	report, err = e.write(ctx, func(r *run) (err error) {
		if session, err = r.readWithPayloads(path, req.Options); err != nil || r.rehearsal || req.OnlyRead {
			return err
		}
		return cmp.Or(r.mirrorList(session, path, req), r.mirrorPlans(session, path, req))
	})
	if err != nil && session == nil {
		// The guard failed, and a hook still needs to know which plan that was for.
		session, _ = transcript.Read(ctx, path, e.resume(ctx, path, req.Options))
	}
	return report, session, err
}

// readWithPayloads adds the calls that earlier hooks of the session were given,
// for as long as the transcript lacks them.
func (r *run) readWithPayloads(path string, opts transcript.Options) (session *transcript.Session, err error) {
	if opts.SessionID == "" {
		return r.readSession(path, opts)
	}
	name := "calls-" + memory.Digest(opts.SessionID, path)
	if opts.Ahead, err = r.recall(name); err != nil {
		return nil, err
	}
	if session, err = r.readSession(path, opts); err == nil && !bytes.Equal(session.Ahead, opts.Ahead) {
		_ = r.remember(name, session.Ahead) // without it the list is only late
	}
	return session, err
}

func (r *run) mirrorList(session *transcript.Session, path string, req TurnRequest) error {
	s := r.listOf(session, path)
	if s == nil {
		return nil
	}
	if behind, err := r.isBehindHook(session, req); behind || err != nil {
		return err
	}
	return r.sync(s, provider.Request{})
}

// isBehindHook reports whether a transcript has not grown since a hook's payload
// gave a newer list, which mirroring it would undo.
func (r *run) isBehindHook(session *transcript.Session, req TurnRequest) (bool, error) {
	if r.store == nil || req.Options.SessionID == "" {
		return false, nil
	}
	name, position := "ahead-"+memory.Digest(session.ID), memory.Digest(string(session.Checkpoint))
	if req.Options.Pending != nil {
		return false, r.remember(name, []byte(position))
	}
	saved, err := r.recall(name)
	return string(saved) == position, err
}

func (r *run) mirrorPlans(session *transcript.Session, path string, req TurnRequest) error {
	var mirror provider.Request
	if req.Assign && session.Plan != nil && session.Plan.Kind != transcript.ApprovedList {
		mirror.Assign = session.ID
	}
	err := r.welcomeApproved(session, path, req, mirror)
	if req.Markers && err == nil {
		err = r.applyNewMarkers(session, path, req, mirror)
	} else if err == nil {
		r.trackPlanOf(session, path, time.Time{})
	}
	if errors.Is(err, ErrNoPlan) {
		err = nil
	}
	if req.Plans {
		err = cmp.Or(err, r.mirrorRemainingPlans())
	}
	return err
}

func (report *Report) hasPlan(id string) bool {
	return slices.ContainsFunc(report.Sources, func(s *Source) bool { return s.Plan != nil && s.List.ID == id })
}

// welcomeApproved mirrors the session's approved plan. The first time, that
// counts as mirroring it by name.
func (r *run) welcomeApproved(session *transcript.Session, path string, req TurnRequest, mirror provider.Request) error {
	approval := session.Plan
	if approval == nil || approval.Kind == transcript.ApprovedList {
		return nil
	}
	st, err := r.loadState()
	if err != nil {
		return err
	}
	isNew := st.Approved[approval.Key] == ""
	var s *Source
	if approval.Kind == transcript.ApprovedText && isNew {
		// With no provider, no directory may be made in the project.
		if !req.KeepApproved || approval.Text == "" || r.store == nil {
			return nil
		}
		s, err = r.keepApproved(approval)
	} else {
		var file planFile
		if file, _, err = r.planOfSession(session, path); err != nil || file.id == "" {
			return err
		}
		s, err = r.loadPlan(file)
	}
	if err != nil {
		return err
	}
	if s.Approved = isNew; isNew {
		st.Approved[approval.Key] = s.List.ID
	}
	if err := r.sync(s, mirror); err != nil || !isNew {
		return err
	}
	return r.retireFinished(map[string]bool{s.List.ID: true})
}

func (r *run) keepApproved(approval *transcript.Approval) (*Source, error) {
	data := []byte(approval.Text)
	file, err := r.unclaimedPlanFile(strings.TrimSuffix(filepath.Base(approval.Path), ".md"), data)
	if err != nil {
		file, err = r.savedPlanFile("", data)
	}
	if err != nil {
		return nil, err
	}
	return r.savePlan(file, data, true)
}
