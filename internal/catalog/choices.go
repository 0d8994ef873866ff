package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
)

// A choice is one "use". Earlier ones are kept for the branches that began under them.
type choice struct {
	// Branch is empty outside git and for a detached HEAD.
	Branch string `json:"branch,omitempty"`
	// Creation is the branch's [git.Creation.Stamp].
	Creation string `json:"birth,omitempty"`
	// Plan is empty after "use --none".
	Plan string    `json:"plan,omitempty"`
	At   time.Time `json:"at"`
}

// leftChoices holds the last choice for each branch that was made in a linked work tree. It is
// kept in the main work tree, since a branch may outlive the linked one. Each branch has a
// file of its own, so no lock is needed.
var leftChoices = state.Kind[choice]{Name: "choices", Version: 1}

const (
	maxChoices = 1000
	// maxAncestors bounds the search for the branch whose choice a new one inherits.
	maxAncestors = 8
)

// Branch returns the branch that is checked out, or "".
func (c *Catalog) Branch() string {
	if c.branch == nil {
		c.branch = new(string)
		if c.Repo != nil {
			*c.branch = c.Repo.Branch(c.ctx)
		}
	}
	return *c.branch
}

// IsBranchGone reports whether a branch has been deleted or renamed.
func (c *Catalog) IsBranchGone(branch string) bool {
	return c.Repo != nil && len(c.localBranches()) > 0 && !slices.Contains(c.localBranches(), branch)
}

func (c *Catalog) localBranches() []string {
	if c.branches == nil {
		c.branches = c.Repo.Branches(c.ctx)
	}
	return c.branches
}

// Choose makes a plan the branch's own. An empty id takes the choice back.
func (c *Catalog) Choose(id string) {
	_, _ = c.InUse() // the plan may be where the one chosen until now has moved; the caller's mirror reports a failure
	r, made := c.load(), choice{Branch: c.Branch(), Plan: id, At: c.Now}
	if _, isMirrored := c.source(id); id != "" && !isMirrored {
		set(c, &r.OnlyChosen, id, true)
	}
	c.reuse(id)
	if c.Repo != nil {
		made.Creation = c.Repo.CreationOf(c.ctx, made.Branch).Stamp
		// The branches that exist now began before this choice, so they do not inherit it.
		branches := c.Repo.Branches(c.ctx)
		c.forgetBranchesBut(branches)
		for _, branch := range branches {
			if r.Branches[branch].IsZero() {
				set(c, &r.Branches, branch, c.Now)
			}
		}
		c.leaveWithMainWorkTree(made)
	}
	r.Choices = append(r.Choices[max(len(r.Choices)+1-maxChoices, 0):], made)
	c.changed, c.chosen = true, &id
	c.inUse, c.names = nil, nil
}

func (c *Catalog) leaveWithMainWorkTree(made choice) {
	others := c.Repo.OtherWorkTrees()
	if !c.Repo.IsLinked() || made.Branch == "" || len(others) == 0 || c.State.DryRun {
		return
	}
	if main := c.other(others[0]); main != nil {
		_ = leftChoices.Save(state.Open(c.ctx, main.Project), memory.Digest(made.Branch), made) // a sandbox may forbid it
	}
}

// forgetBranchesBut drops what is remembered of the branches that are gone.
func (c *Catalog) forgetBranchesBut(branches []string) {
	r := c.load()
	for branch := range r.Branches {
		if !slices.Contains(branches, branch) {
			set(c, &r.Branches, branch, time.Time{})
		}
	}
	for key := range r.Parents {
		if branch, _, _ := strings.Cut(key, " "); !slices.Contains(branches, branch) {
			set(c, &r.Parents, key, "")
		}
	}
	for _, key := range leftChoices.Keys(c.State) {
		if made, _ := leftChoices.Load(c.State, key); !slices.Contains(branches, made.Branch) {
			_ = leftChoices.Remove(c.State, key) // the next collection tries again
		}
	}
}

// Chosen returns the id of the plan that "use" has chosen for this branch, or "".
func (c *Catalog) Chosen() string {
	if c.chosen == nil {
		c.chosen = new(c.lookUpChoice())
	}
	// A new file at its old path does not take the place of an unfinished plan that has moved.
	if newest := c.NewestID(*c.chosen); newest != *c.chosen {
		if v, err := c.Load(c.at(newest)); err == nil && !v.IsFinished() {
			return newest
		}
	}
	return c.IDHere(*c.chosen)
}

// lookUpChoice returns the branch's own choice, else the one that its parent had when it began.
func (c *Catalog) lookUpChoice() string {
	all := c.joinRecords()
	if len(all.Choices) == 0 {
		return ""
	}
	creation := git.Creation{Names: []string{c.Branch()}}
	var began time.Time // when the child branch began; zero if that was after every choice
	for range maxAncestors {
		if c.Repo != nil {
			creation = c.Repo.CreationOf(c.ctx, creation.Names[0])
		}
		isNameReused := false
		for _, made := range slices.Backward(all.Choices) {
			switch {
			case !slices.Contains(creation.Names, made.Branch):
			case made.Creation != creation.Stamp && creation.Stamp != "":
				isNameReused = true // the choice was for an earlier branch of that name
			case began.IsZero() || made.At.Before(began):
				return made.Plan
			}
		}
		if at := all.Branches[creation.Names[0]]; !at.IsZero() && !isNameReused && (began.IsZero() || at.Before(began)) {
			began = at
		}
		if c.Repo == nil {
			break
		}
		// The answer is kept, since the reflogs tell less once the work trees have moved on.
		key := creation.Names[0] + " " + creation.Stamp
		parent := all.Parents[key]
		if parent == "" {
			parent = c.Repo.ParentBranch(c.ctx, creation)
			if creation.Stamp != "" {
				set(c, &c.load().Parents, key, parent)
			}
		}
		if parent == "" || slices.Contains(creation.Names, parent) {
			break
		}
		creation = git.Creation{Names: []string{parent}}
	}
	return ""
}

// joinRecords joins what every work tree knows of branches, since a branch can move between them.
func (c *Catalog) joinRecords() record {
	all := record{Branches: map[string]time.Time{}, Parents: map[string]string{}}
	for _, from := range c.inEveryWorkTree() {
		for _, made := range from.choices() {
			if made.Branch != "" || from == c {
				all.Choices = append(all.Choices, made)
			}
		}
		for branch, at := range from.load().Branches {
			if first := all.Branches[branch]; first.IsZero() || at.Before(first) {
				all.Branches[branch] = at
			}
		}
		maps.Copy(all.Parents, from.load().Parents)
	}
	slices.SortStableFunc(all.Choices, func(a, b choice) int { return a.At.Compare(b.At) })
	return all
}

func (c *Catalog) inEveryWorkTree() []*Catalog {
	if c.workTrees != nil {
		return c.workTrees
	}
	c.workTrees = []*Catalog{c}
	if c.Repo != nil {
		for _, repo := range c.Repo.OtherWorkTrees() {
			if other := c.other(repo); other != nil {
				c.workTrees = append(c.workTrees, other)
			}
		}
	}
	return c.workTrees
}

func (c *Catalog) choices() []choice {
	choices := slices.Clone(c.load().Choices)
	for _, key := range leftChoices.Keys(c.State) {
		if made, found := leftChoices.Load(c.State, key); found {
			choices = append(choices, made)
		}
	}
	return choices
}
