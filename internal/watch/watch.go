// Package watch calls a function whenever the files that it depends on change,
// and does no work in between.
//
// It watches directories rather than files, so it survives editors that save by
// rename, and files and directories that do not exist yet.
package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/todosync/todosync/internal/problem"
)

const (
	// quiet is how long the files must rest after a change, and longest how
	// long a stream of changes may put off the call.
	quiet   = 50 * time.Millisecond
	longest = 500 * time.Millisecond
	// An urgent need gets these in their place.
	urgentQuiet   = 15 * time.Millisecond
	urgentLongest = 60 * time.Millisecond
	// shrunkQuiet is the rest asked of a file that has shrunk or gone: it may be
	// half saved, and mirroring half a plan would drop todos and their claims.
	shrunkQuiet = time.Second

	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// A Need is what one call depended on.
type Need struct {
	// Files are absolute paths. One with a "*" in its last element stands for
	// every name in that directory that fits.
	Files []string
	// Retry asks for another call, at growing intervals, even if nothing changes.
	Retry bool
	// IsUrgent is for work that writes nothing, and would rather see half a save than be late.
	IsUrgent bool
}

// Run calls work at once, and again after every change, until ctx ends.
func Run(ctx context.Context, work func() Need) error {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return cannotWatch("files", err)
	}
	defer func() { _ = notify.Close() }()
	w := watcher{notify: notify, sizes: map[string]int64{}}
	for retry := firstRetry; ctx.Err() == nil; {
		w.measure()
		need := work()
		grew, err := w.follow(need.Files)
		if err != nil {
			return err
		}
		if grew {
			continue // a file may have changed before it was watched
		}
		var again <-chan time.Time
		if need.Retry {
			again, retry = time.After(retry), min(2*retry, lastRetry)
		} else {
			retry = firstRetry
		}
		w.wait(ctx, again, need.IsUrgent)
	}
	return nil
}

func cannotWatch(what string, err error) error {
	return problem.New("cannot watch %s: %w", what, err).
		Hint("check its permissions; on Linux, also the limits fs.inotify.max_user_watches and max_user_instances")
}

type watcher struct {
	notify *fsnotify.Watcher
	// names holds, for each watched directory, the names in it that matter.
	names map[string]map[string]bool
	sizes map[string]int64 // of the files, when work last ran
}

// follow watches the given files and no others, and reports whether any is new.
func (w *watcher) follow(files []string) (grew bool, err error) {
	names, sizes := map[string]map[string]bool{}, map[string]int64{}
	for _, file := range files {
		for _, path := range withLinkTarget(file) {
			dir, name := nearestDirectory(path)
			if names[dir] == nil {
				names[dir] = map[string]bool{}
			}
			names[dir][name], grew = true, grew || !w.names[dir][name]
		}
		sizes[file] = w.sizes[file]
	}
	watched := map[string]bool{}
	for _, dir := range w.notify.WatchList() {
		if watched[dir] = true; names[dir] == nil {
			_ = w.notify.Remove(dir) // it may be gone already
		}
	}
	for dir := range names {
		if watched[dir] {
			continue
		}
		grew = true
		if err := w.notify.Add(dir); err != nil && !errors.Is(err, os.ErrNotExist) {
			return false, cannotWatch(dir, err)
		}
	}
	w.names, w.sizes = names, sizes
	return grew, nil
}

func withLinkTarget(path string) []string {
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return []string{path, target}
	}
	return []string{path}
}

// nearestDirectory returns the deepest directory on the way to path that exists,
// with links resolved, and the name in it that leads on.
func nearestDirectory(path string) (dir, name string) {
	for {
		dir, name = filepath.Dir(path), filepath.Base(path)
		if info, err := os.Stat(dir); err == nil && info.IsDir() || dir == path {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil {
				dir = resolved
			}
			return dir, name
		}
		path = dir
	}
}

func (w *watcher) matters(path string) bool {
	if w.names[path] != nil {
		return true // the directory itself was moved or removed
	}
	base := filepath.Base(path)
	for name := range w.names[filepath.Dir(path)] {
		prefix, suffix, isPattern := strings.Cut(name, "*")
		if name == base || isPattern && strings.HasPrefix(base, prefix) && strings.HasSuffix(base, suffix) {
			return true
		}
	}
	return false
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func (w *watcher) measure() {
	for file := range w.sizes {
		w.sizes[file] = sizeOf(file)
	}
}

// isBeingSaved reports whether a file has shrunk and has not rested since.
func (w *watcher) isBeingSaved(changed time.Time) bool {
	for file, size := range w.sizes {
		if sizeOf(file) >= size {
			continue
		}
		last := changed
		if info, err := os.Stat(file); err == nil && info.ModTime().After(last) && info.ModTime().Before(time.Now()) {
			last = info.ModTime()
		}
		if time.Since(last) < shrunkQuiet {
			return true
		}
	}
	return false
}

// wait returns once files have changed and come to rest, again fires, or ctx ends.
func (w *watcher) wait(ctx context.Context, again <-chan time.Time, isUrgent bool) {
	quiet, longest := quiet, longest
	if isUrgent {
		quiet, longest = urgentQuiet, urgentLongest
	}
	var first time.Time
	var rested <-chan time.Time
	changed := func() {
		if first.IsZero() {
			first = time.Now()
		}
		rested = time.After(min(quiet, longest-time.Since(first)))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-again:
			changed()
		case <-w.notify.Errors: //nolint:errcheck // whichever it is, events were lost
			changed()
		case event := <-w.notify.Events:
			if w.matters(event.Name) {
				changed()
			}
		case <-rested:
			if isUrgent || !w.isBeingSaved(first) {
				return
			}
			rested = time.After(quiet)
		}
	}
}
