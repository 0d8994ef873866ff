package install

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

// A File is a hook that is one whole file of todosync's own.
type File struct {
	Kind string
	// Path is from the root. The hook fits a project that has its first directory.
	Path string
	// Mark is in every version of the file. One without it is someone else's.
	Mark   string
	Render func(Site, Options) []byte
	// Fault, if set, says why the installed content cannot run, or returns "".
	Fault func(site Site, installed []byte) string
	Notes []string
}

func (f File) load(ctx context.Context, site Site) (path string, data []byte, err error) {
	path = filepath.Join(site.Root, f.Path)
	data, err = site.read(ctx, path)
	return path, data, err
}

// Install writes the file, or brings it up to date.
func (f File) Install(ctx context.Context, site Site, opts Options) (Change, error) {
	path, old, err := f.load(ctx, site)
	if err != nil {
		return Change{}, err
	}
	if len(old) > 0 && !bytes.Contains(old, []byte(f.Mark)) {
		return Change{}, problem.New("%s is there already, and todosync did not write it", f.Path).Hint("rename it, then run the command again")
	}
	return Change{Edits: []Edit{rewrite(path, old, f.Render(site, opts))}, Notes: f.Notes}, nil
}

// Uninstall removes the file, if todosync wrote it.
func (f File) Uninstall(ctx context.Context, site Site) (Change, error) {
	path, old, err := f.load(ctx, site)
	if err != nil || !bytes.Contains(old, []byte(f.Mark)) {
		return Change{}, err
	}
	return Change{Edits: []Edit{rewrite(path, old, nil)}}, nil
}

// Examine looks at the installed file.
func (f File) Examine(ctx context.Context, site Site) State {
	path, data, _ := f.load(ctx, site)
	state := State{Fits: site.hasTopOf(f.Path), Installed: bytes.Contains(data, []byte(f.Mark))}
	if state.Installed && f.Fault != nil {
		if fault := f.Fault(site, data); fault != "" {
			state.Findings = append(state.Findings, site.broken(f.Kind, path, fault))
		}
	}
	return state
}

// hasTopOf reports whether the root holds the first directory of a relative path.
func (s Site) hasTopOf(path string) bool {
	for filepath.Dir(path) != "." {
		path = filepath.Dir(path)
	}
	return disk.IsDir(filepath.Join(s.Root, path))
}
