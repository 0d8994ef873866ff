package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/provider"
)

const (
	reportedFolder = "reported"
	// maxReported bounds one record of what was reported; the oldest go first.
	maxReported  = 500
	keepReported = 90 * 24 * time.Hour
)

// keepNews decides what is news, and remembers it. It takes no lock, so two
// calls that fail at the same instant may both report it.
func (c *Call) keepNews(ctx context.Context, f facts, failure error) (isNews bool, warnings []provider.Warning) {
	cwd := cmp.Or(f.cwd, c.Config.Cwd)
	place := cmp.Or(workTreeOf(cwd), absolute(cwd))
	record := func(parts ...string) string {
		return reportedFolder + "/" + memory.Digest(append(parts, place, c.Kind)...)
	}
	ofSession, ofEvent := record(f.session), record(f.session, f.event)
	if c.Config.DryRun {
		return failure != nil, f.warnings
	}
	store := state.OpenUser(ctx)

	keys := make([]string, len(f.warnings))
	for i, w := range f.warnings {
		keys[i] = memory.Digest(w.File, w.Message)
	}
	for i, isNew := range report(store, record(f.session, "", "warnings"), keys...) {
		if isNew {
			warnings = append(warnings, f.warnings[i])
		}
	}

	switch {
	case errors.As(failure, &shapeError{}):
		isNews = report(store, ofEvent, "shape")[0]
	case failure != nil:
		// The hint tells the sort of failure; the message may name another file each time.
		isNews = report(store, ofSession, memory.Digest(planOf(ctx, f), problem.HintOf(failure)))[0]
	case !f.idle:
		for _, name := range []string{ofSession, ofEvent, record(""), record("", "")} {
			if store.Has(name) {
				_ = store.Remove(name) // if it stays, the next failure is only not told
			}
		}
	}
	return isNews, warnings
}

// planOf tells one plan from a later one: by its approval, else by its steps.
func planOf(ctx context.Context, f facts) string {
	if f.plan != "" || f.app == nil {
		return f.plan
	}
	return f.app.PlanIdentity(ctx)
}

// report adds keys to a record, and says of each whether it is new.
func report(store *state.Store, name string, keys ...string) []bool {
	if len(keys) == 0 {
		return nil
	}
	isNew := make([]bool, len(keys))
	known := strings.Fields(string(store.Read(name)))
	if len(known) == 0 {
		store.Collect(reportedFolder, time.Now().Add(-keepReported))
	}
	for i, key := range keys[:min(len(keys), maxReported)] {
		if isNew[i] = !slices.Contains(known, key); isNew[i] {
			known = append(known, key)
		}
	}
	if slices.Contains(isNew, true) {
		// With nowhere to write, telling it again is better than never.
		_ = store.Write(name, []byte(strings.Join(known[max(len(known)-maxReported, 0):], "\n")))
	}
	return isNew
}
