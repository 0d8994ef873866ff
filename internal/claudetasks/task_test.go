package claudetasks

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// written is a task as Claude Code writes it.
const written = `{
  "id": "2",
  "subject": "Rotate the keys",
  "description": "Free text.",
  "activeForm": "Rotating the keys",
  "owner": "bob",
  "status": "in_progress",
  "blocks": [],
  "blockedBy": [
    "1"
  ],
  "metadata": {
    "a": 1
  }
}`

func TestEncodeWritesClaudeCodesBytes(t *testing.T) {
	for _, description := range []string{"Free text.", "<a> & é 日本 🙂 /", `\"\\\n\t\u001b`, "a\u2028b\u2029", `\\u2028`} {
		want := strings.Replace(written, "Free text.", description, 1)
		task, err := decode("2", want)
		if err != nil {
			t.Fatal(err)
		}
		if got := task.encode(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAKeyInAnotherCaseIsAnUnknownKey(t *testing.T) {
	content := strings.TrimSuffix(written, "\n}") + ",\n  \"Description\": \"Other\",\n  \"STATUS\": 5\n}"
	task, err := decode("2", content)
	if err != nil || task.Description != "Free text." || task.encode() != content {
		t.Errorf("got %+v, %v", task, err)
	}
}

func TestOnlyAWholeMarkForThisFileMakesATaskOurs(t *testing.T) {
	for mark, want := range map[string]bool{
		`{"task": "2", "kind": "plan", "source": "PLAN.md"}`:                true,
		`{"task": "3", "kind": "plan", "source": "PLAN.md"}`:                false,
		`{"task": "2", "kind": "plan"}`:                                     false,
		`{"task": "2", "kind": "plan", "source": "PLAN.md", "number": "1"}`: false,
		`"2"`:  false,
		`null`: false,
	} {
		content := strings.Replace(written, `"a": 1`, `"todosync": `+mark, 1)
		if task, err := decode("2", content); err != nil || (task.mark != nil) != want {
			t.Errorf("%s: got %+v, %v", mark, task, err)
		}
		if task, err := decode("3", content); err != nil || task.mark != nil {
			t.Errorf("%s, under another name: got %+v, %v", mark, task, err)
		}
	}
}

func inUTF16(content string, high int) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(content)) {
		var pair [2]byte
		pair[high], pair[1-high] = byte(unit>>8), byte(unit)
		out = append(out, pair[:]...)
	}
	return string(out)
}

func TestTasksAsEditorsSaveThem(t *testing.T) {
	for name, c := range map[string]struct {
		save func(string) string
		// isRepaired is set if Claude Code cannot read the form.
		isRepaired bool
	}{
		"CRLF":          {func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" }, false},
		"one line":      {func(s string) string { return strings.ReplaceAll(s, "\n", "") }, false},
		"escapes":       {func(s string) string { return strings.ReplaceAll(s, "é", `\u00e9`) }, false},
		"a BOM":         {func(s string) string { return "\ufeff" + s }, true},
		"UTF-16LE":      {func(s string) string { return inUTF16("\ufeff"+s, 1) }, true},
		"UTF-16BE":      {func(s string) string { return inUTF16("\ufeff"+s, 0) }, true},
		"bare UTF-16LE": {func(s string) string { return inUTF16(s, 1) }, true},
		"Windows-1252":  {func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sync("Café")
			ours := strings.Replace(w.read("1"), `that step.",`, `that step.\n\nNoté",`, 1)
			theirs := c.save(written)
			w.write("1.json", c.save(ours))
			w.write("2.json", theirs)
			result := w.sync("Café")
			want := c.save(ours)
			if c.isRepaired {
				want = ours
			}
			if w.read("1") != want || w.read("2") != theirs || result.Todos[0].Notes != "Noté" || len(result.Warnings) > 0 {
				t.Errorf("got %+v\n%q\n%q", result, w.read("1"), w.read("2"))
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(written)
	f.Add(strings.Replace(written, `"a": 1`, `"todosync": {"task": "2", "kind": "plan", "source": "P", "description": "Free"}`, 1))
	f.Add(`{"id":"2","subject":"","description":"\\u2028\u2028","status":"pending","blocks":[],"blockedBy":[],"<new>":[1e400]}`)
	f.Add(`[]`)
	f.Fuzz(func(t *testing.T, content string) {
		task, err := decode("2", content)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Fatalf("the message %q is not one plain line", err)
			}
			return
		}
		encoded := task.encode()
		again, err := decode("2", encoded)
		if err != nil || !json.Valid([]byte(encoded)) || again.encode() != encoded || again.Description != task.Description || !reflect.DeepEqual(again.mark, task.mark) {
			t.Fatalf("%q is written as %q, and read back as %+v, %v", content, encoded, again, err)
		}
	})
}
