package app

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// maxSurveyed bounds the doctor's walk of a huge project.
const maxSurveyed = 200_000

// Doctor looks for damage. With fix it repairs what provably loses nothing.
func (a *App) Doctor(ctx context.Context, fix bool) (snapshot *view.Snapshot, findings []provider.Finding, err error) {
	work := func(r *run) (err error) {
		if r.mode != rehearsing {
			findings, err = r.examine()
		}
		return err
	}
	if fix {
		snapshot, err = a.write(ctx, work)
	} else {
		snapshot, err = a.do(ctx, previewing, work)
	}
	return snapshot, findings, err
}

func (r *run) examine() (findings []provider.Finding, err error) {
	for _, dir := range r.otherTodoDirs() {
		findings = append(findings, finding("second-directory", r.Show(dir),
			"a second todo directory: pi shows this one, not "+r.Show(r.Dir)+", when it is started beside it",
			"keep the one where you start pi: move any todos that you need into it, and delete the other"))
	}
	findings = append(findings, r.examineLists()...)
	_, _, _ = r.catalog.Chosen(), r.ownClaims(), r.waiting() // loading a record shows its damage
	damaged := r.damagedState(r)
	for _, other := range r.otherWorkTrees() {
		other.ownClaims()
		damaged = append(damaged, r.damagedState(other)...)
	}
	for _, w := range damaged {
		findings = append(findings, provider.Finding{Code: "unreadable-state", Warning: w})
	}
	findings = append(findings, r.examineSecondaries()...)
	if !r.mirrors() {
		return findings, nil
	}
	var damage []provider.Finding
	if r.store != nil {
		damage, err = r.store.Examine(r.ctx, r.mode == writing)
	}
	for _, f := range damage {
		f.File = r.Show(f.File)
		findings = append(findings, f)
	}
	if err != nil {
		return findings, err
	}
	repaired := slices.ContainsFunc(damage, func(f provider.Finding) bool { return f.Fixed })

	previews := r.store
	if r.mode == writing && previews != nil {
		if previews, err = r.Providers.Pi.Open(r.ctx, provider.Options{DryRun: true, LockWait: r.config.LockWait}); err != nil {
			return findings, err
		}
	}
	plans, err := r.catalog.InUse()
	for _, p := range plans {
		if f, found := r.examinePlace(p); found {
			findings = append(findings, f)
		}
		if p.Err != nil {
			continue
		}
		s, previewErr := r.preview(previews, p)
		if previewErr != nil {
			findings = append(findings, finding("unreadable-plan", p.ID, previewErr.Error(), problem.HintOf(previewErr)))
			continue
		}
		duplicates := duplicatesIn(s.Changes)
		if r.mode == writing && (repaired || len(duplicates) > 0 || r.catalog.MovedFrom(p.ID) != "") {
			if err := r.syncPlan(s, provider.Request{}); err != nil {
				return findings, err
			}
		}
		for _, c := range duplicates {
			f := finding("duplicate", r.Show(fileOf(previews, c.Todo)), fmt.Sprintf("a duplicate todo for step %d of %s", c.Number, p.ID),
				`run "todosync doctor --fix" or "todosync mirror", which copy its notes to the other and drop it`)
			f.Fixed = r.mode == writing && slices.Contains(duplicatesIn(s.Changes), c)
			findings = append(findings, f)
		}
	}
	return findings, err
}

// examinePlace reports a plan that is not where its todos say.
func (r *run) examinePlace(p catalog.Plan) (f provider.Finding, found bool) {
	renameHint := func(from, to string) string {
		return fmt.Sprintf("to carry its todos over, run in the project's root: todosync mirror %s --renamed-from %s", text.ShellWord(to), text.ShellWord(from))
	}
	switch from := r.catalog.MovedFrom(p.ID); {
	case from != "":
		f = finding("moved-plan", from, "the plan has moved to "+p.ID, renameHint(from, p.ID))
		f.Fixed = r.mode == writing
	case p.Err == nil, p.IsMissing() && r.catalog.IsOnlyElsewhere(p):
		return f, false
	case !p.IsMissing():
		f = finding("unreadable-plan", p.ID, p.Err.Error(), problem.HintOf(p.Err))
	default:
		f = finding("moved-plan", p.ID, p.Err.Error(), problem.HintOf(p.Err))
		if alike := r.catalog.Search(p); len(alike) > 0 {
			f.Message, f.Hint = "the plan has moved, it seems to "+alike[0].ID, renameHint(p.ID, alike[0].ID)
		}
	}
	return f, true
}

// preview is what a mirror of the plan would find in pi-todos, whatever this run is doing. store may be nil.
func (r *run) preview(store provider.Store, p catalog.Plan) (*view.Source, error) {
	s, err := r.loadSource(p)
	if err != nil || store == nil {
		return s, err
	}
	s.Result, err = store.Sync(r.ctx, provider.Request{List: s.List, RenamedFrom: r.catalog.MovedFrom(p.ID)})
	return s, err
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

func (r *run) otherTodoDirs() (dirs []string) {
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
		case path == r.Dir, entry.Name() == ".git", entry.Name() == "node_modules":
			return fs.SkipDir
		case strings.HasSuffix(filepath.ToSlash(path), "/"+project.DefaultDir):
			dirs = append(dirs, path)
			return fs.SkipDir
		case path != top && project.IsWorkTree(path):
			return fs.SkipDir
		}
		return nil
	})
	return dirs
}
