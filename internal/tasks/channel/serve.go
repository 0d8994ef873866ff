package channel

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// fallbackPoll is used only while some directory cannot be watched.
const fallbackPoll = 500 * time.Millisecond

// Serve answers requests as they come, until ctx ends. It calls report after
// each round that changed the list or met a new problem.
func (p Parent) Serve(ctx context.Context, report func(Round)) {
	if p.Store.DryRun {
		<-ctx.Done()
		return
	}
	var events <-chan fsnotify.Event
	var overflows <-chan error
	watcher, err := fsnotify.NewBufferedWatcher(256)
	if err == nil {
		defer func() { _ = watcher.Close() }()
		events, overflows = watcher.Events, watcher.Errors
	}
	var known []string
	for ctx.Err() == nil {
		mustPoll := events == nil
		for _, root := range Roots(p.Getenv) {
			mustPoll = checkRoot(root, true) != nil || mustPoll // only a directory that exists can be watched
		}
		round := p.answer(ctx, func(dir string) {
			if events != nil {
				err := watcher.Add(dir)
				mustPoll = mustPoll || err != nil && !errors.Is(err, fs.ErrNotExist)
			}
		})
		round.Problems, known = newProblems(round.Problems, known)
		if len(round.Changes)+len(round.Problems) > 0 {
			report(round)
		}
		var retry <-chan time.Time
		if mustPoll {
			retry = time.After(fallbackPoll)
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case <-overflows: //nolint:errcheck // events were lost, and the next round reads everything
		case <-events:
			for len(events) > 0 {
				<-events // the next round sees all that they tell
			}
		}
	}
}

// newProblems returns the problems whose messages are not in known, and the messages of all problems.
func newProblems(problems []error, known []string) (fresh []error, all []string) {
	for _, err := range problems {
		if words := err.Error(); !slices.Contains(all, words) {
			all = append(all, words)
			if !slices.Contains(known, words) {
				fresh = append(fresh, err)
			}
		}
	}
	return fresh, all
}
