// Package memory keeps the small files in a todo directory's .todosync folder.
// Deleting the folder loses no todo, note or progress, so a file that is
// missing or damaged counts as absent. Only the guard's holder may write.
package memory

import (
	"context"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

const maxSize = 64 << 20

// A Folder is the .todosync folder of one directory.
type Folder struct {
	files disk.Files
	path  string
}

// In returns the folder inside dir, which need not exist.
func In(ctx context.Context, dir string) Folder {
	return Folder{disk.From(ctx), filepath.Join(dir, ".todosync")}
}

// Digest turns text of any length and script into 16 hex digits, for a file's name, a key or a tag.
func Digest(parts ...string) string {
	hash := fnv.New64a()
	for _, part := range parts {
		_, _ = hash.Write([]byte(part + "\x00"))
	}
	return strconv.FormatUint(hash.Sum64()|1<<63, 16)
}

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string { return f.path + string(os.PathSeparator) + name }

// Temp is the one temp file that the guard's holder uses.
func (f Folder) Temp() string { return f.Path("write.tmp") }

// Exists reports whether the folder is there, and is no link.
func (f Folder) Exists() bool {
	info, err := os.Lstat(f.path)
	return err == nil && info.IsDir()
}

// Create makes the folder. A link in its place, which a cloned repository
// could point anywhere, is refused.
func (f Folder) Create() error {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.files.MkdirAll(f.path)
	case err == nil && !info.IsDir():
		return problem.New("its .todosync is a link or a file, not a directory").Hint("delete %s", f.path)
	}
	return err
}

// Tidy removes a killed run's temp file, and hides the folder from git.
func (f Folder) Tidy() error {
	if _, err := os.Lstat(f.Temp()); err == nil {
		if err := f.files.Remove(f.Temp()); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(f.Path(".gitignore")); err == nil {
		return nil
	}
	return f.Write(".gitignore", []byte("*\n"))
}

// Read returns a file's content, or nil if there is no such file.
func (f Folder) Read(name string) ([]byte, error) {
	data, _, err := f.files.ReadNoFollow(f.Path(name), maxSize)
	if err != nil && (errors.Is(err, fs.ErrNotExist) || disk.IsRefusal(err) || !f.Exists()) {
		return nil, nil
	}
	if err != nil {
		return nil, problem.File("read", f.Path(name), err)
	}
	return data, nil
}

// Write replaces a file.
func (f Folder) Write(name string, data []byte) error {
	if err := f.files.Replace(disk.Replacement{Path: f.Path(name), Data: data, Temp: f.Temp()}); err != nil {
		return problem.File("write", f.Path(name), err)
	}
	return nil
}

// Remove deletes a file.
func (f Folder) Remove(name string) error {
	if err := f.files.Remove(f.Path(name)); err != nil {
		return problem.File("remove", f.Path(name), err)
	}
	return nil
}

// Names lists the folder.
func (f Folder) Names() ([]string, error) {
	if !f.Exists() {
		return nil, nil
	}
	var names []string
	dir, err := f.files.OpenDir(f.path)
	if err == nil {
		defer func() { _ = dir.Close() }()
		err = dir.List(func(name string, _ bool) { names = append(names, name) })
	}
	if err != nil {
		return nil, problem.File("list", f.path, err)
	}
	return names, nil
}
