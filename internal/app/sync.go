package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// sources lists what is mirrored here, forgotten sources too.
func (r *run) sources(kind provider.Kind) ([]provider.Source, error) {
	return r.listSources(r.mirrored, kind, provider.Store.Sources)
}

// sourceNames is sources for a caller that needs neither their items nor their counts of todos.
func (r *run) sourceNames(kind provider.Kind) ([]provider.Source, error) {
	return r.listSources(r.names, kind, func(store provider.Store, ctx context.Context, kind provider.Kind) ([]provider.Source, error) {
		if indexed, ok := store.(indexedStore); ok {
			return indexed.Names(ctx, kind)
		}
		return r.sources(kind)
	})
}

type sourceLister func(provider.Store, context.Context, provider.Kind) ([]provider.Source, error)

// listSources asks the store once for each kind, and keeps the answer in known.
func (r *run) listSources(known map[provider.Kind][]provider.Source, kind provider.Kind, list sourceLister) (_ []provider.Source, err error) {
	if sources, ok := known[kind]; ok {
		return sources, nil
	}
	sources, err := r.listInPi(kind, list)
	if r.Providers.Pi != nil {
		err = r.goOnWithoutPi(err)
	}
	if err == nil && kind == provider.Plan {
		sources, err = r.withSecondaries(sources)
	}
	if err == nil {
		known[kind] = sources
	}
	return sources, err
}

func (r *run) listInPi(kind provider.Kind, list sourceLister) (_ []provider.Source, err error) {
	if p := cmp.Or(r.Providers.Pi, r.Providers.ReadOnlyPi); r.store == nil && r.lister == nil && p != nil {
		// A dry run holds nothing that needs closing.
		if r.lister, err = p.Open(r.ctx, provider.Options{DryRun: true}); err != nil {
			return nil, err
		}
	}
	if store := cmp.Or(r.store, r.lister); store != nil {
		return list(store, r.ctx, kind)
	}
	return nil, nil
}

func (r *run) findMirrored(kind provider.Kind, id string) (*provider.Source, error) {
	known, err := r.sources(kind)
	return findSource(known, id), err
}

func (r *run) isMirrored(kind provider.Kind, id string) (bool, error) {
	known, err := r.sourceNames(kind)
	return findSource(known, id) != nil, err
}

func findSource(sorted []provider.Source, id string) *provider.Source {
	at, found := slices.BinarySearchFunc(sorted, id, func(s provider.Source, id string) int { return cmp.Compare(s.List.ID, id) })
	if !found {
		return nil
	}
	return &sorted[at]
}

// An indexedStore is a store that can tell what has changed without reading every todo.
type indexedStore interface {
	// TrustIndex lets it pass over the todos of sources that it is not asked about.
	TrustIndex()
	// Names is Sources without items and counts of todos.
	Names(context.Context, provider.Kind) ([]provider.Source, error)
	fingerprinter
}

type fingerprinter interface {
	// Fingerprint changes with a source's todos. It is 0 if the store cannot tell.
	Fingerprint(kind provider.Kind, id string) uint64
}

// A layout is a store that can name its files.
type layout interface {
	FileOf(id string) string
	HistoryFiles(provider.Kind) string
}

func fileOf(store provider.Store, id string) string { return store.(layout).FileOf(id) }

// A reader is a store that can find a list's todos without planning a sync.
type reader interface {
	Read(context.Context, provider.List) (provider.Result, error)
}

func (r *run) readTodos(list provider.List) (provider.Result, error) {
	return r.store.(reader).Read(r.ctx, list)
}

// sync mirrors a source as far as the run's mode allows, and adds it to the snapshot.
func (r *run) sync(s *view.Source, req provider.Request) (err error) {
	req.List, s.Todos = s.List, make([]provider.Todo, len(s.List.Items))
	switch {
	case r.state.Err() != nil: // the state may have said to number or name the source differently
		return r.state.Err()
	case r.store == nil, r.mode == rehearsing:
	case r.mode == showing, r.hold.keepsTodos:
		s.Result, err = r.readTodos(req.List)
	default:
		s.Result, err = r.store.Sync(r.ctx, req)
		s.Warnings = append(s.Warnings, r.droppedNotes(r.store, s.Changes, "pi")...)
		err = cmp.Or(err, r.detachClaims(s.Changes))
	}
	if err != nil && len(req.Close) == 0 { // else its marker has to wait for pi-todos
		if err = r.goOnWithoutPi(err); err == nil {
			s.Todos = make([]provider.Todo, len(s.List.Items))
		}
	}
	r.add(s)
	if err == nil && s.List.Kind == provider.Session {
		err = r.rememberPath(s)
	}
	return err
}

func (r *run) add(s *view.Source) {
	for i := range s.Warnings {
		s.Warnings[i].File = r.Show(s.Warnings[i].File)
	}
	r.snapshot.Add(s)
	if s.Path != "" {
		r.used[s.Path] = true
	}
}

// syncPlan is sync for a plan that has been loaded. It also notes the plan's version.
func (r *run) syncPlan(s *view.Source, req provider.Request) (err error) {
	id := s.List.ID
	if r.mode != rehearsing && req.RenamedFrom == "" {
		req.RenamedFrom = r.catalog.MovedFrom(id)
	}
	isHeld := r.hold.operation != "" && !s.Wrote || r.hold.keepsTodos || !req.Revive && r.isTurnedOffInPlannotator(id)
	onlyLooks := r.store != nil && (isHeld || r.mode == showing || r.isChecking && req.RenamedFrom != "")
	if onlyLooks {
		err = r.lookAtPlan(s, cmp.Or(req.RenamedFrom, id))
	} else if err = r.saveMove(req); err == nil {
		err = r.sync(s, req)
	}
	isEmpty := len(s.List.Items) == 0
	if err == nil && (!isEmpty || onlyLooks) {
		err = r.showClaims(s)
	}
	if err != nil {
		return err
	}
	today, isMirror := r.loaded[id], !onlyLooks && !isEmpty && r.mode != showing
	staysForgotten := s.Forgotten || r.store == nil && !req.Revive && r.catalog.IsForgotten(id)
	if isMirror && r.mirrors() && !staysForgotten {
		r.catalog.NoteMirrored(id, today.IsFinished()) // first, since the plan's name depends on it
	}
	r.syncSecondaries(s, req, isHeld || r.mode == showing)
	if !isMirror {
		return nil
	}
	return r.catalog.History(id).Note(today)
}

// saveMove saves a plan's move before its todos follow. After a kill in between, both ids would count as plans in use.
func (r *run) saveMove(req provider.Request) error {
	if req.RenamedFrom == "" || r.mode != writing {
		return nil
	}
	return r.catalog.Save()
}

// lookAtPlan finds a plan's todos under the id that they carry. Those of a plan that has moved are not out of date for that.
func (r *run) lookAtPlan(s *view.Source, id string) (err error) {
	list := s.List
	list.ID = id
	if r.isChecking {
		s.Result, err = r.store.Sync(r.ctx, provider.Request{List: list})
	} else {
		s.Result, err = r.readTodos(list)
	}
	r.add(s)
	return err
}

// isTurnedOffInPlannotator reports whether a plan is plannotator's, whose own settings
// turn todos off while ours say nothing. Only a mirror by name then gives it todos.
func (r *run) isTurnedOffInPlannotator(id string) bool {
	return r.Providers.IsPiDetected && (id == r.plannotatorsPlan || r.plannotatorExecutes(id)) && pi.IsPlannotatorMirrorOff(r.Cwd, r.config.Getenv)
}
