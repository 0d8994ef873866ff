package app

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A datedStore is a store that knows when its files were written. A time that it does not know is zero.
type datedStore interface {
	MirroredAt(provider.List) time.Time
	TodoChangedAt(id string) time.Time
	RemembersSince() time.Time
	NoteEmpty(provider.List) error
	EraseHistory(provider.List) error
}

// lastUse returns the newest sign that anyone uses a session or a list, whose todos have been read.
// In doubt it errs towards now.
func (r *run) lastUse(s *view.Source) time.Time {
	id, transcript := s.List.ID, r.pathOfSession(s.List.ID)
	if slices.Contains(r.callersSessions(), id) {
		return r.now
	}
	last := modified(transcript)
	if s.List.Kind == provider.TaskList {
		last = later(last, modified(r.Lists().Path(id)))
	}
	store, isDated := r.store.(datedStore)
	if !isDated {
		return cmp.Or(last, r.now)
	}
	hasFile := !last.IsZero()
	for _, todo := range s.Todos {
		// A mirror's writes say nothing that the source's file does not, but a person's do.
		if todo.ID != "" && (!hasFile || todo.Notes != "" || todo.Assignee != "" || todo.Diverged) {
			last = later(last, store.TodoChangedAt(todo.ID))
		}
	}
	if hasFile {
		return last
	}
	last = later(last, later(store.MirroredAt(s.List), r.recordedAt(sessionKey(id))))
	if transcript == "" {
		// The transcript's path may have been lost. Any hook since that loss would have given it again.
		last = later(last, cmp.Or(store.RemembersSince(), r.now))
	}
	return last
}

// callersSessions returns the ids that the environment gives to the agent that runs this command.
func (r *run) callersSessions() []string {
	env := r.config.Getenv
	return []string{env("PI_SESSION_ID"), env("CLAUDE_CODE_SESSION_ID"), env("CODEX_THREAD_ID")}
}

// recordedAt returns when a hook last changed a record of a session.
func (r *run) recordedAt(key string) (last time.Time) {
	for _, folder := range sessionFolders() {
		last = later(last, modified(r.state.Path(path.Join(folder, key))))
	}
	return last
}
