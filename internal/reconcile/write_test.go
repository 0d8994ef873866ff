package reconcile

import (
	"testing"

	"github.com/todosync/todosync/provider"
)

func TestStatus(t *testing.T) {
	const open, active, done, dropped = provider.Open, provider.Active, provider.Done, provider.Dropped
	for name, c := range map[string]struct {
		update     Update
		last       Record
		status     string
		state      provider.State
		want       string
		wantAction provider.Action
	}{
		"a person's status stays":    {Update{}, Record{State: open}, "blocked", open, "blocked", provider.ActionUpdated},
		"a person's closing stays":   {Update{}, Record{State: open}, StatusDone, open, StatusDone, provider.ActionUpdated},
		"a new state wins":           {Update{}, Record{State: open}, StatusDone, active, StatusActive, provider.ActionReopened},
		"a tick":                     {Update{}, Record{State: open}, "blocked", done, StatusDone, provider.ActionCompleted},
		"a tick of a closed todo":    {Update{}, Record{State: open}, StatusDone, done, StatusDone, provider.ActionCompleted},
		"a done item stays done":     {Update{}, Record{State: done}, StatusOpen, done, StatusDone, provider.ActionCompleted},
		"an untick":                  {Update{}, Record{State: done}, StatusDone, open, StatusOpen, provider.ActionReopened},
		"a reset":                    {Update{Reset: true}, Record{State: open}, StatusDone, open, StatusOpen, provider.ActionReopened},
		"a close":                    {Update{Close: true}, Record{State: open}, StatusOpen, open, StatusDone, provider.ActionCompleted},
		"a return":                   {Update{}, Record{State: dropped}, StatusDropped, open, StatusOpen, provider.ActionReopened},
		"a closed todo's return":     {Update{}, Record{State: dropped, ClosedIn: open, ClosedAs: StatusDone}, StatusDropped, open, StatusDone, provider.ActionUpdated},
		"a return in another state":  {Update{}, Record{State: dropped, ClosedIn: open, ClosedAs: StatusDone}, StatusDropped, active, StatusActive, provider.ActionReopened},
		"no last state, and open":    {Update{}, Record{}, StatusOpen, active, StatusActive, provider.ActionUpdated},
		"no last state, and blocked": {Update{}, Record{}, "blocked", active, "blocked", provider.ActionUpdated},
	} {
		c.update.Item = &Item{Record: Record{State: c.state}}
		if w := c.update.Merge(&Todo{Status: c.status, Record: &c.last}); w.Status != c.want || w.Change.Action != c.wantAction {
			t.Errorf("%s: got %s and %s", name, w.Status, w.Change.Action)
		}
	}
}

func TestAssignee(t *testing.T) {
	for name, c := range map[string]struct {
		step, status, own, duplicate string
		reassign                     provider.Reassignment
		want                         string
	}{
		"it stays":                      {step: "A", own: "ann", want: "ann"},
		"a duplicate's is taken over":   {step: "A", duplicate: "bob", want: "bob"},
		"the kept todo's comes first":   {step: "A", own: "ann", duplicate: "bob", want: "ann"},
		"a closed todo takes none over": {step: "A", status: StatusDone, duplicate: "bob"},
		"a tick ends it":                {step: "x A", own: "ann", duplicate: "bob"},
		"a reassignment":                {step: "A", own: "ann", reassign: provider.Reassignment{From: "ann", To: "cy"}, want: "cy"},
		"a release of a duplicate's":    {step: "A", duplicate: "bob", reassign: provider.Reassignment{From: "bob"}},
		"a claim that comes too late":   {step: "A", duplicate: "bob", reassign: provider.Reassignment{To: "cy"}, want: "bob"},
	} {
		kept, duplicate := todoOf("a", 1, "A"), todoOf("b", 1, "A")
		kept.Status, kept.Assignee, duplicate.Assignee = c.status, c.own, c.duplicate
		request := &provider.Request{Reassign: map[int]provider.Reassignment{1: c.reassign}}
		u := matchOf(Input{Request: request, Todos: []*Todo{duplicate, kept}}, c.step).Updates[0]
		if w := u.Merge(u.Found()); w.Record.Todo != "a" || w.Assignee != c.want {
			t.Errorf("%s: %s has %q, want %q", name, w.Record.Todo, w.Assignee, c.want)
		}
	}
}

func TestDrop(t *testing.T) {
	for name, c := range map[string]struct {
		last, status string
		steps        []string
		forgets      bool
		closedIn     provider.State
		reason       string
	}{
		"an open todo":       {last: "A", status: StatusOpen},
		"closed by a person": {last: "A", status: StatusDone, closedIn: provider.Open},
		"closed by a tick":   {last: "x A", status: StatusDone},
		"cancelled":          {last: "A", status: StatusDone, steps: []string{"- A"}},
		"forgotten":          {last: "A", status: StatusDone, forgets: true, reason: provider.ReasonForgotten},
	} {
		todo := todoOf("a", 1, c.last)
		todo.Status, todo.Assignee, todo.File = c.status, "ann", notes("note")
		w := matchOf(Input{Request: &provider.Request{Forget: c.forgets}, Todos: []*Todo{todo}}, c.steps...).Operations().Drops[0].Write(todo)
		if w.Status != StatusDropped || w.Assignee != "" || w.Record.State != provider.Dropped || !w.Change.HasNotes || w.Record.ClosedIn != c.closedIn || w.Record.Reason != c.reason {
			t.Errorf("%s: got %+v", name, w)
		}
	}
}
