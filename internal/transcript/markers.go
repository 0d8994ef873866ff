package transcript

import (
	"maps"
	"slices"
	"time"

	"github.com/todosync/todosync/plan"
)

// A markerLog holds the newest marker for each step, for as many steps as a plan can have.
type markerLog struct {
	// InPlan is true while an approved plan is being carried out.
	InPlan bool `json:",omitzero"`
	// Plan has the markers written for the newest approved plan, Other the rest.
	Plan, Other map[int]logged `json:",omitzero"`
	Mentions    map[int]int    `json:",omitzero"` // how often each step was marked
	Count       int            `json:",omitzero"`
}

// logged is a marker as the log keeps it.
type logged struct {
	Order   int
	Run     int       `json:",omitzero"`
	Name    string    // what the key is made from
	Message string    `json:",omitzero"` // Gemini's id for the message
	At      time.Time `json:",omitzero"`
}

func (m *markerLog) current() *map[int]logged {
	if m.InPlan {
		return &m.Plan
	}
	return &m.Other
}

func (m *markerLog) add(step int, added logged) {
	if _, known := m.Mentions[step]; !known && len(m.Mentions) >= plan.MaxSteps {
		return
	}
	m.Count++
	added.Order = m.Count
	put(&m.Mentions, step, m.Mentions[step]+1)
	put(m.current(), step, added)
}

func (m *markerLog) beginPlan() {
	for step, old := range m.Plan {
		if old.Order > m.Other[step].Order {
			put(&m.Other, step, old)
		}
	}
	m.Plan, m.InPlan = nil, true
}

func (m *markerLog) markers(scope string) []Marker {
	byOrder := map[int]Marker{}
	for i, group := range []map[int]logged{m.Other, m.Plan} {
		for step, one := range group {
			byOrder[one.Order] = Marker{Step: step, Key: digest(scope, one.Name, step), AfterApproval: i == 1, At: one.At}
		}
	}
	var markers []Marker
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		markers = append(markers, byOrder[order])
	}
	return markers
}

// markNamed records the markers of a message that has a name of its own.
func (s *state) markNamed(steps []int, at time.Time, name ...any) {
	if len(steps) == 0 {
		return
	}
	if s.Markers.InPlan && !s.Plan.Numbered.IsZero() {
		at = s.Plan.Numbered
	}
	named := logged{Name: digest(name...), At: at}
	for _, step := range steps {
		s.Markers.add(step, named)
	}
}

// markCounted records markers for an agent whose hooks can run ahead of its
// transcript. A payload has no message id, and its text may be joined or
// trimmed differently, so a marker is named for what both can know: how often
// its step was marked before. A rewind lowers that count, so it renames too.
func (s *state) markCounted(steps []int, rewound int64, message string, at time.Time) {
	for _, step := range steps {
		s.Markers.add(step, logged{Name: digest(rewound, s.Markers.Mentions[step]), Run: s.Run.Number, Message: message, At: at})
	}
}

// markPending records the markers that the transcript does not hold yet. A step
// that this run has marked is taken as caught up. If it is not, the marker is
// only late: it gets a key of its own once it is in the transcript.
func (s *state) markPending(text string) {
	steps := slices.DeleteFunc(plan.Markers(text), func(step int) bool {
		last, marked := (*s.Markers.current())[step]
		return marked && last.Run == s.Run.Number
	})
	s.markCounted(steps, s.Rewound, "", time.Time{})
}
