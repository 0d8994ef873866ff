package catalog

import "slices"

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
	for _, tree := range c.inEveryWorkTree() {
		newest := tree.NewestID(id)
		if formers := tree.FormerIDs(newest); len(formers) > 0 {
			// Another plan may have taken one of its old paths.
			if found := c.holding(tree.lastSteps(newest), append([]string{newest}, formers...)); len(found) > 0 {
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
	c.reuse(to)
	delete(c.histories, to)
	for _, flags := range []*map[string]bool{&r.Retired, &r.OnlyChosen} {
		set(c, flags, to, (*flags)[from])
	}
}

// reuse records that an id no longer leads to the plan that has moved away from it.
func (c *Catalog) reuse(id string) {
	r := c.load()
	if newest := c.NewestID(id); newest != id {
		set(c, &r.Reused, newest, id)
	}
	set(c, &r.Moved, id, "")
}

// followMove returns the file to which a missing plan has moved, if exactly one
// clearly holds its steps. Otherwise it returns the missing plan.
func (c *Catalog) followMove(missing Plan, inUse []string) Plan {
	known := slices.DeleteFunc(append(c.FormerIDs(missing.ID), c.NewestID(missing.ID)), func(id string) bool { return id == missing.ID })
	candidates := c.similarFiles(missing, known)
	wasSearchedFor := c.load().NotFound[missing.ID]
	if len(candidates) == 0 && (!wasSearchedFor || !c.SkipsRepeatedSearch && !c.isOutOfUse(missing.ID)) {
		candidates = c.Search(missing)
	}
	// A plan that is in use itself is another one, unless each path was used on its own branch.
	candidates = slices.DeleteFunc(candidates, func(p Plan) bool { return slices.Contains(inUse, p.ID) && !c.wasMovedByCommit(missing.ID, p.ID) })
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

// isOutOfUse reports whether a plan is retired, or was mirrored only by "use" and is no longer chosen.
func (c *Catalog) isOutOfUse(id string) bool {
	r := c.load()
	return r.Retired[id] || r.OnlyChosen[id] && c.Chosen() != id
}
