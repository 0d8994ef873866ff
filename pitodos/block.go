package pitodos

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// The comments that begin and end a block count only at the start of a line.
// blockContent escapes "<!--", so an item's text cannot forge one.
const (
	blockBegin    = "<!-- todosync "
	commentEnd    = " -->"
	blockEnd      = "<!-- /todosync -->"
	recordVersion = 1
)

// A recordJSON is a record as a block's first comment holds it, with the keys in their stored order.
type recordJSON struct {
	Version  int            `json:"v"`
	Number   int            `json:"n"`
	Nth      int            `json:"nth,omitempty"`
	State    provider.State `json:"state,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Text     string         `json:"text,omitempty"`
	Alias    string         `json:"alias,omitempty"`
	Heading  string         `json:"heading,omitempty"`
	Key      string         `json:"key,omitempty"`
	Kind     provider.Kind  `json:"kind,omitempty"`
	Source   string         `json:"source,omitempty"`
	Root     string         `json:"root,omitempty"`
	Todo     string         `json:"todo,omitempty"`
	Sum      string         `json:"sum,omitempty"`
	ClosedAs string         `json:"closedAs,omitempty"`
	ClosedIn provider.State `json:"closedIn,omitempty"`
	Title    string         `json:"title,omitempty"`
}

func commentOf(r *reconcile.Record) string {
	encoded := stringify(&recordJSON{
		Version: recordVersion, Number: r.Number, Nth: max(r.Nth, 0), State: r.State, Reason: r.Reason,
		Text: r.Text, Alias: r.Alias, Heading: r.Heading, Key: r.Key,
		Kind: r.Kind, Source: r.Source, Root: r.Root, Todo: r.Todo, Sum: r.Sum,
		ClosedAs: r.ClosedAs, ClosedIn: r.ClosedIn, Title: r.Title,
	})
	safe := strings.ReplaceAll(strings.ReplaceAll(string(encoded), "--", `-\u002d`), ">", `\u003e`)
	return blockBegin + safe + commentEnd
}

// parseRecord uses gjson, since a scan parses the record of every todo.
func parseRecord(encoded string) (r reconcile.Record, ok bool) {
	if !validJSON(encoded) {
		return r, false
	}
	gjson.Parse(encoded).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "n":
			r.Number = int(value.Int())
		case "nth":
			r.Nth = int(value.Int())
		case "state":
			r.State = provider.State(value.Str)
		case "reason":
			r.Reason = value.Str
		case "text":
			r.Text = value.Str
		case "alias":
			r.Alias = value.Str
		case "heading":
			r.Heading = value.Str
		case "key":
			r.Key = value.Str
		case "title":
			r.Title = value.Str
		case "kind":
			r.Kind = provider.Kind(value.Str)
		case "source":
			r.Source = value.Str
		case "root":
			r.Root = value.Str
		case "todo":
			r.Todo = value.Str
		case "sum":
			r.Sum = value.Str
		case "closedAs":
			r.ClosedAs = value.Str
		case "closedIn":
			r.ClosedIn = provider.State(value.Str)
		}
		return true
	})
	return r, r.Kind != "" && r.Source != "" && r.State != ""
}

// A block is a todo's body, cut around the part that todosync owns.
type block struct {
	reconcile.Record
	before, content, after string
	closed                 bool // blockEnd is still there
}

// findBlock returns the block that was written for the todo id, else the first:
// a note may quote another todo, block and all.
func findBlock(body, id string) (b block, ok bool) {
	for from := 0; !ok || b.Todo != id; {
		start := indexLine(body[from:], blockBegin)
		if start < 0 {
			break
		}
		start += from
		from = start + len(blockBegin)
		// commentOf escapes every ">" in a record, so the first ">" ends the comment.
		length := strings.IndexByte(body[from:], '>') + 1
		if length == 0 {
			break
		}
		encoded, isComment := strings.CutSuffix(body[from:from+length], commentEnd)
		if strings.Contains(encoded, blockBegin) { // Contains is far quicker than LastIndex, and rarely true
			if inner := strings.LastIndex(encoded, blockBegin); inner > 0 {
				from += inner - 1 // this comment never ends, but a later one may
				continue
			}
		}
		if r, valid := parseRecord(encoded); isComment && valid && (!ok || r.Todo == id) {
			b, ok = block{Record: r, before: body[:start], after: body[from+length:]}, true
		}
		from += length - 1
	}
	if end := indexLine(b.after, blockEnd); end >= 0 {
		b.content, b.after, b.closed = b.after[:end], b.after[end+len(blockEnd):], true
	}
	return b, ok
}

func indexLine(s, prefix string) int {
	for from := 0; ; from++ {
		i := strings.Index(s[from:], prefix)
		if i < 0 {
			return -1
		}
		if from += i; from == 0 || s[from-1] == '\n' || s[from-1] == '\r' {
			return from
		}
	}
}

// edited reports whether someone has changed the content, which then counts as their note.
func (b *block) edited() bool {
	return b.closed && checksum(b.content) != b.Sum && checksum(norm.NFC.String(b.content)) != b.Sum
}

// rewrite returns the body with a new record, and new content if its sum differs.
func (b *block) rewrite(r *reconcile.Record, content string) string {
	before, after := b.before, b.after
	if text.Trim(before) == "" {
		before = ""
	}
	switch {
	case b.closed && r.Sum == b.Sum:
		content = b.content
	case b.edited():
		after = paragraph(b.content) + paragraph(after)
	case !b.closed:
		after = paragraph(after)
	}
	return before + commentOf(r) + content + blockEnd + after
}

// paragraph returns s after one blank line, or nothing if s is blank.
func paragraph(s string) string {
	if s = strings.TrimRightFunc(strings.TrimLeft(s, "\r\n"), text.IsSpace); s == "" {
		return ""
	}
	return "\n\n" + s
}

// checksum is the digest of a block's content. Quoted details get a digest of their own,
// after a dot, so that matching can tell equal texts apart even if their heading changes.
func checksum(content string) string {
	if at := indexLine(content, ">"); at >= 0 {
		return digest(content[:at]) + "." + digest(content[at:])
	}
	return digest(content)
}

// digest skips white space, which editors and git rewrite.
func digest(s string) string {
	hash := fnv.New32a()
	_, _ = hash.Write(slices.DeleteFunc([]byte(s), func(c byte) bool { return c <= ' ' }))
	return strconv.FormatUint(uint64(hash.Sum32()), 36)
}
