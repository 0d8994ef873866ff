package engine

import (
	"os"
	"time"

	"github.com/todosync/todosync/internal/transcript"
)

// voidOutdatedMarkers uses up the markers of a session that was last active
// before its plan changed: their numbers may mean other steps by now. The text
// of an approval makes that needless.
func (r *run) voidOutdatedMarkers(session *transcript.Session, path string, lastActive time.Time) error {
	if lastActive.IsZero() || len(session.Markers) == 0 || session.Plan != nil && session.Plan.Text != "" {
		return nil
	}
	file, _, _ := r.planOfSession(session, path)
	if file.id == "" || r.config.Plan != "" {
		file, _ = r.currentPlan() // applying the markers says why there is none
	}
	if !modified(file.path).After(lastActive) {
		return nil
	}
	return r.useUpMarkers(session)
}

// useUpMarkers keeps hooks and watches from applying a session's markers.
func (r *run) useUpMarkers(session *transcript.Session) error {
	req := MarkRequest{Once: true}
	for _, m := range session.Markers {
		req.Markers = append(req.Markers, Marker{Step: m.Step, Key: m.Key})
	}
	_, applied, err := r.freshMarkers(req)
	if err != nil {
		return err
	}
	return r.rememberMarkers(applied)
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
