package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// longTranscript is the size from which a first read would keep others from the guard.
const longTranscript = 4 << 20

// Settle applies the markers that have not been applied before, and mirrors every
// known plan. It fails for lack of a plan only if that used up a marker.
func (e *Engine) Settle(ctx context.Context, req MarkRequest) (*Report, error) {
	req.Once = true
	return e.write(ctx, func(r *run) (err error) {
		if len(req.Markers) > 0 {
			var file planFile
			if file, err = r.currentPlan(); err == nil {
				err = r.mark(file, req, nil, provider.Request{})
			} else {
				err = r.discardMarkers(req, err)
			}
		}
		return cmp.Or(err, r.mirrorRemainingPlans())
	})
}

// TrackPlan notes the current plan's steps, so that a hook's first call can tell
// a tick from a change of them. It does nothing until something has been mirrored.
func (e *Engine) TrackPlan(ctx context.Context) {
	if e.Gate.Provider == nil || !memory.In(ctx, e.Dir).Exists() {
		return
	}
	_, _ = e.write(ctx, func(r *run) error { // a hook will report what fails
		file, err := r.currentPlan()
		if err == nil {
			r.track(file, time.Time{}, r.sight(file))
		}
		return err
	})
}

// mirrorRemainingPlans mirrors the plans that the run has not. One that is
// missing is no failure: another branch may be checked out.
func (r *run) mirrorRemainingPlans() error {
	if r.store == nil {
		return nil
	}
	mirrored, err := r.sources(provider.Plan)
	if err != nil {
		return err
	}
	if r.config.Plan == "" && anyUnforgotten(mirrored) {
		if err = r.mirrorKnownPlans(MirrorRequest{}, r.report.hasPlan); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	file, err := r.currentPlan()
	if errors.Is(err, ErrNoPlan) || err == nil && r.report.hasPlan(file.id) {
		return nil
	}
	var s *Source
	if err == nil {
		s, err = r.loadPlan(file)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(s.List.Items) == 0 && r.config.Plan == "":
		return nil // PLAN.md was a guess, and is prose
	}
	return r.sync(s, provider.Request{})
}

// ReadAhead reads a long transcript without the guard, so that the read under it
// is instant. It fails only if ctx ends; any other failure shows again later.
func (e *Engine) ReadAhead(ctx context.Context, req TurnRequest) error {
	path := e.Abs(req.Path)
	if e.checkpoints[path] != nil || !isLong(path) {
		return nil
	}
	session, err := transcript.Read(ctx, path, e.resume(ctx, path, transcript.Options{Leaf: req.Options.Leaf}))
	if err != nil {
		return ctx.Err()
	}
	e.checkpoints[path] = session.Checkpoint
	return nil
}

type lateReadKey struct{}

// OnLateRead returns a context under which note is told of each long transcript
// that a run had no time to read, such as the parent of a fork.
func OnLateRead(ctx context.Context, note func(path, leaf string)) context.Context {
	return context.WithValue(ctx, lateReadKey{}, note)
}

func noteIfLate(ctx context.Context, path, leaf string) {
	note, ok := ctx.Value(lateReadKey{}).(func(path, leaf string))
	if ok && errors.Is(ctx.Err(), context.DeadlineExceeded) && isLong(path) {
		note(path, leaf)
	}
}

func isLong(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() >= longTranscript
}

// CurrentPlanPath returns the file of the plan that a marker would mean now, or
// "". It takes no guard.
func (e *Engine) CurrentPlanPath(ctx context.Context) string {
	var file planFile
	_, _ = e.read(ctx, func(r *run) (err error) {
		file, err = r.currentPlan()
		return err
	})
	return file.path
}

// PlanIdentity is a digest of the known plans' names and steps, which ticks do
// not change. It takes no guard, and leaves out what it cannot read.
func (e *Engine) PlanIdentity(ctx context.Context) string {
	r := e.bare(ctx)
	var files []planFile
	_, _ = e.read(ctx, func(r *run) (err error) {
		files, _, err = r.knownPlans()
		return err
	})
	if e.config.Plan != "" || len(files) == 0 {
		name := cmp.Or(e.config.Plan, filepath.Join(e.Root, defaultPlan))
		files = []planFile{{e.PlanID(name), e.Abs(name)}}
	}
	var parts []string
	for _, file := range files {
		parts = append(parts, file.id)
		if s, err := r.loadPlan(file); err == nil {
			for _, item := range s.List.Items {
				parts = append(parts, item.Text)
			}
		}
	}
	return memory.Digest(parts...)
}

// bare returns a run that has no provider, and writes nothing.
func (e *Engine) bare(ctx context.Context) *run {
	return &run{Engine: e, ctx: ctx, dry: true, report: &Report{}, executing: map[string]bool{}}
}
