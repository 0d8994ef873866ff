package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// A LiveRequest describes a pi session from the inside, while it runs.
type LiveRequest struct {
	// Session is from ReadLive, or if Path is empty, from a stream.
	Session    *transcript.Session
	Path, Leaf string
	// List is the task list that todosync keeps for the session, and
	// FormerList the one that it was copied from.
	List, FormerList string
	NoTick           bool
	// Drafting holds plans back while one is being written for approval.
	Drafting bool
	// ApprovedOnly keeps PLAN.md from being mirrored merely because it is there.
	ApprovedOnly bool
	// CarryFork gives a new fork the todos of the session that it left.
	CarryFork bool
	// LastReply is set for a branch that may not have been watched as it grew.
	// If the plan has changed since then, markers that were never applied are void.
	LastReply time.Time
}

// ReadLive reads a transcript from where the last read stopped. It writes
// nothing and opens no provider, so one that is broken hides no session.
func (e *Engine) ReadLive(ctx context.Context, path, leaf string) (*transcript.Session, error) {
	session, err := transcript.Read(ctx, path, e.resume(ctx, path, transcript.Options{Leaf: leaf}))
	if err == nil {
		e.checkpoints[path] = session.Checkpoint
	}
	return session, err
}

// WithoutProvider returns an engine that mirrors nothing, as if the gate were
// off. If the todos can be read, they still tell it which plans are known.
func (e *Engine) WithoutProvider(ctx context.Context) *Engine {
	off, p := *e, *e.Project
	p.Gate = project.Gate{Name: "off", Dormant: cmp.Or(p.Gate.Provider, p.Gate.Dormant)}
	off.Project = &p
	_, err := off.read(ctx, func(r *run) error {
		_, err := r.sources(provider.Plan)
		return err
	})
	if err != nil {
		p.Gate.Dormant = nil
	}
	return &off
}

// MirrorLive mirrors the session's lists, the plan that it approved and the other
// plans known here, and applies its new markers. The new todos of an approved
// plan are assigned to the session. A plan that is gone, and another's
// plan that cannot be read, are only warnings.
func (e *Engine) MirrorLive(ctx context.Context, req LiveRequest) (*Report, error) {
	return e.write(ctx, func(r *run) error {
		if r.rehearsal {
			return nil
		}
		if req.Path != "" {
			// This read saves the checkpoint, so that the next one is quick.
			if _, err := r.readSession(req.Path, transcript.Options{Leaf: req.Leaf}); err != nil {
				return err
			}
		}
		listErr := cmp.Or(r.mirrorSessionList(req), r.mirrorOwnList(req))
		if req.Drafting {
			return listErr
		}
		if err := r.voidOutdatedMarkers(req.Session, req.Path, req.LastReply); err != nil {
			return err
		}
		err := r.mirrorPlans(req.Session, req.Path, TurnRequest{Markers: true, NoTick: req.NoTick, Assign: true})
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrSeveralPlans) {
			r.warn("", err)
			err = nil
		}
		return cmp.Or(listErr, err, r.mirrorOtherPlans(req))
	})
}

// ShowLive reports on the same sources as MirrorLive, and writes nothing.
func (e *Engine) ShowLive(ctx context.Context, req LiveRequest) (*Report, error) {
	return e.read(ctx, func(r *run) error {
		req.CarryFork = false
		if err := cmp.Or(r.mirrorSessionList(req), r.mirrorOwnList(req)); err != nil || req.Drafting {
			return err
		}
		if file, approved, err := r.approvedPlan(req.Session, req.Path); approved && err == nil {
			if s, err := r.loadPlan(file); err == nil {
				if err := r.sync(s, provider.Request{}); err != nil {
					return err
				}
			}
		}
		return r.mirrorOtherPlans(req)
	})
}

func (r *run) mirrorSessionList(req LiveRequest) (err error) {
	session := req.Session
	s := r.listOf(session, req.Path)
	if s == nil {
		return nil
	}
	var mirror provider.Request
	// The list is plan-mode's steps unless a todo tool keeps one.
	if session.Plan != nil && session.Plan.Kind == transcript.ApprovedList && session.ListTool != "todo" {
		mirror.Assign = session.ID
	}
	if req.CarryFork && session.ParentPath != "" {
		if mirror.RenamedFrom, err = r.ifUnmirrored(s, r.sessionIDOf(session.ParentPath)); err != nil {
			return err
		}
	}
	return r.sync(s, mirror)
}

func (r *run) mirrorOwnList(req LiveRequest) error {
	s, err := r.loadList(req.List)
	if err != nil {
		r.warn("", err)
	}
	if s == nil {
		return nil
	}
	var mirror provider.Request
	if req.CarryFork && req.FormerList != "" {
		if mirror.RenamedFrom, err = r.ifUnmirrored(s, req.FormerList); err != nil {
			return err
		}
	}
	return r.sync(s, mirror)
}

// ifUnmirrored returns former for a source that has no todos of its own yet, else "".
func (r *run) ifUnmirrored(s *Source, former string) (string, error) {
	if known, err := r.findMirrored(s.List.Kind, s.List.ID); known != nil || err != nil {
		return "", err
	}
	return former, nil
}

func (r *run) mirrorOtherPlans(req LiveRequest) error {
	mirrored, err := r.sources(provider.Plan)
	if err != nil {
		return err
	}
	// Without any, knownPlans offers PLAN.md, which may be prose or await approval.
	guessed := !anyUnforgotten(mirrored)
	if guessed && (req.ApprovedOnly || r.ApprovedPlanID(req.Session) != "") {
		return nil
	}
	found, _, _ := r.knownPlans()
	if r.config.Plan != "" {
		named, err := r.currentPlan()
		if err != nil {
			return err
		}
		found = []planFile{named}
	}
	for _, file := range found {
		if r.report.hasPlan(file.id) {
			continue
		}
		s, err := r.loadPlan(file)
		switch {
		case guessed && (err != nil || len(s.List.Items) == 0):
		case err != nil:
			r.warn("", err)
		default:
			if err := r.sync(s, provider.Request{}); err != nil {
				return err
			}
		}
	}
	return nil
}
