package app

import (
	"slices"
	"time"

	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// sessionsAndLists returns the sessions and lists that are not forgotten, with their todos.
// Unless staleAfter is zero, those that nobody has used for that long are marked stale, and
// the transcript of such a session is not read.
func (r *run) sessionsAndLists(staleAfter time.Duration) ([]*view.Source, error) {
	unchanged, sessions, err := r.sessionsToRead()
	if err != nil {
		return nil, err
	}
	lists, err := r.taskLists()
	if err != nil {
		return nil, err
	}
	all := slices.Concat(sessions, lists)
	for _, s := range all {
		if err := r.findTodos(s); err != nil {
			return nil, err
		}
		s.UsedAt = r.lastUse(s)
		// With no provider there is nothing to forget, so nothing is stale.
		s.IsStale = staleAfter > 0 && r.store != nil && r.now.Sub(s.UsedAt) > staleAfter
		if s.List.Kind == provider.Session && !s.IsStale && r.readNewestList(s) {
			if err := r.findTodos(s); err != nil {
				return nil, err
			}
		}
	}
	return append(unchanged, all...), nil
}

func (r *run) findTodos(s *view.Source) (err error) {
	s.Todos = make([]provider.Todo, len(s.List.Items))
	if r.store != nil {
		s.Result, err = r.readTodos(s.List)
	}
	return err
}

// mirroredSessions returns each session that still has todos, as it was last mirrored.
func (r *run) mirroredSessions() (sessions []*view.Source, err error) {
	mirrored, err := r.sources(provider.Session)
	for _, known := range mirrored {
		if !known.Forgotten && known.Todos > 0 {
			sessions = append(sessions, &view.Source{List: known.List})
		}
	}
	return sessions, err
}

// readNewestList gives a session the list in its transcript, if that can be had.
func (r *run) readNewestList(s *view.Source) (found bool) {
	path := r.pathOfSession(s.List.ID)
	if path == "" {
		return false
	}
	session, err := r.readSession(path, transcript.Options{})
	if err != nil {
		return false
	}
	newest := r.listOf(session, path, nil, false)
	if found = newest != nil && newest.List.ID == s.List.ID; found {
		s.List, s.Path, s.Agent = newest.List, newest.Path, session.Format
	}
	return found
}

// taskLists returns each list that has tasks and is not forgotten: from its file,
// or if that is gone or damaged, as it was last mirrored.
func (r *run) taskLists() (lists []*view.Source, err error) {
	names, err := r.Lists().Names(r.ctx)
	if err != nil {
		return nil, err
	}
	mirrored, err := r.sources(provider.TaskList)
	if err != nil {
		return nil, err
	}
	known := map[string]provider.Source{}
	for _, source := range mirrored {
		known[source.List.ID] = source
		if source.Todos > 0 && !r.Lists().Exists(source.List.ID) {
			names = append(names, source.List.ID)
		}
	}
	for _, name := range names {
		if known[name].Forgotten || r.isForgottenUntilUsed(known[name]) {
			continue
		}
		s, err := r.loadList(name)
		if err != nil {
			r.snapshot.Warn("", err)
		}
		if s == nil {
			s = &view.Source{List: known[name].List}
		}
		if _, total := s.List.Progress(); total > 0 {
			lists = append(lists, s)
		}
	}
	return lists, nil
}

// isForgottenUntilUsed reports whether a list has been mirrored as empty since its file last changed.
func (r *run) isForgottenUntilUsed(known provider.Source) bool {
	store, isDated := r.store.(datedStore)
	if !isDated || known.List.ID == "" || known.Todos+len(known.List.Items) > 0 {
		return false
	}
	r.used[r.Lists().Path(known.List.ID)] = true
	return !store.MirroredAt(known.List).Before(modified(r.Lists().Path(known.List.ID)))
}
