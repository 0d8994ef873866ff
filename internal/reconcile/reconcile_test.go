package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/provider"
)

type notes string

func (n notes) Notes() string { return string(n) }

// itemOf reads "x A" as a done item, "- A" as a cancelled one, and "A" as an open one.
func itemOf(number int, step string) provider.Item {
	for prefix, state := range map[string]provider.State{"x ": provider.Done, "- ": provider.Dropped} {
		if rest, ok := strings.CutPrefix(step, prefix); ok {
			return provider.Item{Number: number, Text: rest, State: state}
		}
	}
	return provider.Item{Number: number, Text: step, State: provider.Open}
}

func recordOf(id string, number int, step string) Record {
	item := itemOf(number, step)
	return Record{Todo: id, Kind: provider.Plan, Source: "P", Number: number, Text: item.Text, State: item.State}
}

func todoOf(id string, number int, step string) *Todo {
	t := &Todo{ID: id, Record: new(recordOf(id, number, step)), File: notes("")}
	if t.Status = StatusOf(t.Record.State); t.IsDropped() {
		t.Status = StatusDropped
	}
	return t
}

func historyOf(rows ...Record) *History {
	return &History{Kind: provider.Plan, Source: "P", Rows: rows}
}

func matchOf(in Input, steps ...string) *Matching {
	if in.Request == nil {
		in.Request = &provider.Request{}
	}
	list := provider.List{Kind: provider.Plan, ID: "P"}
	for i, step := range steps {
		list.Items = append(list.Items, itemOf(i+1, step))
	}
	in.Request.List, in.Items = list, ItemsOf(&list, "")
	return Match(in)
}

// summary gives operations as in "drop a, keep b+c for B, create C". After a plus stands an absorbed todo.
func summary(ops Operations) string {
	var all []string
	for _, d := range ops.Drops {
		all = append(all, "drop "+d.Todo.ID)
	}
	for _, u := range ops.Updates {
		ids := u.Found().ID
		for _, other := range u.Absorbs {
			ids += "+" + other.ID
		}
		all = append(all, fmt.Sprintf("keep %s for %s", ids, u.Text))
	}
	for _, u := range ops.Creates {
		all = append(all, "create "+u.Text)
	}
	for _, u := range ops.Collected {
		all = append(all, "collected "+u.Text)
	}
	for _, skip := range ops.Skips {
		all = append(all, "skip "+skip.Record.Text)
	}
	return strings.Join(all, ", ")
}

func TestOperations(t *testing.T) {
	a, b := todoOf("a", 1, "A"), todoOf("b", 2, "B")
	both := historyOf(*a.Record, *b.Record)
	collected := recordOf("b", 1, "B")
	collected.Reason = reasonCollected
	torn := func(u Unreadable) map[string]*Unreadable {
		u.Cause = errors.New("torn")
		return map[string]*Unreadable{u.ID: &u}
	}
	for name, c := range map[string]struct {
		in          Input
		steps, want string
	}{
		"a first mirror":               {Input{}, "A,x B,- C", "create A, create B"},
		"a swap":                       {Input{Todos: []*Todo{a, b}, History: both}, "B,A", "keep b for B, keep a for A"},
		"a replacement":                {Input{Todos: []*Todo{a, b}, History: both}, "A,C", "drop b, keep a for A, create C"},
		"a cancelled item":             {Input{Todos: []*Todo{a, b}}, "A,- B", "drop b, keep a for A"},
		"a return":                     {Input{Todos: []*Todo{todoOf("a", 1, "- A"), todoOf("b", 2, "- B")}}, "B", "keep b for B"},
		"an open item's todo is gone":  {Input{Todos: []*Todo{a}, History: both}, "A,B", "keep a for A, create B"},
		"a done item's todo is gone":   {Input{Todos: []*Todo{a}, History: both}, "A,x B", "keep a for A"},
		"a new done item":              {Input{Todos: []*Todo{a}, History: historyOf(*a.Record)}, "A,x B", "keep a for A, create B"},
		"a done item with no history":  {Input{Todos: []*Todo{a}}, "A,x B", "keep a for A"},
		"a note for a done item":       {Input{History: both, Request: &provider.Request{AddNotes: map[int]string{2: "n"}}}, "x A,x B", "create B"},
		"a collected todo":             {Input{History: historyOf(collected)}, "B", "collected B"},
		"a collected todo is reset":    {Input{History: historyOf(collected), Request: &provider.Request{Reset: []int{1}}}, "B", "create B"},
		"duplicates":                   {Input{Todos: []*Todo{todoOf("c", 1, "A"), a}}, "A", "keep a+c for A"},
		"duplicates of a removed item": {Input{Todos: []*Todo{todoOf("c", 1, "A"), a}}, "B", "drop a, drop c, create B"},
		"equal texts":                  {Input{Todos: []*Todo{todoOf("c", 2, "A"), a}}, "A,A", "keep a for A, keep c for A"},
		"a torn todo":                  {Input{Todos: []*Todo{a}, History: both, Unreadable: torn(Unreadable{ID: "b"})}, "B,C", "drop a, create C, skip B"},
		"a removed item's torn todo":   {Input{Todos: []*Todo{a}, History: both, Unreadable: torn(Unreadable{ID: "b"})}, "A", "keep a for A, skip B"},
		"a torn todo's duplicates":     {Input{Todos: []*Todo{a, todoOf("0", 2, "B"), todoOf("c", 3, "B")}, History: both, Unreadable: torn(Unreadable{ID: "b"})}, "A,B", "keep a for A, skip B"},
		"a torn file names the source": {Input{History: historyOf(), Unreadable: torn(Unreadable{ID: "z", NamesSource: true})}, "A", "skip A"},
		"an empty file and no history": {Input{Todos: []*Todo{a}, Unreadable: torn(Unreadable{ID: "z", MayBeAnyones: true})}, "A,B", "keep a for A, skip B"},
		"an empty file and a history":  {Input{Todos: []*Todo{a}, History: both, Unreadable: torn(Unreadable{ID: "z", MayBeAnyones: true})}, "A,B", "keep a for A, create B"},
	} {
		m := matchOf(c.in, strings.Split(c.steps, ",")...)
		m.HoldBackCreation(m.LacksTodos())
		if got := summary(m.Operations()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIsForgotten(t *testing.T) {
	forgotten := todoOf("a", 1, "- A")
	forgotten.Record.Reason = provider.ReasonForgotten
	for name, c := range map[string]struct {
		in   Input
		want bool
	}{
		"nothing":               {Input{}, false},
		"by the history":        {Input{History: &History{Forgotten: true}, Todos: []*Todo{todoOf("b", 1, "B")}}, true},
		"by the todos":          {Input{Todos: []*Todo{forgotten}}, true},
		"revived, by history":   {Input{History: historyOf(), Todos: []*Todo{forgotten}}, false},
		"revived, by the todos": {Input{Todos: []*Todo{forgotten, todoOf("b", 1, "B")}}, false},
		"only dropped":          {Input{Todos: []*Todo{todoOf("a", 1, "- A")}}, false},
	} {
		if got := c.in.IsForgotten(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNextHistory(t *testing.T) {
	a := todoOf("a", 1, "A")
	skipped := []provider.Change{{Action: provider.ActionSkipped, Todo: "a"}}
	for name, c := range map[string]struct {
		step, id string
		changes  []provider.Change
		want     []Record
	}{
		"a tick":                       {"x A", "a", nil, []Record{recordOf("a", 1, "x A")}},
		"a tick that was skipped":      {"x A", "a", skipped, []Record{recordOf("a", 1, "A")}},
		"a cancelled item":             {"- A", "", nil, nil},
		"a creation that was not made": {"x B", "", nil, nil},
	} {
		m := matchOf(Input{Todos: []*Todo{a}, History: historyOf(*a.Record)}, c.step)
		if got := m.NextHistory(&provider.Result{Todos: []provider.Todo{{ID: c.id}}, Changes: c.changes}, nil); !slices.Equal(got.Rows, c.want) {
			t.Errorf("%s: got %+v", name, got.Rows)
		}
	}
}
