package install

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

// Apply makes the edits. Each file is replaced at once, and running the same
// command again finishes a change that failed half way.
func (s Site) Apply(ctx context.Context, change Change) error {
	for _, edit := range change.Edits {
		if edit.Action != Updated {
			continue
		}
		if err := disk.CheckWritable(edit.Path); err != nil {
			return problem.File("write", s.Show(edit.Path), err)
		}
	}
	for _, edit := range change.Edits {
		if err := s.apply(disk.From(ctx), edit); err != nil {
			return problem.File("write", s.Show(edit.Path), err)
		}
	}
	return nil
}

func (s Site) apply(files disk.Files, edit Edit) error {
	switch edit.Action {
	case Unchanged:
		return nil
	case Removed:
		err := files.Remove(edit.Path)
		for dir := filepath.Dir(edit.Path); edit.Prune && dir != s.Root && s.Contains(dir); dir = filepath.Dir(dir) {
			if syscall.Rmdir(dir) != nil {
				break
			}
		}
		return err
	case Moved:
		return move(files, edit.Path, edit.To)
	}
	if err := files.MkdirAll(filepath.Dir(edit.Path)); err != nil {
		return err
	}
	like, _ := os.Stat(edit.Path)
	temp := filepath.Join(filepath.Dir(edit.Path), ".todosync-"+strconv.Itoa(os.Getpid())+".tmp")
	err := files.Replace(disk.Replacement{Path: edit.Path, Data: edit.Data, Temp: temp, Like: like, Durable: true})
	if err != nil || !edit.Executable {
		return err
	}
	info, err := os.Stat(edit.Path)
	if err != nil {
		return err
	}
	executeBits := (info.Mode() & 0o444) >> 2 // whoever may read it may run it
	return os.Chmod(edit.Path, info.Mode()|executeBits)
}

// move renames a file. If it is a relative link that moves one directory down or up, its
// target is corrected, so that it leads to the same file.
func move(files disk.Files, from, to string) error {
	if err := files.MkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	const up = ".." + string(filepath.Separator)
	deeper := filepath.Dir(filepath.Dir(to)) == filepath.Dir(from)
	shallower := filepath.Dir(filepath.Dir(from)) == filepath.Dir(to)
	if shallower {
		defer func() { _ = syscall.Rmdir(filepath.Dir(from)) }()
	}
	target, err := os.Readlink(from)
	switch {
	case err != nil, filepath.IsAbs(target), !deeper && !shallower:
		return os.Rename(from, to)
	case deeper:
		target = up + target
	default:
		target = strings.TrimPrefix(target, up)
	}
	if err := files.Remove(to); err != nil {
		return err
	}
	if err := os.Symlink(target, to); err != nil {
		return err
	}
	return files.Remove(from)
}
