package app

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/provider"
)

const (
	collectEvery = 24 * time.Hour
	// keepGone is how long a record outlives its last change once its plan or transcript
	// is missing, which may only have moved.
	keepGone = 30 * 24 * time.Hour
	// keepUnowned is the same for a record that no file is known to need.
	keepUnowned = 90 * 24 * time.Hour
)

var lastCollection = state.Kind[time.Time]{Name: "collected", Version: 1}

// sessionFolders hold records whose key is a session's.
func sessionFolders() []string {
	return []string{sessions.Name, sessionPaths.Name, briefings.Name, completedTasks.Name, listNames.Name, lags.Name}
}

// collect removes the records of plans and sessions that are gone, once a day.
// A run that has changed nothing must write nothing, so it does not collect.
// What a failure leaves, the next collection removes.
func (r *run) collect() {
	if !r.state.Wrote() || r.ctx.Err() != nil {
		return
	}
	last, found := lastCollection.Load(r.state, "")
	if r.now.Sub(last).Abs() < collectEvery || lastCollection.Save(r.state, "", r.now) != nil {
		return
	}
	// Projects that keep their state in the user's cache may each last less than a day.
	if isInCache := r.state.NoteRoot(r.Root); found || isInCache {
		state.CollectUser(r.now.Add(-keepUnowned))
	}
	if !found {
		return
	}
	clear(r.mirrored) // the run has changed them
	r.collectLists()
	r.collectHistories()
	oldestSession := r.collectSessions()
	r.collectCheckpoints()
	r.collectOfPlans()
	r.catalog.Collect(oldestSession)
	r.state.Collect(sharedLists.Name, r.now.Add(-keepUnowned))
	r.state.Collect(queue.Name, r.now.Add(-keepUnowned)) // hooks end a message after maxDelay, unless it is damaged
	r.state.Collect(".", r.now.Add(-collectEvery))
	_ = r.journal.SetWaiting(r.waiting())
	_ = r.journal.Collect()
}

// isMissing is false for a file that merely cannot be reached.
func isMissing(file string) bool {
	_, err := os.Stat(file)
	return file != "" && os.IsNotExist(err)
}

// isSessionGone reports whether nothing has been heard of a session for long, and it has no transcript to be resumed from.
func (r *run) isSessionGone(key string) bool {
	record, _ := sessions.Load(r.state, key)
	mirroredFrom, _ := sessionPaths.Load(r.state, key)
	keep := keepUnowned
	for _, file := range []string{record.Transcript, mirroredFrom, string(r.state.Version1Record(sparePathPrefix + key))} {
		if isMissing(file) {
			keep = keepGone
		} else if file != "" {
			return false
		}
	}
	return r.now.Sub(r.recordedAt(key)) > keep
}

// collectSessions returns the time at which the oldest session that is left began. A session
// that can be resumed keeps its records at any age: without them its markers could mean other steps.
func (r *run) collectSessions() (oldest time.Time) {
	keys, keptApprovals, hasList := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, folder := range sessionFolders() {
		for _, key := range r.state.List(folder) {
			keys[key] = true
		}
	}
	names, _ := r.Lists().Names(r.ctx)
	for _, name := range names {
		hasList[sessionKey(name)] = true
	}
	oldest = r.now
	for key := range keys {
		if r.isSessionGone(key) {
			for _, folder := range sessionFolders() {
				// The path is what shows a list to be a session's.
				if name := path.Join(folder, key); r.state.Has(name) && (folder != sessionPaths.Name || !hasList[key]) {
					_ = r.state.Remove(name)
				}
			}
			r.state.RemoveVersion1Record(sparePathPrefix + key)
		} else if record, found := sessions.Load(r.state, key); found {
			keptApprovals[sessionKey(record.Approval)] = true
			if record.Began.Before(oldest) {
				oldest = record.Began
			}
		}
	}
	r.collectUnless(approvals.Name, keepUnowned, keptApprovals)
	return oldest
}

// collectUnless removes a folder's records that are older than age, but for those that are needed.
func (r *run) collectUnless(folder string, age time.Duration, isNeeded map[string]bool) {
	for _, key := range r.state.List(folder) {
		if name := path.Join(folder, key); !isNeeded[key] && r.now.Sub(modified(r.state.Path(name))) > age {
			_ = r.state.Remove(name)
		}
	}
}

func (r *run) collectCheckpoints() {
	r.state.Collect(checkpointFolder, r.now.Add(-keepUnowned))
	for _, key := range r.state.List(checkpointFolder) {
		name := path.Join(checkpointFolder, key)
		if file, _, _ := bytes.Cut(r.state.Read(name), []byte{0}); isMissing(string(file)) {
			_ = r.state.Remove(name)
		}
	}
}

// collectOfPlans removes what this package remembers of plans that are gone.
func (r *run) collectOfPlans() {
	isSaved := map[string]bool{}
	entries, err := disk.From(r.ctx).List(filepath.Join(r.Root, savedPlans))
	for _, entry := range entries {
		isSaved[memory.Digest(savedPlans+"/"+entry.Name())] = true
	}
	if err == nil || os.IsNotExist(err) {
		r.collectUnless(receipts.Name, keepGone, isSaved)
	}

	executing := r.executingFiles()
	count := len(executing)
	maps.DeleteFunc(executing, func(_, transcript string) bool { return isMissing(transcript) })
	if len(executing) < count {
		_ = executingIn.Save(r.state, "", executing)
	}

	_ = r.saveClaims(slices.DeleteFunc(slices.Clone(r.ownClaims()), func(c claim) bool {
		return r.now.Sub(c.At) > keepLostClaim && r.isPlanGone(c.Plan)
	}))
}

func (r *run) isPlanGone(id string) bool {
	p := r.catalog.ByID(id)
	return p.IsMissing() && !r.catalog.IsOnlyElsewhere(p)
}

// collectLists removes the task lists of sessions that are gone, unless a todo, a note or git still needs them.
func (r *run) collectLists() {
	names, _ := r.Lists().Names(r.ctx)
	mirrored, err := r.sources(provider.TaskList)
	if err != nil {
		return
	}
	hasTodos := map[string]bool{}
	for _, known := range mirrored {
		hasTodos[known.List.ID] = known.Todos > 0
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return hasTodos[name] || r.pathOfSession(name) == "" || !r.isSessionGone(sessionKey(name))
	})
	if len(names) > 0 && (r.repo == nil || !r.repo.Tracks(r.ctx, filepath.Dir(r.Lists().Path(names[0])))) {
		_ = r.Lists().Collect(r.ctx, names, r.now.Add(-keepGone))
	}
}

// collectHistories removes the provider's memory of sources that are gone and have no todo left.
func (r *run) collectHistories() {
	store, isDated := r.store.(datedStore)
	if !isDated {
		return
	}
	for _, kind := range []provider.Kind{provider.Plan, provider.Session, provider.TaskList} {
		mirrored, _ := r.sources(kind)
		for _, known := range mirrored {
			if at := store.MirroredAt(known.List); known.Todos == 0 && !at.IsZero() && r.now.Sub(at) > keepGone && r.isSourceGone(known) {
				_ = store.EraseHistory(known.List)
				if kind != provider.Plan {
					r.state.RemoveVersion1Record(sparePathPrefix + sessionKey(known.List.ID))
				}
			}
		}
	}
}

func (r *run) isSourceGone(known provider.Source) bool {
	switch id := known.List.ID; known.List.Kind {
	case provider.Session:
		return r.isSessionGone(sessionKey(id))
	case provider.TaskList:
		return !r.Lists().Exists(id)
	default:
		// A missing plan that still counts keeps markers from landing on another, so it must stay in use.
		counts := !known.Forgotten && (!progress.IsFinished(known.List.Items) || !r.catalog.IsSuperseded(id))
		return !counts && id != r.catalog.Chosen() && r.isPlanGone(id)
	}
}
