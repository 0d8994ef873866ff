package pitodos

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// An entry is a todo, and what it says about the item that it mirrors.
type entry struct {
	todo
	// If hasBlock is false, block's record is guessed from the title and tags. Its
	// State is then empty, unless the todo looks dropped.
	block     block
	hasBlock  bool
	owner     string      // the source's tag; empty for a todo that mirrors nothing
	tagNumber int         // the item's number in the todo's tags
	resaved   bool        // pi-todos cannot read the header; see decodeResaved
	info      fs.FileInfo // set by a fresh read
}

// parseEntry reports false for a file with no valid header.
func parseEntry(id, content string) (*entry, bool) {
	e := &entry{}
	var ok bool
	if e.todo, e.resaved, ok = decodeResaved(id, content); !ok {
		return nil, false
	}
	if e.block, e.hasBlock = findBlock(e.body, id); e.hasBlock {
		e.owner = sourceTag(e.block.Kind, e.block.Source)
		e.hasBlock = e.block.Todo == id || e.isCopiedWhole()
	}
	if !e.hasBlock {
		e.owner, e.block = "", block{after: e.body}
		e.readSourceTag()
	}
	_, prefix := familyTags(e.block.Kind)
	numbered := slices.ContainsFunc(e.tags, func(tag string) (found bool) {
		e.tagNumber, found = numberInTag(tag, prefix)
		return found
	})
	if !e.hasBlock {
		e.readTitle(numbered)
	}
	return e, true
}

// isCopiedWhole reports whether the header came along with a block that was
// written for another id. If not, the block is only a quotation in a note.
func (e *entry) isCopiedWhole() bool {
	r := &e.block.Record
	_, prefix := familyTags(r.Kind)
	numbered := slices.ContainsFunc(e.tags, func(tag string) bool { return strings.HasPrefix(tag, prefix) })
	switch {
	case !slices.Contains(e.tags, e.owner):
		return false
	case e.dropped():
		return !numbered
	}
	return hasTitle(r, e.title)
}

func (e *entry) readSourceTag() {
	for _, tag := range e.tags {
		if kind, id := parseSourceTag(tag); kind != "" {
			e.owner, e.block.Kind, e.block.Source = tag, kind, id
			if id != "" {
				e.owner = sourceTag(kind, id)
			}
			return
		}
	}
}

func (e *entry) readTitle(numbered bool) {
	title, _ := cutNumber(e.title, e.tagNumber)
	e.block.Number, e.block.Text = e.tagNumber, reconcile.OneLine(title, reconcile.MaxText)
	switch {
	case numbered:
	case reconcile.IsClosed(e.status):
		e.block.State = provider.Dropped
	default:
		e.owner = "" // somebody's own todo, filed under the plan's tag
	}
}

func (e *entry) asTodo() reconcile.Todo {
	line, _ := cutPlannotatorLine(e.block.after)
	return reconcile.Todo{
		ID: e.id, Status: e.status, Assignee: e.assignee, Record: &e.block.Record, Created: e.createdAt, File: e,
		IsGuessed: !e.hasBlock, IsAdopted: line != "", IsMisnamed: !isID(e.id),
	}
}

func asTodos(entries []*entry) []*reconcile.Todo {
	storage, todos := make([]reconcile.Todo, len(entries)), make([]*reconcile.Todo, len(entries))
	for i, e := range entries {
		storage[i] = e.asTodo()
		todos[i] = &storage[i]
	}
	return todos
}

func (e *entry) dropped() bool { return e.block.State == provider.Dropped }

// Notes returns the text in the body that is not todosync's or plannotator's.
func (e *entry) Notes() string {
	_, after := cutPlannotatorLine(e.block.after)
	notes := paragraph(e.block.before)
	if e.block.edited() {
		notes += paragraph(e.block.content)
	}
	return strings.TrimPrefix(notes+paragraph(after), "\n\n")
}

// cutPlannotatorLine removes the line with which plannotator begins a body.
func cutPlannotatorLine(s string) (line, rest string) {
	trimmed := strings.TrimLeft(s, "\r\n")
	if !strings.HasPrefix(trimmed, "Plan step ") {
		return "", s
	}
	line, rest, _ = strings.Cut(trimmed, "\n")
	line = text.Trim(line)
	id, ok := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(line, "Plan step "), "0123456789"), " from `")
	if !ok || !strings.HasSuffix(id, "`.") || strings.Count(id, "`") > 1 {
		return "", s
	}
	return line, rest
}

// isRebuildable reports whether nobody has added anything to the todo, so that a sync could write it again from its item.
func (e *entry) isRebuildable() bool {
	return e.hasBlock && e.assignee == "" && len(e.extra) == 0 && len(e.tags) <= 3 &&
		e.status == reconcile.StatusOf(e.block.State) && e.Notes() == ""
}
