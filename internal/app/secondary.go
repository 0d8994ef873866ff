package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A secondary is a provider beside pi-todos, in one run. It follows each plan after
// pi-todos has, and its failure is a warning that stops no other.
type secondary struct {
	project.Secondary
	store provider.Store // nil until it is needed
	err   error
	// highestID is as it was recorded before the run.
	highestID int
}

// A countingStore numbers its todos, and would begin again if its directory were deleted.
type countingStore interface {
	StartAfter(id int)
	HighestID() int
}

// A sparingLister is a store that need not read the todos of sources that are known already.
type sparingLister interface {
	SourcesBesides(kind provider.Kind, known []provider.Source) ([]provider.Source, error)
}

var highestIDs = state.Kind[int]{Name: "highest-ids", Version: 1}

func (r *run) saveHighestIDs() {
	for _, s := range r.secondaries {
		if store, ok := s.store.(countingStore); ok && store.HighestID() > s.highestID {
			_ = highestIDs.Save(r.state, memory.Digest(s.Dir), store.HighestID()) // it is needed only if the list is deleted
		}
	}
}

// mirrors reports whether the run has anywhere to mirror a plan.
func (r *run) mirrors() bool { return r.store != nil || len(r.Providers.Secondaries) > 0 }

func (a *App) providers() (all []view.Provider) {
	if a.Providers.Pi != nil && len(a.Providers.Secondaries)+len(a.Providers.Unplaced) > 0 {
		all = append(all, view.Provider{Name: a.Providers.PiState, Dir: a.Show(a.Dir)})
	}
	for _, s := range a.Providers.Secondaries {
		all = append(all, view.Provider{Name: s.Name, Dir: s.Dir})
	}
	for _, s := range a.Providers.Unplaced {
		all = append(all, view.Provider{Name: s.Name, Notice: fmt.Sprintf("%v; %s", s.Err, problem.HintOf(s.Err))})
	}
	return all
}

// mentionUnplaced is for the commands of which a user expects every provider to act.
func (r *run) mentionUnplaced() {
	for _, p := range r.snapshot.Providers {
		if p.Notice != "" && r.Providers.AnyIsOn() {
			r.snapshot.Remarks = append(r.snapshot.Remarks, p.Name+" mirrors nothing: "+p.Notice)
		}
	}
}

// openSecondaries opens each secondary provider once in a run.
func (r *run) openSecondaries() {
	for _, s := range r.secondaries {
		if s.store != nil || s.err != nil {
			continue
		}
		s.store, s.err = s.Provider.Open(r.ctx, r.storeOptions(r.mode != writing))
		r.noteFailure(s)
		if store, ok := s.store.(countingStore); ok {
			s.highestID, _ = highestIDs.Load(r.state, memory.Digest(s.Dir))
			store.StartAfter(s.highestID)
		}
	}
}

// eachSecondary calls work with every secondary provider that has not failed.
func (r *run) eachSecondary(work func(*secondary) error) {
	r.openSecondaries()
	for _, s := range r.secondaries {
		if s.err == nil {
			s.err = work(s)
			r.noteFailure(s)
		}
	}
}

func (r *run) noteFailure(s *secondary) {
	if s.err == nil || r.ctx.Err() != nil {
		return
	}
	if !slices.ContainsFunc(r.snapshot.Warnings, func(w provider.Warning) bool { return strings.HasSuffix(w.Message, s.err.Error()) }) {
		r.snapshot.Warn("", s.err)
	}
	at := slices.IndexFunc(r.snapshot.Providers, func(p view.Provider) bool { return p.Name == s.Name })
	r.snapshot.Providers[at].Error = s.err.Error()
}

// failureOfAll returns an error if every provider that is on has failed.
func (r *run) failureOfAll() error {
	if r.Providers.Pi != nil || len(r.secondaries) == 0 || slices.ContainsFunc(r.secondaries, func(s *secondary) bool { return s.err == nil }) {
		return nil
	}
	return r.secondaries[0].err
}

func (r *run) closeSecondaries() {
	for _, s := range r.secondaries {
		if s.store != nil {
			_ = s.store.Close() // the kernel frees the guard anyway
		}
	}
}

// goOnWithoutPi lets the run finish for the other providers, and keeps the failure for its end.
// It returns the failure if there is no other, or if another todosync holds up all of them.
func (r *run) goOnWithoutPi(failure error) error {
	if failure == nil || len(r.secondaries) == 0 || errors.Is(failure, disk.ErrBusy) || r.ctx.Err() != nil {
		return failure
	}
	r.store, r.piErr = nil, cmp.Or(r.piErr, failure)
	return nil
}

// withSecondaries adds the plans that only a secondary provider knows. It fails only if no
// provider can say which plans are in use, since a marker could then land on another.
func (r *run) withSecondaries(sources []provider.Source) ([]provider.Source, error) {
	r.openSecondaries()
	for _, s := range r.secondaries {
		store, err := s.store, error(nil)
		if store == nil { // one that cannot be written to may still be read
			store, err = s.Provider.Open(r.ctx, provider.Options{DryRun: true})
		}
		var theirs []provider.Source
		if err == nil {
			theirs, err = r.plansBesides(store, sources)
		}
		if err != nil && r.store == nil {
			return nil, err
		}
		sources = slices.Concat(sources, theirs)
		slices.SortFunc(sources, func(a, b provider.Source) int { return cmp.Compare(a.List.ID, b.List.ID) })
	}
	return sources, nil
}

func (r *run) plansBesides(store provider.Store, known []provider.Source) ([]provider.Source, error) {
	if sparing, ok := store.(sparingLister); ok {
		return sparing.SourcesBesides(provider.Plan, known)
	}
	all, err := store.Sources(r.ctx, provider.Plan)
	return slices.DeleteFunc(all, func(source provider.Source) bool { return findSource(known, source.List.ID) != nil }), err
}

// syncSecondaries mirrors a plan that pi-todos has just dealt with. With onlyReads it changes nothing.
func (r *run) syncSecondaries(s *view.Source, req provider.Request, onlyReads bool) {
	if len(r.secondaries) == 0 || r.mode == rehearsing {
		return
	}
	req.List, req.Assign = r.listForSecondaries(s), ""
	if r.store != nil && !onlyReads {
		req.Forget, req.Revive = req.Forget || s.Forgotten, !s.Forgotten
	}
	if (onlyReads || r.isChecking) && req.RenamedFrom != "" {
		req.List.ID, req.RenamedFrom, onlyReads = req.RenamedFrom, "", true
	}
	r.eachSecondary(func(to *secondary) (err error) {
		var result provider.Result
		if onlyReads {
			result, err = to.store.(reader).Read(r.ctx, req.List)
		} else {
			result, err = to.store.Sync(r.ctx, req)
		}
		if len(result.Todos) != len(s.List.Items) || err != nil {
			result.Todos = nil
		}
		s.SetSecondary(view.Secondary{Name: to.Name, Result: result}, r.mode != writing)
		s.Forgotten = s.Forgotten || r.store == nil && result.Forgotten
		r.snapshot.AddWarnings(result.Warnings...)
		r.snapshot.AddWarnings(r.droppedNotes(to.store, result.Changes, to.Program)...)
		return err
	})
}

// listForSecondaries gives a plan its name in markers, and its steps their claims.
func (r *run) listForSecondaries(s *view.Source) provider.List {
	list := s.List
	if len(list.Items) == 0 {
		return list
	}
	list.Name, list.Items = r.nameInMarkers(list.ID), slices.Clone(list.Items)
	for i := range list.Items {
		// Only commands read the todos of other work trees, so a claim that is only there would come and go.
		if claim := s.Claims[list.Items[i].Number]; claim.WorkTree == "" || !claim.Since.IsZero() {
			list.Items[i].Owner = s.Todos[i].Assignee
		}
	}
	return list
}

// fingerprintOfSecondaries mixes in all that their todos of a plan rest on. It returns 0 if that cannot be told.
func (r *run) fingerprintOfSecondaries(id string, fingerprint uint64) uint64 {
	told := 0
	r.eachSecondary(func(s *secondary) error {
		if store, ok := s.store.(fingerprinter); ok {
			if own := store.Fingerprint(provider.Plan, id); own != 0 {
				fingerprint, told = disk.Mix(fingerprint, own, disk.MixText(s.Dir)), told+1
			}
		}
		return nil
	})
	if told < len(r.secondaries) {
		return 0
	}
	return disk.Mix(fingerprint, disk.MixText(r.nameInMarkers(id)))
}

func (r *run) examineSecondaries() (findings []provider.Finding) {
	r.eachSecondary(func(s *secondary) error {
		found, err := s.store.Examine(r.ctx, r.mode == writing)
		findings = append(findings, found...)
		return err
	})
	for _, s := range r.secondaries {
		if s.err != nil {
			findings = append(findings, finding("failed-provider", "", s.err.Error(), problem.HintOf(s.err)))
			r.snapshot.Warnings = slices.DeleteFunc(r.snapshot.Warnings, func(w provider.Warning) bool { return w.Message == s.err.Error() })
		}
	}
	r.mentionUnplaced()
	return findings
}
