package git

import (
	"context"
	"slices"
	"strings"
)

// Picked returns the commit that c, which is HEAD, was cherry-picked from.
func (r *Repo) Picked(ctx context.Context, c Commit) (Commit, bool) {
	// After a conflict git has already removed CHERRY_PICK_HEAD, so search by the subject.
	found, err := r.Commits(ctx, "CHERRY_PICK_HEAD")
	if err != nil {
		found, _ = r.log(ctx, []string{"--all", "--reflog", "--ignore-missing", "--max-count=1000", "--fixed-strings", "--grep=" + c.Subject()}, "FETCH_HEAD")
	}
	for _, other := range slices.Backward(found) { // the newer ones are copies themselves
		if other.ID != c.ID && other.Authored == c.Authored {
			return other, true
		}
	}
	return Commit{}, false
}

// Copied returns the commit outside HEAD's history from which c, which is HEAD,
// took its markers, as after "cherry-pick -n" or with "commit -C". git records no
// such link, so two of three must agree: subject, authorship and changed files.
func (r *Repo) Copied(ctx context.Context, c Commit) (Commit, bool) {
	for _, among := range []string{"--all", "--reflog"} {
		found, _ := r.log(ctx, []string{among, "--ignore-missing", "--max-count=1000", "--extended-regexp", "--regexp-ignore-case", mayHoldMarker}, "FETCH_HEAD", "^"+c.ID)
		for _, other := range slices.Backward(found) {
			sameSubject, sameAuthorship := other.Subject() == c.Subject(), other.Authored == c.Authored
			if among == "--reflog" && !sameAuthorship {
				continue // work that was thrown away and done again is new
			}
			twoAgree := sameSubject && sameAuthorship || (sameSubject || sameAuthorship) && r.changesAllOf(ctx, c, other)
			if twoAgree && !r.hasAmended(ctx, c, other) {
				return other, true
			}
		}
	}
	return Commit{}, false
}

// hasAmended reports whether c's history holds the commit by which [Repo.Amend] replaced
// other. If so, other is in effect a part of that history, and c is no copy from outside.
func (r *Repo) hasAmended(ctx context.Context, c, other Commit) bool {
	revs := append([]string{"^" + other.ID}, c.Parents...)
	found, _ := r.log(ctx, []string{"--max-count=1000", "--fixed-strings", "--grep=" + other.Subject()}, revs...)
	return slices.ContainsFunc(found, func(twin Commit) bool {
		return twin.Committed == other.Committed && twin.Authored == other.Authored && twin.Message == other.Message
	})
}

// changesAllOf reports whether c changes every file that other changes, which is at least one.
func (r *Repo) changesAllOf(ctx context.Context, c, other Commit) bool {
	theirs := r.changedFiles(ctx, other.ID)
	ours := map[string]bool{}
	for _, name := range r.changedFiles(ctx, c.ID) {
		ours[name] = true
	}
	return len(theirs) > 0 && !slices.ContainsFunc(theirs, func(name string) bool { return !ours[name] })
}

func (r *Repo) changedFiles(ctx context.Context, revs ...string) []string {
	out, _ := r.run(ctx, append([]string{"diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--end-of-options"}, revs...)...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}
