package disk_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/testkit"
)

func TestReplaceSyncsBeforeItRenames(t *testing.T) {
	steps := []string{"create", "write", "sync", "close", "rename"}
	for _, failing := range append(slices.Clone(steps), "nothing") {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		testkit.Write(t, path, "old")
		var done []string
		files := disk.From(disk.WithFaults(t.Context(), func(op, _ string) error {
			if done = append(done, op); op == failing {
				return errors.New("failed")
			}
			return nil
		}))
		err := files.Replace(disk.Replacement{Path: path, Data: []byte("new"), Temp: path + ".tmp", Durable: true})
		want := "old"
		if failing == "nothing" {
			if want = "new"; !slices.Equal(done, steps) {
				t.Errorf("the operations are %q", done)
			}
		}
		if left, _ := os.ReadDir(dir); testkit.Read(t, path) != want || len(left) != 1 || (err == nil) != (want == "new") {
			t.Errorf("if %s fails: %q, %v, %v", failing, testkit.Read(t, path), left, err)
		}
	}
}

func TestReplaceKeepsTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	old, _ := os.Stat(path)
	err := disk.Files{}.Replace(disk.Replacement{Path: path, Temp: path + ".tmp", Like: old})
	if now, _ := os.Stat(path); err != nil || now.Mode() != old.Mode() {
		t.Errorf("got %v, %v", now.Mode(), err)
	}
}

func TestReadsAreWholeOrRefused(t *testing.T) {
	const limit = 10_000
	top := t.TempDir()
	dir, err := disk.Files{}.OpenDir(top)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = dir.Close() }()
	for _, size := range []int{0, 99, 100, 101, 4096, limit, limit + 1} {
		content := strings.Repeat("x", size)
		testkit.Write(t, filepath.Join(top, "file"), content)
		for name, read := range map[string]func() ([]byte, error){
			"Read":     func() ([]byte, error) { return disk.Files{}.Read(filepath.Join(top, "file"), limit) },
			"Dir.Read": func() ([]byte, error) { return dir.Read("file", make([]byte, 100), limit) },
			"ReadAll":  func() ([]byte, error) { return disk.ReadAll(strings.NewReader(content), limit) },
		} {
			data, err := read()
			if size > limit && !errors.Is(err, disk.ErrTooLarge) || size <= limit && (err != nil || string(data) != content) {
				t.Errorf("%s of %d bytes: %d bytes, %v", name, size, len(data), err)
			}
		}
	}
}
