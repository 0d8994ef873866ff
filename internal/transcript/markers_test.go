package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/marker"
)

func report(words string) marker.Marker {
	return marker.Marker{Text: "[DONE:1]", Addresses: []string{"1"}, Words: words}
}

func promise(words string) marker.Marker {
	m := report(words)
	m.NoReport = "it is a promise"
	return m
}

func wordsOf(markers []Marker) string {
	var words []string
	for _, m := range markers {
		words = append(words, m.Words)
	}
	return strings.Join(words, " ")
}

func TestTheLogKeepsThreeReportsAndOnePromise(t *testing.T) {
	// A capital letter is a report with that word, and a small one a promise.
	for written, want := range map[string]string{
		"AA": "A", "ABA": "B A", "ABCD": "B C D", "Axyz": "A z", "xABCD": "x B C D", "ABxCD": "B x C D", "ABCx": "A B C x",
	} {
		var s State
		for _, letter := range written {
			m := report(string(letter))
			if letter >= 'a' {
				m = promise(string(letter))
			}
			s.MarkCounted(Message{Markers: []marker.Marker{m}})
		}
		if got := wordsOf(s.Markers.markers("", "")); got != want {
			t.Errorf("%s: kept %q, want %q", written, got, want)
		}
	}
}

func TestEachMarkerOfAMessageHasItsOwnKey(t *testing.T) {
	var alone, s State
	alone.MarkCounted(Message{Markers: []marker.Marker{report("A")}})
	s.MarkCounted(Message{Markers: []marker.Marker{promise("x"), report("A"), report("B"), report("A"), promise("y")}})
	got, keys := s.Markers.markers("", ""), map[string]bool{}
	for _, m := range got {
		keys[m.Key] = true
	}
	if wordsOf(got) != "x A B" || len(keys) != 3 || got[1].Key != alone.Markers.markers("", "")[0].Key || s.Markers.Counts["1"] != 1 {
		t.Errorf("got %+v, counted %v", got, s.Markers.Counts)
	}
}

func TestMarkersKnowTheirApproval(t *testing.T) {
	var s State
	mark := func(words string) { s.MarkNamed(Message{Markers: []marker.Marker{report(words)}}, words) }
	mark("before")
	s.Approve(Approval{Key: "first"})
	mark("first")
	s.Approve(Approval{Key: "second"})
	mark("second")
	s.EndPlan()
	mark("after")
	session := s.session(Format{}, "")
	var got []string
	for _, m := range session.Markers {
		got = append(got, fmt.Sprintf("%s %v", m.Approval, m.Superseded))
	}
	if want := []string{" true", Digest("", "first") + " true", session.Plan.Key + " false", " false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	for i := range 100 {
		s.Approve(Approval{Key: fmt.Sprint(i)})
		mark(fmt.Sprint(i))
	}
	if got := wordsOf(s.Markers.markers("", "")); got != "96 97 98 99" {
		t.Errorf("after many approvals: %s", got)
	}
}
