package app

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// commitFiles are the files that a commit's writer saw: the commit's and its parent's.
type commitFiles struct {
	own, parent *git.Tree // either may be nil
	unreadable  error
}

func (c *commitDecider) filesOf(commit string) (files commitFiles) {
	files.own, files.unreadable = c.repo.Tree(c.ctx, commit)
	if files.own != nil && files.own.Parent != "" {
		files.parent, files.unreadable = c.repo.Tree(c.ctx, files.own.Parent)
	}
	return files
}

// pathsOf returns where commits may hold a plan: where it is, and where it has been.
func (c *commitDecider) pathsOf(p catalog.Plan) []string {
	if c.paths[p.ID] == nil {
		ids := []string{p.ID}
		if p.Path != "" {
			ids = append([]string{c.PlanID(project.Resolve(p.Path))}, c.catalog.FormerIDs(p.ID)...)
		}
		for _, id := range ids {
			c.paths[p.ID] = append(c.paths[p.ID], c.catalog.RepoPath(id))
		}
	}
	return c.paths[p.ID]
}

func (c *commitDecider) idOf(repoPath string) string {
	return c.catalog.NewestID(c.PlanID(path.Join(c.WorkTree, repoPath)))
}

func (c *commitDecider) versionsIn(files commitFiles, p catalog.Plan) (versions []*marker.Version, unreadable error) {
	unreadable = files.unreadable
	for _, tree := range []*git.Tree{files.parent, files.own} {
		v, err := c.versionIn(tree, p)
		if v != nil && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
		unreadable = cmp.Or(unreadable, err)
	}
	if unreadable != nil {
		unreadable = fmt.Errorf("cannot read %s as its writer saw it: %w", p.ID, unreadable)
	}
	return versions, unreadable
}

// versionIn returns nil if the tree is nil or holds no such plan.
func (c *commitDecider) versionIn(tree *git.Tree, p catalog.Plan) (*marker.Version, error) {
	for _, file := range c.pathsOf(p) {
		if tree == nil {
			break
		}
		if blob, err := tree.BlobID(file); blob != "" || err != nil {
			v, unreadable := c.version(blob, p.ID)
			return v, cmp.Or(err, unreadable)
		}
	}
	return nil, nil
}

func (c *commitDecider) version(blob, id string) (*marker.Version, error) {
	v, known := c.versions[blob+id]
	if known || blob == "" {
		return v, nil
	}
	data, err := c.repo.Blob(c.ctx, blob)
	if err == nil {
		v, _ = marker.ParseVersion(data, c.parseOptions(id)) // an empty or half-merged file has no steps
		c.versions[blob+id] = v
	}
	return v, err
}

// markdownChanges returns the Markdown files that a commit adds or edits. A file
// that it moves has its old content as Before.
func (c *commitDecider) markdownChanges(files commitFiles) []git.Change {
	const maxChanges = 200
	if files.unreadable != nil {
		return nil
	}
	changes, _ := files.own.ChangesSince(files.parent) // the plan's own versions say what is unreadable
	todos := c.todosInRepo()
	changes = slices.DeleteFunc(changes, func(change git.Change) bool {
		return !project.IsMarkdown(change.Path) || path.Dir(change.Path) == todos
	})
	removed := map[string]string{} // by blob and by name
	for _, change := range changes {
		if change.After == "" {
			removed[change.Before], removed[path.Base(change.Path)] = change.Before, change.Before
		}
	}
	for i, change := range changes {
		changes[i].Before = cmp.Or(change.Before, removed[change.After], removed[path.Base(change.Path)])
	}
	changes = slices.DeleteFunc(changes, func(change git.Change) bool { return change.After == "" || change.After == change.Before })
	return changes[:min(len(changes), maxChanges)]
}

// isTickedInPull reports whether the commits that came in tick a step of a plan.
func (c *commitDecider) isTickedInPull(p catalog.Plan) bool {
	if c.Base == "" {
		return false
	}
	var done [2]int
	for i, commit := range []string{c.Base, c.Head} {
		tree, _ := c.repo.Tree(c.ctx, commit)
		if v, _ := c.versionIn(tree, p); v != nil {
			for _, item := range v.Items() {
				ticked, _ := provider.List{Items: slices.Concat(item.Substeps, []provider.Item{item})}.Progress()
				done[i] += ticked
			}
		}
	}
	return done[1] > done[0]
}

// tickedIn returns today's numbers of the steps that are ticked in any of some commits.
func (c *commitDecider) tickedIn(p catalog.Plan, today *marker.Version, ids []string) map[int]bool {
	ticked := map[int]bool{}
	for _, id := range ids {
		tree, _ := c.repo.Tree(c.ctx, id)
		if v, _ := c.versionIn(tree, p); v != nil {
			for from, to := range v.Follow(today) {
				ticked[to] = ticked[to] || v.IsDone(from)
			}
		}
	}
	return ticked
}
