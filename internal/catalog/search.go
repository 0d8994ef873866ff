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

// searches holds what the searches of one call share.
type searches struct {
	count       int
	markdownIDs []string
	// steps holds the identity of every step in every Markdown file.
	steps map[string]bool
}

// mayBeInSomeFile is false if most of a missing plan's steps are in no Markdown file, which
// spares a search and its calls to git. Finding that out means reading every file, so it
// is done only once many plans have been searched for.
func (c *Catalog) mayBeInSomeFile(missing Plan) bool {
	const fewSearches, filesPerSearch = 4, 50
	s := &c.searches
	s.count++
	if s.count <= fewSearches || s.count*filesPerSearch < len(c.markdownIDs()) {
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
	if !c.mayBeInSomeFile(missing) {
		return nil
	}
	var head, before, removal *git.Tree
	if c.Repo != nil {
		head, _ = c.Repo.Tree(c.ctx, "HEAD")
		if before, removal = c.lastTreeWith(head, missing.ID); before == nil && c.IsOnlyElsewhere(missing) {
			return nil // a plan here that is like it is this branch's own
		}
	}
	// A file that existed at the same time as the plan is a copy or a template of it.
	ids := slices.DeleteFunc(slices.Clone(c.markdownIDs()), func(id string) bool { return c.holds(before, id) || c.IsForgotten(id) })
	// A file that came after the plan had gone may share its template, so it must have the very same steps.
	return slices.DeleteFunc(c.similarFiles(missing, ids), func(p Plan) bool {
		cameLater := c.load().NotFound[missing.ID] || removal != nil && !c.holds(removal, p.ID) && c.holds(head, p.ID)
		return cameLater && !c.hasExactly(p, c.lastSteps(missing.ID))
	})
}

func (c *Catalog) hasExactly(p Plan, steps []provider.Item) bool {
	v, err := c.Load(p)
	return err == nil && slices.EqualFunc(steps, v.Items(), func(a, b provider.Item) bool { return a.Text == b.Text })
}

// similarFiles returns those of ids that hold most of a missing plan's steps, and not many more.
func (c *Catalog) similarFiles(missing Plan, ids []string) []Plan {
	if !slices.ContainsFunc(ids, func(id string) bool { return c.at(id).Err == nil }) {
		return nil // its steps need not be read
	}
	return c.holding(c.lastSteps(missing.ID), ids)
}

func (c *Catalog) holding(last []provider.Item, ids []string) (similar []Plan) {
	for _, id := range ids {
		p := c.at(id)
		if p.Err != nil || len(last) == 0 {
			continue
		}
		if v, err := c.Load(p); err == nil && isMostlyTheSame(last, v.Items()) {
			similar = append(similar, p)
		}
	}
	return similar
}

// isMostlyTheSame asks for equal texts, since plans that are merely alike are common.
func isMostlyTheSame(before, after []provider.Item) bool {
	shared := countShared(before, after)
	return 2*shared > len(before) && 2*shared >= len(after)
}

func countShared(before, after []provider.Item) (shared int) {
	left := map[string]int{}
	for _, item := range after {
		left[match.Identity(item.Text)]++
	}
	for _, item := range before {
		if identity := match.Identity(item.Text); left[identity] > 0 {
			left[identity]--
			shared++
		}
	}
	return shared
}

// lastSteps returns the steps that a plan last had here, else in another work tree, from which a new one inherits its choice.
func (c *Catalog) lastSteps(id string) []provider.Item {
	if _, isMirrored := c.source(id); isMirrored {
		return c.MirroredSteps(id)
	}
	for _, tree := range c.inEveryWorkTree() {
		if last := tree.History(id).last(); last != nil {
			return last.Items()
		}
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

// wasMovedByCommit reports whether the commit that removed one plan from this branch added the other.
func (c *Catalog) wasMovedByCommit(from, to string) bool {
	if c.Repo == nil {
		return false
	}
	head, _ := c.Repo.Tree(c.ctx, "HEAD")
	before, removal := c.lastTreeWith(head, from)
	return c.holds(removal, to) && !c.holds(before, to)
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
	return slices.ContainsFunc(c.localBranches(), func(branch string) bool {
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
		visited++
		switch {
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
