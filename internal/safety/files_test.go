package safety

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
)

func inUTF16(order binary.AppendByteOrder, mark string) func(string) string {
	return func(s string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(mark + s)) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	}
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func inWindows1252(s string) string {
	encoded, _ := charmap.Windows1252.NewEncoder().String(s)
	return encoded
}

var waysToSave = map[string]func(string) string{
	"a byte order mark":     func(s string) string { return "\ufeff" + s },
	"UTF-16LE":              inUTF16(binary.LittleEndian, "\ufeff"),
	"UTF-16BE":              inUTF16(binary.BigEndian, "\ufeff"),
	"UTF-16 without a mark": inUTF16(binary.LittleEndian, ""),
	"Windows-1252":          inWindows1252,
	"CRLF":                  replacing("\n", "\r\n"),
	"lone CR":               replacing("\n", "\r"),
	"no final newline":      strings.TrimSpace,
	"blank lines first":     func(s string) string { return "\n\n" + s },
	"doubled blank lines":   replacing("\n", "\n\n"),
	"trailing blanks":       replacing("\n", "  \n"),
	"tabs":                  replacing("  ", "\t"),
	"NFD":                   norm.NFD.String,
	"a YAML header": func(s string) string {
		t := peer.Parse("", s)
		tags, _ := json.Marshal(t.Tags)
		return fmt.Sprintf("---\ntitle: %s\ntags: %s\nstatus: open\ncreated_at: %s\n---\n%s", t.Title, tags, t.CreatedAt, t.Body)
	},
}

func TestTodosAsEditorsSaveThem(t *testing.T) {
	for name, save := range waysToSave {
		for text, heading := range map[string]string{"Open the café": "# À la carte", "Plain": "# Menu"} {
			t.Run(name+", "+text, func(t *testing.T) {
				w := newWorld(t, "A", heading, text)
				w.mirror()
				w.note(2, "note")
				path := w.todos.Path(w.todo(2).ID)
				testkit.Write(t, path, save(testkit.Read(t, path)))
				w.loseMemory()
				w.plan("x "+text, "A")
				w.mirror()
				w.expect("1. "+text+" done «note»", "2. A open")
				if body := w.todo(1).Body; strings.Count(body, "A step of") != 1 {
					t.Errorf("the old block passes for a note:\n%s", body)
				}
			})
		}
	}
}

func TestANoteAppendedInAnotherEncoding(t *testing.T) {
	w := newWorld(t, "Café")
	w.mirror()
	path, note := w.todos.Path(w.todo(1).ID), inWindows1252("\n“déjà vu” – “crème brûlée”\n")
	testkit.Write(t, path, testkit.Read(t, path)+note)
	w.plan("x Café")
	w.mirror()
	if w.expect("1. Café done"); !strings.HasSuffix(testkit.Read(t, path), note) {
		t.Errorf("got %q", testkit.Read(t, path))
	}
}

func TestPublicTodosAreLeftAlone(t *testing.T) {
	for _, dir := range testkit.Samples(t, "todos/*") {
		w := newWorld(t, "A", "B")
		w.must(os.CopyFS(string(w.todos), os.DirFS(dir)))
		w.Run("todosync", "mirror", "--strict")
		w.Run("todosync", "done", "1")
		w.Run("todosync", "forget", "PLAN.md")
		files, err := os.ReadDir(dir)
		w.must(err)
		for _, file := range files {
			if testkit.Read(t, filepath.Join(dir, file.Name())) != testkit.Read(t, filepath.Join(string(w.todos), file.Name())) {
				t.Errorf("%s of %s was changed", file.Name(), dir)
			}
		}
	}
}
