package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
)

const (
	batchVersion = 1
	// maxWaiting is how long markers wait for their branch to be checked out again.
	maxWaiting = 30 * 24 * time.Hour
)

// A queue holds the markers that git's calls had to leave for a later one. Each
// call writes a file of its own, so it needs no lock.
type queue struct {
	repo   *git.Repo
	prefix string
	dry    bool
}

// A batch is what one call left.
type batch struct {
	Version int       `json:"version"`
	Left    time.Time `json:"left"`
	// Head is HEAD at that time. The claims are due whenever it is in HEAD's history.
	Head   string  `json:"head"`
	Claims []claim `json:"claims"`
	// Midway says that git was not finished, so the claims are void if it gave up.
	Midway bool `json:"midway,omitempty"`
	// Plan is the work tree's plan at that time, which may be in no commit.
	Plan     []byte `json:"plan,omitempty"`
	PlanPath string `json:"planPath,omitempty"`
}

func queueOf(repo *git.Repo, config engine.Config) queue {
	return queue{repo, "waiting-" + memory.Digest(repo.Dir) + "-", config.DryRun}
}

// add leaves claims for a later call. With an engine, it keeps the plan that they mean.
func (q queue) add(ctx context.Context, e *engine.Engine, claims []claim, midway bool) error {
	if len(claims) == 0 || q.dry {
		return nil
	}
	b := batch{Version: batchVersion, Left: time.Now(), Head: q.repo.Resolve(ctx, "HEAD"), Claims: slices.Clone(claims), Midway: midway}
	if e != nil && slices.ContainsFunc(claims, func(c claim) bool { return c.Here }) {
		b.PlanPath = e.CurrentPlanPath(ctx)
		b.Plan, _ = disk.From(ctx).Read(b.PlanPath, plan.MaxSize)
	}
	for i, c := range b.Claims {
		if b.Plan == nil && c.Seen == "" {
			b.Claims[i].Seen = c.Commit
		}
	}
	data, err := json.Marshal(b)
	if err == nil {
		err = writeState(ctx, fmt.Sprintf("%s%d-%d", q.prefix, b.Left.UnixNano(), os.Getpid()), data)
	}
	if err != nil {
		return problem.New("cannot keep the markers for later: %w", err).Hint(`apply them with "todosync done --git RANGE"`)
	}
	return nil
}

// due returns the markers that can be applied now, and the files to remove once they are.
func (q queue) due(ctx context.Context) (markers []engine.Marker, taken []string) {
	for _, path := range listState(q.prefix) {
		var b batch
		data, _, err := disk.From(ctx).ReadNoFollow(path, 4*plan.MaxSize)
		switch {
		case err != nil || json.Unmarshal(data, &b) != nil || b.Version != batchVersion:
		case q.repo.Reaches(ctx, b.Head):
			markers, taken = append(markers, markersOf(ctx, q.repo, b.Claims, b.planThen())...), append(taken, path)
		case ctx.Err() == nil && (b.Midway || time.Since(b.Left) > maxWaiting):
			q.remove([]string{path})
		}
	}
	return markers, taken
}

func (b batch) planThen() func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if b.Plan == nil || path != b.PlanPath {
			return nil, problem.New("it had to wait, and the plan that it meant is unknown").Hint(`tick the step with "todosync done"`)
		}
		return b.Plan, nil
	}
}

func (q queue) remove(paths []string) {
	for _, path := range paths {
		if !q.dry {
			_ = os.Remove(path) // if it stays, its markers are still applied only once
		}
	}
}
