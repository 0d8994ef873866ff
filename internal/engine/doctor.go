package engine

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// maxSurveyed bounds the doctor's walk of a huge project.
const maxSurveyed = 200_000

// Doctor looks for damage. With fix it repairs what provably loses nothing.
func (e *Engine) Doctor(ctx context.Context, fix bool) (report *Report, findings []provider.Finding, err error) {
	work := func(r *run) (err error) {
		if !r.rehearsal {
			findings, err = r.examine()
		}
		return err
	}
	if fix {
		report, err = e.write(ctx, work)
	} else {
		report, err = e.read(ctx, work)
	}
	return report, findings, err
}

func (r *run) examine() (findings []provider.Finding, err error) {
	tree := r.survey()
	for _, dir := range tree.todoDirs {
		findings = append(findings, finding("second-directory", r.Show(dir),
			"a second todo directory: pi shows this one, not "+r.Show(r.Dir)+", when it is started beside it",
			"keep the one where you start pi: move any todos that you need into it, and delete the other"))
	}
	findings = append(findings, r.examineLists()...)
	if r.store == nil {
		return findings, nil
	}
	damage, err := r.store.Examine(r.ctx, !r.dry)
	for _, f := range damage {
		f.File = r.Show(f.File)
		findings = append(findings, f)
	}
	if err != nil {
		return findings, err
	}
	repaired := slices.ContainsFunc(damage, func(f provider.Finding) bool { return f.Fixed })

	mirrored, err := r.sources(provider.Plan)
	if err != nil || !anyUnforgotten(mirrored) {
		return findings, err
	}
	found, lost, err := r.knownPlans()
	for _, plan := range lost {
		findings = append(findings, r.examineLost(plan, tree.markdown))
	}
	for _, file := range found {
		s, previewErr := r.preview(file)
		if previewErr != nil {
			findings = append(findings, finding("unreadable-plan", file.id, previewErr.Error(), problem.HintOf(previewErr)))
			continue
		}
		duplicates := duplicatesIn(s.Changes)
		if !r.dry && (repaired || len(duplicates) > 0) {
			if err := r.sync(s, provider.Request{}); err != nil {
				return findings, err
			}
		}
		for _, c := range duplicates {
			f := finding("duplicate", r.Show(filepath.Join(r.Dir, c.Todo+".md")), fmt.Sprintf("a duplicate todo for step %d of %s", c.Number, file.id),
				`run "todosync doctor --fix" or "todosync mirror", which copy its notes to the other and drop it`)
			f.Fixed = !r.dry && slices.Contains(duplicatesIn(s.Changes), c)
			findings = append(findings, f)
		}
	}
	return findings, err
}

// examineLists finds the lists that every call would refuse.
func (r *run) examineLists() (findings []provider.Finding) {
	const code = "unreadable-list"
	names, err := r.Lists().Names(r.ctx)
	if err != nil {
		return []provider.Finding{finding(code, "", err.Error(), problem.HintOf(err))}
	}
	for _, name := range names {
		if _, _, err := r.Lists().Load(r.ctx, name); err != nil {
			file := r.Show(r.Lists().Path(name))
			findings = append(findings, finding(code, file, strings.Replace(err.Error(), file, "the list", 1), problem.HintOf(err)))
		}
	}
	return findings
}

func finding(code, file, message, hint string) provider.Finding {
	return provider.Finding{Code: code, Warning: provider.Warning{File: file, Message: message, Hint: hint}}
}

func duplicatesIn(changes []provider.Change) []provider.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c provider.Change) bool { return c.Reason != provider.ReasonDuplicate })
}

type surveyed struct{ todoDirs, markdown []string }

// survey lists the work tree's other todo directories and its Markdown files.
func (r *run) survey() (tree surveyed) {
	top, visited := r.Root, 0
	if r.WorkTree != "" {
		top = r.WorkTree
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if visited++; visited > maxSurveyed || r.ctx.Err() != nil {
			return fs.SkipAll
		}
		switch {
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir():
			if strings.EqualFold(filepath.Ext(path), ".md") && r.Show(path) != path {
				tree.markdown = append(tree.markdown, path)
			}
		case path == r.Dir, entry.Name() == ".git", entry.Name() == "node_modules":
			return fs.SkipDir
		case strings.HasSuffix(filepath.ToSlash(path), "/"+project.DefaultDir):
			tree.todoDirs = append(tree.todoDirs, path)
			return fs.SkipDir
		case path != top && project.IsWorkTree(path):
			return fs.SkipDir
		}
		return nil
	})
	return tree
}
