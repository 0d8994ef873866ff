package app

import (
	"bytes"
	"path"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/state"
)

const (
	collectEvery = 24 * time.Hour
	// keepSessions is how long the records of a session are kept after their last change.
	keepSessions = 90 * 24 * time.Hour
)

var lastCollection = state.Kind[time.Time]{Name: "collected", Version: 1}

// collect removes the records of plans and sessions that are gone, once a day.
// A run that has changed nothing must write nothing, so it does not collect.
func (r *run) collect() {
	if !r.state.Wrote() || r.ctx.Err() != nil {
		return
	}
	last, found := lastCollection.Load(r.state, "")
	if r.now.Sub(last).Abs() < collectEvery || lastCollection.Save(r.state, "", r.now) != nil || !found {
		return
	}
	// What a failure leaves, the next collection removes.
	isGone := func(transcript string) bool { return transcript != "" && !disk.Exists(transcript) }
	for _, key := range sessions.Keys(r.state) {
		if s, _ := sessions.Load(r.state, key); isGone(s.Transcript) && r.now.Sub(s.FirstSeen) > collectEvery {
			_ = sessions.Remove(r.state, key)
		}
	}
	for _, key := range sessionPaths.Keys(r.state) {
		if file, _ := sessionPaths.Load(r.state, key); isGone(file) {
			_ = sessionPaths.Remove(r.state, key)
		}
	}
	for _, key := range r.state.List(checkpointFolder) {
		name := path.Join(checkpointFolder, key)
		if file, _, _ := bytes.Cut(r.state.Read(name), []byte{0}); isGone(string(file)) {
			_ = r.state.Remove(name)
		}
	}
	for _, folder := range []string{sessions.Name, approvals.Name, briefings.Name, completedTasks.Name, listNames.Name, sharedLists.Name, lags.Name, checkpointFolder} {
		r.state.Collect(folder, r.now.Add(-keepSessions))
	}
	r.state.Collect(".", r.now.Add(-collectEvery))
	r.catalog.Collect()
	_ = r.journal.Collect()
}
