package journal

import (
	"slices"
	"time"

	"github.com/todosync/todosync/internal/state"
)

// maxWait is how long a marker waits for someone to settle it.
const maxWait = 7 * 24 * time.Hour

// A Wait is a marker that waits.
type Wait struct {
	Entry
	// Told is set once the agent that wrote the marker has been told.
	Told bool `json:"told,omitempty"`
}

// The markers that wait are kept apart, so that counting them reads no history.
var waits = state.Kind[[]Wait]{Name: "waiting", Version: 1}

// Waiting returns the markers that still wait, oldest first. One stops waiting
// when one of its steps is ticked, when it is undone, or after maxWait.
func (j *Journal) Waiting(now time.Time, isTicked func(Step) bool) []Wait {
	all, _ := waits.Load(j.state, "")
	return slices.DeleteFunc(all, func(w Wait) bool {
		return now.Sub(w.Time) > maxWait || slices.ContainsFunc(slices.Concat(w.Options...), isTicked)
	})
}

// SetWaiting replaces the markers that wait, if that changes them.
func (j *Journal) SetWaiting(waiting []Wait) error {
	before, _ := waits.Load(j.state, "")
	if slices.EqualFunc(before, waiting, func(a, b Wait) bool { return a.ID == b.ID && a.Told == b.Told }) {
		return nil
	}
	return waits.Save(j.state, "", waiting)
}

func (j *Journal) updateWaiting(entries []Entry) error {
	waiting, _ := waits.Load(j.state, "")
	for _, e := range entries {
		// A marker that is read again replaces its earlier wait.
		waiting = slices.DeleteFunc(waiting, func(w Wait) bool {
			return w.ID == e.ID || w.ID == e.Undoes || w.IsOfMarker(e.Keys) && e.Action != Reworded
		})
		if e.Action == Waiting {
			waiting = append(waiting, Wait{Entry: e})
		}
	}
	return j.SetWaiting(waiting)
}

// WaitingPath returns the file of the markers that wait.
func (j *Journal) WaitingPath() string { return j.state.Path(waits.Name) }
