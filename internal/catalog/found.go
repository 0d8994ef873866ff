package catalog

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/todosync/todosync/internal/project"
)

// usualPlaces are where people and planning tools keep plans.
func usualPlaces() []string {
	return []string{
		DefaultPlan, ".pi/plans/**/*.md", "docs/plans/**/*.md",
		"openspec/changes/*/tasks.md", // OpenSpec
		"specs/*/tasks.md",            // Spec Kit
		".kiro/specs/**/tasks.md",
		".cursor/plans/**/*.md",
		"docs/superpowers/plans/**/*.md",
		"conductor/tracks/*/plan.md",
	}
}

// All returns the plans in use, then the other found ones.
func (c *Catalog) All() []Plan {
	inUse, _ := c.InUse()
	all := slices.Clone(inUse)
	for _, id := range c.FoundIn(os.DirFS(c.Project.Root)) {
		if c.IsInUse(id) {
			continue
		}
		if p := c.at(id); p.Err == nil {
			all = append(all, p)
		}
	}
	return all
}

// FoundIn returns the ids of the plans that are found among a project's files, sorted.
func (c *Catalog) FoundIn(files fs.FS) (ids []string) {
	globs := c.Project.Settings.Plans
	if globs == nil {
		globs = usualPlaces()
	}
	for _, glob := range globs {
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		// A bad glob is refused when the settings are read, and an unreadable folder holds no plan.
		matches, _ := doublestar.Glob(withoutArchives{files, strings.Split(glob, "/")}, glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		ids = append(ids, slices.DeleteFunc(matches, func(id string) bool { return !project.IsMarkdown(id) })...)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// withoutArchives hides the folders that hold no live plan, unless a glob spells one out.
type withoutArchives struct {
	fs.FS
	spelledOut []string
}

func (w withoutArchives) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func (w withoutArchives) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isHidden := slices.Contains([]string{"archive", "completed", "done", "node_modules", ".git"}, strings.ToLower(entry.Name()))
		return isHidden && !slices.Contains(w.spelledOut, entry.Name())
	}), err
}

// Beside returns the ids of the Markdown files, among a project's files, that
// share a folder with a plan and could be plans themselves.
func Beside(files fs.FS, id string) (ids []string) {
	entries, _ := fs.ReadDir(files, path.Dir(id))
	for _, entry := range entries {
		if other := path.Join(path.Dir(id), entry.Name()); entry.Type().IsRegular() && CouldBePlan(other) {
			ids = append(ids, other)
		}
	}
	return ids
}

// CouldBePlan is false for the documents whose checklists are nobody's plan.
func CouldBePlan(id string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(id)), ".")
	documents := []string{"readme", "contributing", "changelog", "agents", "claude", "gemini", "skill", "pull_request_template"}
	return project.IsMarkdown(id) && !slices.Contains(documents, stem)
}
