package claudetasks

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/provider"
)

const footer = "\n\nThis is a step of PLAN.md, and completing it ticks that step."

func TestTheBytesOfANewTask(t *testing.T) {
	w := newWorld(t)
	list := plan("A", "B<1@bob")
	list.Items[1].Text, list.Items[1].State = "Use a < b & é", provider.Active
	w.syncList(list)
	const want = `{
  "id": "2",
  "subject": "2. Use a < b & é",
  "description": "Use a < b & é\n\nThis is a step of PLAN.md, and completing it ticks that step.",
  "owner": "bob",
  "status": "in_progress",
  "blocks": [],
  "blockedBy": [
    "1"
  ],
  "metadata": {
    "todosync": {
      "task": "2",
      "kind": "plan",
      "source": "PLAN.md",
      "number": 2,
      "state": "active",
      "text": "Use a < b & é",
      "subject": "2. Use a < b & é",
      "description": "Use a < b & é\n\nThis is a step of PLAN.md, and completing it ticks that step.",
      "owner": "bob",
      "blockedBy": [
        "1"
      ]
    }
  }
}`
	if got := w.read("2"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSubjectsCarryTheAddress(t *testing.T) {
	w := newWorld(t)
	list := plan("T001 Add the **bucket**")
	list.Name = "auth"
	step := &list.Items[0]
	step.Address, step.Heading, step.Details, step.Optional = "T001", "Limits", "- a\r\n- b", true
	w.syncList(list)
	w.expect("#1 auth:T001 Add the bucket (optional) pending")
	list.Items = append(list.Items, provider.Item{Number: 2, Text: "Ship", Heading: "Release", BlockedBy: []int{1}})
	w.syncList(list)
	if a, b := w.get("1").Subject, w.get("2").Subject; a != "auth:T001 Add the bucket · Limits (optional)" || b != "auth:2. Ship" {
		t.Errorf("among several sections the subjects are %q and %q", a, b)
	}
	if got := w.get("1").Description; got != "T001 Add the **bucket**\n\n- a\n- b"+footer {
		t.Errorf("got %q", got)
	}
}

// before returns a context that calls act just before the nth time that a path is created as a directory.
func (w *world) before(nth int, path string, act func()) context.Context {
	return disk.WithFaults(w.t.Context(), func(op, at string) error {
		if op == "mkdir" && at == path {
			if nth--; nth == 0 {
				act()
			}
		}
		return nil
	})
}

func TestBlockers(t *testing.T) {
	for name, play := range map[string]func(*world){
		"backward and forward": func(w *world) {
			if got := actions(w.sync("A<3", "B<13", "C")); got != "created A, created B, created C" {
				w.t.Errorf("got %q", got)
			}
			w.expect("#1 1. A pending <3", "#2 2. B pending <1,3", "#3 3. C pending")
		},
		"follow their steps, and go": func(w *world) {
			w.sync("A", "B<1")
			w.sync("B<3", "New", "A")
			w.expect("#1 3. A pending", "#2 1. B pending <1", "#3 2. New pending")
			w.sync("B", "New", "A")
			w.expect("#1 3. A pending", "#2 1. B pending", "#3 2. New pending")
		},
		"a new one for a task whose number a dropped one had": func(w *world) {
			// An interrupted sync has left two tasks with one number.
			list := plan("Old", "A")
			list.Items[1].Number = 1
			w.syncList(list)
			if got := actions(w.sync("A<2", "B")); got != "dropped Old, updated A, created B" {
				w.t.Errorf("got %q", got)
			}
		},
		"the model's own stay": func(w *world) {
			w.sync("A", "B", "C<1")
			own := w.create("Mine")
			w.update("3", func(t *claudepeer.Task) { t.BlockedBy = append(t.BlockedBy, own) })
			w.sync("A", "B", "C<2")
			w.expect("#1 1. A pending", "#2 2. B pending", "#3 3. C pending <4,2", "#4 Mine pending")
		},
		"none for a step without a task": func(w *world) {
			w.sync("x A", "B<19")
			w.must(w.claude.Delete("1"))
			w.sync("x A", "B<19")
			w.expect("#2 2. B pending")
		},
		"a deleted one is replaced": func(w *world) {
			w.sync("A", "B<1")
			w.must(w.claude.Delete("1"))
			w.sync("A", "B<1")
			w.expect("#2 2. B pending <3", "#3 1. A pending")
		},
		"none for a task that is deleted during the sync": func(w *world) {
			w.sync("x A", "B")
			_, err := w.try(w.before(1, w.claude.LockPath("2"), func() { w.must(w.claude.Delete("1")) }), provider.Options{}, plan("x A", "B<1"))
			w.must(err)
			w.expect("#2 2. B pending")
		},
		"a lock in the second round is reported": func(w *world) {
			w.sync("A")
			ctx := w.before(1, w.claude.LockPath(""), func() { w.must(os.Mkdir(w.claude.LockPath("1"), 0o777)) })
			result, err := w.try(ctx, provider.Options{}, plan("x A<2", "B"))
			if err != nil || len(result.Warnings) != 1 || result.Warnings[0].Topic != provider.ReasonLocked {
				w.t.Errorf("got %+v, %v", result, err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { play(newWorld(t)) })
	}
}

func TestOwner(t *testing.T) {
	w := newWorld(t)
	for i, c := range []struct{ model, step, want string }{
		{"", "A@ann", "ann"},
		{"", "A@bob", "bob"},
		{"", "A", ""},
		{"model", "A", "model"},
		{"", "A@ann", "ann"},
		{"model", "A@ann", "model"},
		{"", "A", "model"},
		{"", "x A@ann", ""},
		{"", "A@ann", "ann"},
	} {
		if c.model != "" {
			w.update("1", func(t *claudepeer.Task) { t.Owner = c.model })
		}
		if result := w.sync(c.step); w.get("1").Owner != c.want || result.Todos[0].Assignee != c.want {
			t.Fatalf("case %d: got %+v in\n%s", i, result.Todos, w.read("1"))
		}
	}
}

func TestWhatTheModelWritesIsKept(t *testing.T) {
	const ours, reworded = "Add a token bucket" + footer, "Add a shared token bucket" + footer
	for name, c := range map[string]struct{ subject, description, afterSync, notes string }{
		"text after ours":        {"", ours + "\nMine", ours + "\nMine", "Mine"},
		"text around ours":       {"", "Top\n" + ours + "\nEnd", "Top\n" + ours + "\nEnd", "Top\n\nEnd"},
		"a replaced description": {"", "Mine", ours + "\n\nMine", "Mine"},
		"an edit inside ours":    {"", "Add a bucket" + footer, ours + "\n\nAdd a bucket" + footer, "Add a bucket" + footer},
		"an emptied description": {"", "", ours, ""},
		"a replaced subject":     {"Better", ours, ours + "\n\nIts subject was: Better", "Its subject was: Better"},
		"both replaced":          {"Better", "Mine", ours + "\n\nMine\n\nIts subject was: Better", "Mine\n\nIts subject was: Better"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sync("Add a token bucket")
			w.update("1", func(t *claudepeer.Task) {
				if t.Description = c.description; c.subject != "" {
					t.Subject = c.subject
				}
			})
			if result := w.sync("Add a token bucket"); w.get("1").Description != c.afterSync || result.Todos[0].Notes != c.notes {
				t.Errorf("got the notes %q in %q", result.Todos[0].Notes, w.get("1").Description)
			}
			w.expect("#1 1. Add a token bucket pending")
			w.sync("Add a shared token bucket")
			if got := w.get("1").Description; got != strings.TrimSpace(reworded+"\n\n"+c.notes) {
				t.Errorf("after a rewording: %q", got)
			}
		})
	}
}

func TestUnknownKeysAndOthersMetadataAreKept(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	w.write("1.json", strings.NewReplacer(
		`"status"`, `"activeForm": "Doing", "priority": {"level":12345678901234567890}, "status"`,
		`"blocks": []`, `"blocks": ["7"]`,
		`"metadata": {`, `"metadata": {"mine": [1.50],`,
	).Replace(w.read("1")))
	for _, steps := range [][]string{{"New", "x A"}, {"New"}, {"A"}} {
		w.sync(steps...)
		got := strings.Join(strings.Fields(w.read("1")), "")
		for _, want := range []string{`"activeForm":"Doing"`, `"priority":{"level":12345678901234567890}`, `"blocks":["7"]`, `"mine":[1.50]`} {
			if !strings.Contains(got, want) {
				t.Errorf("after %q, %s is not in %s", steps, want, got)
			}
		}
	}
}

func TestADroppedTaskIsCompletedAndHidden(t *testing.T) {
	w := newWorld(t)
	w.sync("A", "B@ann")
	w.update("1", func(t *claudepeer.Task) { t.Metadata["_internal"] = true })
	w.sync("x A")
	w.expect("#1 1. A completed hidden", "#2 2. B completed hidden")
	w.sync("B", "x A")
	w.expect("#1 2. A completed hidden", "#2 1. B pending")
}

func TestATaskThatLosesItsMarkIsTheModels(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	var want string
	_, err := w.try(w.before(1, w.claude.LockPath("1"), func() {
		w.update("1", func(t *claudepeer.Task) { t.Metadata = nil })
		want = w.read("1")
	}), provider.Options{}, plan("New", "A"))
	w.must(err)
	w.sync("New", "A")
	w.expect("#1 1. A pending", "#2 1. New pending", "#3 2. A pending")
	if got := w.read("1"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyATaskWithNotesIsSyncedToDisk(t *testing.T) {
	for _, note := range []string{"", "\nMine"} {
		w, isSynced := newWorld(t), false
		w.sync("A")
		w.update("1", func(t *claudepeer.Task) { t.Description += note })
		_, err := w.try(disk.WithFaults(t.Context(), func(op, _ string) error { isSynced = isSynced || op == "sync"; return nil }), provider.Options{}, plan("x A"))
		if err != nil || isSynced != (note != "") {
			t.Errorf("with the note %q: synced is %v, %v", note, isSynced, err)
		}
	}
}
