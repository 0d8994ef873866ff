package commits

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
)

// A Hook is one of git's hooks, as it was called.
type Hook struct {
	Name  string
	Args  []string
	Stdin io.Reader
	Repo  *git.Repo
}

func (h Hook) arg(i int) string {
	if i < len(h.Args) {
		return h.Args[i]
	}
	return ""
}

// IsRepeat reports whether another hook has already seen the event: post-commit sees an amend.
func (h Hook) IsRepeat() bool { return h.Name == "post-rewrite" && h.arg(0) != "rebase" }

// isMidway reports whether git has more to do to the work tree. A tick could then make git
// fail, and a mirror would be out of date at once.
func (h Hook) isMidway(ctx context.Context) bool {
	switch {
	case h.Repo.Rebasing():
		return h.Name != "post-rewrite"
	case h.Name == "post-checkout":
		return h.Repo.Operation(ctx) != ""
	}
	return h.Repo.Bisecting() || h.Repo.InSeries(h.Name == "post-commit" || h.Name == "post-applypatch")
}

// ExpectsCleanTree reports a checkout of files or of a detached commit. Its
// caller is often a script that will check out something else next.
func (h Hook) ExpectsCleanTree(ctx context.Context) bool {
	return h.Name == "post-checkout" && (h.arg(2) == "0" || h.Repo.Branch(ctx) == "")
}

// HasStashedPlans reports whether git will put edits to Markdown files back
// after the hook. It fails to if a tick is in the way.
func (h Hook) HasStashedPlans(ctx context.Context) bool {
	return slices.ContainsFunc(h.Repo.StashedFiles(ctx), project.IsMarkdown)
}

// Batch returns what the event brings. If it fails for lack of time, [Batch.Read] can finish the work.
func (h Hook) Batch(ctx context.Context) (*Batch, error) {
	b := &Batch{Midway: h.isMidway(ctx)}
	var err error
	switch rebasing := h.Repo.Rebasing(); {
	case h.Name == "post-rewrite":
		err = h.afterRebase(ctx, b)
	case h.Name == "post-checkout" && rebasing && git.IsID(h.arg(0)) && git.IsID(h.arg(1)):
		// A rebase that only moves forward calls no other hook.
		b.Base, b.Head = h.arg(0), h.arg(1)
		err = b.Read(ctx, h.Repo)
	case h.Name == "post-commit" && rebasing && h.Repo.IsBetweenPicks() && strings.HasPrefix(h.Repo.LastMove(ctx), "commit: "):
		// post-rewrite is not called if the rebase goes on to rewrite nothing.
		err = h.afterCommit(ctx, b)
	case rebasing:
	case h.Name == "post-commit", h.Name == "post-applypatch":
		err = h.afterCommit(ctx, b)
	case h.Name == "post-merge" && h.arg(0) != "1": // a squash has made no commit yet
		err = h.afterMerge(ctx, b)
	}
	return b, err
}

// Read fills in the markers from Base to Head. The first pull into an empty repository has no Base.
func (b *Batch) Read(ctx context.Context, repo *git.Repo) error {
	if b.Base == "" || b.Head == "" {
		return nil
	}
	found, err := repo.Range(ctx, b.Base+".."+b.Head)
	b.add(ctx, repo, found)
	return err
}

// markNew says that a commit's own markers were just written here.
func (b *Batch) markNew(commit string) {
	for i := range b.Markers {
		if b.Markers[i].Commit == commit {
			b.Markers[i].IsNew = true
		}
	}
}

func (h Hook) afterCommit(ctx context.Context, b *Batch) error {
	found, err := h.Repo.Commits(ctx, "HEAD")
	if err != nil || len(found) == 0 {
		return err
	}
	head := found[0]
	b.Head = head.ID
	if h.Name == "post-applypatch" {
		// am strips what stands in brackets at the start of a subject.
		if stripped, _, _ := strings.Cut(h.Repo.PatchSubject(ctx), head.Subject()); len(marker.Find(stripped)) > 0 {
			found[0].Message += "\n" + stripped
		}
		b.add(ctx, h.Repo, found)
		return nil
	}
	if len(head.Parents) < 2 {
		b.add(ctx, h.Repo, found)
	} else {
		b.Base = head.Parents[0]
		err = b.Read(ctx, h.Repo)
	}
	b.markNew(head.ID)
	if len(b.Markers) > 0 {
		b.IsMadeHere = h.findOriginal(ctx, b, head) && len(head.Parents) < 2
	}
	return err
}

// findOriginal looks for the commit from which head took its markers, and updates them.
// isMadeHere is false for a copy, and also if there is no reflog to rule out a copy.
func (h Hook) findOriginal(ctx context.Context, b *Batch, head git.Commit) (isMadeHere bool) {
	switch move, _, _ := strings.Cut(h.Repo.LastMove(ctx), ":"); move {
	case "commit", "commit (initial)", "":
		if copied, ok := h.Repo.Copied(ctx, head); ok {
			traceToOriginals(b.Markers, head.ID, []git.Commit{copied}, false)
			return move != "" && !slices.ContainsFunc(b.Markers, func(m Marker) bool { return m.Commit == head.ID && !m.IsNew })
		}
		for i := range b.Markers {
			if b.Markers[i].IsNew && move != "" {
				b.Markers[i].Formerly = nil // it is new, even if an earlier commit has the same identity
			}
		}
		return move != ""
	case "commit (amend)":
		olds, _ := h.Repo.Commits(ctx, "HEAD@{1}")
		traceToOriginals(b.Markers, head.ID, olds, true)
		return true
	case "cherry-pick", "commit (cherry-pick)":
		picked, ok := h.Repo.Picked(ctx, head)
		for i := range b.Markers {
			b.Markers[i].IsNew, b.Markers[i].LacksOriginal = false, !ok
		}
		traceToOriginals(b.Markers, head.ID, []git.Commit{picked}, false)
	}
	return false
}

func (h Hook) afterMerge(ctx context.Context, b *Batch) error {
	b.Base, b.Head = h.Repo.Resolve(ctx, "ORIG_HEAD"), h.Repo.Resolve(ctx, "HEAD")
	err := b.Read(ctx, h.Repo)
	if len(b.Markers) > 0 && strings.Contains(h.Repo.LastMove(ctx), ": Merge made by") {
		b.markNew(b.Head)
	}
	return err
}

// afterRebase reads both the rewritten commits and those of the new base, which
// get no hook of their own.
func (h Hook) afterRebase(ctx context.Context, b *Batch) error {
	b.Base, b.Head = h.Repo.Resolve(ctx, h.Repo.BeforeRebase()), h.Repo.Resolve(ctx, "HEAD")
	if err := b.Read(ctx, h.Repo); err != nil || len(b.Markers) == 0 {
		return err
	}
	became := readPairs(h.Stdin)
	olds, err := h.Repo.Commits(ctx, slices.Sorted(maps.Keys(became))...)
	for _, old := range olds {
		traceToOriginals(b.Markers, became[old.ID], []git.Commit{old}, true)
	}
	return err
}

// readPairs maps each rewritten commit to the new one. Some hook managers pass
// no input, and never close it.
func readPairs(stdin io.Reader) map[string]string {
	finished := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(io.LimitReader(stdin, 64<<20))
		finished <- data
	}()
	became := map[string]string{}
	select {
	case data := <-finished:
		for line := range strings.Lines(string(data)) {
			if ids := strings.Fields(line); len(ids) >= 2 && git.IsID(ids[0]) && git.IsID(ids[1]) {
				became[ids[0]] = ids[1]
			}
		}
	case <-time.After(time.Second):
	}
	return became
}
