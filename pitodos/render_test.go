package pitodos

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

const (
	longAgo = "2020-01-01T00:00:00.000Z"
	today   = "2026-05-05T12:00:00.000Z"
)

func step(number int, text string, state provider.State) provider.Item {
	return provider.Item{Number: number, Text: text, State: state}
}

// An update renders the writes of one item, as a sync today would.
type update struct {
	reconcile.Update
	driver *driver
}

func updateFor(item provider.Item) *update {
	list := provider.List{Kind: provider.Plan, ID: "PLAN.md", Items: []provider.Item{item}}
	d, items := &driver{store: &store{}, start: parseStamp(today), notBefore: make([]time.Time, 1)}, reconcile.ItemsOf(&list, "")
	d.Describe(&list, items)
	return &update{reconcile.Update{Item: &items[0]}, d}
}

func (u *update) create(id string) todo {
	w := u.Create(id)
	t, _ := u.driver.rewritten(&entry{todo: todo{id: id}}, &w)
	return t
}

// merge returns a change with no action if the todo is as it should be.
func (u *update) merge(e *entry) (todo, provider.Change) {
	w := u.Merge(new(e.asTodo()))
	if u.driver.Render(w).Save == nil {
		return e.todo, provider.Change{}
	}
	t, oldTitle := u.driver.rewritten(e, &w)
	w.Change.OldTitle = oldTitle
	return t, w.Change
}

// mirroredTodo is the todo that a mirror of item made long ago.
func mirroredTodo(item provider.Item) todo {
	t := updateFor(item).create(someID)
	t.createdAt = longAgo
	return t
}

func reread(t *testing.T, written todo) *entry {
	t.Helper()
	e, ok := parseEntry(written.id, string(written.encode()))
	if !ok {
		t.Fatalf("cannot read back %q", written.encode())
	}
	return e
}

func TestMerge(t *testing.T) {
	type outcome struct {
		action                                       provider.Action
		title, status, assignee, notes, oldTitle, at string
	}
	open, active, done := step(1, "A", provider.Open), step(1, "A", provider.Active), step(1, "A", provider.Done)
	status := func(s string) func(*todo) { return func(t *todo) { t.status = s } }
	claimAndNote := func(t *todo) { t.assignee, t.body = "s1", t.body+"\n\nnote" }
	for name, c := range map[string]struct {
		was, is      provider.Item
		edit         func(*todo)
		reset, close bool
		want         outcome
	}{
		"nothing changed":        {was: open, is: open, edit: claimAndNote, want: outcome{"", "1. A", "open", "s1", "note", "", longAgo}},
		"ticked":                 {was: open, is: done, edit: status("blocked"), want: outcome{"completed", "1. A", "done", "", "", "", longAgo}},
		"ticked with notes":      {was: open, is: done, edit: claimAndNote, want: outcome{"completed", "1. A", "done", "", "note", "", today}},
		"noted after the tick":   {was: done, is: done, edit: func(t *todo) { t.body += "\n\nnote" }, want: outcome{"", "1. A", "done", "", "note", "", longAgo}},
		"unticked":               {was: done, is: open, want: outcome{"reopened", "1. A", "open", "", "", "", longAgo}},
		"started":                {was: open, is: active, edit: status("blocked"), want: outcome{"updated", "1. A", "in_progress", "", "", "", longAgo}},
		"moved":                  {was: open, is: step(7, "A", provider.Open), edit: claimAndNote, want: outcome{"updated", "7. A", "open", "s1", "note", "", longAgo}},
		"closed by a person":     {was: open, is: open, edit: status("closed"), want: outcome{"", "1. A", "closed", "", "", "", longAgo}},
		"closed, and then moved": {was: open, is: step(2, "A", provider.Open), edit: status("closed"), want: outcome{"updated", "2. A", "closed", "", "", "", longAgo}},
		"reset":                  {was: open, is: open, edit: status("closed"), reset: true, want: outcome{"reopened", "1. A", "open", "", "", "", longAgo}},
		"closed without a tick":  {was: open, is: open, edit: claimAndNote, close: true, want: outcome{"completed", "1. A", "done", "", "note", "", today}},
		"retitled":               {was: open, is: open, edit: func(t *todo) { t.title = "Mine" }, want: outcome{"updated", "1. A", "open", "", "", "Mine", longAgo}},
		"body replaced":          {was: open, is: open, edit: func(t *todo) { t.body = "note" }, want: outcome{"updated", "1. A", "open", "", "note", "", longAgo}},
		"a note above the block": {was: open, is: step(2, "A", provider.Open), edit: func(t *todo) { t.body = "note\n\n" + t.body }, want: outcome{"updated", "2. A", "open", "", "note", "", longAgo}},
		"the block is edited, then outdated": {
			was: open, is: provider.Item{Number: 1, Text: "A", Details: "new"},
			edit: func(t *todo) { t.body = strings.Replace(t.body, "A step", "My step", 1) },
			want: outcome{"updated", "1. A", "open", "", "My step of `PLAN.md`", "", longAgo},
		},
		"its own number is not doubled": {was: open, is: step(1, "1. A", provider.Open), want: outcome{"updated", "1. A", "open", "", "", "", longAgo}},
		"another label stays":           {was: open, is: step(1, "2. A", provider.Open), want: outcome{"updated", "1. 2. A", "open", "", "", "", longAgo}},
		"plannotator's doubled number": {
			was: step(1, "1. A", provider.Open), is: step(1, "1. A", provider.Open), edit: func(t *todo) { t.title = "1. 1. A" },
			want: outcome{"", "1. 1. A", "open", "", "", "", longAgo},
		},
	} {
		before := mirroredTodo(c.was)
		if c.edit != nil {
			c.edit(&before)
		}
		u := updateFor(c.is)
		u.Reset, u.Close = c.reset, c.close
		merged, change := u.merge(reread(t, before))
		e := reread(t, merged)
		if got := (outcome{change.Action, e.title, e.status, e.assignee, e.Notes(), change.OldTitle, e.createdAt}); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
		if _, change := u.merge(e); change.Action != "" {
			t.Errorf("%s: a second merge is %s", name, change.Action)
		}
	}
}

func TestDrop(t *testing.T) {
	before := mirroredTodo(step(3, "3. A", provider.Open))
	before.assignee, before.body, before.tags = "s1", before.body+"\n\nnote", append(before.tags, "mine")
	e := reread(t, before)
	w := (&reconcile.Drop{Last: e.block.Record}).Write(new(e.asTodo()))
	e = reread(t, dropped(e, &w, parseStamp(today)))
	got := []string{e.title, e.status, e.assignee, e.createdAt, e.Notes(), strings.Join(e.tags, " ")}
	if want := []string{"A", "closed", "", today, "note", "plannotator plannotator:plan:PLAN.md mine"}; !slices.Equal(got, want) || !e.dropped() {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAbsorbCopiesOnce(t *testing.T) {
	keeper, duplicate := mirroredTodo(step(1, "A", provider.Open)), mirroredTodo(step(2, "A", provider.Open))
	keeper.body, keeper.extra = keeper.body+"\n\nuse LRU or not", []field{{"priority", "1"}}
	duplicate.body += "\n\nuse LRU"
	duplicate.tags, duplicate.extra = append(duplicate.tags, "urgent"), []field{{"priority", "2"}, {"due", `"soon"`}}
	for range 2 {
		absorb(&keeper, asTodos([]*entry{reread(t, duplicate), reread(t, duplicate)}))
	}
	e := reread(t, keeper)
	got := []any{e.Notes(), e.tags[2:], e.extra}
	want := []any{"use LRU or not\n\nuse LRU", []string{"plannotator:step:1", "urgent"}, []field{{"priority", "1"}, {"due", `"soon"`}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRestamp(t *testing.T) {
	for _, c := range [][3]string{ // the stamp, not before, the result
		{longAgo, today, today},
		{today, longAgo, today},
		{"", today, today},
		{"soon", "", "soon"},
		{"2026-05-05T14:00:00+02:00", longAgo, today},
		{"2026-05-05T12:00:00Z", longAgo, today},
		{"2026-05-05T11:59:59.9991Z", longAgo, today},
		{"9999-12-31T23:59:59.999Z", today, today},
	} {
		if got := restamp(c[0], parseStamp(c[1])); got != c[2] {
			t.Errorf("restamp(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestRisingStamps(t *testing.T) {
	const now = 100
	at := func(millis []int) (stamps []time.Time) {
		for _, ms := range millis {
			var stamp time.Time
			if ms != 0 {
				stamp = time.UnixMilli(int64(ms))
			}
			stamps = append(stamps, stamp)
		}
		return stamps
	}
	for name, c := range map[string][2][]int{ // 0 is a new todo
		"all new":           {{0, 0, 0}, {100, 101, 102}},
		"in order":          {{1, 5, 9}, {1, 5, 9}},
		"new at the top":    {{0, 0, 10, 11}, {8, 9, 10, 11}},
		"new in a gap":      {{10, 0, 20}, {10, 19, 20}},
		"new with no gap":   {{10, 0, 11, 12}, {10, 100, 101, 102}},
		"swapped":           {{11, 10, 20}, {11, 12, 20}},
		"equal":             {{10, 10}, {10, 11}},
		"a clock set ahead": {{500, 0}, {500, 501}},
	} {
		if got := risingStamps(at(c[0]), time.UnixMilli(now)); !slices.EqualFunc(got, at(c[1]), time.Time.Equal) {
			t.Errorf("%s: got %v, want %v", name, got, c[1])
		}
	}
}
