package catalog

import (
	"path"
	"time"
)

// Collect removes old versions, and what is remembered of plans that are gone. It keeps the
// versions that a session which began at oldestSession can have seen.
func (c *Catalog) Collect(oldestSession time.Time) {
	all, old := c.All(), c.Now.Add(-keepVersions)
	present := map[string]bool{}
	for _, p := range all {
		for _, id := range append(c.FormerIDs(p.ID), p.ID) {
			present[id], present[folderOf(id)] = true, true
		}
	}
	for _, name := range c.State.List(historyFolder) {
		folder := path.Join(historyFolder, name)
		notes := c.notesIn(folder)
		isGone := len(notes) > 0 && !present[folder] && notes[len(notes)-1].at.Before(old)
		for i, note := range notes {
			isUnseen := i+1 < len(notes) && notes[i+1].at.Before(oldestSession)
			if isGone || isUnseen && (notes[i+1].at.Before(old) || i < len(notes)-maxVersions) {
				_ = c.State.Remove(note.name) // the next collection tries again
			}
		}
		_ = c.State.Remove(folder) // only an empty one goes
	}
	r := c.load()
	for _, flags := range []*map[string]bool{&r.Retired, &r.OnlyChosen, &r.NotFound} {
		for id := range *flags {
			set(c, flags, id, present[id])
		}
	}
	if c.Repo != nil {
		if branches := c.Repo.Branches(c.ctx); len(branches) > 0 {
			c.forgetBranchesBut(branches)
		}
	}
	for _, moves := range []*map[string]string{&r.Moved, &r.Reused} {
		for id := range *moves {
			if !present[id] {
				set(c, moves, id, "")
			}
		}
	}
}
