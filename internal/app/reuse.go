package app

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A reuse lets the runs of one watch read only the sources that have changed.
// A source's stamp covers every file that it was read from; 0 means that this cannot be told.
type reuse struct {
	earlier map[sourceID]stampedSource
	// stamps are this run's. They are taken before a source is read, so a later change alters them.
	stamps map[sourceID]uint64
}

type sourceID struct {
	kind provider.Kind
	id   string
}

type stampedSource struct {
	stamp  uint64
	source *view.Source // nil for one that is not shown
}

// find notes a source's stamp, and returns the source if an earlier run read it under that stamp.
func (u *reuse) find(id sourceID, stamp uint64) (s *view.Source, isUnchanged bool) {
	u.stamps[id] = stamp
	earlier := u.earlier[id]
	return earlier.source, stamp != 0 && earlier.stamp == stamp
}

// keep remembers a run's sources for the next.
func (u *reuse) keep(sources []*view.Source, failure error) {
	if failure != nil {
		clear(u.stamps) // the sessions that the run did not reach would pass for hidden ones
	}
	u.earlier = make(map[sourceID]stampedSource, len(u.stamps))
	for id, stamp := range u.stamps {
		if id.kind == provider.Session { // a plan that is not shown has a warning, which must come again
			u.earlier[id] = stampedSource{stamp: stamp}
		}
	}
	for _, s := range sources {
		id := sourceID{s.List.Kind, s.List.ID}
		u.earlier[id] = stampedSource{u.stamps[id], s}
	}
	u.stamps = map[sourceID]uint64{}
}

// stampOf covers a source's file and its todos in pi-todos.
func (r *run) stampOf(id sourceID, file string) uint64 {
	status := disk.StatusOf(file)
	stamp, todos := status.StampSince(r.now), r.fingerprintInPi(id.kind, id.id)
	if todos == 0 || stamp == 0 && !status.IsMissing && file != "" {
		return 0
	}
	return disk.Mix(stamp, todos, disk.MixText(r.Dir+"\x00"+r.Providers.PiState))
}

// addUnchangedPlans adds the plans that need no reading, and returns their ids.
func (r *run) addUnchangedPlans() map[string]bool {
	plans, _ := r.catalog.InUse() // the mirror reports a failure
	current, _ := r.current()
	claimed, others := r.claimedPlans(), r.otherWorkTrees()
	added := map[string]bool{}
	for _, p := range plans {
		id, stamp := sourceID{provider.Plan, p.ID}, uint64(0)
		// Other work trees' plans and claims bear on these, and have no part in a stamp.
		if p.Err == nil && p.ID != current.ID && !claimed[p.ID] && r.catalog.MovedFrom(p.ID) == "" {
			stamp = r.stampOf(id, disk.Resolve(p.Path))
		}
		if stamp != 0 && slices.ContainsFunc(others, func(other *run) bool { return r.differsIn(other, p.ID) }) {
			stamp = 0
		}
		if stamp != 0 && r.numbersAsPlannotator(p.ID) {
			stamp = disk.Mix(stamp)
		}
		if stamp != 0 && len(r.secondaries) > 0 {
			stamp = r.fingerprintOfSecondaries(p.ID, stamp)
		}
		if s, isUnchanged := r.reuse.find(id, stamp); isUnchanged {
			r.snapshot.Add(s)
			added[p.ID] = true
		}
	}
	return added
}

// differsIn reports whether an unfinished plan has other content in another work tree, and has a watch follow that copy.
func (r *run) differsIn(other *run, id string) bool {
	own := r.parsed[id] // if it is outdated, the plan's stamp has changed too
	if own == nil {
		own, _ = r.load(r.planByID(id))
	}
	if own == nil || own.IsFinished() || !filepath.IsLocal(id) {
		return false
	}
	read := func(id string) []byte {
		path := filepath.Join(other.Root, id)
		r.used[path] = true
		data, _ := disk.From(r.ctx).Read(path, plan.MaxSize)
		return data
	}
	theirs := read(id)
	if theirs == nil {
		if moved := r.catalog.CopyIn(other.catalog, id); moved != "" && moved != id {
			theirs = read(moved)
		}
	}
	return theirs != nil && !bytes.Equal(theirs, own.Data)
}

// claimedPlans returns the plans on which any work tree has a claim.
func (r *run) claimedPlans() map[string]bool {
	plans := map[string]bool{}
	for _, id := range r.plansOfClaims() {
		plans[id] = true
	}
	for _, other := range r.otherWorkTrees() {
		for _, id := range r.plansClaimedIn(other) {
			plans[id] = true
		}
	}
	return plans
}

// sessionsToRead parts the mirrored sessions into those that can be reused, and those that are yet to get their todos.
func (r *run) sessionsToRead() (unchanged, toRead []*view.Source, err error) {
	changed := map[string]bool{}
	if r.reuse != nil {
		names, err := r.sourceNames(provider.Session)
		for _, known := range names {
			id := sourceID{provider.Session, known.List.ID}
			s, isUnchanged := r.reuse.find(id, r.stampOf(id, r.pathOfSession(id.id)))
			if !isUnchanged || s != nil && s.IsStale != (r.now.Sub(s.UsedAt) > view.StaleAfter) {
				changed[id.id] = true
			} else if s != nil {
				unchanged = append(unchanged, s)
			}
		}
		if err != nil || len(changed) == 0 {
			return unchanged, nil, err
		}
	}
	toRead, err = r.mirroredSessions()
	return unchanged, slices.DeleteFunc(toRead, func(s *view.Source) bool { return r.reuse != nil && !changed[s.List.ID] }), err
}
