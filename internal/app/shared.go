package app

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// namedListPrefix begins the id of a source that is a named list of Claude Code's.
const namedListPrefix = "claude-list-"

var (
	// listNames holds the name of a session's list, which only its hooks are told.
	listNames = state.Kind[string]{Name: "list-names", Version: 1}
	// sharedLists holds each store as it was last read, since its agent deletes finished tasks.
	sharedLists = state.Kind[[]provider.Item]{Name: "shared-lists", Version: 1}
)

// withoutMirroredSteps returns a transcript's list without the tasks that may be a plan's steps.
// A transcript does not show whose they are, only that the session did not create them.
func (r *run) withoutMirroredSteps(session *transcript.Session, listDir string) []provider.Item {
	if len(session.Foreign) == 0 || len(r.secondaries) == 0 && (listDir == "" || !memory.In(r.ctx, listDir).Exists()) {
		return session.Items
	}
	return slices.DeleteFunc(slices.Clone(session.Items), func(item provider.Item) bool { return slices.Contains(session.Foreign, item.Key) })
}

// sharedListOf returns a session's list from the store that it shares with its sub-agents
// and other sessions. If isShared is false, the transcript has the list. hook is nil for a command.
func (r *run) sharedListOf(session *transcript.Session, path string, hook *SessionEvent) (s *view.Source, isShared bool) {
	if !claude.KeepsList(session) || session.IsSubagent || hook != nil && hook.IsSubagent {
		return nil, false
	}
	name, _ := listNames.Load(r.state, sessionKey(session.ID))
	if hook != nil && r.config.Getenv(claude.ListVariable) != name {
		name = r.config.Getenv(claude.ListVariable)
		_ = listNames.Save(r.state, sessionKey(session.ID), name) // without it, only hooks find the list
	}
	list, id := session.ID, session.ID
	if name != "" {
		list = name
	}
	store, found := claude.StoreOf(path, list)
	if !found {
		return nil, false
	}
	if name != "" {
		id = namedListPrefix + filepath.Base(store.Dir)
	}
	key := memory.Digest(store.Dir)
	earlier, wasRead := sharedLists.Load(r.state, key)
	items, isReadable := store.Read(r.ctx, earlier, r.withoutMirroredSteps(session, store.Dir))
	switch {
	case !isReadable && wasRead:
		items = earlier
	case !isReadable:
		// A fork's transcript holds its parent's tasks, and the fork has none until it makes one.
		return nil, hook != nil && !claude.BeginsList(hook.Options.Pending) && r.pathOfSession(session.ID) == ""
	case len(items) == 0 && !wasRead && !session.HasList:
		return nil, true
	case !reflect.DeepEqual(items, earlier):
		_ = sharedLists.Save(r.state, key, items) // without it, a finished task's todo is dropped later
	}
	return &view.Source{List: provider.List{Kind: provider.Session, ID: id, Items: items}, Path: path}, true
}
