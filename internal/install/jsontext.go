package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/todosync/todosync/internal/text"
)

// A document is JSON text, with the comments that Gemini CLI allows. hujson finds
// its values, and edits are made at their offsets: hujson's own Patch does not
// indent what it adds. Removing a member is the exact inverse of adding it.
type document string

// A node is a value in a document. The zero node stands for one that is not there.
type node struct {
	value hujson.ValueTrimmed
	key   string
	// start, open and end are offsets. A member of an object has its key at start and its
	// value at open; for any other node the two are equal.
	start, open, end int
	// comma is where the comma after it stands, if it has one.
	comma int
}

// maxContainers bounds the nesting, since hujson parses by recursion.
const maxContainers = 100_000

// A syntaxError says why and where a document is not JSON.
type syntaxError struct {
	line  int
	cause error
}

// parse returns the document's value, which is the zero node if it has none.
func (d document) parse() (node, *syntaxError) {
	if strings.Count(string(d), "[")+strings.Count(string(d), "{") > maxContainers {
		return node{}, &syntaxError{1, errors.New("it has over 100,000 arrays and objects")}
	}
	source := d.forParser()
	root, err := hujson.Parse(source)
	if err != nil && hujson.Extra(source).IsValid() {
		return node{}, nil
	}
	if err != nil {
		failure := &syntaxError{line: 1, cause: cmp.Or(errors.Unwrap(err), err)}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d,", &failure.line)
		return node{}, failure
	}
	for v := range root.All() {
		if members := (node{value: v.Value}).members(); len(members) > 0 && members[len(members)-1].comma > 0 {
			return node{}, &syntaxError{1 + strings.Count(string(d[:v.EndOffset]), "\n"), errors.New("a comma stands before the closing bracket")}
		}
	}
	return newNode(root), nil
}

// forParser returns a copy with the same offsets, without what agents accept and hujson
// refuses: a byte order mark, odd characters in a comment, and a comment with no line end after it.
func (d document) forParser() []byte {
	source := []byte(d + "\n")
	if strings.HasPrefix(string(d), text.BOM) {
		copy(source, "   ")
	}
	for at := 0; at < len(source); {
		r, size := utf8.DecodeRune(source[at:])
		if r == utf8.RuneError && size == 1 || r == '\u2028' || r == '\u2029' {
			copy(source[at:at+size], "???")
		}
		at += size
	}
	return source
}

// root is parse for a document that is known to be valid.
func (d document) root() node {
	root, _ := d.parse()
	return root
}

func newNode(v hujson.Value) node {
	return node{value: v.Value, start: v.StartOffset, open: v.StartOffset, end: v.EndOffset}
}

func (n node) exists() bool   { return n.value != nil }
func (n node) isObject() bool { return n.exists() && n.value.Kind() == '{' }
func (n node) isArray() bool  { return n.exists() && n.value.Kind() == '[' }

// text returns the value if it is a string.
func (n node) text() string {
	if literal, ok := n.value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

// members lists what an object or an array holds.
func (n node) members() (members []node) {
	add := func(v hujson.Value, isLast bool) *node {
		m := newNode(v)
		// hujson gives a last member AfterExtra only if a comma follows it.
		if !isLast || v.AfterExtra != nil {
			m.comma = v.EndOffset + len(v.AfterExtra)
		}
		members = append(members, m)
		return &members[len(members)-1]
	}
	switch container := n.value.(type) {
	case *hujson.Array:
		for i, element := range container.Elements {
			add(element, i == len(container.Elements)-1)
		}
	case *hujson.Object:
		for i, member := range container.Members {
			m := add(member.Value, i == len(container.Members)-1)
			m.key, m.start = newNode(member.Name).text(), member.Name.StartOffset
		}
	}
	return members
}

// member returns the last member with a key, which is the one that JavaScript reads.
func (n node) member(key string) (found node) {
	for _, m := range n.members() {
		if m.key == key {
			found = m
		}
	}
	return found
}

func (n node) indexOf(member node) int {
	return slices.IndexFunc(n.members(), func(m node) bool { return m.start == member.start })
}

// firstComment returns the line of the first comment, or 0.
func (d document) firstComment() int {
	source := d.forParser()
	standard, _ := hujson.Standardize(bytes.Clone(source)) // it blanks comments, and moves no offset
	for at := range min(len(source), len(standard)) {
		if source[at] != standard[at] {
			return 1 + bytes.Count(source[:at], []byte("\n"))
		}
	}
	return 0
}

// setText replaces a string.
func (d document) setText(n node, value string) document {
	if n.text() == value {
		return d
	}
	return d[:n.open] + document(hujson.String(value)) + d[n.end:]
}

func (d document) raw(n node) string { return string(d[n.open:n.end]) }

func (d document) newline() string {
	if strings.Contains(string(d), "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds an offset.
func (d document) indentAt(offset int) string {
	line := string(d[strings.LastIndexByte(string(d[:offset]), '\n')+1:])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// add appends a member, laid out as its neighbours are. key is empty for an array.
func (d document) add(to node, key string, value any) document {
	root, members := d.root(), to.members()
	unit, oneLine := "  ", false
	if top := root.members(); len(top) > 0 {
		unit = cmp.Or(d.indentAt(top[0].start), unit)
		oneLine = !strings.Contains(d.raw(root), "\n")
	}
	at, indent := to.open+1, d.indentAt(to.open)+unit
	before, after := d.newline()+indent, d.newline()+d.indentAt(to.open)
	if len(members) > 0 {
		last := members[len(members)-1]
		at, indent = last.end, d.indentAt(last.start)
		oneLine = !strings.Contains(string(d[to.open:last.start]), "\n")
		before, after = ","+d.newline()+indent, ""
	}

	var encoded bytes.Buffer
	encoder, colon := json.NewEncoder(&encoded), ": "
	encoder.SetEscapeHTML(false)
	if oneLine {
		before, after, colon = strings.TrimSpace(before), "", ":"
	} else {
		encoder.SetIndent(indent, unit)
	}
	_ = encoder.Encode(value) // only strings and numbers
	if key != "" {
		before += `"` + key + `"` + colon
	}
	return d[:at] + document(before+strings.ReplaceAll(strings.TrimSpace(encoded.String()), "\n", d.newline())+after) + d[at:]
}

// remove takes the member gone out of the container from, with the comma and blanks that add gave it.
func (d document) remove(from, gone node) document {
	members := from.members()
	switch i := from.indexOf(gone); {
	case i > 0:
		// What stands between the comma and the member is kept unless it is blank: it may be a comment.
		comma := members[i-1].comma
		between := d[comma+1 : gone.start]
		if strings.TrimSpace(string(between)) == "" {
			between = ""
		}
		return d[:comma] + between + d[gone.end:]
	case len(members) > 1:
		return d[:gone.start] + document(strings.TrimLeft(string(d[gone.comma+1:]), " \t\r\n"))
	}
	rest := string(d[gone.end:])
	if lead := string(d[from.open+1 : gone.start]); strings.TrimSpace(lead) != "" {
		return d[:gone.start] + document(rest)
	} else if lead != "" {
		rest = strings.TrimPrefix(rest, d.newline()+d.indentAt(from.open))
	}
	return d[:from.open+1] + document(rest)
}
