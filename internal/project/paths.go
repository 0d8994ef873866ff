package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// Abs makes a path that the user typed absolute.
func (p *Project) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Cwd, path)
}

// Resolve follows the links in an absolute path, as far as it exists. A link to
// nowhere gives the place that a write through it would create.
func Resolve(path string) string { return resolve(path, 40) }

// resolve halves links at each dangling link that it follows, so that a loop of links ends soon.
func resolve(path string, links int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = resolve(parent, links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(target, links/2)
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Contains reports whether an absolute path stays inside the root once its links are resolved.
func (p *Project) Contains(path string) bool { return within(p.Root, Resolve(path)) }

// locate resolves the directories of a path, and keeps the file's own name.
func (p *Project) locate(path string) string {
	abs := p.Abs(path)
	if filepath.Dir(abs) == p.Cwd {
		return abs
	}
	return filepath.Join(Resolve(filepath.Dir(abs)), filepath.Base(abs))
}

// PlanID returns the id of the plan at a path that the user typed.
func (p *Project) PlanID(path string) string {
	located := p.locate(path)
	if abs := p.Abs(path); !within(p.Root, located) && within(p.Root, abs) {
		located = abs
	}
	if rel, err := filepath.Rel(p.Root, located); err == nil {
		located = rel
	}
	return filepath.ToSlash(located)
}

// PlanPath returns the file of a plan whose id came from a tag or a transcript.
// It is only ever a Markdown file inside the root, so that a cloned repository
// cannot make a hook write elsewhere.
func (p *Project) PlanPath(id string) (string, error) {
	path := filepath.Join(p.Root, filepath.FromSlash(id))
	resolved := Resolve(path)
	if !filepath.IsLocal(filepath.FromSlash(id)) || !IsMarkdown(path) || !IsMarkdown(resolved) || !p.isOwn(resolved) {
		return "", problem.New("not following %s: it is not a Markdown file inside the project", id).
			Hint("name it by its real path, as in \"--plan %s\", or run \"todosync forget %s\"", text.ShellWord(resolved), text.ShellWord(id))
	}
	return path, nil
}

// IsMarkdown reports whether a path has a Markdown extension.
func IsMarkdown(path string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(filepath.Ext(path)))
}

// isOwn reports whether a resolved path is inside the root, and not in a .git directory.
func (p *Project) isOwn(resolved string) bool {
	return within(p.Root, resolved) && !slices.Contains(strings.Split(strings.ToLower(p.Show(resolved)), "/"), ".git")
}

// CheckWrite refuses a path that looks as if it is in the project, but that a link leads
// elsewhere. It allows a path that is plainly outside, since the user has chosen that.
func (p *Project) CheckWrite(path string) error {
	resolved := Resolve(path)
	if p.isOwn(resolved) || !within(p.Root, path) && !within(p.Root, p.locate(path)) {
		return nil
	}
	return problem.New("not writing to %s: a link leads it out of the project, to %s", p.Show(path), resolved).
		Hint("replace the link, or name the path that it leads to")
}

// Show returns a path as messages give it: from the root, if it is inside.
func (p *Project) Show(path string) string {
	if rel, err := filepath.Rel(p.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
