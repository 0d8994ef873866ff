package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A document is JSON text that is edited in place. Removing a member is the
// exact inverse of adding it.
type document string

// A node is a value in a document. A member of an object starts at its key.
type node struct {
	gjson.Result
	key              string
	start, open, end int
}

// plain returns the text with its byte order mark and its comments, which Gemini
// CLI allows, turned into as many spaces.
func (d document) plain() string {
	out := []byte(d)
	blank := func(from, to int) int {
		for ; from < to; from++ {
			if out[from] != '\n' {
				out[from] = ' '
			}
		}
		return to - 1
	}
	past := func(from int, closer string) int {
		if at := bytes.Index(out[from:], []byte(closer)); at >= 0 {
			return from + at + len(closer)
		}
		return len(out)
	}
	for i, quoted := 0, false; i < len(out); i++ {
		switch rest := string(d[i:]); {
		case quoted && out[i] == '\\':
			i++
		case out[i] == '"':
			quoted = !quoted
		case quoted:
		case i == 0 && strings.HasPrefix(rest, "\uFEFF"):
			i = blank(0, len("\uFEFF"))
		case strings.HasPrefix(rest, "//"):
			i = blank(i, past(i, "\n"))
		case strings.HasPrefix(rest, "/*"):
			i = blank(i, past(i+2, "*/"))
		}
	}
	return string(out)
}

func (d document) root() node {
	plain := d.plain()
	raw := strings.TrimSpace(plain)
	start := strings.Index(plain, raw)
	return node{Result: gjson.Parse(raw), start: start, open: start, end: start + len(raw)}
}

// members lists what an object or an array holds.
func (n node) members() (members []node) {
	if !n.IsObject() && !n.IsArray() {
		return nil
	}
	at := 1
	skip := func() int {
		at = len(n.Raw) - len(strings.TrimLeft(n.Raw[at:], " \t\r\n,:"))
		return n.open + at
	}
	n.ForEach(func(key, value gjson.Result) bool {
		m := node{Result: value, key: key.Str, start: skip()}
		if n.IsObject() {
			at += len(key.Raw)
		}
		m.open = skip()
		at += len(value.Raw)
		m.end = n.open + at
		members = append(members, m)
		return true
	})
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
		unit, oneLine = cmp.Or(d.indentAt(top[0].start), unit), !strings.Contains(root.Raw, "\n")
	}
	at, indent := to.open+1, d.indentAt(to.open)+unit
	before, after := d.newline()+indent, d.newline()+d.indentAt(to.open)
	if len(members) > 0 {
		last := members[len(members)-1]
		at, indent, oneLine = last.end, d.indentAt(last.start), !strings.Contains(string(d[to.open:last.start]), "\n")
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

func (d document) remove(from, gone node) document {
	members := from.members()
	switch i := slices.IndexFunc(members, func(m node) bool { return m.start == gone.start }); {
	case i > 0:
		// Only blanks go with it: someone may have put a comment in between.
		comma := members[i-1].end + strings.IndexByte(d.plain()[members[i-1].end:], ',')
		between := d[comma+1 : gone.start]
		if strings.TrimSpace(string(between)) == "" {
			between = ""
		}
		return d[:comma] + between + d[gone.end:]
	case len(members) > 1:
		comma := gone.end + strings.IndexByte(d.plain()[gone.end:], ',')
		return d[:gone.start] + document(strings.TrimLeft(string(d[comma+1:]), " \t\r\n"))
	}
	rest := string(d[gone.end:])
	if lead := string(d[from.open+1 : gone.start]); strings.TrimSpace(lead) != "" {
		return d[:gone.start] + document(rest)
	} else if lead != "" {
		rest = strings.TrimPrefix(rest, d.newline()+d.indentAt(from.open))
	}
	return d[:from.open+1] + document(rest)
}
