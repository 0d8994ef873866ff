package engine

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/transcript"
)

// trackPlanOf brings up to date the timeline of the plan whose numbers a session
// uses. There is none without a plan, or if the approval holds the text.
func (r *run) trackPlanOf(session *transcript.Session, path string, needed time.Time) (planFile, timeline) {
	file, _, _ := r.planOfSession(session, path)
	approval := session.Plan
	if file.id == "" {
		file, _ = r.currentPlan() // applying the markers says why there is none
	}
	if file.id == "" || approval != nil && approval.Text != "" {
		return file, timeline{}
	}
	times := []time.Time{needed}
	for _, m := range session.Markers {
		times = append(times, m.At)
	}
	return file, r.track(file, slices.MaxFunc(times, time.Time.Compare), r.sight(file))
}

// voidOutdatedMarkers uses up, without a word, the markers of a session that was
// last active before its plan changed, unless it is known which steps they meant.
func (r *run) voidOutdatedMarkers(session *transcript.Session, path string, lastActive time.Time) error {
	if lastActive.IsZero() || len(session.Markers) == 0 || session.Plan != nil && session.Plan.Text != "" {
		return nil
	}
	file, past := r.trackPlanOf(session, path, time.Time{})
	if !modified(file.path).After(lastActive) {
		return nil
	}
	return r.useUpMarkers(slices.DeleteFunc(slices.Clone(session.Markers), func(m transcript.Marker) bool {
		return !m.At.IsZero() && past.epochAt(m.At) >= 0
	}))
}

// useUpMarkers keeps hooks and watches from applying markers.
func (r *run) useUpMarkers(markers []transcript.Marker) error {
	_, applied, err := r.freshMarkers(onceEach(markers))
	if err != nil {
		return err
	}
	return r.rememberMarkers(applied)
}

func onceEach(markers []transcript.Marker) MarkRequest {
	req := MarkRequest{Once: true}
	for _, m := range markers {
		req.Markers = append(req.Markers, Marker{Step: stepOf(m), Key: m.Key})
	}
	return req
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// stepOf returns the position that a report names, or -1.
func stepOf(m transcript.Marker) int {
	step, err := strconv.Atoi(m.Spelling())
	if err != nil || m.NoReport != "" {
		return -1
	}
	return step
}

func afterApproval(m transcript.Marker) bool { return m.Approval != "" && !m.Superseded }
