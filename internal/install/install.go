// Package install puts hooks into other programs' files, and takes them out.
//
// An [Installer] only plans: it returns edits, which are shown or applied.
// Installing twice changes nothing, what was there is kept, and uninstalling
// gives back the same bytes. No link leads a write out of the project.
package install

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

const maxFileSize = 16 << 20

// An Installer sets up one kind of hook.
type Installer interface {
	Install(ctx context.Context, site Site, opts Options) (Change, error)
	Uninstall(ctx context.Context, site Site) (Change, error)
	Examine(ctx context.Context, site Site) State
}

// Options are the choices that an installed hook passes on to its calls.
type Options struct{ Nudge, NoTick bool }

// Flags returns the options as they are written on a command line.
func (o Options) Flags() (flags []string) {
	if o.Nudge {
		flags = append(flags, "--nudge")
	}
	if o.NoTick {
		flags = append(flags, "--no-tick")
	}
	return flags
}

// A State is what an installer finds in a project.
type State struct {
	// Fits reports that the project shows signs of the program that calls the hook.
	Fits      bool
	Installed bool
	// Findings say why an installed hook cannot run.
	Findings []provider.Finding
}

// A Site is a project, and the program that its hooks are to run.
type Site struct {
	*project.Project
	// Program is "todosync" if the PATH leads to this binary, else Binary.
	Program string
	Binary  string
}

// At returns the site of a project.
func At(p *project.Project) Site {
	site := Site{Project: p, Program: "todosync", Binary: "todosync"}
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

// A Change is the edits that install or uninstall a hook, in order.
type Change struct {
	Edits []Edit
	// Notes say what the user should know or do next.
	Notes []string
}

// The actions of an edit.
const (
	Created   = "created"
	Updated   = "updated"
	Removed   = "removed"
	Moved     = "moved"
	Unchanged = "unchanged"
)

// An Edit is what happens to one file.
type Edit struct {
	Action     string
	Path       string
	Data       []byte
	Executable bool
	// To is where a moved file goes.
	To string
	// Prune also removes the directories that a removal leaves empty, below the root.
	Prune bool
}

// read returns the content of a file that may be changed, or nil if there is none.
func (s Site) read(ctx context.Context, path string) ([]byte, error) {
	if err := s.CheckWrite(path); err != nil {
		return nil, err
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

// rewrite returns the edit that turns old into data; nil stands for no file.
// It goes through a link, which [Site.read] has checked.
func rewrite(path string, old, data []byte) Edit {
	edit := Edit{Action: Updated, Path: project.Resolve(path), Data: data}
	switch {
	case (old == nil) == (data == nil) && bytes.Equal(old, data):
		edit.Action = Unchanged
	case old == nil:
		edit.Action = Created
	case data == nil:
		edit.Action, edit.Prune = Removed, true
	}
	return edit
}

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
		if err := files.MkdirAll(filepath.Dir(edit.To)); err != nil {
			return err
		}
		return os.Rename(edit.Path, edit.To)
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
	return os.Chmod(edit.Path, info.Mode()|info.Mode()&0o444>>2)
}

// broken is the finding for a hook that cannot run.
func (s Site) broken(kind, path, message string) provider.Finding {
	return provider.Finding{Code: "broken-hook", Warning: provider.Warning{
		File: s.Show(path), Message: message, Hint: `run "todosync hook install ` + kind + `" again`,
	}}
}

// CanRun reports whether one of the programs, each a path or a name on the PATH, exists.
func CanRun(programs ...string) bool {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return true
		}
	}
	return false
}
