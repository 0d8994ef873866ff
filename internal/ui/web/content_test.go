package web

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

func await(t *testing.T, done <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(30 * time.Second):
		t.Fatalf("gave up waiting for %s", what)
	}
}

// listOf returns the list "l", with one task in flight.
func listOf(subject string) *view.Source {
	s := &view.Source{List: provider.List{Kind: provider.TaskList, ID: "l", Items: []provider.Item{{Number: 1, Text: subject, State: provider.Active}}}}
	s.Todos = make([]provider.Todo, 1)
	return s
}

func boardOf(sources ...*view.Source) *view.Board {
	return &view.Board{Snapshot: &view.Snapshot{Sources: sources}}
}

func TestAnImpossibleTimeIsLeftOut(t *testing.T) {
	usual := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	for name, test := range map[string]struct {
		when  time.Time
		shown int
	}{
		"usual":                 {usual, 4},
		"in a zone beyond JSON": {usual.In(time.FixedZone("", 30*3600)), 4},
		"after the year 9999":   {usual.AddDate(20000, 0, 0), 0},
		"before the year 0":     {usual.AddDate(-3000, 0, 0), 0},
		"centuries ahead":       {usual.AddDate(400, 0, 0), 0},
		"a build's epoch":       {time.Unix(1, 0), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := listOf("Sweep")
			s.UsedAt, s.ActiveSince, s.Claims = test.when, map[string]time.Time{"Sweep": test.when}, map[int]view.Claim{1: {Since: test.when}}
			board := boardOf(s)
			board.Waits = []view.Entry{{ID: "w", Time: test.when}}
			c := newContent(board, nil)
			items, err := json.Marshal(c.ordered[0].rendered(newMarkdown()))
			if err != nil || !json.Valid(c.overview) {
				t.Fatalf("the overview is %q, and the items fail with %v", c.overview, err)
			}
			if sent := string(c.overview) + string(items); strings.Count(sent, `Z"`) != test.shown {
				t.Errorf("want %d times in %s", test.shown, sent)
			}
		})
	}
}

func TestAnAddressIsNotRepeatedInItsText(t *testing.T) {
	for _, test := range [][3]string{
		{"T1 Schema", "T1", "Schema"},
		{"**1.2** Schema", "1.2", "Schema"},
		{"**T1 Schema**", "T1", "**T1 Schema**"},
		{"T1", "T1", "T1"},
		{"20 tables", "2", "20 tables"},
	} {
		if got := withoutAddress(test[0], test[1]); got != test[2] {
			t.Errorf("%q: got %q", test, got)
		}
	}
}
