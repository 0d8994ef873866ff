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
func (r *run) sources(kind provider.Kind) (_ []provider.Source, err error) {
	if known, ok := r.mirrored[kind]; ok {
		return known, nil
	}
	store := r.store
	if p := cmp.Or(r.Gate.Provider, r.Gate.Dormant); store == nil && p != nil {
		// A dry run holds nothing that needs closing.
		if store, err = p.Open(r.ctx, provider.Options{DryRun: true}); err != nil {
			return nil, err
		}
	}
	if store == nil {
		return nil, nil
	}
	known, err := store.Sources(r.ctx, kind)
	if err == nil {
		r.mirrored[kind] = known
	}
	return known, err
}

func (r *run) findMirrored(kind provider.Kind, id string) (*provider.Source, error) {
	known, err := r.sources(kind)
	if at := slices.IndexFunc(known, func(s provider.Source) bool { return s.List.ID == id }); at >= 0 {
		return &known[at], nil
	}
	return nil, err
}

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
		r.warnOfDroppedNotes(s)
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
	if r.store != nil && (isHeld || r.mode == showing || r.isChecking && req.RenamedFrom != "") {
		// The todos of a plan that has moved still carry its old id, and are not out of date for that.
		list := s.List
		list.ID = cmp.Or(req.RenamedFrom, id)
		if r.isChecking {
			s.Result, err = r.store.Sync(r.ctx, provider.Request{List: list})
		} else {
			s.Result, err = r.readTodos(list)
		}
		if r.add(s); err != nil {
			return err
		}
		return r.showClaims(s)
	}
	if err := r.sync(s, req); err != nil || len(s.List.Items) == 0 {
		return err
	}
	if err := r.showClaims(s); err != nil || r.mode == showing {
		return err
	}
	today := r.loaded[id]
	if r.store != nil && !s.Forgotten {
		r.catalog.NoteMirrored(id, today.IsFinished())
	}
	return r.catalog.History(id).Note(today)
}

// isTurnedOffInPlannotator reports whether a plan is plannotator's, whose own settings
// turn todos off while ours say nothing. Only a mirror by name then gives it todos.
func (r *run) isTurnedOffInPlannotator(id string) bool {
	return r.Gate.IsDefault && (id == r.plannotatorsPlan || r.plannotatorExecutes(id)) && pi.IsPlannotatorMirrorOff(r.Cwd, r.config.Getenv)
}
