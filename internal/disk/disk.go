// Package disk holds the file operations that todosync's guarantees rest on.
// None of them blocks on a pipe or a device, and a test can fail any of them.
package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/todosync/todosync/internal/problem"
)

// Files performs file operations. The zero value is the real file system.
type Files struct {
	fault func(op, path string) error
}

type faultKey struct{}

// WithFaults returns a context whose file operations first call fault, and
// fail if it does. It travels in the context so that no public API shows it.
func WithFaults(ctx context.Context, fault func(op, path string) error) context.Context {
	return context.WithValue(ctx, faultKey{}, Files{fault})
}

// From returns the file operations to use under ctx.
func From(ctx context.Context) Files {
	files, _ := ctx.Value(faultKey{}).(Files)
	return files
}

func (f Files) before(op, path string) error {
	if f.fault == nil {
		return nil
	}
	if err := f.fault(op, path); err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// Errors for files that are refused unread.
var (
	ErrDirectory  = errors.New("it is a directory")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrTooLarge   = errors.New("it is over the limit")
	errReadOnly   = errors.New("it is read-only")
)

// Remove unlinks a file. One that is already gone is no error.
func (f Files) Remove(path string) error {
	if err := f.before("remove", path); err != nil {
		return err
	}
	if err := unlink(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// MkdirAll creates a directory and its parents.
func (f Files) MkdirAll(path string) error {
	if err := f.before("mkdir", path); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}

// MkdirIfMissing creates a directory, or if that exists, checks that it can be written to.
func (f Files) MkdirIfMissing(path string) error {
	err := CheckWritable(path)
	if os.IsNotExist(err) {
		return f.MkdirAll(path)
	}
	return err
}

// Mkdir creates one directory, and fails if it exists.
func (f Files) Mkdir(path string) error {
	if err := f.before("mkdir", path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o777)
}

// Rmdir removes an empty directory. One that is already gone is no error.
func (f Files) Rmdir(path string) error {
	if err := f.before("remove", path); err != nil {
		return err
	}
	if err := syscall.Rmdir(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List returns a directory's entries in no particular order.
func (f Files) List(dir string) ([]fs.DirEntry, error) {
	if err := f.before("list", dir); err != nil {
		return nil, err
	}
	file, err := open(dir, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadDir(-1)
}

// CheckWritable fails if the file or directory at path cannot be changed. One
// with no write permission at all is refused even to a user who could.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !writable(path, info) {
		return problem.New("%w", errReadOnly).Hint("make it writable, then run the command again")
	}
	return nil
}

// IsDir reports whether path is a directory, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether path, with links followed, is there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Home returns the user's home directory in an environment, or "".
func Home(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }
