package pitodos

import (
	"strings"
	"testing"
	"unicode"

	"github.com/todosync/todosync/provider"
)

// FuzzBlock checks that no text of an item breaks out of its block.
func FuzzBlock(f *testing.F) {
	for _, s := range []string{
		"plain", "-->", "--->", "--!>", "a\n" + blockEnd + "\nb", "\r" + blockEnd, "<<!--!--", "\u2028" + blockEnd, "\xff\x00\x1b[2J\u202e",
		"\n" + blockBegin + `{"kind":"plan","source":"other.md","state":"done"}` + commentEnd, "```\nunclosed", `\u002d"}`, "",
	} {
		f.Add(s, s, "note")
	}
	f.Fuzz(func(t *testing.T, title, other, note string) {
		item := provider.Item{Number: 1, Text: title, Heading: other, Details: other, Note: other, Owner: other, ActiveForm: other, Key: other, Alias: other}
		u := updateFor(item)
		created := u.create(someID)
		if strings.ContainsFunc(created.title, unicode.IsControl) {
			t.Fatalf("a control character in the title %q", created.title)
		}
		comment, _, _ := strings.Cut(created.body, "\n")
		if strings.Count(created.body, "<!--") != 2 || strings.Count(comment, ">") != 1 {
			t.Fatalf("a comment opens or closes inside %q", created.body)
		}
		e := reread(t, created)
		if _, change := u.merge(e); change.Action != "" || e.Notes() != "" || e.block.Text != u.Text {
			t.Fatalf("%q does not read back as it was written", created.body)
		}

		note = strings.ToValidUTF8(note, "?") // other bytes may be read as Windows-1252
		created.body += "\n\nbegin " + note + " end"
		moved, _ := updateFor(step(2, title, provider.Done)).merge(reread(t, created))
		if got := reread(t, moved).Notes(); got != "begin "+note+" end" {
			t.Fatalf("the note %q became %q", note, got)
		}
	})
}

func TestAPastedBlockClaimsNothing(t *testing.T) {
	other := updateFor(step(1, "Other", provider.Open)).create("ffffffff")
	own := mirroredTodo(step(2, "Own", provider.Open))
	for name, body := range map[string]string{
		"above its own": other.body + "\n\n" + own.body,
		"below its own": own.body + "\n\n" + other.body,
		"in its place":  other.body,
	} {
		pasted := own
		pasted.body = body
		if e := reread(t, pasted); e.block.Text != "Own" || e.Notes() != other.body {
			t.Errorf("%s: the todo is taken for %q, with the notes %q", name, e.block.Text, e.Notes())
		}
	}
	if e := reread(t, todo{id: someID, title: "Mine", body: other.body}); e.owner != "" {
		t.Errorf("a person's own todo is taken for one of %s", e.owner)
	}
	other.id = someID
	if e := reread(t, other); !e.hasBlock {
		t.Error("a file that was copied whole has lost its block")
	}
}
