package pitodos

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// An update brings one todo in line with its item. Its methods are pure, so the
// same rules serve a dry run, the plan of a sync and the fresh read under a lock.
type update struct {
	*desired
	verbatim bool
	// last is the item as last mirrored, for a todo that has lost its block.
	last *record
	// reset and close override, and imitate, a status set by a person.
	reset, close bool
	assign       string
	reassign     provider.Reassignment
	note         string
	duplicates   []*entry
	now          time.Time
	// notBefore is the earliest created_at that keeps the open todos in order.
	notBefore time.Time
}

func (u *update) create(id string) (todo, provider.Change) {
	e := entry{todo: todo{id: id, status: statusOf(u.state), assignee: u.assign}}
	t, change := u.merge(&e)
	if isClosed(t.status) {
		t.createdAt = formatStamp(u.now)
	}
	change.Action, change.OldTitle = provider.ActionCreated, ""
	return t, change
}

// merge returns the todo as it should be. The change has no action if it is so already.
func (u *update) merge(e *entry) (todo, provider.Change) {
	last := u.lastOf(e)
	t, change := e.todo, provider.Change{Number: u.number, Todo: e.id, Text: u.text}

	if !u.hasTitle(t.title) || u.title != "" && t.title != u.title {
		if !u.hasTitle(t.title) {
			change.OldTitle = retitled(e, last)
		}
		t.title = cmp.Or(u.title, titleOf(u.number, u.text, u.verbatim))
	}
	t.tags = retag(t.tags, e.owner, &u.record)
	t.body = u.body(e)
	if len(u.duplicates) > 0 {
		absorb(&t, u.duplicates)
	}

	t.status = u.status(e)
	ticked := u.state == provider.Done && last.state != provider.Done || u.close && !isClosed(e.status)
	if t.assignee == u.reassign.From {
		t.assignee = u.reassign.To
	}
	if u.state == provider.Done || u.close {
		t.assignee = ""
	}
	if u.note != "" {
		t.body = strings.TrimRightFunc(t.body, text.IsSpace) + paragraph(u.note)
	}
	switch {
	case !isClosed(t.status):
		t.createdAt = restamp(t.createdAt, u.notBefore)
	case ticked && e.notes() != "", u.note != "", len(u.duplicates) > 0 && t.body != e.body:
		// The collector goes by created_at, and would take an old todo's notes at once.
		t.createdAt = restamp(t.createdAt, u.now)
	}

	switch {
	case t.equal(&e.todo):
	case ticked && (last.state != "" || !isClosed(e.status)), isClosed(t.status) && !isClosed(e.status):
		change.Action = provider.ActionCompleted
	case isClosed(e.status) && !isClosed(t.status):
		change.Action = provider.ActionReopened
	default:
		change.Action = provider.ActionUpdated
	}
	return t, change
}

func (u *update) lastOf(e *entry) *record {
	if !e.hasBlock && u.last != nil {
		return u.last
	}
	return &e.block.record
}

// status keeps what a person has set until the item's own state changes. A todo
// that was closed before it was dropped is closed again if its item returns unchanged.
func (u *update) status(e *entry) string {
	current, last := e.status, u.lastOf(e).state
	switch {
	case u.close:
		return statusDone
	case u.state == provider.Done, u.reset:
		return statusOf(u.state)
	case e.block.closedIn == u.state && isClosed(e.block.closedAs) && isClosed(current):
		return e.block.closedAs
	case last != "" && last != u.state, last == "" && current == statusOpen:
		return statusOf(u.state)
	}
	return current
}

func (u *update) body(e *entry) string {
	r, b := u.record, e.block
	r.todo = e.id
	if e.hasBlock && b.closed && b.record == r {
		return e.body
	}
	if line, rest := cutPlannotatorLine(b.after); line != "" && line != fmt.Sprintf("Plan step %d from `%s`.", r.number, r.source) {
		b.after = paragraph(rest) // it names a place that the step has left
	}
	return b.rewrite(&r, u.content)
}

// retitled returns the todo's title if no mirror gave it.
func retitled(e *entry, last *record) string {
	if e.title == last.text || last.hasTitle(e.title) {
		return ""
	}
	return e.title
}

// retag gives a todo the three tags of its item, or two if that is dropped, and
// keeps all others where they are.
func retag(tags []string, oldOwner string, r *record) []string {
	family, prefix := familyTags(r.kind)
	wanted := []string{family, sourceTag(r.kind, r.source), prefix + strconv.Itoa(r.number)}
	if r.state == provider.Dropped {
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
			out, placed[at] = append(out, tag), true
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
func absorb(t *todo, duplicates []*entry) {
	own, copied := text.WithLF(t.body)+"\n", map[string]bool{"": true}
	var notes, tags []string
	var extra []field
	for _, duplicate := range duplicates {
		note := duplicate.notes()
		if plain := text.WithLF(note); !copied[plain] && !strings.Contains(own, "\n"+plain+"\n") {
			notes, copied[plain] = append(notes, paragraph(note)), true
		}
		if t.assignee == "" && !isClosed(t.status) {
			t.assignee = duplicate.assignee
		}
		_, prefix := familyTags(duplicate.block.kind)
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

// union returns own, followed by those of others whose names it lacks.
func union[T any](own, others []T, name func(T) string) []T {
	taken := make(map[string]bool, len(own))
	for _, value := range own {
		taken[name(value)] = true
	}
	own = slices.Clip(own)
	for _, value := range others {
		if !taken[name(value)] {
			own, taken[name(value)] = append(own, value), true
		}
	}
	return own
}

// withClosure adds to the record of an item that has left its source whether someone
// had closed its todo before the item was done. The drop overwrites that status.
func withClosure(last record, e *entry) record {
	state := last.state
	if e.hasBlock {
		state = e.block.state // last says dropped if an earlier run found the todo locked
	}
	if isClosed(e.status) && (state == provider.Open || state == provider.Active) {
		last.closedAs, last.closedIn = e.status, state
	}
	return last
}

// drop closes the todo of an item that has left its source. The number goes
// from its title and tags, or plannotator would take it for that step's.
func drop(e *entry, last record, reason string, now time.Time) (todo, provider.Change) {
	t := e.todo
	change := provider.Change{Action: provider.ActionDropped, Number: last.number, Todo: e.id, Text: last.text, Reason: reason}
	change.OldTitle, change.HasNotes = retitled(e, &last), reason != provider.ReasonDuplicate && e.notes() != ""
	last.title = ""
	last.todo, last.state, last.reason = e.id, provider.Dropped, reason
	content := "\n"
	if last.sum = e.block.sum; !e.block.closed {
		last.sum = checksum(content)
	}
	t.title, _ = cutNumber(oneLine(last.text, maxText), last.number)
	t.tags = retag(t.tags, e.owner, &last)
	t.body = e.block.rewrite(&last, content)
	t.status, t.assignee, t.createdAt = statusDropped, "", restamp(t.createdAt, now)
	return t, change
}
