package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/plan"
)

// These limits bound a markerLog. plan.MaxSteps bounds its number of spellings.
const (
	keptReports   = 3 // for each spelling in a period
	keptApprovals = 4
)

// A Message is an assistant's message, as far as its markers need it.
type Message struct {
	Markers []marker.Marker `json:",omitempty"`
	At      time.Time       `json:",omitzero"`
	// ID is needed only by [State.Relist].
	ID string `json:",omitzero"`
	// CopyName, if set, is a name that only this message and its copies in forks have.
	CopyName string `json:",omitzero"`
	// Rewound is [State.Rewound] as it was when the message was first written.
	Rewound int64 `json:",omitzero"`
	// IsCopy is true for a summary or a copy made by compaction.
	IsCopy bool `json:",omitzero"`
	// WorkTree is set if the agent wrote the message in a work tree that it had made.
	WorkTree string `json:",omitzero"`
}

// A markerLog holds a session's newest markers.
type markerLog struct {
	Approvals int    `json:",omitzero"` // how many plans were approved
	Approval  string `json:",omitzero"` // the key of the one being carried out
	// Periods are in the order of time. Each has at least one marker.
	Periods []period `json:",omitempty"`
	// Counts has, for each spelling, the number of messages that held it.
	Counts map[string]int `json:",omitzero"`
	// Added counts the markers that were logged, and gives each its Order.
	Added int `json:",omitzero"`
}

// A period is a part of a session in which no plan was approved or ended.
type period struct {
	Approvals int                 `json:",omitzero"`
	Approval  string              `json:",omitzero"`
	Markers   map[string][]logged // by spelling, oldest first
}

// logged is a marker as the log keeps it.
type logged struct {
	marker.Marker
	Order    int
	Turn     int       `json:",omitzero"`
	Run      int       `json:",omitzero"`
	Name     string    // what the key is made from
	CopyKey  string    `json:",omitzero"`
	Message  string    `json:",omitzero"` // the message's id
	At       time.Time `json:",omitzero"`
	WorkTree string    `json:",omitzero"`
}

func isReport(m marker.Marker) bool { return m.NoReport == "" }

// repeats reports whether two markers of one spelling say the same.
func repeats(a, b marker.Marker) bool {
	return isReport(a) == isReport(b) && (!isReport(a) || a.Words == b.Words)
}

// current returns the markers of the present period, or nil if it has none.
func (l *markerLog) current() map[string][]logged {
	if last := len(l.Periods) - 1; last >= 0 && l.Periods[last].Approvals == l.Approvals && l.Periods[last].Approval == l.Approval {
		return l.Periods[last].Markers
	}
	return nil
}

func (l *markerLog) add(spelling string, added logged) {
	current := l.current()
	if current == nil {
		current = map[string][]logged{}
		l.Periods = append(l.Periods, period{l.Approvals, l.Approval, current})
	}
	kept, known := current[spelling]
	if !known && len(current) >= plan.MaxSteps {
		return
	}
	l.Added++
	added.Order = l.Added
	kept = append(slices.DeleteFunc(kept, func(old logged) bool { return repeats(old.Marker, added.Marker) }), added)
	// At most one marker that is no report is kept. Beyond keptReports, the oldest report goes.
	noReport := slices.IndexFunc(kept, func(old logged) bool { return !isReport(old.Marker) })
	switch {
	case noReport == 0 && len(kept) > keptReports+1:
		kept = slices.Delete(kept, 1, 2)
	case noReport < 0 && len(kept) > keptReports, len(kept) > keptReports+1:
		kept = slices.Delete(kept, 0, 1)
	}
	current[spelling] = kept
}

func (l *markerLog) beginPlan(key string) {
	l.Approvals, l.Approval = l.Approvals+1, key
	l.Periods = slices.DeleteFunc(l.Periods, func(p period) bool { return p.Approvals <= l.Approvals-keptApprovals })
}

func (l *markerLog) markers(scope, approvalScope string) []Marker {
	type place struct {
		*logged
		spelling string
		period   int
	}
	var places []place
	approvalKeys := make([]string, len(l.Periods))
	for i, p := range l.Periods {
		if p.Approval != "" {
			approvalKeys[i] = Digest(approvalScope, p.Approval)
		}
		for spelling, kept := range p.Markers {
			for j := range kept {
				places = append(places, place{&kept[j], spelling, i})
			}
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.Order, b.Order) })
	markers := slices.Grow([]Marker(nil), len(places))
	for _, p := range places {
		markers = append(markers, Marker{
			Marker: p.Marker, Key: Digest(scope, p.Name, p.spelling), CopyKey: p.CopyKey, Turn: p.Turn, At: p.At, WorkTree: p.WorkTree,
			Approval: approvalKeys[p.period], Superseded: l.Periods[p.period].Approvals < l.Approvals,
		})
	}
	return markers
}

// record logs a message's markers. It calls name once for each spelling, and skips the
// spelling if the result is "".
//
// Stored keys are made from that name. So that they stay valid, the plain name goes to the
// spelling's first report, or else to its first marker; further markers get a variant of it.
func (s *State) record(m Message, name func(spelling string) string) {
	if len(m.Markers) == 1 { // the usual message needs no grouping
		spelling := m.Markers[0].Spelling()
		s.log(m, m.Markers[0], spelling, name(spelling), "")
		return
	}
	type group struct {
		name      string
		hasReport bool
		logged    []marker.Marker
	}
	groups, spellings := map[string]group{}, make([]string, len(m.Markers))
	for i, found := range m.Markers {
		spellings[i] = found.Spelling()
		g, known := groups[spellings[i]]
		if !known {
			g.name = name(spellings[i])
		}
		g.hasReport = g.hasReport || isReport(found)
		groups[spellings[i]] = g
	}
	for i, found := range m.Markers {
		g := groups[spellings[i]]
		reports := 0
		for _, earlier := range g.logged {
			if isReport(earlier) {
				reports++
			}
		}
		isRepeat := slices.ContainsFunc(g.logged, func(earlier marker.Marker) bool { return repeats(earlier, found) })
		if g.name == "" || isRepeat || isReport(found) && reports == keptReports {
			continue
		}
		variant := ""
		if !isReport(found) && g.hasReport {
			variant = "no report"
		} else if reports > 0 {
			variant = strconv.Itoa(reports)
		}
		s.log(m, found, spellings[i], g.name, variant)
		g.logged = append(g.logged, found)
		groups[spellings[i]] = g
	}
}

// log adds one marker. variant tells apart a message's further markers of one spelling.
func (s *State) log(m Message, found marker.Marker, spelling, name, variant string) {
	if m.IsCopy || name == "" {
		return
	}
	added := logged{Marker: found, Turn: s.Turns.Count, Run: s.Run.Number, Name: name, Message: m.ID, At: m.At, WorkTree: m.WorkTree}
	if variant != "" {
		added.Name = Digest(name, variant)
	}
	if m.CopyName != "" {
		added.CopyKey = Digest(m.CopyName, spelling, variant)
	}
	s.Turns.noteTime(m.At)
	s.Markers.add(spelling, added)
}

// MarkNamed records the markers of a message that has a name of its own.
func (s *State) MarkNamed(m Message, name ...any) {
	if len(m.Markers) > 0 {
		named := Digest(name...)
		s.record(m, func(string) string { return named })
	}
}

// MarkCounted records markers for an agent whose hooks can run ahead of its transcript.
// A marker must get the same key from a payload as from the transcript. A payload has no
// message id, and its text may be joined or trimmed differently, so the key is made from
// how many earlier messages held the marker's spelling. A rewind lowers that count, so
// m.Rewound is a part of the key too.
//
// The markers of a copy are not recorded. They are counted, because stored keys rest
// on counts that include them.
func (s *State) MarkCounted(m Message) {
	s.record(m, func(spelling string) string {
		count, known := s.Markers.Counts[spelling]
		if !known && len(s.Markers.Counts) >= plan.MaxSteps {
			return "" // it cannot be counted, and so is not logged
		}
		put(&s.Markers.Counts, spelling, count+1)
		return Digest(m.Rewound, count)
	})
}

// markPending records those of a hook's markers that the transcript does not hold yet. It
// assumes that the transcript holds a report if this run has one of the same spelling. If that
// is wrong, the report is only delayed: a later read finds it in the transcript.
func (s *State) markPending(found []marker.Marker) {
	found = slices.DeleteFunc(found, func(pending marker.Marker) bool {
		return slices.ContainsFunc(s.Markers.current()[pending.Spelling()], func(old logged) bool {
			return old.Run == s.Run.Number && (isReport(old.Marker) || !isReport(pending))
		})
	})
	s.MarkCounted(Message{Markers: found, Rewound: s.Rewound})
}

// ForgetMessages drops the markers and mentions, for a session that starts over.
func (s *State) ForgetMessages() { s.Markers, s.Turns.Mentions = markerLog{}, nil }

// Relist calls replay to read a list of messages that replaces all earlier
// ones. A marker that is only listed again keeps its key.
func (s *State) Relist(replay func()) {
	before := s.Markers.current()
	s.List, s.Markers = RawList{}, markerLog{}
	s.Turns, s.Run = turnLog{}, Run{}
	replay()
	for spelling, kept := range s.Markers.current() {
		for i, now := range kept {
			for _, old := range before[spelling] {
				if old.Message == now.Message && repeats(old.Marker, now.Marker) {
					kept[i].Name = old.Name
				}
			}
		}
	}
}
