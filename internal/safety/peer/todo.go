// Package peer plays, for tests, the other programs that use a todo directory:
// pi-todos, its collector and plannotator. It shares no code with package
// pitodos and reads by another method, so that each checks the other.
package peer

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Todo is a file as pi-todos sees it. It has no place for other header keys.
type Todo struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Tags      []string `json:"tags"`
	Status    string   `json:"status"`
	CreatedAt string   `json:"created_at"`
	Assignee  string   `json:"assigned_to_session,omitempty"`
	Body      string   `json:"-"`
}

// jsSpace is what JavaScript's trim removes.
const jsSpace = "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"

var (
	stringOrBrace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*(?:"|\\?$)|[{}]`) })
	gapAfterBrace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\r?\n+`) })
)

// Parse reads a file as pi-todos does. It never fails: a damaged field gets its default.
func Parse(id, content string) Todo {
	header, body := split(content)
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(header), &fields) != nil {
		fields = nil
	}
	t := Todo{ID: id, Body: body, Tags: []string{}}
	t.Title, _ = asString(fields["title"])
	t.CreatedAt, _ = asString(fields["created_at"])
	if t.Status, _ = asString(fields["status"]); t.Status == "" {
		t.Status = "open"
	}
	if session, _ := asString(fields["assigned_to_session"]); strings.Trim(session, jsSpace) != "" {
		t.Assignee = session
	}
	var members []json.RawMessage
	_ = json.Unmarshal(fields["tags"], &members)
	for _, member := range members {
		if tag, ok := asString(member); ok {
			t.Tags = append(t.Tags, tag)
		}
	}
	return t
}

func asString(raw json.RawMessage) (s string, ok bool) {
	ok = len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &s) == nil
	return s, ok
}

func split(content string) (header, body string) {
	for end, depth := 0, 0; strings.HasPrefix(content, "{"); {
		token := stringOrBrace().FindStringIndex(content[end:])
		if token == nil {
			break
		}
		depth += map[byte]int{'{': 1, '}': -1}[content[end+token[0]]]
		end += token[1]
		if depth == 0 {
			return content[:end], content[end+len(gapAfterBrace().FindString(content[end:])):]
		}
	}
	return "", content
}

// Format returns the file that pi-todos writes.
func (t Todo) Format() string {
	t.Tags = append([]string{}, t.Tags...)
	var header strings.Builder
	encoder := json.NewEncoder(&header)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(t)
	out := strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(header.String())
	if body := strings.TrimRight(strings.TrimLeft(t.Body, "\n"), jsSpace); body != "" {
		out += "\n" + body + "\n"
	}
	return out
}

// Closed reports whether pi-todos takes the status for finished.
func (t Todo) Closed() bool {
	return slices.Contains([]string{"closed", "done"}, strings.ToLower(t.Status))
}

// Step returns the step of a plan that plannotator takes the todo for, or 0.
func (t Todo) Step(plan string) int {
	for _, tag := range t.Tags {
		if digits, ok := strings.CutPrefix(tag, "plannotator:step:"); ok && slices.Contains(t.Tags, "plannotator:plan:"+plan) {
			n, _ := strconv.Atoi(digits)
			return n
		}
	}
	return 0
}

// Append adds a note as the todo tool does.
func (t *Todo) Append(note string) {
	t.Body = strings.TrimRight(t.Body, jsSpace) + "\n\n" + note + "\n"
}
