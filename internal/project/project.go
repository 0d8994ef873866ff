// Package project finds a project's root, its settings, its todo directory and
// the providers that are on. It writes nothing.
package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// DefaultDir is the todo directory, from the root.
const DefaultDir = ".pi/todos"

// Options are the caller's flags and environment. An empty field means the default.
type Options struct {
	Cwd       string
	Dir       string
	Provider  string
	Numbering string
	// Plans are the plans that the caller names, which the root must contain.
	Plans  []string
	Getenv func(string) string
}

// A Project is where todosync works. Its paths are absolute, with links resolved.
type Project struct {
	Cwd      string
	Root     string
	WorkTree string // the top of the git work tree; empty outside git
	Dir      string // the todo directory, which need not exist
	// DirIsNamed reports that the user chose Dir, which may then lie anywhere.
	DirIsNamed bool
	Settings   Settings
	Providers  Providers
	// Numbering is "plannotator", "todosync", or empty if nothing sets it.
	Numbering string
}

// Find locates the project around opts.Cwd. If only its settings or its providers are
// at fault, it returns the error together with a project that has no provider.
func Find(ctx context.Context, opts Options) (*Project, error) {
	cwd, err := workingDirectory(opts.Cwd)
	if err != nil {
		return nil, err
	}
	p := &Project{Cwd: cwd, WorkTree: WorkTreeOf(cwd)}
	named := cmp.Or(opts.Dir, text.Trim(opts.Getenv("PI_TODO_PATH")))
	p.DirIsNamed = named != ""
	sought := DefaultDir
	if opts.Dir == "" && filepath.IsLocal(named) {
		sought = named // pi joins it to the directory that it was started in
	}
	holder := p.findRoot(sought, opts)
	p.Root = cmp.Or(holder, p.WorkTree, cwd)

	switch {
	case named == "":
		p.Dir = Resolve(filepath.Join(p.Root, DefaultDir))
	case sought == named && holder != "":
		p.Dir = Resolve(filepath.Join(holder, named))
	default:
		p.Dir = Resolve(p.Abs(named))
	}
	if p.Settings, err = readSettings(ctx, p.Root); err != nil {
		return p, err
	}
	if p.Numbering, err = chooseNumbering(opts, p.Settings); err != nil {
		return p, err
	}
	p.Providers, err = p.chooseProviders(ctx, opts)
	return p, err
}

func workingDirectory(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return "", problem.File("enter", cmp.Or(dir, "the current directory"), err)
	}
	if !disk.IsDir(abs) {
		return "", problem.New("cannot enter %s: it is not a directory", dir).Hint("give -C a directory")
	}
	return abs, nil
}

// IsWorkTree reports whether dir is the top of a git work tree.
func IsWorkTree(dir string) bool {
	path := filepath.Join(dir, ".git")
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || info.Mode()&0o200 != 0 {
		return err == nil
	}
	// Codex's sandbox mounts an empty, read-only .git in the directory where it was started.
	entries, err := os.ReadDir(path)
	return err != nil || len(entries) > 0
}

// WorkTreeOf returns the top of the git work tree around an absolute path, or "".
func WorkTreeOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if IsWorkTree(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// findRoot returns the nearest directory upward that holds the todo directory and
// the named plans, or "". pi makes a .pi/todos wherever it is started, so findRoot passes
// over a directory that lacks a named plan and, outside git, a home directory above Cwd.
func (p *Project) findRoot(todoDir string, opts Options) string {
	var plans []string
	for _, plan := range opts.Plans {
		if plan = p.locate(plan); p.WorkTree != "" && within(p.WorkTree, plan) {
			plans = append(plans, plan)
		}
	}
	for dir := p.Cwd; ; dir = filepath.Dir(dir) {
		holds := disk.IsDir(filepath.Join(dir, todoDir))
		for _, plan := range plans {
			holds = holds && within(dir, plan)
		}
		if holds && (p.WorkTree != "" || dir == p.Cwd || !isHome(dir, opts.Getenv)) {
			return dir
		}
		if dir == p.WorkTree || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func isHome(dir string, getenv func(string) string) bool {
	home := disk.Home(getenv)
	return home != "" && Resolve(home) == dir
}
