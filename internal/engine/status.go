package engine

import (
	"context"
	"errors"

	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// Status reports on the named sources, or on all that are known here. It writes
// nothing and needs no provider.
func (e *Engine) Status(ctx context.Context, sel Selection) (*Report, error) {
	return e.read(ctx, func(r *run) error {
		if len(sel.Names) > 0 || sel.Session || r.config.Plan != "" {
			return r.mirror(MirrorRequest{Selection: sel, unattended: true})
		}
		plansErr := r.mirrorKnownPlans(MirrorRequest{}, nil)
		if err := r.showSessions(); err != nil {
			return err
		}
		if err := r.showLists(); err != nil {
			return err
		}
		switch {
		case errors.Is(plansErr, ErrNoPlan) && r.hasAnySource():
		case plansErr != nil && len(r.report.Sources) > 0:
			r.warn("", plansErr)
		default:
			return plansErr
		}
		return nil
	})
}

// hasAnySource counts a list that is empty or damaged, and so is not shown.
func (r *run) hasAnySource() bool {
	names, _ := r.Lists().Names(r.ctx)
	return len(r.report.Sources)+len(names) > 0
}

// showSessions adds each session that still has todos: from its transcript, or
// if that is gone, as it was last mirrored.
func (r *run) showSessions() error {
	sessions, err := r.sources(provider.Session)
	if err != nil {
		return err
	}
	for _, known := range sessions {
		if known.Forgotten || known.Todos == 0 {
			continue
		}
		s := &Source{List: known.List}
		if path, _ := r.recall(sessionPathMemory(known.List.ID)); path != nil {
			session, err := r.readSession(string(path), transcript.Options{})
			if err == nil && session.ID == known.List.ID && session.HasList {
				s = r.listOf(session, string(path))
			}
		}
		if err := r.sync(s, provider.Request{}); err != nil {
			return err
		}
	}
	return nil
}
