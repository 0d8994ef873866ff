package engine

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/memory"
)

// maxAppliedMarkers bounds the memory of applied markers; the oldest go first.
const maxAppliedMarkers = 20_000

// A Marker is one [DONE:n], which means the step that its writer saw.
type Marker struct {
	Step int
	// Key names the message or commit that holds it, for MarkRequest.Once.
	Key string
	// Alias is remembered beside Key. The marker counts as applied if it was
	// under one of Formerly, as it is after a commit has been rewritten.
	Alias    string
	Formerly []string
	// Seen is the plan as the writer saw it; nil means as it is now.
	Seen *Version
}

func (m Marker) digest(key string) string { return memory.Digest(key, strconv.Itoa(m.Step)) }

// A ledger is the memory of applied markers, with those that a run adds to it.
type ledger struct {
	digests []string
	added   int
}

// freshMarkers returns the markers to apply, and the ledger as it is once they are.
func (r *run) freshMarkers(req MarkRequest) (fresh []Marker, after ledger, err error) {
	if !req.Once || len(req.Markers) == 0 {
		return req.Markers, after, nil
	}
	if err := r.guardMemory(); err != nil {
		return nil, after, err
	}
	data, err := r.recall("markers")
	after.digests = strings.Fields(string(data))
	known := make(map[string]bool, len(after.digests))
	for _, digest := range after.digests {
		known[digest] = true
	}
	for _, m := range req.Markers {
		applied := func(key string) bool { return known[m.digest(key)] }
		if !applied(m.Key) && !slices.ContainsFunc(m.Formerly, applied) {
			fresh = append(fresh, m)
		}
		for _, key := range []string{m.Key, cmp.Or(m.Alias, m.Key)} {
			if digest := m.digest(key); !known[digest] {
				known[digest], after.digests, after.added = true, append(after.digests, digest), after.added+1
			}
		}
	}
	return fresh, after, err
}

func (r *run) rememberMarkers(l ledger) error {
	if l.added == 0 {
		return nil
	}
	kept := l.digests[max(len(l.digests)-l.added-maxAppliedMarkers, 0):]
	return r.remember("markers", []byte(strings.Join(kept, "\n")+"\n"))
}

// discardMarkers uses up markers for which no plan could be chosen. It returns
// cause, or nil if none of them was new.
func (r *run) discardMarkers(req MarkRequest, cause error) error {
	if !req.Once {
		return cause
	}
	fresh, applied, err := r.freshMarkers(req)
	if err != nil || len(fresh) == 0 || r.rehearsal {
		return err
	}
	if !errors.Is(cause, ErrNoPlan) && !errors.Is(cause, ErrSeveralPlans) {
		return cause
	}
	return cmp.Or(r.rememberMarkers(applied), cause)
}
