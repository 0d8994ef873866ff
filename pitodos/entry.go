package pitodos

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// An entry is a todo, and what it says about the item that it mirrors.
type entry struct {
	todo
	// block's record comes from the title and tags if hasBlock is false; then
	// its state is empty, unless the todo looks dropped.
	block     block
	hasBlock  bool
	owner     string // the source's tag; empty for a todo that mirrors nothing
	tagNumber int
	resaved   bool
}

// parseEntry reports false for a file with no valid header.
func parseEntry(id, content string) (*entry, bool) {
	e := &entry{}
	var ok bool
	if e.todo, e.resaved, ok = decodeResaved(id, content); !ok {
		return nil, false
	}
	if e.block, e.hasBlock = findBlock(e.body, id); e.hasBlock {
		e.owner = sourceTag(e.block.kind, e.block.source)
		e.hasBlock = e.block.todo == id || e.isCopiedWhole()
	}
	if !e.hasBlock {
		e.owner, e.block = "", block{after: e.body}
		e.readSourceTag()
	}
	_, prefix := familyTags(e.block.kind)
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
	r := &e.block.record
	_, prefix := familyTags(r.kind)
	numbered := slices.ContainsFunc(e.tags, func(tag string) bool { return strings.HasPrefix(tag, prefix) })
	return slices.Contains(e.tags, e.owner) && (e.dropped() && !numbered || !e.dropped() && r.hasTitle(e.title))
}

func (e *entry) readSourceTag() {
	for _, tag := range e.tags {
		if kind, id := parseSourceTag(tag); kind != "" {
			e.owner, e.block.kind, e.block.source = tag, kind, id
			if id != "" {
				e.owner = sourceTag(kind, id)
			}
			return
		}
	}
}

func (e *entry) readTitle(numbered bool) {
	title, _ := cutNumber(e.title, e.tagNumber)
	e.block.number, e.block.text = e.tagNumber, oneLine(title, maxText)
	switch {
	case numbered:
	case isClosed(e.status):
		e.block.state = provider.Dropped
	default:
		e.owner = "" // somebody's own todo, filed under the plan's tag
	}
}

func (e *entry) dropped() bool { return e.block.state == provider.Dropped }

// notes returns the text in the body that is not todosync's or plannotator's.
func (e *entry) notes() string {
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

// isRebuildable reports whether a mirror could write this todo again from nothing.
func (e *entry) isRebuildable() bool {
	return e.hasBlock && e.assignee == "" && len(e.extra) == 0 && len(e.tags) <= 3 &&
		e.status == statusOf(e.block.state) && e.notes() == ""
}
