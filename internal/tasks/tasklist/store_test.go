package tasklist

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/testkit"
)

// storedV1 is a file as version 1 writes it. Every later todosync must read it.
const storedV1 = `{
  "version": 1,
  "list": "x",
  "revision": 1,
  "nextId": 2,
  "tasks": [
    {
      "id": 1,
      "subject": "Café <b>",
      "status": "pending"
    }
  ]
}
`

func newStore(t *testing.T) Store {
	t.Helper()
	p, err := project.Find(t.Context(), project.Options{Cwd: t.TempDir(), Provider: "off", Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	return Store{Project: p}
}

func create(subject string) Call { return Call{Action: Create, Fields: Fields{Subject: &subject}} }

func TestStoredFormat(t *testing.T) {
	s := newStore(t)
	if _, err := s.Apply(t.Context(), "x", create("Café <b>")); err != nil || testkit.Read(t, s.Path("x")) != storedV1 {
		t.Fatalf("%v\n%s", err, testkit.Read(t, s.Path("x")))
	}
	utf16 := []byte{0xFF, 0xFE}
	for _, r := range storedV1 {
		utf16 = append(utf16, byte(r), 0)
	}
	for _, saved := range []string{
		storedV1, "\uFEFF" + storedV1, strings.ReplaceAll(storedV1, "\n", "\r\n"), string(utf16), strings.Replace(storedV1, "é", "\xe9", 1),
	} {
		testkit.Write(t, s.Path("x"), saved)
		if result, err := s.Apply(t.Context(), "x", create("b")); err != nil || result.Tasks[0].Subject != "Café <b>" || result.Op.TaskID != 2 {
			t.Errorf("%q: %+v, %v", saved, result, err)
		}
	}
}

func TestDamagedAndNewerFilesAreRefusedAndKept(t *testing.T) {
	s := newStore(t)
	with := func(old, now string) string { return strings.Replace(storedV1, old, now, 1) }
	for content, cause := range map[string]string{
		"":                             "it is empty",
		"\x00\x00\x00\x00":             "binary",
		"null":                         `"version" is not 1`,
		"[]":                           "one JSON object",
		`{"version":1,"nextId":1}`:     `no "tasks"`,
		`{"version":2,"tasks":"new"}`:  "newer than this todosync",
		storedV1[:60]:                  "line 5",
		storedV1 + storedV1:            "line 14",
		"<<<<<<< HEAD\n" + storedV1:    "line 1",
		with(`"nextId": 2,`, ``):       `"nextId" is missing`,
		with(`"id": 1`, `"id": 2`):     `not below "nextId"`,
		with(`"id": 1`, `"id": "1"`):   `"id" takes a whole number`,
		with(`"subject"`, `"title"`):   `unknown field "title"`,
		with(`"pending"`, `"done"`):    `unknown status "done"`,
		with(`[`, `[null,`):            "position 1 has no id",
		strings.Repeat(" ", MaxSize+1): "over the limit",

		with(`[`, `[{"id":1,"subject":"b","status":"pending"},`): "two tasks have the id 1",
		with(`  ]`, `  ], "tasks": []`):                          `"tasks" is there twice`,
	} {
		testkit.Write(t, s.Path("x"), content)
		for _, call := range []Call{create("a"), {Action: Clear}, {Action: List}} {
			if _, err := s.Apply(t.Context(), "x", call); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), Dir+"/x.json") {
				t.Errorf("%s on %.200q: got %v, want %q and the file", call.Action, content, err, cause)
			}
		}
		if testkit.Read(t, s.Path("x")) != content {
			t.Errorf("%.200q was overwritten", content)
		}
	}
}

func TestListNeverOutgrowsWhatCanBeRead(t *testing.T) {
	s := newStore(t)
	testkit.Write(t, s.Path("x"), storedV1)
	if _, err := s.Apply(t.Context(), "x", create(strings.Repeat("a", MaxSize))); err == nil || testkit.Read(t, s.Path("x")) != storedV1 {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	s := newStore(t)
	names := []string{".", "..", "../../up", "/abs", "%61", "A", "a", "a b", `c:\x`, "com1", "feature/x", "nul.txt", strings.Repeat("表", 26)}
	for _, name := range names {
		if _, err := s.Apply(t.Context(), name, create(name)); err != nil {
			t.Errorf("%q: %v", name, err)
		}
	}
	if got, _ := s.Names(t.Context()); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("the lists are %q", got)
	}
	if got := fileName("A") + fileName("nul.txt") + fileName("com1") + fileName("0195f3a2-7c10"); got != "%41.json%6Eul.txt.json%63om1.json0195f3a2-7c10.json" {
		t.Errorf("the files are %s", got)
	}
	for _, name := range []string{"", " a", "a\nb", "\x1b[2J", "\xff", strings.Repeat("a", maxName+1)} {
		if _, err := s.Apply(t.Context(), name, create("a")); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestNoWriteThroughALink(t *testing.T) {
	for _, link := range []string{".pi", ".pi/todosync", ".pi/todosync/.todosync", Dir, Dir + "/x.json"} {
		s, outside := newStore(t), t.TempDir()
		target, path := outside, filepath.Join(s.Project.Root, link)
		if strings.HasSuffix(link, ".json") {
			target = filepath.Join(outside, "x.json")
			testkit.Write(t, target, storedV1)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.Symlink(target, path) != nil {
			t.Skip("cannot make a link")
		}
		before := testkit.Snapshot(t, outside)
		if _, err := s.Apply(t.Context(), "x", create("a")); err == nil || testkit.Snapshot(t, outside) != before {
			t.Errorf("%s: got %v, and outside:\n%s", link, err, testkit.Snapshot(t, outside))
		}
	}
}

func TestEachFileOperationMayFail(t *testing.T) {
	for n, failed := 1, true; failed; n++ {
		s := newStore(t)
		testkit.Write(t, s.Path("x"), storedV1)
		var ops []string
		_, err := s.Apply(disk.WithFaults(t.Context(), func(op, _ string) error {
			if ops = append(ops, op); len(ops) == n {
				return syscall.ENOSPC
			}
			return nil
		}), "x", create("b"))
		if saved := testkit.Read(t, s.Path("x")) != storedV1; saved != (err == nil) {
			t.Errorf("operation %d: saved %v, but got %v", n, saved, err)
		}
		if result, err := s.Apply(t.Context(), "x", create("c")); err != nil || result.Tasks[0].ID != 1 {
			t.Errorf("after operation %d: %v", n, err)
		}
		if failed = len(ops) >= n; !failed && !strings.Contains(fmt.Sprint(ops), "write sync close rename") {
			t.Errorf("the list was not synced before the rename: %v", ops)
		}
	}
}

// FuzzFile checks that a file that is accepted can be changed, and loses no task.
func FuzzFile(f *testing.F) {
	f.Add(storedV1)
	f.Add(`{"version":1,"nextId":9,"tasks":[{"id":1,"status":"deleted","blockedBy":[1,7],"metadata":{"a":{}}}],"requests":["a"]}`)
	f.Fuzz(func(t *testing.T, content string) {
		read, err := decodeFile([]byte(content), "x")
		if err != nil {
			return
		}
		result, _ := read.Apply(Call{Action: Update, ID: new(1), AddBlockedBy: []int{2}})
		data, err := file{Snapshot: result.Snapshot}.encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := decodeFile(data, "x"); err != nil || len(again.Items()) != len(read.Tasks) {
			t.Fatalf("%s: %v", data, err)
		}
	})
}
