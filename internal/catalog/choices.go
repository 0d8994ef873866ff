package catalog

import (
	"maps"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/git"
)

// A choice is one "use". Earlier ones are kept for the branches that began under them.
type choice struct {
	// Branch is empty outside git and for a detached HEAD.
	Branch string `json:"branch,omitempty"`
	// Birth is the branch's [git.Birth.Stamp].
	Birth string `json:"birth,omitempty"`
	// Plan is empty after "use --none".
	Plan string    `json:"plan,omitempty"`
	At   time.Time `json:"at"`
}

const (
	maxChoices = 1000
	// maxAncestors bounds the search for the branch whose choice a new one inherits.
	maxAncestors = 8
)

// Branch returns the branch that is checked out, or "".
func (c *Catalog) Branch() string {
	if c.branch == nil {
		if c.branch = new(string); c.Repo != nil {
			*c.branch = c.Repo.Branch(c.ctx)
		}
	}
	return *c.branch
}

// Choose makes a plan the branch's own. An empty id takes the choice back.
func (c *Catalog) Choose(id string) {
	r, made := c.load(), choice{Branch: c.Branch(), Plan: id, At: c.Now}
	if _, isMirrored := c.source(id); id != "" && !isMirrored {
		set(c, &r.OnlyChosen, id, true)
	}
	if c.Repo != nil {
		made.Birth = c.Repo.BirthOf(c.ctx, made.Branch).Stamp
		// The branches that exist now began before this choice, so they do not inherit it.
		branches := c.Repo.Branches(c.ctx)
		maps.DeleteFunc(r.Branches, func(branch string, _ time.Time) bool { return !slices.Contains(branches, branch) })
		for _, branch := range branches {
			if r.Branches[branch].IsZero() {
				set(c, &r.Branches, branch, c.Now)
			}
		}
	}
	r.Choices = append(r.Choices[max(len(r.Choices)+1-maxChoices, 0):], made)
	c.changed, c.chosen, c.inUse, c.names = true, &id, nil, nil
}

// Chosen returns the id of the plan that "use" has chosen for this branch, or "".
func (c *Catalog) Chosen() string {
	if c.chosen == nil {
		c.chosen = new(c.lookUpChoice())
	}
	if id := *c.chosen; id == "" || !c.at(id).IsMissing() {
		return id
	}
	return c.NewestID(*c.chosen)
}

// lookUpChoice returns the branch's own choice, else the one that its parent had when it began.
func (c *Catalog) lookUpChoice() string {
	choices, seen := c.allChoices()
	if len(choices) == 0 {
		return ""
	}
	birth := git.Birth{Names: []string{c.Branch()}}
	var began time.Time // of the descendant that is asking; zero if after every choice
	for range maxAncestors {
		if c.Repo != nil {
			birth = c.Repo.BirthOf(c.ctx, birth.Names[0])
		}
		isReborn := false
		for _, made := range slices.Backward(choices) {
			switch {
			case !slices.Contains(birth.Names, made.Branch):
			case made.Birth != birth.Stamp && birth.Stamp != "":
				isReborn = true // the choice was for an earlier branch of that name
			case began.IsZero() || made.At.Before(began):
				return made.Plan
			}
		}
		if at := seen[birth.Names[0]]; !at.IsZero() && !isReborn && (began.IsZero() || at.Before(began)) {
			began = at
		}
		if c.Repo == nil {
			break
		}
		parent := c.Repo.ParentBranch(c.ctx, birth)
		if parent == "" || slices.Contains(birth.Names, parent) {
			break
		}
		birth = git.Birth{Names: []string{parent}}
	}
	return ""
}

// allChoices joins the records of every work tree, since a branch can move between them.
func (c *Catalog) allChoices() (choices []choice, seen map[string]time.Time) {
	choices, seen = slices.Clone(c.load().Choices), map[string]time.Time{}
	maps.Copy(seen, c.load().Branches)
	if c.Repo == nil {
		return choices, seen
	}
	for _, repo := range c.Repo.OtherWorkTrees() {
		other := c.other(repo)
		if other == nil {
			continue
		}
		for _, made := range other.load().Choices {
			if made.Branch != "" {
				choices = append(choices, made)
			}
		}
		for branch, at := range other.load().Branches {
			if seen[branch].IsZero() || at.Before(seen[branch]) {
				seen[branch] = at
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return a.At.Compare(b.At) })
	return choices, seen
}
