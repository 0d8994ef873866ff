package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

// A Site is a project, and the program that its hooks are to run.
type Site struct {
	*project.Project
	// Program is "todosync" if the PATH leads to this binary, else Binary.
	Program string
	Binary  string
	// Getenv leads to the user's settings. If it is nil, none are read.
	Getenv func(string) string
	// planned holds edits that are read as if they had been made.
	planned []Edit
}

// At returns the site of a project.
func At(p *project.Project, getenv func(string) string) Site {
	site := Site{Project: p, Getenv: getenv, Program: "todosync", Binary: "todosync"}
	self, err := os.Executable()
	if err != nil {
		return site
	}
	// The name on the PATH outlasts an upgrade that moves the file behind it.
	if found, err := exec.LookPath("todosync"); err == nil && project.Resolve(found) == project.Resolve(self) {
		site.Binary = filepath.ToSlash(found)
		return site
	}
	site.Program, site.Binary = filepath.ToSlash(self), filepath.ToSlash(self)
	return site
}

// After returns the site as it will be once a change is made.
func (s Site) After(change Change) Site {
	s.planned = slices.Concat(change.Edits, s.planned)
	return s
}

// read returns the content of a file that may be changed, or nil if there is none.
func (s Site) read(ctx context.Context, path string) ([]byte, error) {
	if err := s.CheckWrite(path); err != nil {
		return nil, err
	}
	return s.readTrusted(ctx, path)
}

// readTrusted is read without the check of where links lead. It sees the planned edits.
func (s Site) readTrusted(ctx context.Context, path string) ([]byte, error) {
	for _, edit := range s.planned {
		if edit.Path == project.Resolve(path) {
			return edit.Data, nil
		}
	}
	data, err := disk.From(ctx).Read(path, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, problem.File("read", s.Show(path), err)
	}
	return append([]byte{}, data...), nil
}

// ReadText returns a file's text, or "" if it cannot be read.
func (s Site) ReadText(ctx context.Context, path string) string {
	data, _ := s.readTrusted(ctx, path)
	file, _ := text.Decode(data)
	return file.Text
}

// Env returns a variable of the user's environment.
func (s Site) Env(name string) string {
	if s.Getenv == nil {
		return ""
	}
	return s.Getenv(name)
}

// InHome returns a path in the user's home directory, or "" if there is none.
func (s Site) InHome(name string) string {
	return In(disk.Home(s.Env), name)
}

// In joins a name to a directory, or returns "" if dir is empty.
func In(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// MainWorkTree returns the top of the repository's first work tree, which is
// s.WorkTree unless that is a linked one. Outside git it returns "".
func (s Site) MainWorkTree() string {
	if repo := git.At(s.WorkTree); repo != nil && repo.IsLinked() && filepath.Base(repo.Common) == ".git" {
		return project.Resolve(filepath.Dir(repo.Common))
	}
	return s.WorkTree
}

// Upward lists a directory and those above it, the nearest first.
func Upward(dir string) []string {
	dirs := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}

// hasTopOf reports whether the root holds the first directory of a relative path.
// A .pi with todosync's settings and nothing of pi's own is no sign of pi.
func (s Site) hasTopOf(path string) bool {
	for filepath.Dir(path) != "." {
		path = filepath.Dir(path)
	}
	top := filepath.Join(s.Root, path)
	if settings := filepath.Join(s.Root, project.SettingsFile); top == filepath.Dir(settings) && exists(settings) {
		entries, _ := os.ReadDir(top)
		ours := []string{filepath.Base(settings), "todos", "todosync", "plans"}
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !slices.Contains(ours, entry.Name()) })
	}
	return disk.IsDir(top)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
