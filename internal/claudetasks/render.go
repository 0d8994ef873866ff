package claudetasks

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/mirror"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/title"
	"github.com/todosync/todosync/provider"
)

// maxDetails, in characters, bounds what the model reads of one task.
const maxDetails = 20_000

// Describe implements [mirror.Driver].
func (d *driver) Describe(list *provider.List, items []reconcile.Item) {
	hasSections := slices.ContainsFunc(items, func(item reconcile.Item) bool { return item.Heading != items[0].Heading })
	for i := range items {
		item, step, section := &items[i], &list.Items[i], ""
		if hasSections && len(step.BlockedBy) == 0 { // the panel needs the room for the blockers
			section = item.Heading
		}
		item.Title = title.Short(step, item.Text, section)
		if list.Name != "" {
			item.Title = text.Line(list.Name) + ":" + item.Title
		}
		if step.Optional {
			item.Title += " (optional)"
		}
		details := text.Lines(text.Shorten(paragraphs(step.SectionText, step.Details), maxDetails))
		item.Content = paragraphs(item.Text, details, "This is a step of "+text.Line(list.ID)+", and completing it ticks that step.")
		if details != "" {
			item.Sum = "." + memory.Digest(strings.Fields(details)...)
		}
	}
}

var errDeleted = errors.New("it has just been deleted or taken over")

// Render implements [mirror.Driver]. No status means dropped, so a dropped task is completed and hidden.
func (d *driver) Render(w reconcile.Write) (draft mirror.Draft) {
	old := &task{ID: w.Record.Todo, Blocks: []string{}, mark: &mark{}}
	if w.Old != nil {
		old = w.Old.File.(*task)
	} else if old.ID != "" && old.ID != d.newID {
		// Only the next sync can tell whether it went with a finished list.
		return mirror.Draft{Save: func() error { return &reconcile.Unreadable{ID: old.ID, Cause: errDeleted} }}
	}
	t := *old
	t.Status, t.mark, t.Metadata = taskStatus(w.Status), new(*old.mark), map[string]json.RawMessage{}
	t.mark.setRecord(&w.Record)
	t.Owner, t.mark.Owner = w.Assignee, ""
	maps.Copy(t.Metadata, old.Metadata)
	if w.Item == nil {
		t.Metadata[hiddenKey] = compact(true)
	} else {
		if old.mark.State == provider.Dropped {
			delete(t.Metadata, hiddenKey)
		}
		t.setText(w)
		t.mark.Owner = ownerOf(&d.items[w.Item.Index])
		t.setBlockers(d.blockersOf(&d.items[w.Item.Index]))
	}
	t.Metadata[markKey] = compact(t.mark)
	if t.stored = t.encode(); !isSameFile(t.stored, old) {
		draft.Save = func() error { return d.saveItem(&t, w.Item) }
	}
	return draft
}

// isSameFile disregards the order of keys and escapes, but not an encoding that Claude Code cannot read.
func isSameFile(content string, old *task) bool {
	return content == old.stored || utf8.ValidString(old.stored) && json.Valid([]byte(old.stored)) && content == old.encode()
}

func (d *driver) saveItem(t *task, item *reconcile.Item) error {
	err := d.save(t)
	if err == nil && item != nil {
		d.ids[item.Number], d.hasLateBlocker = t.ID, d.hasLateBlocker || d.awaited[item.Number]
	}
	return err
}

func (t *task) setText(w reconcile.Write) {
	notes, added := t.Notes(), t.addedNotes()
	for _, other := range w.Absorbs {
		if more := other.File.Notes(); !hasLines(notes, more) {
			notes = paragraphs(notes, more)
		}
		added = slices.Concat(added, other.File.(*task).addedNotes())
	}
	// A description that only has more than ours stays as the model left it.
	isLacking := func(part string) bool { return !hasLines(t.Description, part) }
	if w.Item.Content != t.mark.Description || !strings.Contains(t.Description, w.Item.Content) ||
		slices.ContainsFunc(added, isLacking) || len(w.Absorbs) > 0 {
		t.Description = paragraphs(w.Item.Content, notes)
	}
	if note := paragraphs(w.Note); note != "" {
		t.Description, added = paragraphs(t.Description, note), append(slices.Clip(added), note)
	}
	t.mark.Notes = nil
	for _, note := range added {
		if !slices.Contains(t.mark.Notes, note) {
			t.mark.Notes = append(t.mark.Notes, note)
		}
	}
	t.Subject, t.mark.Subject, t.mark.Description = w.Item.Title, w.Item.Title, w.Item.Content
}

// setBlockers keeps those that the model has added.
func (t *task) setBlockers(ours []string) {
	all := slices.DeleteFunc(slices.Clone(t.BlockedBy), func(id string) bool { return slices.Contains(t.mark.BlockedBy, id) && !slices.Contains(ours, id) })
	for _, id := range ours {
		if !slices.Contains(all, id) {
			all = append(all, id)
		}
	}
	t.BlockedBy, t.mark.BlockedBy = append([]string{}, all...), ours
}

// blockersOf leaves out a blocker that has no file, since that would block for ever.
func (d *driver) blockersOf(item *provider.Item) (ids []string) {
	for _, number := range item.BlockedBy {
		id := d.ids[number]
		if path, _ := d.Paths(id); id == predictedID || id != "" && disk.Exists(path) {
			ids = append(ids, id)
		} else {
			d.awaited[number] = true
		}
	}
	return ids
}
