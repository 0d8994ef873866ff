package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// A heldMarker came in a hook's payload while git was at work. No transcript may
// ever hold it, so it is remembered until it can be applied.
type heldMarker struct {
	Step          int       `json:"step"`
	Key           string    `json:"key"`
	AfterApproval bool      `json:"afterApproval,omitempty"`
	At            time.Time `json:"at"`
	// Approval is the key of the session's approval at that time, if any.
	Approval string `json:"approval,omitempty"`
}

func heldMemory(session *transcript.Session) string { return "held-1-" + memory.Digest(session.ID) }

func approvalKey(session *transcript.Session) string {
	if session.Plan == nil {
		return ""
	}
	return session.Plan.Key
}

// applyNewMarkers applies a session's markers once each. While git has an
// operation under way they wait: a tick would stop it, or be lost if it is aborted.
func (r *run) applyNewMarkers(session *transcript.Session, path string, req TurnRequest, mirror provider.Request) error {
	data, err := r.recall(heldMemory(session))
	if err != nil {
		return err
	}
	var held []heldMarker
	_ = json.Unmarshal(data, &held) // a damaged memory is none
	all := *session
	all.Markers = slices.Clone(session.Markers)
	for _, h := range held {
		if h.Approval != approvalKey(session) {
			continue // it meant a plan that another has replaced
		}
		all.Markers = slices.DeleteFunc(all.Markers, func(m transcript.Marker) bool { return m.Key == h.Key })
		m := transcript.Marker{Key: h.Key, At: h.At, Approval: h.Approval, Superseded: !h.AfterApproval}
		m.Text = fmt.Sprintf("[DONE:%d]", h.Step)
		all.Markers = append(all.Markers, m)
	}
	if len(all.Markers) > 0 && !req.NoTick {
		if operation := git.Operation(r.WorkTree); operation != "" {
			return r.holdMarkers(&all, path, held, operation)
		}
	}
	if err := r.applyMarkers(&all, path, MarkRequest{Once: true, NoTick: req.NoTick}, mirror); err != nil || len(held) == 0 {
		return err
	}
	return r.remember(heldMemory(session), []byte("[]"))
}

func (r *run) holdMarkers(session *transcript.Session, path string, held []heldMarker, operation string) error {
	fresh, _, err := r.freshMarkers(onceEach(session.Markers))
	if err != nil {
		return err
	}
	now, before := time.Now(), len(held)
	for _, m := range session.Markers {
		if m.At.IsZero() && slices.ContainsFunc(fresh, func(f Marker) bool { return f.Key == m.Key }) {
			held = append(held, heldMarker{stepOf(m), m.Key, afterApproval(m), now, approvalKey(session)})
		}
	}
	if file, _ := r.trackPlanOf(session, path, now); file.id != "" && len(fresh) > 0 {
		r.warn(file.id, problem.New("markers wait while git's %s is under way", operation).Hint("they are applied at the end of the first turn after it"))
	}
	if len(held) == before {
		return nil
	}
	data, _ := json.Marshal(held)
	return r.remember(heldMemory(session), data)
}
