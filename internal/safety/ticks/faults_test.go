package ticks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/commits"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/lock"
)

// A fault is what keeps a hook call from finishing.
type fault int

const (
	noFault fault = iota
	busyGuard
	crash
)

func (h *history) drawFault() fault {
	return pick(h, []fault{busyGuard, crash, crash, noFault, noFault, noFault, noFault, noFault, noFault, noFault, noFault, noFault})
}

func (h *history) failPostCommit(tr *tree, f fault) {
	called := commits.Hook{Name: "post-commit", Repo: git.At(tr.dir)}
	defer called.Repo.Close()
	batch, err := called.Batch(h.t.Context())
	h.must(err)
	h.fail(tr, h.appIn(tr), app.Event{Commits: batch}, f)
}

func (h *history) failStop(s *session, text string, f fault) {
	a, options := h.appIn(s.tree), transcript.Options{SessionID: s.id, PendingText: text}
	read, err := a.ReadSession(h.t.Context(), s.transcript, options)
	h.must(err)
	ev := &app.SessionEvent{Path: s.transcript, Options: options, Read: read, Moment: app.AtTurnEnd, SaveApproved: true}
	h.fail(s.tree, a, app.Event{Session: ev}, f)
}

func (h *history) appIn(tr *tree) *app.App {
	a, err := app.New(h.t.Context(), app.Config{
		Options: project.Options{Cwd: tr.dir, Getenv: func(string) string { return "" }}, GuardWait: time.Millisecond, LockWait: time.Millisecond,
	})
	h.must(err)
	return a
}

// fail handles a hook's event in this process, where a wait can be short and any file operation can fail.
func (h *history) fail(tr *tree, a *app.App, ev app.Event, f fault) {
	ev.Unattended, ev.Plans = true, app.PlansInUseOrDefault
	ctx, todos := h.t.Context(), filepath.Join(tr.dir, ".pi", "todos")
	if f == crash {
		ctx = h.crashing(ctx)
	} else if disk.IsDir(todos) {
		guard, err := lock.Acquire(ctx, todos, time.Minute)
		h.must(err)
		defer func() { h.must(guard.Release()) }()
	}
	_, err := a.Handle(ctx, ev)
	h.tell("    the hook ends with: %v", err)
	// A todo's lock names this process, which unlike a killed hook is still alive.
	locks, _ := filepath.Glob(filepath.Join(todos, "*.lock"))
	for _, path := range locks {
		h.must(os.Remove(path))
	}
}

// crashing makes every file operation fail from one change on, which leaves the
// disk as a kill would. Reads are not counted, since a kill between two is like any other.
func (h *history) crashing(ctx context.Context) context.Context {
	at := int32(1 + h.random.IntN(30))
	h.tell("    the hook crashes at change %d", at)
	var changes atomic.Int32
	return disk.WithFaults(ctx, func(op, _ string) error {
		if !slices.Contains([]string{"open", "list"}, op) {
			changes.Add(1)
		}
		if changes.Load() >= at {
			return syscall.EIO
		}
		return nil
	})
}

func (h *history) loseState(tr *tree) {
	state := filepath.Join(tr.dir, ".pi", "todosync", "state")
	if !disk.IsDir(state) {
		return
	}
	h.tell("%s: the state is lost", tr.name)
	h.must(os.RemoveAll(state))
	clear(tr.pathsInUse)
	for _, d := range slices.Clone(tr.unsettled) {
		h.settle(tr, d, lostWithState)
	}
	for _, r := range filter(tr.received, func(r *report) bool { return r.commit != nil }) {
		r.commit.isForgotten = true
	}
	for _, b := range h.branches {
		b.chosen = nil
	}
	for _, s := range filter(h.sessions, func(s *session) bool { return s.tree == tr }) {
		s.knowledge = newKnowledge()
	}
	if h.oneIn(2) {
		h.choosePlan(tr)
	}
}

// catchUp gives each delayed marker the later hook call that it is due: on its
// branch, and of its session. After that call the marker must have an outcome.
func (h *history) catchUp(tr *tree) {
	for len(tr.unsettled) > 0 {
		d := tr.unsettled[0]
		if tr.branch != d.branch {
			h.switchTo(tr, d.branch)
		}
		if d.session != nil {
			h.prompt(d.session, "Are you there?")
			d.session.see(h.standingIn(tr))
			h.stop(d.session, "Yes.", noFault)
		} else {
			h.commit(tr, &commit{}, true, noFault)
		}
		d.isDelayed = false
		h.check(tr)
	}
}
