package catalog

import (
	"slices"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A copyKey names a plan of this catalog, and the catalog in which its copy is looked for.
type copyKey struct {
	id string
	in *Catalog
}

// CopyIn returns the id of a plan's copy in another work tree, or "" if the file that
// is most like it there is the copy of another plan. Either work tree may have moved the plan.
func (c *Catalog) CopyIn(other *Catalog, id string) string {
	key := copyKey{id, other}
	if _, known := c.copies[key]; !known {
		there := c.closestIn(other, id, nil)
		if there == "" {
			there = other.ByID(id).ID // the same file, though much edited
		} else if back := other.closestIn(c, there, []string{id}); back != "" && back != id {
			there = ""
		}
		c.copies[key] = there
	}
	return c.copies[key]
}

// closestIn returns the plan of another work tree that a plan is most likely to be, or "".
// also holds further files there that are worth a look.
func (c *Catalog) closestIn(other *Catalog, id string, also []string) string {
	own, err := c.Load(c.at(id))
	if err != nil {
		return ""
	}
	// Of equal files, one that was moved comes first: a new one at the old path may be from the same template.
	var moved, rest []string
	for _, linked := range c.IDsAnywhere(id) {
		if there := other.ByID(linked).ID; c.at(there).IsMissing() {
			moved = append(moved, there)
		} else {
			rest = append(rest, there)
		}
	}
	if closest := other.closest(own.Items(), append(moved, rest...)); closest != "" {
		return closest
	}
	inUse, _ := other.InUse() // that work tree's own calls report a failure
	for _, p := range inUse {
		if c.at(p.ID).IsMissing() || p.ID == other.Chosen() {
			also = append(also, p.ID)
		}
	}
	similar := other.holding(own.Items(), slices.Compact(slices.Sorted(slices.Values(append(also, other.Claimed()...)))))
	if len(similar) == 0 {
		return ""
	}
	shared, err := c.Repo.SharedWith(c.ctx, other.Repo)
	if err != nil {
		return ""
	}
	var copies []string
	for _, p := range similar {
		if c.isMoveInGit(other, shared, id, p.ID, own.Items()) {
			copies = append(copies, p.ID)
		}
	}
	return other.closest(own.Items(), copies)
}

// closest returns the first of ids that shares the most with some steps, or "" if none is mostly the same.
func (c *Catalog) closest(steps []provider.Item, ids []string) (id string) {
	best := 0.0
	for _, p := range c.holding(steps, ids) {
		v, _ := c.Load(p) // holding has read it
		if share := float64(countShared(steps, v.Items())) / float64(len(steps)+len(v.Items())); share > best {
			id, best = p.ID, share
		}
	}
	return id
}

// isMoveInGit finds moves that todosync has not seen: two files have both come from
// one plan in the last commit that their work trees share.
func (c *Catalog) isMoveInGit(other *Catalog, shared *git.Tree, here, there string, steps []provider.Item) bool {
	gone := slices.DeleteFunc(c.FoundIn(shared.Sub(c.RepoPath("."))), func(id string) bool { return !c.at(id).IsMissing() })
	return slices.ContainsFunc(slices.Concat(c.IDsAnywhere(here), other.IDsAnywhere(there), gone), func(origin string) bool {
		blob, _ := shared.BlobID(c.RepoPath(origin))
		if blob == "" {
			return false
		}
		data, _ := c.Repo.Blob(c.ctx, blob)
		then, err := marker.ParseVersion(data, plan.Options{Name: origin})
		return err == nil && isMostlyTheSame(then.Items(), steps) && c.cameFrom(shared, origin, then.Items(), here) && other.cameFrom(shared, origin, then.Items(), there)
	})
}

// cameFrom reports whether a file is what a commit's plan has become: by a move that was followed,
// or since it alone has the very same steps, of the files that are new or at the old path.
func (c *Catalog) cameFrom(commit *git.Tree, origin string, steps []provider.Item, id string) bool {
	if id == origin || slices.Contains(c.linkedIDs(id), origin) {
		return true
	}
	added := slices.DeleteFunc(slices.Clone(c.markdownIDs()), func(id string) bool { return c.holds(commit, id) })
	found := slices.DeleteFunc(c.holding(steps, append(added, origin)), func(p Plan) bool { return p.ID != origin && !c.hasExactly(p, steps) })
	return len(found) == 1 && found[0].ID == id
}

// IDsAnywhere returns a plan's id, and then the ids that any work tree's moves link to it.
// Another plan may have taken any of them.
func (c *Catalog) IDsAnywhere(id string) []string {
	ids := []string{id}
	for i := 0; i < len(ids); i++ {
		for _, tree := range c.inEveryWorkTree() {
			for _, linked := range tree.linkedIDs(ids[i]) {
				if !slices.Contains(ids, linked) {
					ids = append(ids, linked)
				}
			}
		}
	}
	return ids
}

func (c *Catalog) linkedIDs(id string) (ids []string) {
	for _, moves := range []map[string]string{c.load().Moved, c.load().Reused} {
		for one, other := range moves {
			if one == id {
				ids = append(ids, other)
			} else if other == id {
				ids = append(ids, one)
			}
		}
	}
	slices.Sort(ids)
	return ids
}
