package app

import (
	"encoding/binary"
	"maps"
	"os"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

const factsName = "plan-facts-1"

// planFacts let a hook skip the plans that have not changed. A fact is stored only as a digest
// of the fact and of the files that it depends on, so an outdated or damaged fact is not found.
type planFacts struct {
	// basis is a digest of this program and its settings, or 0 if no fact can be relied on.
	basis  uint64
	stored map[uint64]bool
	// current holds the facts that this run has confirmed or learned.
	current map[uint64]bool
}

// These are the facts about a plan's file. Any other number is the fingerprint of todos that agree with it.
const (
	factFinished = iota + 1
	factUnfinished
)

func (r *run) planFacts() *planFacts {
	if r.facts != nil {
		return r.facts
	}
	data := r.state.Read(factsName)
	r.facts = &planFacts{stored: make(map[uint64]bool, len(data)/8), current: make(map[uint64]bool, len(data)/8)}
	for ; len(data) >= 8; data = data[8:] {
		r.facts.stored[binary.LittleEndian.Uint64(data)] = true
	}
	if program, err := os.Executable(); err == nil {
		if stamp := disk.StatusOf(project.Resolve(program)).Stamp; stamp != 0 {
			r.facts.basis = disk.Mix(stamp, disk.MixText(r.Settings.Titles))
		}
	}
	return r.facts
}

// factAbout returns 0 for a plan of which no fact can be known.
func (r *run) factAbout(p catalog.Plan, fact uint64) uint64 {
	if p.Stamp == 0 || fact == 0 || r.planFacts().basis == 0 {
		return 0
	}
	numbering := uint64(0)
	if r.numbersAsPlannotator(p.ID) {
		numbering = 1
	}
	return disk.Mix(r.facts.basis, disk.MixText(p.ID), p.Stamp, numbering, fact)
}

func (r *run) knows(p catalog.Plan, fact uint64) bool {
	digest := r.factAbout(p, fact)
	return digest != 0 && r.facts.stored[digest]
}

// recallFinished knows nothing of a plan that the run has read, since the run may have edited it.
func (r *run) recallFinished(p catalog.Plan) (isFinished, isKnown bool) {
	if r.loaded[p.ID] != nil {
		return false, false
	}
	isFinished = r.knows(p, factFinished)
	return isFinished, isFinished || r.knows(p, factUnfinished)
}

// fingerprint returns that of a plan's todos, or 0 if the plan must be mirrored whatever they hold.
func (r *run) fingerprint(p catalog.Plan) uint64 {
	if !r.mirrors() || !r.isHook || p.Stamp == 0 || r.catalog.MovedFrom(p.ID) != "" ||
		slices.ContainsFunc(r.ownClaims(), func(c claim) bool { return r.mayBeOn(c, p.ID) }) {
		return 0
	}
	inPi := r.fingerprintInPi(provider.Plan, p.ID)
	switch {
	case inPi == 0 || len(r.secondaries) == 0:
		return inPi
	case r.repo != nil && !r.catalog.IsFinished(p) && len(r.repo.OtherWorkTrees()) > 0:
		return 0 // their claims may have changed
	}
	return r.fingerprintOfSecondaries(p.ID, inPi)
}

// fingerprintInPi returns that of a source's todos in pi-todos, and a constant if that provider is off.
func (r *run) fingerprintInPi(kind provider.Kind, id string) uint64 {
	if store, ok := r.store.(fingerprinter); ok {
		return store.Fingerprint(kind, id)
	}
	return 1
}

// isUpToDate reports whether neither a plan nor its todos have changed since a mirror found nothing to do.
func (r *run) isUpToDate(p catalog.Plan) bool {
	fingerprint := r.fingerprint(p)
	if !r.knows(p, fingerprint) {
		return false
	}
	r.learn(p, fingerprint)
	return true
}

// noteUpToDate follows the mirror of a plan, and records it if that found nothing to do.
func (r *run) noteUpToDate(p catalog.Plan) {
	if r.mode != writing || r.hold != (hold{}) {
		return
	}
	fingerprint := r.fingerprint(p)
	if fingerprint == 0 || r.isTurnedOffInPlannotator(p.ID) {
		return
	}
	at := slices.IndexFunc(r.snapshot.Sources, func(s *view.Source) bool { return s.Plan != nil && s.List.ID == p.ID })
	if at >= 0 && isAtRest(r.snapshot.Sources[at]) {
		r.learn(p, fingerprint)
	}
}

func isAtRest(s *view.Source) bool {
	hasWarnings := func(other view.Secondary) bool { return len(other.Warnings) > 0 }
	return len(s.AllChanges())+len(s.Warnings) == 0 && !slices.ContainsFunc(s.Secondaries, hasWarnings)
}

func (r *run) learn(p catalog.Plan, fingerprint uint64) {
	progress := uint64(factUnfinished)
	if r.catalog.IsFinished(p) {
		progress = factFinished
	}
	for _, fact := range []uint64{progress, fingerprint} {
		if digest := r.factAbout(p, fact); digest != 0 {
			r.facts.current[digest] = true
		}
	}
}

// saveFacts does nothing in a run that has changed nothing, since such a run writes no file.
func (r *run) saveFacts() {
	hasChanges := func(s *view.Source) bool { return len(s.AllChanges()) > 0 }
	if r.facts == nil || len(r.facts.current) == 0 || r.config.Plan != "" || maps.Equal(r.facts.current, r.facts.stored) ||
		!r.state.Wrote() && !slices.ContainsFunc(r.snapshot.Sources, hasChanges) {
		return
	}
	var data []byte
	for digest := range r.facts.current {
		data = binary.LittleEndian.AppendUint64(data, digest)
	}
	_ = r.state.Write(factsName, data) // without them, the next hook reads every plan
}
