package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// maxReported bounds one record of what was reported; the oldest go first.
const maxReported = 500

// sift decides what is news, and remembers it. It takes no lock, so two
// calls that fail at the same instant may both report it.
func (c *Call) sift(ctx context.Context, f facts, failure error) (isNews bool, warnings []provider.Warning) {
	cwd := cmp.Or(f.cwd, c.Config.Cwd)
	place := cmp.Or(workTreeOf(cwd), absolute(cwd))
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
		for _, name := range []string{ofSession, ofEvent, record(""), record("", "")} {
			for _, path := range findState(name) {
				_ = os.Remove(path)
			}
		}
	}
	return isNews, warnings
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
	isNew := make([]bool, len(keys))
	var known []string
	for _, path := range findState(name) {
		data, _, _ := disk.From(ctx).ReadNoFollow(path, 1<<20)
		known = append(known, strings.Fields(string(data))...)
	}
	for i, key := range keys[:min(len(keys), maxReported)] {
		if isNew[i] = !slices.Contains(known, key); isNew[i] {
			known = append(known, key)
		}
	}
	if slices.Contains(isNew, true) {
		// With nowhere to write, telling it again is better than never.
		_ = writeState(ctx, name, []byte(strings.Join(known[max(len(known)-maxReported, 0):], "\n")))
	}
	return isNew
}
