package pitodos

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// Render implements [mirror.Driver].
func (d *driver) Render(w reconcile.Write) mirror.Draft {
	e := &entry{todo: todo{id: w.Record.Todo}}
	if w.Old != nil {
		e = w.Old.File.(*entry)
	}
	t, oldTitle := d.rewritten(e, &w)
	if w.Old != nil && t.equal(&e.todo) {
		return mirror.Draft{}
	}
	// Syncing to disk costs more than all the rest, so it is spent on what could be lost.
	isDurable := w.Note != "" || w.Old != nil && !e.isRebuildable()
	changed := t // a copy, so that t stays off the heap when nothing is to be saved
	return mirror.Draft{OldTitle: oldTitle, Save: func() error { return d.save(&changed, e.info, isDurable) }}
}

// rewritten returns a todo as it will be after a write. If the write replaces a title
// that someone gave the todo, oldTitle is that title.
func (d *driver) rewritten(e *entry, w *reconcile.Write) (t todo, oldTitle string) {
	if w.Item == nil {
		return dropped(e, w, d.start), retitled(e, w.Last)
	}
	t, r := e.todo, &w.Record
	hasMirroredTitle := hasTitle(r, t.title)
	if !hasMirroredTitle || r.Title != "" && t.title != r.Title {
		if !hasMirroredTitle {
			oldTitle = retitled(e, w.Last)
		}
		t.title = cmp.Or(r.Title, titleOf(r.Number, r.Text, d.isVerbatim))
	}
	t.tags = retag(t.tags, e.owner, r)
	t.body = bodyOf(e, r, w.Item.Content)
	t.status, t.assignee = w.Status, w.Assignee
	if len(w.Absorbs) > 0 {
		absorb(&t, w.Absorbs)
	}
	if w.Note != "" {
		t.body = strings.TrimRightFunc(t.body, text.IsSpace) + paragraph(w.Note)
	}
	now, notBefore := d.timeFor(w.Item), d.notBefore[w.Item.Index]
	switch isClosed := reconcile.IsClosed(t.status); {
	case w.Old == nil && isClosed:
		t.createdAt = formatStamp(now)
	case w.Old == nil:
		t.createdAt = formatStamp(cmp.Or(notBefore, now))
	case !isClosed:
		t.createdAt = restamp(t.createdAt, notBefore)
	case w.IsTick && e.Notes() != "", w.Note != "", len(w.Absorbs) > 0 && t.body != e.body:
		// pi-todos deletes closed todos by their created_at, so an old todo would lose its notes at once.
		t.createdAt = restamp(t.createdAt, now)
	}
	return t, oldTitle
}

func bodyOf(e *entry, r *reconcile.Record, content string) string {
	b := e.block
	if e.hasBlock && b.closed && b.Record == *r {
		return e.body
	}
	if line, rest := cutPlannotatorLine(b.after); line != "" && line != fmt.Sprintf("Plan step %d from `%s`.", r.Number, r.Source) {
		b.after = paragraph(rest) // plannotator's line gives a number or a plan that the step no longer has
	}
	return b.rewrite(r, content)
}

// retitled returns the todo's title if neither todosync nor plannotator gave it, else "".
func retitled(e *entry, last *reconcile.Record) string {
	if e.title == last.Text || hasTitle(last, e.title) {
		return ""
	}
	return e.title
}

// retag gives a todo the three tags of its item, or two if that is dropped, and
// keeps all others where they are.
func retag(tags []string, oldOwner string, r *reconcile.Record) []string {
	family, prefix := familyTags(r.Kind)
	wanted := []string{family, sourceTag(r.Kind, r.Source), prefix + strconv.Itoa(r.Number)}
	if r.State == provider.Dropped {
		wanted = wanted[:2]
	}
	if slices.Equal(tags, wanted) {
		return tags
	}
	out := make([]string, 0, len(tags)+3)
	var placed [3]bool
	for _, tag := range tags {
		if _, numbered := numberInTag(tag, prefix); numbered {
			tag = wanted[len(wanted)-1]
		} else if tag == oldOwner {
			tag = wanted[1]
		}
		if at := slices.Index(wanted, tag); at < 0 {
			out = append(out, tag)
		} else if !placed[at] {
			out = append(out, tag)
			placed[at] = true
		}
	}
	for at, tag := range wanted {
		if !placed[at] {
			out = append(out, tag)
		}
	}
	return out
}

// absorb copies what people added to duplicates. Doing it twice adds nothing.
func absorb(t *todo, duplicates []*reconcile.Todo) {
	own, copied := text.WithLF(t.body)+"\n", map[string]bool{"": true}
	var notes, tags []string
	var extra []field
	for _, other := range duplicates {
		duplicate := other.File.(*entry)
		note := duplicate.Notes()
		if plain := text.WithLF(note); !copied[plain] && !strings.Contains(own, "\n"+plain+"\n") {
			notes = append(notes, paragraph(note))
			copied[plain] = true
		}
		_, prefix := familyTags(duplicate.block.Kind)
		for _, tag := range duplicate.tags {
			if _, numbered := numberInTag(tag, prefix); !numbered && tag != duplicate.owner {
				tags = append(tags, tag)
			}
		}
		extra = append(extra, duplicate.extra...)
	}
	if len(notes) > 0 {
		t.body = strings.TrimRightFunc(t.body, text.IsSpace) + strings.Join(notes, "")
	}
	t.tags = union(t.tags, tags, func(tag string) string { return tag })
	t.extra = union(t.extra, extra, func(f field) string { return f.name })
}

// union returns own, followed by each value of others whose name is not in it yet.
func union[T any](own, others []T, name func(T) string) []T {
	taken := make(map[string]bool, len(own))
	for _, value := range own {
		taken[name(value)] = true
	}
	own = slices.Clip(own)
	for _, value := range others {
		if !taken[name(value)] {
			own = append(own, value)
			taken[name(value)] = true
		}
	}
	return own
}

// dropped closes the todo of an item that has left its source. The number goes
// from its title and tags, or plannotator would take it for that step's.
func dropped(e *entry, w *reconcile.Write, now time.Time) todo {
	t, r, content := e.todo, w.Record, "\n"
	r.Sum = e.block.Sum
	if !e.block.closed {
		r.Sum = checksum(content)
	}
	t.title, _ = cutNumber(reconcile.OneLine(r.Text, reconcile.MaxText), r.Number)
	t.tags = retag(t.tags, e.owner, &r)
	t.body = e.block.rewrite(&r, content)
	t.status, t.assignee = w.Status, w.Assignee
	t.createdAt = restamp(t.createdAt, now)
	return t
}
