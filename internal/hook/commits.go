package hook

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/plan"
)

// A claim is the markers of one commit, and what is needed to apply them once.
type claim struct {
	Commit string `json:"commit"`
	Steps  []int  `json:"steps"`
	// Identity is shared by the copies that a rebase or a cherry-pick makes.
	Identity string `json:"identity"`
	// Formerly holds the keys under which the markers may have been applied.
	Formerly []string `json:"formerly,omitempty"`
	// Seen is the commit whose plan the author saw, if any.
	Seen string `json:"seen,omitempty"`
	// Here says that the commit was just made in this work tree, whose plan is
	// meant unless Seen has one.
	Here bool `json:"here,omitempty"`
}

func identityOf(c git.Commit) string { return memory.Digest(c.Authored, c.Message) }

func claimOf(c git.Commit, words string) claim {
	return claim{Commit: c.ID, Steps: plan.Markers(words), Identity: identityOf(c), Formerly: []string{identityOf(c)}, Seen: c.ID}
}

// claimsOf returns the markers that count among commits, which come newest
// first. The result is oldest first.
func claimsOf(ctx context.Context, repo *git.Repo, commits []git.Commit) (claims []claim) {
	// A merge's message may list the subjects that it brings in.
	brought := map[string]bool{}
	for _, c := range commits {
		if len(c.Parents) < 2 {
			brought[strings.TrimSpace(c.Subject())] = true
		}
	}
	var reverted []string
	var add func(c git.Commit, holder string)
	add = func(c git.Commit, holder string) {
		if slices.ContainsFunc(reverted, func(id string) bool { return strings.HasPrefix(c.ID, id) }) {
			return
		}
		reverted = append(reverted, c.Reverts()...)
		words := c.OwnWords()
		if len(c.Parents) > 1 {
			words = strings.Join(slices.DeleteFunc(strings.Split(words, "\n"), func(line string) bool {
				return brought[strings.TrimLeft(strings.TrimSpace(line), "*- ")]
			}), "\n")
		}
		own := claimOf(c, words)
		if holder != "" && len(own.Steps) > 0 {
			// The squashed commit itself is better, where this repository has it.
			if found, err := repo.Commits(ctx, c.ID); err == nil && len(found) == 1 {
				own = claimOf(found[0], words)
			} else {
				own.Identity, own.Formerly, own.Seen = c.ID, nil, holder
			}
		}
		if len(own.Steps) > 0 {
			claims = append(claims, own)
		}
		for _, quoted := range c.Squashed() {
			add(quoted, c.ID)
		}
	}
	for _, c := range commits {
		add(c, "")
	}
	slices.Reverse(claims)
	return claims
}

// rewritten splits the claim of a commit that replaces older ones. A marker that
// one of them held still means what it meant there; any other was written here.
func rewritten(c claim, olds []git.Commit) (claims []claim) {
	added := c
	added.Steps, added.Seen, added.Here = slices.Clone(c.Steps), "", true
	for _, old := range olds {
		held := plan.Markers(old.OwnWords())
		carried := c
		carried.Steps = slices.DeleteFunc(slices.Clone(c.Steps), func(step int) bool { return !slices.Contains(held, step) })
		carried.Seen, carried.Formerly = old.ID, []string{c.Identity, old.ID, identityOf(old)}
		added.Steps = slices.DeleteFunc(added.Steps, func(step int) bool { return slices.Contains(held, step) })
		claims = append(claims, carried)
	}
	return slices.DeleteFunc(append(claims, added), func(c claim) bool { return len(c.Steps) == 0 })
}

// markersOf turns claims into markers. here reads the plan of the work tree as
// it was when they were made; nil means as it is.
func markersOf(ctx context.Context, repo *git.Repo, claims []claim, here func(path string) ([]byte, error)) (markers []engine.Marker) {
	if here == nil {
		here = func(path string) ([]byte, error) { return disk.From(ctx).Read(path, plan.MaxSize) }
	}
	for _, c := range claims {
		seen := &engine.Version{Name: "commit " + c.Commit[:min(len(c.Commit), 7)], Read: func(path string) ([]byte, error) {
			if c.Seen == "" {
				return here(path)
			}
			data, err := planIn(ctx, repo, c.Seen)(path)
			switch {
			case !errors.Is(err, fs.ErrNotExist):
				return data, err
			case c.Here:
				return here(path)
			}
			return nil, problem.New("that commit does not hold the plan, so its numbers are unknown").
				Hint(`tick the step with "todosync done"; commit the plan to let others' markers count`)
		}}
		if c.Seen != "" {
			seen.Parent = planIn(ctx, repo, c.Seen+"^")
		}
		if !c.Here {
			seen.Later = func(path string) []*engine.Version { return plansSince(ctx, repo, c.Commit, path) }
		}
		for _, step := range c.Steps {
			markers = append(markers, engine.Marker{Step: step, Key: c.Commit, Alias: c.Identity, Formerly: c.Formerly, Seen: seen})
		}
	}
	return markers
}

func planIn(ctx context.Context, repo *git.Repo, commit string) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) { return repo.File(ctx, commit, project.Resolve(path), plan.MaxSize) }
}

// plansSince returns the plan's versions from a commit to HEAD, if it has changed since.
func plansSince(ctx context.Context, repo *git.Repo, commit, path string) (versions []*engine.Version) {
	ids := repo.Revisions(ctx, commit, project.Resolve(path))
	if len(ids) == 0 {
		return nil
	}
	for _, id := range append(ids, commit) {
		versions = append(versions, &engine.Version{Name: id, Read: planIn(ctx, repo, id)})
	}
	return versions
}

// MarkRange is [engine.Engine.Mark] with the markers in a range of commits as
// further steps, each resolved against the plan in its commit.
func MarkRange(ctx context.Context, e *engine.Engine, req engine.MarkRequest, revisions string) (*engine.Report, error) {
	revs := strings.Fields(revisions)
	if len(revs) == 0 || slices.ContainsFunc(revs, func(rev string) bool { return strings.HasPrefix(rev, "-") }) {
		return nil, problem.Usage(problem.New("%q is not a range of commits", revisions).Hint("give --git a commit, or a range such as main..HEAD"))
	}
	repo, err := git.Open(ctx, e.WorkTree)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	commits, err := repo.Range(ctx, revs...)
	if err != nil {
		return nil, problem.New("%w", err).Hint("give --git a commit, or a range such as main..HEAD; a shallow clone may lack them")
	}
	req.Markers = append(req.Markers, markersOf(ctx, repo, claimsOf(ctx, repo, commits), nil)...)
	return e.Mark(ctx, req)
}
