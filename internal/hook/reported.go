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

// recordReported returns whether the failure is new to the user, and the warnings that are,
// and remembers both. A success forgets the session's failures. It takes no lock, so two
// calls that fail at the same instant may both report it.
func (c *Call) recordReported(ctx context.Context, f facts, failure error) (isNews bool, warnings []provider.Warning) {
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
	for i, isNew := range addToRecord(store, record(f.session, "", "warnings"), keys...) {
		if isNew {
			warnings = append(warnings, f.warnings[i])
		}
	}

	switch {
	case errors.As(failure, &shapeError{}):
		isNews = addToRecord(store, ofEvent, "shape")[0]
	case failure != nil:
		// The hint tells the sort of failure; the message may name another file each time.
		isNews = addToRecord(store, ofSession, memory.Digest(planOf(ctx, f), problem.HintOf(failure)))[0]
	case !f.idle:
		for _, name := range []string{ofSession, ofEvent, record(""), record("", "")} {
			if store.Has(name) {
				_ = store.Remove(name) // at worst the next failure is not reported
			}
		}
	}
	return isNews, warnings
}

// planOf identifies the plan in use, so that a failure is reported again for the next plan:
// by the session's approval if it has one, else by the plan's steps.
func planOf(ctx context.Context, f facts) string {
	if f.plan != "" || f.app == nil {
		return f.plan
	}
	return f.app.PlanIdentity(ctx)
}

// addToRecord adds keys to a record, and says of each whether it is new.
func addToRecord(store *state.Store, name string, keys ...string) []bool {
	if len(keys) == 0 {
		return nil
	}
	isNew := make([]bool, len(keys))
	known := strings.Fields(string(store.Read(name)))
	if len(known) == 0 {
		store.Collect(reportedFolder, time.Now().Add(-keepReported))
	}
	for i, key := range keys[:min(len(keys), maxReported)] {
		isNew[i] = !slices.Contains(known, key)
		if isNew[i] {
			known = append(known, key)
		}
	}
	if slices.Contains(isNew, true) {
		// With nowhere to write, telling it again is better than never.
		_ = store.Write(name, []byte(strings.Join(known[max(len(known)-maxReported, 0):], "\n")))
	}
	return isNew
}
