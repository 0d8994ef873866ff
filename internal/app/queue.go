package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
)

// maxDelay is how long markers stay queued for a branch or a plan to come back.
const maxDelay = 30 * 24 * time.Hour

// The queue holds each message from its arrival until its markers have been
// dealt with. A call writes a file of its own, so it needs no lock to add one.
var queue = state.Kind[message]{Name: "queue", Version: 1}

// A message is the markers of one event, and what is needed to read them later.
type message struct {
	At     time.Time `json:"at"`
	NoTick bool      `json:"noTick,omitempty"`
	// Plan is the hook's --plan.
	Plan        string         `json:"plan,omitempty"`
	Branch      string         `json:"branch,omitempty"`
	Speech      *speech        `json:"speech,omitempty"`
	Commits     *commits.Batch `json:"commits,omitempty"`
	Completions *completions   `json:"completions,omitempty"`

	// FrozenAt is set for a message that was delayed. Its writer can have seen no
	// later version of a plan, and Current is the plan that was current then.
	FrozenAt time.Time `json:"frozenAt,omitzero"`
	Current  string    `json:"current,omitempty"`
	// IsOvertaken is set if the session's later messages were read while this one waited for its branch.
	IsOvertaken bool `json:"isOvertaken,omitempty"`
	// Decision is saved before it is carried out, so that a crash changes no meaning.
	Decision *decision `json:"decision,omitempty"`

	text []marker.Marker
	// isAsked is set for a command, which applies markers as often as it is asked.
	isAsked     bool
	amend       *AmendRequest
	key         string // in the queue
	isFromQueue bool
	isSettled   bool
}

func (r *run) messageOf(ev Event) *message {
	m := &message{At: r.now, NoTick: ev.NoTick, Plan: cmp.Or(r.config.Plan, ev.Plan), Commits: ev.Commits, text: ev.Text, isAsked: !ev.Unattended, amend: ev.Amend}
	if ev.Session != nil && !ev.Session.IsDrafting {
		m.Speech = r.speechOf(*ev.Session, m.isAsked)
	}
	return m
}

func (m *message) hasNews() bool {
	return m.Completions != nil || m.Speech != nil && m.Speech.hasNews() || m.Commits != nil && len(m.Commits.Markers)+len(m.Commits.Reverted) > 0
}

func (m *message) sessionID() string {
	if m.Speech == nil {
		return ""
	}
	return m.Speech.ID
}

func (r *run) enqueue(m *message) error {
	m.Branch, m.key = r.catalog.Branch(), fmt.Sprintf("%020d-%s", m.At.UnixNano(), journal.NewID())
	return queue.Save(r.state, m.key, *m)
}

// queued returns the messages in the queue, oldest first.
func (r *run) queued() (messages []*message) {
	for _, key := range queue.Keys(r.state) {
		if m, found := queue.Load(r.state, key); found {
			m.key, m.isFromQueue, messages = key, true, append(messages, &m)
		}
	}
	return messages
}

// queuedKeys returns the first key of each report in the queue.
func (r *run) queuedKeys() map[string]bool {
	keys := map[string]bool{}
	for _, m := range r.queued() {
		for _, rep := range m.reports() {
			keys[rep.keys[0]] = true
		}
	}
	return keys
}

// freeze records the plans as they are now, so that a delayed message is not read against later versions. It takes no lock.
func (a *App) freeze(ctx context.Context, m *message) {
	if a.Providers.PiState == "" || m.Decision != nil { // with broken settings, the plans in use are unknown
		return
	}
	_, _ = a.do(ctx, showing, func(r *run) error { // the next call freezes it, if this one cannot
		r.state.DryRun, m.At = a.config.DryRun, r.now
		return r.freeze(m)
	})
}

// freezeLeftovers keeps a command from changing what a killed call's markers mean.
func (r *run) freezeLeftovers() {
	for _, m := range r.queued() {
		if m.FrozenAt.IsZero() && m.Decision == nil && m.Branch == r.catalog.Branch() {
			_ = r.freeze(m) // the command reports whatever is broken
		}
	}
}

func (r *run) freeze(m *message) error {
	plans, err := r.catalog.InUse()
	if err != nil {
		return err
	}
	current, err := r.currentFor(m)
	if err == nil {
		m.Current, plans = current.ID, append(slices.Clone(plans), current)
	}
	for _, name := range m.planNames() {
		if p, err := r.catalog.FindExactly(name); err == nil {
			plans = append(slices.Clip(plans), p)
		}
	}
	for _, p := range plans {
		if v, err := r.load(p); err == nil {
			_ = r.catalog.History(p.ID).Note(v) // a marker whose version is unknown is not applied
		}
	}
	m.FrozenAt = r.now
	return queue.Save(r.state, m.key, *m)
}

// planNames returns the plans that a message's markers and prompts name.
func (m *message) planNames() (names []string) {
	for _, report := range m.reports() {
		names = append(names, report.Plan)
	}
	if m.Speech != nil {
		names = append(names, m.Speech.ApprovedFile)
		for _, mention := range m.Speech.Mentions {
			names = append(names, mention.Path)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// currentFor returns the plan that was current when a message was written.
func (r *run) currentFor(m *message) (catalog.Plan, error) {
	switch {
	case m.Plan != "" && (m.Plan == r.config.Plan || !m.isFromQueue):
		return r.find(m.Plan)
	case m.Current != "":
		return r.planByID(m.Current), nil
	case m.Plan != "": // a queued file could be a clone's, so it may not lead out of the project
		return r.catalog.FindExactly(m.Plan)
	case !m.FrozenAt.IsZero():
		return catalog.Plan{}, catalog.ErrNoPlan
	}
	return r.catalog.Current()
}

// drain deals with the queued messages that are due, in order, and with the call's own.
func (r *run) drain(own *message) (failure error) {
	if own.hasNews() && r.stateErr != nil {
		return r.stateErr // without state, no marker can be applied just once
	}
	if own.Commits != nil {
		r.carryOverQueue(own)
	}
	own.At = r.now
	messages := slices.DeleteFunc(r.queued(), func(m *message) bool { return m.key == own.key })
	if len(messages) > 0 && own.Current == "" {
		current, _ := r.currentFor(own) // the earlier messages may make another plan current
		own.Current = current.ID
	}
	isBehind := map[string]bool{} // by session, whose messages must be read in order
	messages = append(messages, own)
	for i, m := range messages {
		switch {
		case r.ctx.Err() != nil:
			return context.Cause(r.ctx)
		case m != own && r.isVoid(m):
			failure = cmp.Or(failure, r.discard(m))
			continue
		case m != own && !r.isDue(m):
			if err := r.passOver(m, messages[i+1:]); err != nil {
				return err
			}
			continue
		case r.hold.keepsPlans && m.hasNews() || isBehind[m.sessionID()]:
			failure = cmp.Or(failure, r.saveDecision(m))
		default:
			err := r.settle(m)
			if unreadable := new(planError); errors.As(err, unreadable) {
				r.snapshot.Warn("", problem.New("markers are delayed: %w", err).Hint("%s", problem.HintOf(err)))
				r.snapshot.IsDelayed, err = true, nil
			}
			failure = cmp.Or(failure, err)
		}
		if m.Speech != nil && !m.isSettled && m.Decision == nil {
			isBehind[m.sessionID()] = true
		}
	}
	if own.hasNews() && r.hold.operation != "" {
		r.snapshot.Warn("", problem.New("markers wait while git's %s is under way", r.hold.operation).Hint("they are applied by the first hook after it"))
	}
	return failure
}

// isVoid reports whether a message will never be due.
func (r *run) isVoid(m *message) bool {
	wasGivenUp := m.Commits != nil && m.Commits.Midway && !r.hold.keepsPlans && !r.isDue(m) && r.ctx.Err() == nil
	return wasGivenUp || r.now.Sub(m.At) > maxDelay
}

// discard leaves the markers out of the ledger, since their commits may come again.
func (r *run) discard(m *message) error {
	reason := "its commit was given up"
	if r.now.Sub(m.At) > maxDelay {
		reason = "it was delayed for a month"
	}
	var entries []journal.Entry
	for _, report := range m.reports() {
		if _, handled := r.journal.Handled(report.keys...); !handled {
			entries = append(entries, report.entry(r.now, journal.Ignored, reason))
		}
	}
	if err := r.journal.Add(entries...); err != nil {
		return err
	}
	return queue.Remove(r.state, m.key)
}

// carryOverQueue takes the markers that git's hooks of format version 1 had to leave.
func (r *run) carryOverQueue(own *message) {
	for _, left := range commits.Version1Batches(r.repo) {
		if r.enqueue(&message{At: left.Left, NoTick: own.NoTick, Plan: own.Plan, Commits: &left.Batch}) == nil && !r.state.DryRun {
			_ = os.Remove(left.File) // if it stays, the ledger still applies its markers only once
		}
	}
}
