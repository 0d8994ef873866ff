package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// maxReported bounds one record of what was reported; the oldest go first.
const maxReported = 500

// sift decides what is news, and remembers it. The records lie outside the
// project and need no lock, since the guard or the todo directory may be what
// fails. Two calls that fail at the same instant may both report it.
func (c *Call) sift(ctx context.Context, f facts, failure error) (isNews bool, warnings []provider.Warning) {
	place := c.placeOf(f)
	record := func(parts ...string) string { return "reported-" + memory.Digest(append(parts, place, c.Kind)...) }
	ofSession, ofEvent := record(f.session), record(f.session, f.event)
	if c.Config.DryRun {
		return failure != nil, f.warnings
	}

	keys := make([]string, len(f.warnings))
	for i, w := range f.warnings {
		keys[i] = memory.Digest(w.File, w.Message)
	}
	for i, isNew := range report(ctx, record(f.session, "", "warnings"), keys...) {
		if isNew {
			warnings = append(warnings, f.warnings[i])
		}
	}

	switch {
	case errors.As(failure, &shapeError{}):
		isNews = report(ctx, ofEvent, "shape")[0]
	case failure != nil:
		// The hint tells the sort of failure; the message may name another file each time.
		isNews = report(ctx, ofSession, memory.Digest(planOf(ctx, f), problem.HintOf(failure)))[0]
	case !f.idle:
		for _, dir := range stateDirs() {
			for _, name := range []string{ofSession, ofEvent, record(""), record("", "")} {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
	return isNews, warnings
}

// placeOf names the project, also when its settings cannot be read.
func (c *Call) placeOf(f facts) string {
	if f.cwd == "" {
		f.cwd = c.Config.Cwd
	}
	cwd, _ := filepath.Abs(f.cwd)
	cwd = project.Resolve(cwd)
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if project.IsWorkTree(dir) {
			return dir
		}
	}
	return cwd
}

// planOf tells one plan from a later one: by its approval, else by its steps.
func planOf(ctx context.Context, f facts) string {
	if f.plan != "" || f.engine == nil {
		return f.plan
	}
	return f.engine.PlanIdentity(ctx)
}

// report adds keys to a record, and says of each whether it is new.
func report(ctx context.Context, name string, keys ...string) []bool {
	if len(keys) == 0 {
		return nil
	}
	files, isNew := disk.From(ctx), make([]bool, len(keys))
	var known []string
	for _, dir := range stateDirs() {
		if data, _, err := files.ReadNoFollow(filepath.Join(dir, name), 1<<20); err == nil {
			known = strings.Fields(string(data))
			break
		}
	}
	for i, key := range keys[:min(len(keys), maxReported)] {
		if isNew[i] = !slices.Contains(known, key); isNew[i] {
			known = append(known, key)
		}
	}
	if !slices.Contains(isNew, true) {
		return isNew
	}
	data := []byte(strings.Join(known[max(len(known)-maxReported, 0):], "\n"))
	for _, dir := range stateDirs() {
		path := filepath.Join(dir, name)
		if makeStateDir(dir) && files.Replace(disk.Replacement{Path: path, Data: data, Temp: path + "." + strconv.Itoa(os.Getpid())}) == nil {
			break
		}
	}
	return isNew
}

// stateDirs lists where hooks may keep small files, best first. A sandbox often
// leaves only the second.
func stateDirs() (dirs []string) {
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(cache, "todosync", "hooks"))
	}
	return append(dirs, filepath.Join(os.TempDir(), "todosync-hooks-"+strconv.Itoa(os.Getuid())))
}

// makeStateDir reports whether dir is a real directory that this user can write to.
func makeStateDir(dir string) bool {
	_ = os.MkdirAll(dir, 0o700)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && disk.CheckWritable(dir) == nil
}
