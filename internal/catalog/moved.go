package catalog

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// maxSearched bounds the walk of a project that is not in git.
const maxSearched = 20_000

// NewestID returns the id that a plan has after all its moves.
func (c *Catalog) NewestID(id string) string {
	if moved := c.load().Moved[id]; moved != "" {
		return moved
	}
	return id
}

// FormerIDs returns the ids that a plan has had, sorted.
func (c *Catalog) FormerIDs(id string) (ids []string) {
	for former, newest := range c.load().Moved {
		if newest == id {
			ids = append(ids, former)
		}
	}
	slices.Sort(ids)
	return ids
}

// IDHere returns the id that a plan has in this work tree, by the moves that any work tree has seen.
func (c *Catalog) IDHere(id string) string {
	if id == "" || !c.at(id).IsMissing() {
		return id
	}
	for _, witness := range c.inEveryWorkTree() {
		newest := witness.NewestID(id)
		if formers := witness.FormerIDs(newest); len(formers) > 0 {
			// Another plan may have taken one of its old paths.
			if found := c.holding(witness.lastSteps(newest), append([]string{newest}, formers...)); len(found) > 0 {
				c.NoteMoved(id, found[0].ID)
				return found[0].ID
			}
		}
	}
	return c.NewestID(id)
}

// NoteMoved records that a plan has a new id.
func (c *Catalog) NoteMoved(from, to string) {
	r := c.load()
	for _, former := range append(c.FormerIDs(from), from) {
		set(c, &r.Moved, former, to)
	}
	set(c, &r.Moved, to, "")
	delete(c.histories, to)
	for _, flags := range []*map[string]bool{&r.Retired, &r.OnlyChosen} {
		set(c, flags, to, (*flags)[from])
	}
}

// followMove returns the file to which a missing plan has moved, if exactly one
// clearly holds its steps. Otherwise it returns the missing plan.
func (c *Catalog) followMove(missing Plan, inUse []string) Plan {
	known := slices.DeleteFunc(append(c.FormerIDs(missing.ID), c.NewestID(missing.ID)), func(id string) bool { return id == missing.ID })
	candidates := c.Relatives(missing, known)
	if len(candidates) == 0 && (!c.load().NotFound[missing.ID] || !c.Hurried && !c.hasMadeWay(missing.ID)) {
		candidates = c.Search(missing)
	}
	candidates = slices.DeleteFunc(candidates, func(p Plan) bool { return slices.Contains(inUse, p.ID) })
	set(c, &c.load().NotFound, missing.ID, len(candidates) != 1)
	if len(candidates) != 1 {
		return missing
	}
	moved := candidates[0]
	if _, isMirrored := c.source(missing.ID); isMirrored {
		moved.movedFrom = missing.ID
	}
	c.NoteMoved(missing.ID, moved.ID)
	return moved
}

// hasMadeWay reports whether a plan is retired, or was only ever chosen and is so no longer.
func (c *Catalog) hasMadeWay(id string) bool {
	r := c.load()
	return r.Retired[id] || r.OnlyChosen[id] && c.Chosen() != id
}

// searches holds what the searches of one call share.
type searches struct {
	count       int
	markdownIDs []string
	// steps holds the identity of every step in every Markdown file.
	steps map[string]bool
}

// mayBeAnywhere is false if a missing plan's steps are in no file. Reading all files
// pays only where many plans are missing, since a search then asks git about each.
func (c *Catalog) mayBeAnywhere(missing Plan) bool {
	const fewSearches, filesPerSearch = 4, 50
	s := &c.searches
	if s.count++; s.count <= fewSearches || s.count*filesPerSearch < len(c.markdownIDs()) {
		return true
	}
	if s.steps == nil {
		s.steps = map[string]bool{}
		for _, id := range c.markdownIDs() {
			if v, err := c.Load(c.at(id)); err == nil {
				for _, item := range v.Items() {
					s.steps[match.Identity(item.Text)] = true
				}
			}
		}
	}
	last, shared := c.lastSteps(missing.ID), 0
	for _, item := range last {
		if s.steps[match.Identity(item.Text)] {
			shared++
		}
	}
	return 2*shared > len(last)
}

// Search returns the files that may be what a missing plan has become.
func (c *Catalog) Search(missing Plan) []Plan {
	if !c.mayBeAnywhere(missing) {
		return nil
	}
	var head, before, removal *git.Tree
	if c.Repo != nil {
		head, _ = c.Repo.Tree(c.ctx, "HEAD")
		if before, removal = c.lastTreeWith(head, missing.ID); before == nil && c.IsOnlyElsewhere(missing) {
			return nil // a plan here that is like it is this branch's own
		}
	}
	// A file that stood beside the plan is a copy or a template of it.
	ids := slices.DeleteFunc(slices.Clone(c.markdownIDs()), func(id string) bool { return c.holds(before, id) || c.IsForgotten(id) })
	// A file that came after the plan had gone may share its template, so it must have the very same steps.
	return slices.DeleteFunc(c.Relatives(missing, ids), func(p Plan) bool {
		cameLater := c.load().NotFound[missing.ID] || removal != nil && !c.holds(removal, p.ID) && c.holds(head, p.ID)
		v, err := c.Load(p)
		return err != nil || cameLater && !slices.EqualFunc(c.lastSteps(missing.ID), v.Items(), func(a, b provider.Item) bool { return a.Text == b.Text })
	})
}

// Relatives returns those of ids that hold most of a missing plan's steps, and not many more.
func (c *Catalog) Relatives(missing Plan, ids []string) []Plan {
	if !slices.ContainsFunc(ids, func(id string) bool { return c.at(id).Err == nil }) {
		return nil // its steps need not be read
	}
	return c.holding(c.lastSteps(missing.ID), ids)
}

func (c *Catalog) holding(last []provider.Item, ids []string) (relatives []Plan) {
	for _, id := range ids {
		p := c.at(id)
		if p.Err != nil || len(last) == 0 {
			continue
		}
		if v, err := c.Load(p); err == nil && isMostlyTheSame(last, v.Items()) {
			relatives = append(relatives, p)
		}
	}
	return relatives
}

// isMostlyTheSame asks for equal texts, since plans that are merely alike are common.
func isMostlyTheSame(before, after []provider.Item) bool {
	left, shared := map[string]int{}, 0
	for _, item := range after {
		left[match.Identity(item.Text)]++
	}
	for _, item := range before {
		if identity := match.Identity(item.Text); left[identity] > 0 {
			left[identity], shared = left[identity]-1, shared+1
		}
	}
	return 2*shared > len(before) && 2*shared >= len(after)
}

func (c *Catalog) lastSteps(id string) []provider.Item {
	if _, isMirrored := c.source(id); isMirrored {
		return c.MirroredSteps(id)
	}
	if last := c.History(id).last(); last != nil {
		return last.Items()
	}
	return nil
}

// lastTreeWith returns the newest commit of this branch that holds a plan, and
// the one that removed it. Either may be nil.
func (c *Catalog) lastTreeWith(head *git.Tree, id string) (before, removal *git.Tree) {
	if head == nil || c.holds(head, id) {
		return head, nil
	}
	for _, commit := range c.Repo.Revisions(c.ctx, c.RepoPath(id), "--max-count=1") {
		if before, _ = c.Repo.Tree(c.ctx, commit+"^"); c.holds(before, id) {
			removal, _ = c.Repo.Tree(c.ctx, commit)
			return before, removal
		}
	}
	return nil, nil
}

func (c *Catalog) holds(tree *git.Tree, id string) bool {
	if tree == nil {
		return false
	}
	blob, _ := tree.BlobID(c.RepoPath(id))
	return blob != ""
}

// IsOnlyElsewhere reports whether a missing plan is on another branch and not on this one.
func (c *Catalog) IsOnlyElsewhere(missing Plan) bool {
	if c.Repo == nil {
		return false
	}
	if head, _ := c.Repo.Tree(c.ctx, "HEAD"); c.holds(head, missing.ID) {
		return false
	}
	if c.branches == nil {
		c.branches = c.Repo.Branches(c.ctx)
	}
	return slices.ContainsFunc(c.branches, func(branch string) bool {
		tip, _ := c.Repo.BranchTree(c.ctx, branch)
		return c.holds(tip, missing.ID)
	})
}

// markdownIDs lists the project's Markdown files, but not its todos.
func (c *Catalog) markdownIDs() (ids []string) {
	if c.searches.markdownIDs != nil {
		return c.searches.markdownIDs
	}
	var paths []string
	if c.Repo != nil {
		paths = c.Repo.MarkdownFiles(c.ctx, c.Project.Root)
	}
	// git often ignores .pi, which holds the saved plans.
	top, visited := c.Project.Root, 0
	if c.Repo != nil {
		top = filepath.Join(top, ".pi", "plans")
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case visited > maxSearched:
			return fs.SkipAll
		case err != nil, path == c.Project.Dir, entry.Name() == "node_modules", entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular() && project.IsMarkdown(path):
			paths = append(paths, path)
		}
		return nil
	})
	for _, path := range paths {
		if filepath.Dir(path) != c.Project.Dir {
			ids = append(ids, c.Project.Show(path))
		}
	}
	c.searches.markdownIDs = slices.Compact(slices.Sorted(slices.Values(ids)))
	return c.searches.markdownIDs
}
