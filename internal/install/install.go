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
	"slices"
	"strings"
	"syscall"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

const maxFileSize = 16 << 20

// An Installer sets up one kind of hook.
type Installer interface {
	Install(ctx context.Context, site Site, opts Options) (Change, error)
	Uninstall(ctx context.Context, site Site) (Change, error)
	Examine(ctx context.Context, site Site) State
}

// Options are the choices that an installed hook passes on to its calls.
type Options struct {
	Nudge, NoTick, Amend bool
	// Common holds flags that every command takes, such as --plan=FILE.
	Common []string
}

// Flags returns the options as they are written on a command line.
func (o Options) Flags() (flags []string) {
	if o.Nudge {
		flags = append(flags, "--nudge")
	}
	if o.NoTick {
		flags = append(flags, "--no-tick")
	}
	if o.Amend {
		flags = append(flags, amendFlag)
	}
	return append(flags, o.Common...)
}

// words returns the flags for a shell, each with a space before it.
func (o Options) words() (words string) {
	for _, flag := range o.Flags() {
		if name, value, ok := strings.Cut(flag, "="); ok {
			flag = name + "=" + text.ShellWord(value)
		}
		words += " " + flag
	}
	return words
}

// A State is what an installer finds in a project.
type State struct {
	// Fits reports that the project shows signs of the program that calls the hook.
	Fits      bool
	Installed bool
	// IsShared reports that other projects would run the hook too.
	IsShared bool
	// Amends reports that git's hook is installed with --amend.
	Amends bool
	// Findings say why an installed hook cannot run, or that it can be updated.
	Findings []Finding
}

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

// A Change is the edits that install or uninstall a hook, in order.
type Change struct {
	Edits []Edit
	// Notes say what the user should know or do next.
	Notes []string
	// Findings say why the hook will still not run once the edits are made.
	Findings []Finding
}

// After returns the site as it will be once a change is made.
func (s Site) After(change Change) Site {
	s.planned = slices.Concat(change.Edits, s.planned)
	return s
}

// Then joins a change that was planned on the site after this one. A file is edited once.
func (c Change) Then(next Change) Change {
	joined := Change{slices.Clone(c.Edits), slices.Concat(c.Notes, next.Notes), slices.Concat(c.Findings, next.Findings)}
	for _, edit := range next.Edits {
		switch at := slices.IndexFunc(c.Edits, func(earlier Edit) bool { return earlier.Path == edit.Path }); {
		case at < 0:
			joined.Edits = append(joined.Edits, edit)
		case joined.Edits[at].Action == Created:
			joined.Edits[at].Data = edit.Data
		case edit.Action != Unchanged:
			joined.Edits[at] = edit
		}
	}
	return joined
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
	return s.readTrusted(ctx, path)
}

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

// CanRun reports whether one of the programs, each a path or a name on the PATH, exists.
func CanRun(programs ...string) bool {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return true
		}
	}
	return false
}
