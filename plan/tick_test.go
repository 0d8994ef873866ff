package plan_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

func encoded(e encoding.Encoding) func(string) string {
	return func(s string) string {
		out, err := e.NewEncoder().String(s)
		if err != nil {
			panic(err)
		}
		return out
	}
}

// savings are the ways in which people and editors save a file.
var savings = map[string]func(string) string{
	"plain":               func(s string) string { return s },
	"BOM":                 encoded(unicode.UTF8BOM),
	"UTF-16LE":            encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16BE":            encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"UTF-16 without BOM":  encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
	"Windows-1252":        encoded(charmap.Windows1252),
	"CRLF":                strings.NewReplacer("\n", "\r\n").Replace,
	"CR":                  strings.NewReplacer("\n", "\r").Replace,
	"no final newline":    func(s string) string { return strings.TrimSuffix(s, "\n") },
	"tabs":                strings.NewReplacer("] ", "]\t", "- [", "-\t[", ": p", ":\tp", ": c", ":\tc").Replace,
	"non-breaking spaces": strings.NewReplacer(" ", "\u00A0").Replace,
	"NFD":                 norm.NFD.String,
}

// withoutAliases leaves out plannotator's spellings, which do depend on the saving.
func withoutAliases(p *plan.Plan) []provider.Item {
	items := p.List("PLAN.md").Items
	for i := range items {
		items[i].Alias = ""
	}
	return items
}

func TestEverySavingReadsAndTicksAlike(t *testing.T) {
	const markdown = "# Café – plan\n\n- [ ] Add the “naïve”\n  cache\n  - détail\n\n```\ncode\n```\n- [/] Price in €\n- [X] Ship\n"
	for _, c := range []struct{ open, ticked string }{
		{markdown, strings.NewReplacer("[ ]", "[x]", "[/]", "[x]").Replace(markdown)},
		{cursorPlan, strings.NewReplacer("pending", "completed", "in-progress", "completed").Replace(cursorPlan)},
	} {
		want := withoutAliases(parse(t, c.open, plan.Options{}))
		for name, save := range savings {
			p := parse(t, save(c.open), plan.Options{})
			if got := withoutAliases(p); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: read %+v\nwant %+v", name, got, want)
			}
			if got, err := p.Tick(2, 1, 2); err != nil || string(got) != save(c.ticked) {
				t.Errorf("%s: ticked %q (%v)\nwant %q", name, got, err, save(c.ticked))
			}
		}
	}
}

func TestTickAndUntick(t *testing.T) {
	const source = "- [X] A\n~~~\n- [ ] S\n~~~\n- [~] B \xff\n"
	p := parse(t, source, plan.Options{})
	if got, _ := p.Tick(1); string(got) != source {
		t.Errorf("ticking a done step gives %q", got)
	}
	if got, _ := p.Untick(1, 3); string(got) != "- [ ] A\n~~~\n- [ ] S\n~~~\n- [ ] B \xff\n" {
		t.Errorf("unticking gives %q", got)
	}
	for number, want := range map[int]string{0: "no step 0", 2: "an example", 4: "no step 4"} {
		if got, err := p.Tick(3, number); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Tick(3, %d) = %q, %v, want %q", number, got, err, want)
		}
	}
}

func TestTickNeverChangesTheEncodingRead(t *testing.T) {
	got, err := parse(t, "- [\u00A0] Caf\xE9\n", plan.Options{}).Tick(1)
	if err == nil || !strings.Contains(err.Error(), "mixed encodings") {
		t.Errorf("got %q, %v", got, err)
	}
}

func tick(number int) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) {
		p, err := plan.Parse(data, plan.Options{})
		if err != nil {
			return nil, err
		}
		return p.Tick(number)
	}
}

// ticks holds a plan of n steps before and after all are ticked. A box is
// written in place, and a status by replacing the file.
func ticks(n int) map[string][2]string {
	cursor := func(status string) string {
		return "---\ntodos:\n" + strings.Repeat("- {content: A, status: "+status+"}\n", n) + "---\n"
	}
	return map[string][2]string{
		"boxes":    {strings.Repeat("- [ ] A\n", n), strings.Repeat("- [x] A\n", n)},
		"statuses": {cursor("pending"), cursor("completed")},
	}
}

func TestEditKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix modes")
	}
	for name, c := range ticks(1) {
		path, link := filepath.Join(t.TempDir(), "real.md"), filepath.Join(t.TempDir(), "PLAN.md")
		testkit.Write(t, path, c[0])
		if err := errors.Join(os.Chmod(path, 0o751), os.Symlink(path, link), plan.Edit(t.Context(), link, tick(1))); err != nil {
			t.Fatal(err)
		}
		info, _ := os.Stat(path)
		files, _ := os.ReadDir(filepath.Dir(path))
		if got := testkit.Read(t, path); got != c[1] || info.Mode() != 0o751 || len(files) != 1 {
			t.Errorf("%s: the plan is %q with mode %v, among %v", name, got, info.Mode(), files)
		}
		if err := plan.Edit(t.Context(), link, tick(1)); err != nil {
			t.Fatal(err)
		}
		if again, _ := os.Stat(path); !os.SameFile(info, again) || !again.ModTime().Equal(info.ModTime()) {
			t.Errorf("%s: a repeated tick wrote the plan", name)
		}
	}
}

func TestEditKeepsWhatAnEditorSaves(t *testing.T) {
	for name, c := range ticks(1) {
		path, saved := filepath.Join(t.TempDir(), "PLAN.md"), false
		testkit.Write(t, path, c[0])
		err := plan.Edit(t.Context(), path, func(data []byte) ([]byte, error) {
			if !saved {
				saved = true
				testkit.Write(t, path, "\n"+c[0]+"Typed meanwhile")
			}
			return tick(1)(data)
		})
		if got := testkit.Read(t, path); err != nil || got != "\n"+c[1]+"Typed meanwhile" {
			t.Errorf("%s: the plan is %q (%v)", name, got, err)
		}
	}
}

func TestFailedEditChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "PLAN.md")
	testkit.Write(t, path, "- [ ] A\n")
	for _, path := range []string{path, dir, filepath.Join(dir, "missing.md")} {
		if err := plan.Edit(t.Context(), path, tick(2)); problem.HintOf(err) == "" {
			t.Errorf("%s gives %v, want an error with a hint", path, err)
		}
	}
	if got := testkit.Read(t, path); got != "- [ ] A\n" {
		t.Errorf("the plan is %q", got)
	}
}

func TestConcurrentTicksLoseNone(t *testing.T) {
	const writers = 24
	for name, c := range ticks(writers) {
		path := filepath.Join(t.TempDir(), "PLAN.md")
		testkit.Write(t, path, c[0])
		var all sync.WaitGroup
		for i := range writers {
			all.Go(func() {
				if err := plan.Edit(t.Context(), path, tick(i+1)); err != nil {
					t.Errorf("%s: step %d: %v", name, i+1, err)
				}
			})
		}
		all.Wait()
		if got := testkit.Read(t, path); got != c[1] {
			t.Errorf("%s: the plan is\n%s", name, got)
		}
	}
}
