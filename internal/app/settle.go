package app

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/provider"
)

// settle decides a message, unless an earlier call has, and carries the decision out.
func (r *run) settle(m *message) error {
	var entries []journal.Entry
	if m.Decision == nil {
		decided, err := r.decide(m)
		if err != nil {
			return err
		}
		m.Decision, entries = decided, decided.Entries
		if m.key != "" && len(entries) > 0 {
			if err := queue.Save(r.state, m.key, *m); err != nil {
				m.Decision = nil
				return err
			}
		}
	} else {
		written := r.journal.Entries()
		entries = slices.DeleteFunc(slices.Clone(m.Decision.Entries), func(e journal.Entry) bool {
			return slices.ContainsFunc(written, func(other journal.Entry) bool { return other.ID == e.ID })
		})
	}
	if err := r.saveDecision(m); err != nil {
		return err
	}
	for i, e := range entries {
		if m.isFromQueue && e.Becomes == provider.Done && r.wasReopenedSince(e.Step, m.At) {
			entries[i] = asIgnored(reopenedSince, e)[0]
		}
	}
	var err error
	m.isSettled, err = r.applyAndAmend(m, entries)
	if m.isSettled && m.key != "" {
		err = cmp.Or(err, queue.Remove(r.state, m.key))
	}
	return err
}

const reopenedSince = "its step has been reopened since"

func (r *run) wasReopenedSince(step journal.Step, since time.Time) bool {
	return slices.ContainsFunc(r.journal.Entries(), func(e journal.Entry) bool {
		return e.Becomes == provider.Open && e.Time.After(since) && e.Text == step.Text && r.catalog.NewestID(e.Plan) == r.catalog.NewestID(step.Plan)
	})
}

// saveDecision saves the session's record, and then adds the markers to the ledger.
// The ledger comes last, so it shows whether a killed call saved the record.
func (r *run) saveDecision(m *message) error {
	if m.Decision == nil {
		return nil
	}
	keys := slices.Collect(maps.Keys(m.Decision.Plans))
	isKept := len(keys) > 0 && r.journal.HasAll(keys)
	if record := m.Decision.Session; record != nil && (!isKept || !m.isFromQueue) {
		if err := sessions.Save(r.state, sessionKey(m.sessionID()), *record); err != nil {
			return err
		}
	}
	return r.journal.Remember(m.Decision.Plans)
}
