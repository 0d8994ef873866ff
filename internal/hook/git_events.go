package hook

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/plan"
)

// A gitEvent is one of git's hooks, as it was called.
type gitEvent struct {
	name string
	args []string
	repo *git.Repo
}

func (ev gitEvent) arg(i int) string {
	if i < len(ev.args) {
		return ev.args[i]
	}
	return ""
}

// isMidway reports whether git has more to do to the work tree, which a tick
// could make fail and which a mirror would only chase.
func (ev gitEvent) isMidway() bool {
	if ev.repo.Rebasing() {
		return ev.name != "post-rewrite" || ev.arg(0) != "rebase"
	}
	return ev.repo.InSeries(ev.name == "post-commit" || ev.name == "post-applypatch")
}

// claims returns the markers that the event brings.
func (ev gitEvent) claims(ctx context.Context, stdin io.Reader) ([]claim, error) {
	switch rebasing := ev.repo.Rebasing(); {
	case ev.name == "post-rewrite" && ev.arg(0) == "rebase":
		return ev.afterRebase(ctx, stdin)
	case ev.name == "post-checkout" && rebasing && git.IsID(ev.arg(0)) && git.IsID(ev.arg(1)):
		// A rebase that only moves forward calls no other hook.
		return ev.inRange(ctx, ev.arg(0)+".."+ev.arg(1))
	case rebasing:
		return nil, nil
	case ev.name == "post-commit", ev.name == "post-applypatch":
		return ev.afterCommit(ctx)
	case ev.name == "post-merge" && ev.arg(0) != "1": // a squash has made no commit yet
		return ev.afterMerge(ctx)
	}
	return nil, nil
}

func (ev gitEvent) inRange(ctx context.Context, revs ...string) ([]claim, error) {
	commits, err := ev.repo.Range(ctx, revs...)
	return claimsOf(ctx, ev.repo, commits), err
}

func (ev gitEvent) afterCommit(ctx context.Context) ([]claim, error) {
	commits, err := ev.repo.Commits(ctx, "HEAD")
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	head := commits[0]
	if ev.name == "post-applypatch" && head.OwnWords() != "" {
		subject := ev.repo.PatchSubject(ctx)
		if stripped, _, _ := strings.Cut(subject, head.Subject()); len(plan.Markers(stripped)) > 0 {
			commits[0].Message += "\n" + stripped
		}
	}
	if len(head.Parents) > 1 {
		if commits, err = ev.repo.Range(ctx, head.Parents[0]+".."+head.ID); err != nil {
			return nil, err
		}
	}
	claims := claimsOf(ctx, ev.repo, commits)
	at := slices.IndexFunc(claims, func(c claim) bool { return c.Commit == head.ID })
	if at < 0 {
		return claims, nil
	}
	own := &claims[at]
	own.Seen, own.Here = "", true
	switch move, _, _ := strings.Cut(ev.repo.LastMove(ctx), ":"); move {
	case "commit", "commit (initial)", "":
		if copied, ok := ev.repo.Copied(ctx, head); ok {
			claims = slices.Replace(claims, at, at+1, rewritten(*own, []git.Commit{copied})...)
		} else if move != "" {
			own.Formerly = nil // however like an earlier commit it is
		}
	case "commit (amend)":
		olds, _ := ev.repo.Commits(ctx, "HEAD@{1}")
		claims = slices.Replace(claims, at, at+1, rewritten(*own, olds)...)
	case "cherry-pick", "commit (cherry-pick)":
		if picked, ok := ev.repo.Picked(ctx, head); ok {
			claims = slices.Replace(claims, at, at+1, rewritten(*own, []git.Commit{picked})...)
		}
	}
	return claims, nil
}

func (ev gitEvent) afterMerge(ctx context.Context) ([]claim, error) {
	claims, err := ev.inRange(ctx, "ORIG_HEAD..HEAD")
	if err != nil && ctx.Err() == nil && ev.repo.Resolve(ctx, "ORIG_HEAD") == "" {
		return nil, nil // the first pull into an empty repository
	}
	if len(claims) > 0 && strings.Contains(ev.repo.LastMove(ctx), ": Merge made by") {
		if last := &claims[len(claims)-1]; last.Commit == ev.repo.Resolve(ctx, "HEAD") {
			last.Seen, last.Here = "", true
		}
	}
	return claims, err
}

// afterRebase reads both the rewritten commits and those of the new base, which
// get no hook of their own.
func (ev gitEvent) afterRebase(ctx context.Context, stdin io.Reader) ([]claim, error) {
	found, err := ev.inRange(ctx, ev.repo.BeforeRebase()+"..HEAD")
	if err != nil && ctx.Err() == nil && ev.repo.Resolve(ctx, ev.repo.BeforeRebase()) == "" {
		return nil, nil // another tool has rewritten commits, and brought in none
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	became := readPairs(stdin)
	oldCommits, err := ev.repo.Commits(ctx, slices.Sorted(maps.Keys(became))...)
	olds := map[string][]git.Commit{}
	for _, old := range oldCommits {
		olds[became[old.ID]] = append(olds[became[old.ID]], old)
	}
	var claims []claim
	for _, c := range found {
		if olds[c.Commit] == nil {
			claims = append(claims, c)
			continue
		}
		for _, part := range rewritten(c, olds[c.Commit]) {
			if part.Seen == "" {
				part.Seen = c.Commit // later commits of the rebase may have edited the plan
			}
			claims = append(claims, part)
		}
	}
	return claims, err
}

// readPairs maps each rewritten commit to the new one. Some hook managers pass
// no input, and never close it.
func readPairs(stdin io.Reader) map[string]string {
	finished := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(io.LimitReader(stdin, maxPayload))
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
