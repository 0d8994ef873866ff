package pitodos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
)

// A todo is one file, as pi-todos reads it.
type todo struct {
	id        string
	title     string
	tags      []string
	status    string
	createdAt string
	assignee  string
	body      string

	// extra holds the header keys that pi-todos would lose; its forks add some.
	extra []field
	// spelling holds the JSON of strings that UTF-8 cannot carry: lone surrogates.
	spelling map[string]string
}

type field struct{ name, json string }

// decode reads a file exactly as pi-todos does, which never fails. It reports
// whether the file had a valid header.
func decode(id, content string) (t todo, hasHeader bool) {
	t = todo{id: id, status: reconcile.StatusOpen, body: content}
	end := headerEnd(content)
	if end < 0 {
		return t, false
	}
	t.body = content[end:]
	if rest := strings.TrimPrefix(t.body, "\r"); strings.HasPrefix(rest, "\n") {
		t.body = strings.TrimLeft(rest, "\n")
	}
	if !validJSON(content[:end]) {
		return t, false
	}
	gjson.Parse(content[:end]).ForEach(func(key, value gjson.Result) bool {
		t.set(key.Str, value)
		return true
	})
	return t, true
}

// validJSON uses the faster checker unless nesting could exhaust its stack.
func validJSON(s string) bool {
	if len(s) < 64<<10 {
		return gjson.Valid(s)
	}
	return json.Valid([]byte(s))
}

// headerEnd returns the offset after the JSON object that content begins with, or -1.
func headerEnd(content string) int {
	if !strings.HasPrefix(content, "{") {
		return -1
	}
	depth, inString := 0, false
	for i := 0; i < len(content); i++ {
		switch c := content[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// set takes one header key. A value of the wrong type counts as none.
func (t *todo) set(key string, value gjson.Result) {
	switch key {
	case "id":
	case "title":
		t.title = t.stringOf(value)
	case "tags":
		t.tags = make([]string, 0, 4)
		if value.IsArray() {
			value.ForEach(func(_, tag gjson.Result) bool {
				if tag.Type == gjson.String {
					t.tags = append(t.tags, t.stringOf(tag))
				}
				return true
			})
		}
	case "status":
		t.status = cmp.Or(t.stringOf(value), reconcile.StatusOpen)
	case "created_at":
		t.createdAt = t.stringOf(value)
	case "assigned_to_session":
		if t.assignee = t.stringOf(value); text.Trim(t.assignee) == "" {
			t.assignee = ""
		}
	default:
		t.extra = append(t.extra, field{key, value.Raw})
	}
}

// stringOf returns a JSON string's text, or "" for any other value. If the text may
// have lost a lone surrogate, its JSON is kept in t.spelling for encode.
func (t *todo) stringOf(value gjson.Result) string {
	if value.Type != gjson.String {
		return ""
	}
	s := value.Str
	hasEscapes := len(value.Raw) != len(s)+len(`""`)
	if hasEscapes && strings.ContainsRune(s, utf8.RuneError) && json.Unmarshal([]byte(value.Raw), &s) == nil {
		if t.spelling == nil {
			t.spelling = map[string]string{}
		}
		t.spelling[s] = value.Raw
	}
	return s
}

// A headerJSON holds the keys of pi-todos in its order, each string already quoted.
type headerJSON struct {
	ID        json.RawMessage   `json:"id"`
	Title     json.RawMessage   `json:"title"`
	Tags      []json.RawMessage `json:"tags"`
	Status    json.RawMessage   `json:"status"`
	CreatedAt json.RawMessage   `json:"created_at"`
	Assignee  json.RawMessage   `json:"assigned_to_session,omitempty"`
}

// encode returns byte for byte what pi-todos would write, with any extra keys last.
func (t *todo) encode() []byte {
	header := headerJSON{
		ID: t.quote(t.id), Title: t.quote(t.title), Tags: make([]json.RawMessage, len(t.tags)),
		Status: t.quote(t.status), CreatedAt: t.quote(t.createdAt),
	}
	for i, tag := range t.tags {
		header.Tags[i] = t.quote(tag)
	}
	if t.assignee != "" {
		header.Assignee = t.quote(t.assignee)
	}
	out := bytes.TrimSuffix(marshal(&header, "  "), []byte("\n}"))
	for _, f := range t.extra {
		out = fmt.Appendf(out, ",\n  %s: %s", stringify(f.name), indented(f.json))
	}
	out = append(out, "\n}\n"...)
	if body := strings.TrimRightFunc(strings.TrimLeft(t.body, "\n"), text.IsSpace); body != "" {
		out = append(append(append(out, '\n'), body...), '\n')
	}
	return out
}

func (t *todo) quote(s string) json.RawMessage {
	if spelled, ok := t.spelling[s]; ok {
		return json.RawMessage(spelled)
	}
	return stringify(s)
}

// indented lays out the value of an extra key.
func indented(value string) string {
	var out bytes.Buffer
	// Indenting deep nesting would multiply its size.
	isLargeOrDeep := len(value) > 4096 || strings.Count(value, "[")+strings.Count(value, "{") > 8
	if isLargeOrDeep || json.Indent(&out, []byte(value), "  ", "  ") != nil {
		return value
	}
	return out.String()
}

func marshal(value any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // strings, numbers and JSON that was checked cannot fail
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// unescaper undoes the escapes that encoding/json writes and JavaScript does not.
// The first pair steps over an escaped backslash.
var unescaper = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029", `\ufffd`, "\uFFFD")

// stringify is JavaScript's JSON.stringify.
func stringify(value any) []byte {
	encoded := marshal(value, "")
	if !bytes.Contains(encoded, []byte(`\u`)) {
		return encoded
	}
	return []byte(unescaper.Replace(string(encoded)))
}

// equal reports whether writing u in place of t would change nothing that matters.
func (t *todo) equal(u *todo) bool {
	return t.title == u.title && t.status == u.status && t.createdAt == u.createdAt && t.assignee == u.assignee &&
		t.body == u.body && slices.Equal(t.tags, u.tags) && len(t.extra) == len(u.extra)
}

// WithoutClaim returns a todo's file as it would be with no assignee.
func (*store) WithoutClaim(file []byte) []byte {
	return regexp.MustCompile(`,\r?\n  "assigned_to_session": "(\\.|[^"\\])*"`).ReplaceAll(file, nil)
}
