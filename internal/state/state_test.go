package state

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/testkit"
)

var notes = Kind[string]{Name: "notes", Version: 1}

func newProject(t *testing.T) *project.Project {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "TMPDIR"} {
		t.Setenv(name, t.TempDir())
	}
	p, err := project.Find(t.Context(), project.Options{Cwd: t.TempDir(), Getenv: func(string) string { return "" }})
	must(t, err)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStateMovesIntoAProjectThatGainsPi(t *testing.T) {
	p := newProject(t)
	must(t, notes.Save(Open(t.Context(), p), "a", "kept"))
	if entries, _ := os.ReadDir(p.Root); len(entries) > 0 {
		t.Fatalf("the project has %v", entries)
	}
	must(t, os.Mkdir(filepath.Join(p.Root, ".pi"), 0o777))
	for range 2 { // before the move, and after it
		s := Open(t.Context(), p)
		if note, _ := notes.Load(s, "a"); note != "kept" {
			t.Fatalf("the record is %q", note)
		}
		must(t, notes.Save(s, "b", "new"))
	}
	if got := testkit.Read(t, filepath.Join(p.Root, Dir, ".gitignore")); got != "*\n" {
		t.Errorf(".gitignore holds %q", got)
	}
	must(t, os.RemoveAll(filepath.Join(p.Root, Dir)))
	if _, found := notes.Load(Open(t.Context(), p), "a"); found {
		t.Error("the copy in the cache directory came back")
	}
}

func TestARecordThatCannotBeUsedIsAbsent(t *testing.T) {
	s := Open(t.Context(), newProject(t))
	for _, content := range []string{"", `{"version":1,"record":"cut`, `{"version":2,"record":"newer"}`, `{"version":1,"record":7}`} {
		must(t, s.Write("notes/a", []byte(content)))
		if note, found := notes.Load(s, "a"); found || s.Err() != nil {
			t.Errorf("%s gives %q, %v", content, note, s.Err())
		}
	}
}

func TestAFailedReadStopsEveryWrite(t *testing.T) {
	s := Open(disk.WithFaults(t.Context(), func(op, path string) error {
		if op == "open" && filepath.Base(path) == "a" {
			return syscall.EIO
		}
		return nil
	}), newProject(t))
	notes.Load(s, "a")
	if err := notes.Save(s, "b", "decided without a"); !errors.Is(err, syscall.EIO) {
		t.Errorf("got %v", err)
	}
}

func TestLinksInACloneLeadNowhere(t *testing.T) {
	for _, link := range []string{".pi", ".pi/todosync", Dir, Dir + "/notes", Dir + "/notes/a", Dir + "/log", Dir + "/lock"} {
		p, outside := newProject(t), t.TempDir()
		testkit.Write(t, filepath.Join(outside, "a"), "theirs")
		target := outside
		if base := filepath.Base(link); base == "a" || base == "log" || base == "lock" {
			target = filepath.Join(outside, "a")
		}
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(p.Root, link)), 0o777))
		must(t, os.Symlink(target, filepath.Join(p.Root, link)))
		before := testkit.Snapshot(t, outside)

		s := Open(t.Context(), p)
		if release, err := s.Lock(t.Context(), "lock", 0); err == nil {
			release()
		}
		_, _, _ = notes.Save(s, "a", "ours"), s.Append("log", []byte("ours")), notes.Remove(s, "a")
		s.Collect("notes", time.Now().Add(time.Hour))
		if testkit.Snapshot(t, outside) != before {
			t.Errorf("a link at %s led a write out of the project", link)
		}
	}
}
