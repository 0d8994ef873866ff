// Package install puts hooks into other programs' files, and takes them out.
//
// An [Installer] only plans: it returns edits, which are shown or applied.
// Installing twice changes nothing, what was there is kept, and uninstalling
// gives back the same bytes. No link leads a write out of the project.
package install

import (
	"context"
	"os/exec"
	"strings"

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

// CanRun reports whether one of the programs, each a path or a name on the PATH, exists.
func CanRun(programs ...string) bool {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return true
		}
	}
	return false
}
