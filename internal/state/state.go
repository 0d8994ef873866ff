// Package state keeps what todosync remembers between calls, as small files in
// one folder that git ignores.
//
// Deleting the folder loses no plan text, note or tick, so a record that is
// missing, damaged or of another version is simply absent. A record that cannot
// be read is not absent: after such a failure the [Store] refuses every write,
// so that no decision made without the record takes effect.
package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

const (
	maxSize    = 64 << 20
	tempPrefix = ".tmp-"
)

// A Store is one folder of records. A record's name is a path with forward
// slashes. Replacing a record is atomic; hold the lock to read and then replace one.
type Store struct {
	// DryRun makes every write do nothing.
	DryRun bool

	files disk.Files
	dir   string
	// home is where the folder belongs. It differs from dir until the first
	// write has moved the folder there.
	home string
	// base is the directory that holds home and must be private, if any.
	base     string
	version1 []version1Folder
	created  bool
	wrote    bool
	err      error
	damaged  []string
}

// Damaged returns the files that [Kind.Load] took for missing because they are not JSON.
// Records that have a key are not listed.
func (s *Store) Damaged() []string { return s.damaged }

// Err returns the first failure to read a record.
func (s *Store) Err() error { return s.err }

// Exists reports whether the folder has been created in its place.
func (s *Store) Exists() bool { return isRealDir(s.home) }

// Wrote reports whether this Store has changed a record.
func (s *Store) Wrote() bool { return s.wrote }

// Path returns the file of a record.
func (s *Store) Path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// Read returns a record's bytes, or nil.
func (s *Store) Read(name string) []byte {
	data, _, err := s.files.ReadNoFollow(s.Path(name), maxSize)
	s.noteFailure("read", name, err)
	return data
}

// List returns the names in a subfolder, sorted.
func (s *Store) List(folder string) (names []string) {
	if !s.isRealFolder(folder) {
		return nil
	}
	entries, err := s.files.List(s.Path(folder))
	s.noteFailure("list", folder, err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return names
}

func (s *Store) noteFailure(verb, name string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !disk.IsRefusal(err) {
		s.err = cmp.Or(s.err, problem.File(verb, s.Path(name), err))
	}
}

// Write replaces a record.
func (s *Store) Write(name string, data []byte) error {
	return s.change(name, func(file string) error {
		temp := s.Path(fmt.Sprintf("%s%x", tempPrefix, rand.Uint64()))
		return s.files.Replace(disk.Replacement{Path: file, Data: data, Temp: temp})
	})
}

// Append adds to the end of a record. A crash can leave a part of data there.
func (s *Store) Append(name string, data []byte) error {
	return s.change(name, func(file string) error { return s.files.Append(file, data) })
}

// Create makes an empty record. It fails with fs.ErrExist for all callers but the first.
func (s *Store) Create(name string) error {
	return s.change(name, func(file string) error {
		created, err := s.files.Create(file)
		if err != nil {
			return err
		}
		return created.Close()
	})
}

// Remove deletes a record, or an empty subfolder.
func (s *Store) Remove(name string) error {
	switch {
	case s.DryRun, !s.isRealFolder(path.Dir(name)):
		return nil
	case isRealDir(s.Path(name)):
		return os.Remove(s.Path(name))
	}
	return s.change(name, s.files.Remove)
}

func (s *Store) change(name string, write func(file string) error) error {
	if s.DryRun || s.err != nil {
		return s.err
	}
	err := s.prepare(path.Dir(name))
	if err == nil {
		err = write(s.Path(name))
	}
	if err != nil {
		return problem.File("write", s.Path(name), err)
	}
	s.wrote = true
	return nil
}

// Lock keeps out every other caller of Lock with that name, until release is called.
func (s *Store) Lock(ctx context.Context, name string, wait time.Duration) (release func(), err error) {
	if err := s.prepare(path.Dir(name)); err != nil {
		return nil, problem.File("write to", s.home, err)
	}
	held, err := s.files.Flock(ctx, s.Path(name), os.O_RDWR|os.O_CREATE|disk.NoFollow, wait)
	switch {
	case errors.Is(err, disk.ErrBusy):
		return nil, problem.New("gave up on %s after %v: %w", s.dir, wait, err).Hint("run the command again")
	case err != nil:
		return nil, problem.File("lock", s.Path(name), err)
	}
	return func() { _ = held.Unlock() }, nil
}

// Has reports whether a record exists.
func (s *Store) Has(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// Collect removes the records of a subfolder that were last written before a
// time, and the temp files that killed runs left there.
func (s *Store) Collect(folder string, before time.Time) {
	entries, _ := os.ReadDir(s.Path(folder))
	for _, entry := range entries {
		isGarbage := folder != "." || strings.HasPrefix(entry.Name(), tempPrefix)
		if info, err := entry.Info(); err == nil && isGarbage && info.ModTime().Before(before) {
			_ = s.Remove(path.Join(folder, entry.Name())) // the next collection tries again
		}
	}
}
