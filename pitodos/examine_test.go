package pitodos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func withStore(t *testing.T, dir string, work func(provider.Store) error) {
	t.Helper()
	store, err := Provider{Dir: dir}.Open(t.Context(), provider.Options{})
	if err == nil {
		err = work(store)
	}
	if err != nil || store.Close() != nil {
		t.Fatal(err)
	}
}

func syncOneStep(t *testing.T, dir string) (result provider.Result) {
	t.Helper()
	withStore(t, dir, func(s provider.Store) (err error) {
		result, err = s.Sync(t.Context(), planOf(step(1, "A", provider.Open)))
		return err
	})
	return result
}

func TestExamine(t *testing.T) {
	const other = "ffffffff"
	for name, c := range map[string]struct {
		// files maps a name to its content. OWN is the mirrored todo's id, and its content.
		files         map[string]string
		code, message string
		fixable       bool
	}{
		"healthy":                  {files: map[string]string{"README.md": "hello", other + ".md": `{"status": "Done"}`}},
		"a stale lock":             {map[string]string{"OWN.lock": "{}"}, "stale-lock", "1h0m", false},
		"an empty lock":            {map[string]string{other + ".lock": ""}, "stale-lock", "stale lock", false},
		"our empty todo":           {map[string]string{"OWN.md": ""}, "unreadable-todo", "it is empty", true},
		"another's empty todo":     {map[string]string{other + ".md": ""}, "unreadable-todo", "it is empty", false},
		"a cut header":             {map[string]string{"OWN.md": `{"title": "1. `}, "unreadable-todo", "cut short", false},
		"a trailing comma":         {map[string]string{"OWN.md": "{\"title\": \"A\",}\n\nnote"}, "unreadable-todo", "not valid JSON", false},
		"a conflict":               {map[string]string{"OWN.md": "{\n<<<<<<< HEAD\n=======\n>>>>>>> b\n}"}, "unreadable-todo", "conflict markers", false},
		"our todo with a BOM":      {map[string]string{"OWN.md": "\ufeffOWN\nnote"}, "unreadable-todo", "byte order mark", true},
		"another's with a BOM":     {map[string]string{other + ".md": "\ufeff{}"}, "unreadable-todo", "byte order mark", false},
		"another word for closing": {map[string]string{other + ".md": `{"status": "complete"}`}, "open-status", `"complete" for open`, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			id := syncOneStep(t, dir).Todos[0].ID
			own := testkit.Read(t, peer.Dir(dir).Path(id))
			written := map[string]string{}
			for name, content := range c.files {
				path, anHourAgo := filepath.Join(dir, strings.Replace(name, "OWN", id, 1)), time.Now().Add(-time.Hour)
				written[path] = strings.Replace(content, "OWN", own, 1)
				testkit.Write(t, path, written[path])
				if err := os.Chtimes(path, anHourAgo, anHourAgo); err != nil {
					t.Fatal(err)
				}
			}
			for _, fix := range []bool{false, true} {
				findings := examine(t, dir, fix)
				if want := min(len(c.code), 1); len(findings) != want {
					t.Fatalf("found %+v, want %d", findings, want)
				}
				for _, f := range findings {
					if f.Code != c.code || !strings.Contains(f.Message, c.message) || f.Hint == "" || f.Fixed != (fix && c.fixable) {
						t.Errorf("with fix=%v, found %+v", fix, f)
					}
				}
				for path, content := range written {
					if (!fix || !c.fixable) && testkit.Read(t, path) != content {
						t.Errorf("with fix=%v, %s was changed", fix, path)
					}
				}
			}
			if !c.fixable {
				return
			}
			syncOneStep(t, dir)
			todos := peer.Dir(dir).List()
			if left := examine(t, dir, false); len(left) > 0 || len(todos) != 1 || todos[0].Title != "1. A" {
				t.Fatalf("after the repair: %+v, %+v", left, todos)
			}
			if strings.HasSuffix(c.files["OWN.md"], "note") && !strings.HasSuffix(todos[0].Body, "note\n") {
				t.Errorf("the repair lost the note: %q", todos[0].Body)
			}
		})
	}
}

func examine(t *testing.T, dir string, fix bool) (findings []provider.Finding) {
	t.Helper()
	withStore(t, dir, func(s provider.Store) (err error) {
		findings, err = s.Examine(t.Context(), fix)
		return err
	})
	return findings
}

func TestExamineLeavesAWriterAtWorkAlone(t *testing.T) {
	dir := peer.Dir(t.TempDir())
	id := syncOneStep(t, string(dir)).Todos[0].ID
	todo := dir.List()[0]
	unlock, err := dir.Lock(id)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, dir.Path(id), "")
	finished := make(chan bool)
	time.AfterFunc(30*time.Millisecond, func() { finished <- dir.Write(todo) == nil && unlock() == nil })
	if findings := examine(t, string(dir), true); !<-finished || len(findings) > 0 {
		t.Errorf("found %+v, or the writer was disturbed", findings)
	}
}
