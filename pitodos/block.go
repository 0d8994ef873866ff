package pitodos

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// The block's comments count only at the start of a line, where no line of its
// content can put one.
const (
	blockBegin    = "<!-- todosync "
	commentEnd    = " -->"
	blockEnd      = "<!-- /todosync -->"
	recordVersion = 1
)

// A record is what a block's first comment holds: which item the todo mirrors,
// as it was when last mirrored.
type record struct {
	todo    string // so that a block pasted into another todo claims nothing
	kind    provider.Kind
	source  string
	root    string // set if the todo directory lies outside the project
	number  int
	state   provider.State
	text    string
	alias   string
	heading string
	key     string
	title   string // the short title, if the todo was given one
	nth     int    // which of several equal texts, from 1; 0 for a unique text
	sum     string // of the block's content, to notice edits
	reason  string // why it was dropped, if not plain
	// closedAs is the status of a dropped todo that someone had closed while its item
	// was unfinished, and closedIn is the state that the item had.
	closedAs string
	closedIn provider.State
}

// A recordJSON is a record as it is stored, with the keys in their stored order.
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

func (r *record) comment() string {
	encoded := stringify(&recordJSON{
		Version: recordVersion, Number: r.number, Nth: max(r.nth, 0), State: r.state, Reason: r.reason,
		Text: r.text, Alias: r.alias, Heading: r.heading, Key: r.key,
		Kind: r.kind, Source: r.source, Root: r.root, Todo: r.todo, Sum: r.sum,
		ClosedAs: r.closedAs, ClosedIn: r.closedIn, Title: r.title,
	})
	safe := strings.ReplaceAll(strings.ReplaceAll(string(encoded), "--", `-\u002d`), ">", `\u003e`)
	return blockBegin + safe + commentEnd
}

// parseRecord uses gjson, since a scan parses the record of every todo.
func parseRecord(encoded string) (r record, ok bool) {
	if !validJSON(encoded) {
		return r, false
	}
	gjson.Parse(encoded).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "n":
			r.number = int(value.Int())
		case "nth":
			r.nth = int(value.Int())
		case "state":
			r.state = provider.State(value.Str)
		case "reason":
			r.reason = value.Str
		case "text":
			r.text = value.Str
		case "alias":
			r.alias = value.Str
		case "heading":
			r.heading = value.Str
		case "key":
			r.key = value.Str
		case "title":
			r.title = value.Str
		case "kind":
			r.kind = provider.Kind(value.Str)
		case "source":
			r.source = value.Str
		case "root":
			r.root = value.Str
		case "todo":
			r.todo = value.Str
		case "sum":
			r.sum = value.Str
		case "closedAs":
			r.closedAs = value.Str
		case "closedIn":
			r.closedIn = provider.State(value.Str)
		}
		return true
	})
	return r, r.kind != "" && r.source != "" && r.state != ""
}

// A block is a todo's body, cut around the part that todosync owns.
type block struct {
	record
	before, content, after string
	closed                 bool // the last comment is still there
}

// findBlock returns the block that was written for the todo id, else the first:
// a note may quote another todo, block and all.
func findBlock(body, id string) (b block, ok bool) {
	for from := 0; !ok || b.todo != id; {
		start := indexLine(body[from:], blockBegin)
		if start < 0 {
			break
		}
		start += from
		from = start + len(blockBegin)
		// A record holds no ">", so the search ends at the first.
		length := strings.IndexByte(body[from:], '>') + 1
		if length == 0 {
			break
		}
		encoded, isComment := strings.CutSuffix(body[from:from+length], commentEnd)
		if strings.Contains(encoded, blockBegin) { // it is far quicker than LastIndex
			if inner := strings.LastIndex(encoded, blockBegin); inner > 0 {
				from += inner - 1 // this comment never ends, but a later one may
				continue
			}
		}
		if r, valid := parseRecord(encoded); isComment && valid && (!ok || r.todo == id) {
			b, ok = block{record: r, before: body[:start], after: body[from+length:]}, true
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

// edited reports whether someone has changed the content, which makes it theirs.
func (b *block) edited() bool {
	return b.closed && checksum(b.content) != b.sum && checksum(norm.NFC.String(b.content)) != b.sum
}

// rewrite returns the body with a new record, and new content if its sum differs.
func (b *block) rewrite(r *record, content string) string {
	before, after := b.before, b.after
	if text.Trim(before) == "" {
		before = ""
	}
	switch {
	case b.closed && r.sum == b.sum:
		content = b.content
	case b.edited():
		after = paragraph(b.content) + paragraph(after)
	case !b.closed:
		after = paragraph(after)
	}
	return before + r.comment() + content + blockEnd + after
}

// paragraph returns s after one blank line, or nothing if s is blank.
func paragraph(s string) string {
	if s = strings.TrimRightFunc(strings.TrimLeft(s, "\r\n"), text.IsSpace); s == "" {
		return ""
	}
	return "\n\n" + s
}

// checksum is the digest of a block's content and, after a dot, that of its
// quoted details, by which equal texts can be told apart under any heading.
func checksum(content string) string {
	if at := indexLine(content, ">"); at >= 0 {
		return digest(content[:at]) + "." + digest(content[at:])
	}
	return digest(content)
}

// detailsSum is empty for an item that has no details.
func (r *record) detailsSum() string {
	_, details, _ := strings.Cut(r.sum, ".")
	return details
}

// digest skips white space, which editors and git rewrite.
func digest(s string) string {
	hash := fnv.New32a()
	_, _ = hash.Write(slices.DeleteFunc([]byte(s), func(c byte) bool { return c <= ' ' }))
	return strconv.FormatUint(uint64(hash.Sum32()), 36)
}
