package install

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/problem"
)

// A File is a hook that is one whole file of todosync's own.
type File struct {
	Kind string
	// Path is from the root. The hook fits a project that has its first directory.
	Path string
	// Mark is in every version of the file. One without it is someone else's.
	Mark string
	// Code is what Install writes, with a seal after it.
	Code  TypeScript
	Notes []string
	// Check, if set, says why the agent, started in site.Cwd, would not load the file.
	Check func(context.Context, Site) []Finding
	// TodoToolNote is as in [Client].
	TodoToolNote func(context.Context, Site) string
	// Unsealed lists the digests of the versions that were released without a seal.
	Unsealed []string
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
	change := Change{
		Edits: []Edit{rewrite(path, old, seal(f.Code.render(site.Program, opts)))},
		Notes: slices.Concat(f.Notes, todoToolNotes(ctx, site, f.TodoToolNote)),
	}
	change.Findings = f.Examine(ctx, site.After(change)).Findings
	return change, nil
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
	if state.Installed {
		state.Findings = f.examineCode(site, path, data)
	}
	if state.Installed && f.Check != nil {
		state.Findings = append(state.Findings, f.Check(ctx, site)...)
	}
	return state
}

func (f File) examineCode(site Site, path string, data []byte) []Finding {
	code, sealed := unseal(data)
	call, hasCall := callIn(code)
	opts := Options{Common: call.Flags}
	current := f.Code.render(call.Program, opts)

	version := digest(code)
	isCurrent := version == digest(string(current))
	isUnedited := isCurrent || version == sealed || slices.Contains(f.Unsealed, version)
	words := f.Kind + opts.words()
	switch {
	case !hasCall || !isUnedited:
		return []Finding{site.broken(words, path, "it has been edited")}
	case !CanRun(call.Program, "todosync"):
		return []Finding{site.broken(words, path, "it runs "+call.Program+", which cannot be found")}
	case !isCurrent:
		return []Finding{site.outdated(words, path, "the hook works, but is from another version of todosync", rewrite(path, data, seal(current)))}
	}
	return nil
}
