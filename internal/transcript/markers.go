package transcript

import (
	"maps"
	"slices"
	"strconv"

	"github.com/todosync/todosync/plan"
)

// maxSteps is the most steps that a plan can have, and so the most different
// markers worth keeping.
const maxSteps = 50_000

// marks holds the newest marker for each step.
type marks struct {
	// InPlan is true while an approved plan is being carried out.
	InPlan bool `json:",omitzero"`
	// Plan has the markers written for the newest approved plan, Other the rest.
	Plan, Other map[int]mark `json:",omitzero"`
	Mentions    map[int]int  `json:",omitzero"` // how often each step was marked
	Count       int          `json:",omitzero"`
}

type mark struct {
	Order   int
	Run     int    `json:",omitzero"`
	Name    string // what the key is made from
	Message string `json:",omitzero"` // Gemini's id for the message
}

func (m *marks) current() *map[int]mark {
	if m.InPlan {
		return &m.Plan
	}
	return &m.Other
}

func (m *marks) add(step int, added mark) {
	if _, known := m.Mentions[step]; !known && len(m.Mentions) >= maxSteps {
		return
	}
	m.Count++
	added.Order = m.Count
	put(&m.Mentions, step, m.Mentions[step]+1)
	put(m.current(), step, added)
}

func (m *marks) beginPlan() {
	for step, old := range m.Plan {
		if old.Order > m.Other[step].Order {
			put(&m.Other, step, old)
		}
	}
	m.Plan, m.InPlan = nil, true
}

func (m *marks) markers(scope string) []Marker {
	byOrder := map[int]Marker{}
	for i, group := range []map[int]mark{m.Other, m.Plan} {
		for step, mark := range group {
			byOrder[mark.Order] = Marker{Step: step, Key: digest(scope, mark.Name, step), AfterApproval: i == 1}
		}
	}
	var markers []Marker
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		markers = append(markers, byOrder[order])
	}
	return markers
}

// markNamed records the markers of a message that has a name of its own.
func (s *state) markNamed(steps []int, name ...any) {
	if len(steps) == 0 {
		return
	}
	named := mark{Name: digest(name...)}
	for _, step := range steps {
		s.Marks.add(step, named)
	}
}

// markCounted records markers for an agent whose hooks can run ahead of its
// transcript. A payload has no message id, and its text may be joined or
// trimmed differently, so a marker is named for what both can know: how often
// its step was marked before. A rewind lowers that count, so it renames too.
func (s *state) markCounted(steps []int, rewound int64, message string) {
	for _, step := range steps {
		s.Marks.add(step, mark{Name: digest(rewound, s.Marks.Mentions[step]), Run: s.Run.Number, Message: message})
	}
}

// markPending records the markers that the transcript does not hold yet. A step
// that this run has marked is taken as caught up. If it is not, the marker is
// only late: it gets a key of its own once it is in the transcript.
func (s *state) markPending(text string) {
	steps := slices.DeleteFunc(plan.Markers(text), func(step int) bool {
		last, marked := (*s.Marks.current())[step]
		return marked && last.Run == s.Run.Number
	})
	s.markCounted(steps, s.Rewound, "")
}

// messageName tells an entry from its neighbours, also when it has no id.
func messageName(id string, e entry) string {
	if id == "" {
		return strconv.FormatInt(e.start, 10)
	}
	return id
}
