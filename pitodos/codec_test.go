package pitodos

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/adrg/frontmatter"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
)

const someID = "0a1b2c3d"

func asPeer(t todo) peer.Todo {
	return peer.Todo{
		ID: t.id, Title: t.title, Tags: append([]string{}, t.tags...), Status: t.status,
		CreatedAt: t.createdAt, Assignee: t.assignee, Body: t.body,
	}
}

func TestEncodeWritesPiTodosBytes(t *testing.T) {
	const bare = "{\n  \"id\": \"0a1b2c3d\",\n  \"title\": \"\",\n  \"tags\": [],\n  \"status\": \"\",\n  \"created_at\": \"\"\n}\n"
	for name, c := range map[string]struct {
		todo todo
		want string
	}{
		"every field": {
			todo{title: "Warm the cache", tags: []string{"a", "b"}, status: "open", createdAt: "2026-01-02T03:04:05.060Z", assignee: "s1", body: "Text."},
			`{
  "id": "0a1b2c3d",
  "title": "Warm the cache",
  "tags": [
    "a",
    "b"
  ],
  "status": "open",
  "created_at": "2026-01-02T03:04:05.060Z",
  "assigned_to_session": "s1"
}

Text.
`},
		"no tags, assignee or body":     {todo{}, bare},
		"a blank body":                  {todo{body: "\n \t\u00a0\ufeff\u3000\u2028"}, bare},
		"only LFs are cut from the top": {todo{body: "\n\n\r\n  x \r\n\ufeff"}, bare + "\n\r\n  x\n"},
		"U+0085 is no white space":      {todo{body: "x\u0085"}, bare + "\nx\u0085\n"},
	} {
		c.todo.id = someID
		if got := string(c.todo.encode()); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestStringsAreSpelledAsInJavaScript(t *testing.T) {
	for s, want := range map[string]string{
		`\u2028 \ufffd`:      `\\u2028 \\ufffd`,
		"<>&":                "<>&",
		"\u2028\u2029":       "\u2028\u2029",
		"\"\\\b\f\t\n\r":     `\"\\\b\f\t\n\r`,
		"\x00\x1b\x1f\v":     `\u0000\u001b\u001f\u000b`,
		"/\x7fé日😀":           "/\x7fé日😀",
		"not UTF-8: \xff ok": "not UTF-8: \ufffd ok",
	} {
		if got := string(stringify(s)); got != `"`+want+`"` {
			t.Errorf("%q is written %s, want %q", s, got, want)
		}
	}
}

var oddFiles = map[string]struct {
	content string
	want    peer.Todo // Status defaults to open, and a Body of "all" is the content
}{
	"empty":                     {"", peer.Todo{}},
	"byte order mark":           {"\ufeff{\"title\": \"a\"}\n", peer.Todo{Body: "all"}},
	"unclosed object":           {"{\"title\": \"a\"\n\nb", peer.Todo{Body: "all"}},
	"unclosed string":           {"{\"title\": \"a}\n\nb", peer.Todo{Body: "all"}},
	"blank line first":          {"\n{\"title\": \"a\"}\n", peer.Todo{Body: "all"}},
	"YAML":                      {"---\ntitle: a\n---\nb\n", peer.Todo{Body: "all"}},
	"one line":                  {`{"title":"a","status":"done"}` + "\n\nb\n", peer.Todo{Title: "a", Status: "done", Body: "b\n"}},
	"no blank line":             {"{\n\"title\": \"a\"\n}\nb", peer.Todo{Title: "a", Body: "b"}},
	"body on the same line":     {`{"title": "a"} b`, peer.Todo{Title: "a", Body: " b"}},
	"CRLF":                      {"{\r\n\"title\": \"a\"\r\n}\r\n\r\nb\r\n", peer.Todo{Title: "a", Body: "\r\nb\r\n"}},
	"lone CR":                   {"{\"title\": \"a\"}\r\rb", peer.Todo{Title: "a", Body: "\r\rb"}},
	"trailing comma":            {"{\"title\": \"a\",}\n\nb", peer.Todo{Body: "b"}},
	"raw line break in string":  {"{\"title\": \"a\nb\"}\nc", peer.Todo{Body: "c"}},
	"braces in strings":         {`{"title": "}\"{\\", "x": {"y": "}"}}{b}`, peer.Todo{Title: `}"{\`, Body: "{b}"}},
	"title is a number":         {`{"title": 5, "status": "x"}`, peer.Todo{Status: "x"}},
	"tags are no array":         {`{"tags": {"a": "b"}}`, peer.Todo{}},
	"tags of mixed types":       {`{"tags": ["a", 1, null, ["b"], "c"]}`, peer.Todo{Tags: []string{"a", "c"}}},
	"empty status":              {`{"status": ""}`, peer.Todo{}},
	"fields of wrong types":     {`{"status": true, "created_at": 1, "assigned_to_session": {}}`, peer.Todo{}},
	"blank assignee":            {`{"assigned_to_session": " \ufeff"}`, peer.Todo{}},
	"assignee is not trimmed":   {`{"assigned_to_session": " s "}`, peer.Todo{Assignee: " s "}},
	"keys are case-sensitive":   {`{"Title": "a", "STATUS": "done"}`, peer.Todo{}},
	"the last equal key wins":   {`{"title": "a", "tags": ["t"], "status": "done", "title": "b", "tags": 0, "status": 0}`, peer.Todo{Title: "b"}},
	"escaped key":               {`{"t\u0069tle": "\ud83d\ude00\/"}`, peer.Todo{Title: "😀/"}},
	"lone surrogate and escape": {`{"title": "\ud83d\u0041"}`, peer.Todo{Title: "\ufffdA"}},
	"the file name is the id":   {`{"id": "ffffffff"}`, peer.Todo{}},
}

func TestDecodeReadsWhatPiTodosReads(t *testing.T) {
	for name, c := range oddFiles {
		want := c.want
		want.ID, want.Tags = someID, append([]string{}, want.Tags...)
		if want.Status == "" {
			want.Status = "open"
		}
		if want.Body == "all" {
			want.Body = c.content
		}
		decoded, _ := decode(someID, c.content)
		for reader, got := range map[string]peer.Todo{"decode": asPeer(decoded), "the second reader": peer.Parse(someID, c.content)} {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %s gives\n%#v, want\n%#v", name, reader, got, want)
			}
		}
	}
}

func TestRewriteKeepsWhatItDoesNotKnow(t *testing.T) {
	const content = `{
  "id": "0a1b2c3d",
  "title": "half an emoji: \ud83d",
  "tags": [
    "\ude00"
  ],
  "status": "open",
  "created_at": "",
  "priority": 2.50,
  "big": 12345678901234567890,
  "blocked_by": [
    "x",
    {
      "y": null
    }
  ]
}

Text.
`
	decoded, _ := decode(someID, content)
	if got := string(decoded.encode()); got != content {
		t.Errorf("got\n%s", got)
	}
}

func TestFrontmatterReadsWhatIsWritten(t *testing.T) {
	written := todo{id: someID, title: "a } \"b\"\n<c>", tags: []string{"{", "é"}, status: "done", createdAt: "x", assignee: "s", body: "}\n\n---\nend\n"}
	var got peer.Todo
	body, err := frontmatter.MustParse(strings.NewReader(string(written.encode())), &got)
	if got.Body = string(body); err != nil || !reflect.DeepEqual(got, asPeer(written)) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestPublicTodos(t *testing.T) {
	for _, path := range testkit.Samples(t, "todos/*/*.md") {
		id, content := strings.TrimSuffix(filepath.Base(path), ".md"), testkit.Read(t, path)
		checkAgainstSecondReader(t, id, content)
		decoded, _ := decode(id, content)
		if strings.Contains(path, "written-by-pi") && string(decoded.encode()) != content {
			t.Errorf("%s is written back as\n%s", path, decoded.encode())
		}
	}
}

func checkAgainstSecondReader(t *testing.T, id, content string) {
	t.Helper()
	decoded, _ := decode(id, content)
	want := peer.Parse(id, content)
	if got := asPeer(decoded); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q reads as\n%#v, want\n%#v", content, got, want)
	}
	written := string(decoded.encode())
	if got := peer.Parse(id, written).Format(); got != want.Format() {
		t.Fatalf("%q changes its meaning when it is written as %q", content, written)
	}
	if len(decoded.extra)+len(decoded.spelling) == 0 && written != want.Format() {
		t.Fatalf("%q is written as\n%q, want\n%q", content, written, want.Format())
	}
}

func TestIsClosed(t *testing.T) {
	for status, want := range map[string]bool{
		"done": true, "closed": true, "DONE": true, "Closed": true,
		"\tdone": false, "done\n": false, "complete": false, "open": false, "clo\u017fed": false,
	} {
		if reconcile.IsClosed(status) != want {
			t.Errorf("reconcile.IsClosed(%q) = %v", status, !want)
		}
	}
}

func FuzzReadTodo(f *testing.F) {
	for _, c := range oddFiles {
		f.Add(c.content)
	}
	mirrored := mirroredTodo(step(1, "Add the cache", "open"))
	f.Add(string(mirrored.encode()))
	f.Add("---\ntitle: 1. a\ntags: [plannotator:plan:PLAN.md, plannotator:step:1]\n---\nb\n")
	f.Fuzz(func(t *testing.T, content string) {
		if utf8.ValidString(content) && len(content) < 10_000 {
			checkAgainstSecondReader(t, someID, content)
		}
		e, ok := parseEntry(someID, content)
		if !ok {
			return
		}
		// Whatever the file held, one merge settles it, and it stays readable.
		u := updateFor(step(2, "Ship", "open"))
		merged, _ := u.merge(e)
		written := merged.encode()
		if !json.Valid(written[:max(headerEnd(string(written)), 0)]) {
			t.Fatalf("the header of %q is not JSON", written)
		}
		again, ok := parseEntry(someID, string(written))
		if !ok || !again.hasBlock || again.block.Text != "Ship" {
			t.Fatalf("the block is lost in %q", written)
		}
		if _, change := u.merge(again); change.Action != "" {
			t.Fatalf("a second merge changes %q", written)
		}
	})
}
