// Package commits finds the markers that one of git's events brings, and says for each
// which commit holds the plan that its writer saw. It does not know what a marker means.
package commits

import (
	"context"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
)

// A Batch is what one of git's events, or one "done --git", brings.
type Batch struct {
	// Markers are oldest first.
	Markers []Marker `json:"markers,omitempty"`
	// Base and Head are HEAD before and after the event. Base may be empty.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Midway is set if git was not finished, so the markers are void if it gives up.
	Midway bool `json:"midway,omitempty"`
	// Reverted holds the ids, perhaps abbreviated, and the identities of the commits that were reverted.
	Reverted []string `json:"reverted,omitempty"`
	// CutOff holds the commits behind which a shallow clone lacks a part of the range.
	CutOff []string `json:"-"`
	// IsMadeHere is set if "git commit" has just made Head, and it is neither a merge nor a copy.
	IsMadeHere bool `json:"-"`
}

// A Marker is a marker in a commit's message.
type Marker struct {
	marker.Marker
	Commit string `json:"commit"`
	// Identity is shared by the copies that a rebase or a cherry-pick makes.
	Identity string `json:"identity"`
	// Formerly holds the ids and identities under which the marker may have been applied.
	Formerly []string `json:"formerly,omitempty"`
	// Seen is the commit for which the marker was first written. Its writer saw the plan as
	// it is in that commit or in its parent.
	Seen string `json:"seen"`
	// LacksOriginal is set if that commit could not be found, so Seen is only a cherry-pick of it.
	LacksOriginal bool `json:"lacksOriginal,omitempty"`
	// IsNew is set if the marker was just written in this work tree.
	IsNew bool `json:"isNew,omitempty"`
	// RewrittenFrom is the time, in Unix seconds, of the commit of this branch
	// from which an amend or a rebase copied the marker.
	RewrittenFrom int64 `json:"rewrittenFrom,omitempty"`
	// IsReworded is set if the copy has other words beside the marker.
	IsReworded bool `json:"isReworded,omitempty"`
	// IsEcho is set if the marker reports no work: git copied it from another commit's
	// message, or its commit was reverted.
	IsEcho bool `json:"isEcho,omitempty"`
}

// Keys returns the names under which the ledger is to remember the marker.
func (m Marker) Keys() []string { return m.keys(m.Commit, m.Identity) }

// KnownAs returns the names under which the ledger may already have the marker.
func (m Marker) KnownAs() []string { return m.keys(append([]string{m.Commit}, m.Formerly...)...) }

func (m Marker) keys(holders ...string) (keys []string) {
	for _, holder := range holders {
		keys = append(keys, journal.Key(holder, m.Marker))
	}
	return keys
}

// identityOf is made from what a rebase or a cherry-pick keeps of a commit.
func identityOf(c git.Commit) string { return memory.Digest(c.Authored, c.Message) }

// InRange returns the markers of the commits that a user has named.
func InRange(ctx context.Context, repo *git.Repo, revisions string) (*Batch, error) {
	const hint = "give --git a commit, or a range such as main..HEAD"
	revs := strings.Fields(revisions)
	if len(revs) == 0 || slices.ContainsFunc(revs, func(rev string) bool { return strings.HasPrefix(rev, "-") }) {
		return nil, problem.Usage(problem.New("%q is not a range of commits", revisions).Hint(hint))
	}
	if repo == nil {
		return nil, git.ErrNoWorkTree
	}
	found, err := repo.Range(ctx, revs...)
	switch {
	case err != nil && repo.IsShallow():
		return nil, problem.New("cannot read %s in this shallow clone: %w", revisions, err).Hint(`run "git fetch --unshallow", or %s that the clone has`, hint)
	case err != nil:
		return nil, problem.New("%w", err).Hint(hint)
	}
	return &Batch{Markers: markersOf(ctx, repo, found), CutOff: repo.CutOff(ctx, revs...)}, nil
}

// add fills in the markers and the reverts of commits, which come newest first.
func (b *Batch) add(ctx context.Context, repo *git.Repo, found []git.Commit) {
	b.Markers = markersOf(ctx, repo, found)
	for _, c := range found {
		b.Reverted = append(b.Reverted, c.Reverts()...)
	}
	reverted, _ := repo.Commits(ctx, b.Reverted...) // if this fails, the ids alone find most ticks
	for _, c := range reverted {
		b.Reverted = append(b.Reverted, identityOf(c))
	}
}

// markersOf takes commits newest first, and returns their markers oldest first.
func markersOf(ctx context.Context, repo *git.Repo, found []git.Commit) (markers []Marker) {
	// A merge's message may list the subjects that it brings in.
	subjects := map[string]bool{}
	for _, c := range found {
		subjects[strings.TrimSpace(c.Subject())] = len(c.Parents) < 2
	}
	var reverted []string
	var add func(c git.Commit, squashedInto string)
	add = func(c git.Commit, squashedInto string) {
		words, quoted := c.SplitSquash()
		if len(c.Parents) > 1 {
			words = withoutLines(words, func(line string) bool { return subjects[line] })
		}
		own := ownMarkers(ctx, repo, c, words)
		if slices.ContainsFunc(reverted, func(id string) bool { return strings.HasPrefix(c.ID, id) }) {
			own, quoted = asEchoes(own, "its commit was reverted"), nil
		} else {
			reverted = append(reverted, c.Reverts()...)
		}
		template := Marker{Commit: c.ID, Identity: identityOf(c), Formerly: []string{identityOf(c)}, Seen: c.ID}
		if squashedInto != "" && len(own) > 0 {
			template = squashedTemplate(ctx, repo, c, squashedInto)
		}
		for _, m := range slices.Backward(own) {
			template.Marker, template.IsEcho = m.Marker, m.IsEcho
			markers = append(markers, template)
		}
		for _, inner := range quoted {
			add(inner, c.ID)
		}
	}
	for _, c := range found {
		add(c, "")
	}
	slices.Reverse(markers)
	return markers
}

// squashedTemplate describes a commit that a squash has quoted: by the commit
// itself where this repository has it, else by the squash.
func squashedTemplate(ctx context.Context, repo *git.Repo, quoted git.Commit, squash string) Marker {
	if found, err := repo.Commits(ctx, quoted.ID); err == nil && len(found) == 1 {
		return Marker{Commit: quoted.ID, Identity: identityOf(found[0]), Formerly: []string{identityOf(found[0])}, Seen: quoted.ID}
	}
	return Marker{Commit: quoted.ID, Identity: quoted.ID, Seen: squash}
}

// traceToOriginals updates the markers of a commit that replaces or copies older ones. A marker
// that an older commit held still means what it meant there. wereHere is true if the older
// commits were on this branch, as after an amend or a rebase.
func traceToOriginals(markers []Marker, commit string, olds []git.Commit, wereHere bool) {
	for i := range markers {
		m := &markers[i]
		if m.Commit != commit {
			continue
		}
		for _, old := range olds {
			isSame := func(held marker.Marker) bool { return held.Spelling() == m.Spelling() && held.NoReport == m.NoReport }
			held := marker.Find(old.Message)
			at := slices.IndexFunc(held, isSame)
			if at < 0 {
				continue
			}
			m.IsReworded = held[at].Words != m.Words
			m.Seen, m.IsNew = old.ID, false
			m.Formerly = append(slices.Clone(m.Formerly), old.ID, identityOf(old))
			if wereHere {
				m.RewrittenFrom = old.Committed
			}
		}
	}
}
