package transcript

import (
	"cmp"
	"context"
	"slices"

	"github.com/todosync/todosync/internal/disk"
)

// A Continuation says that a transcript goes on from a place in another file, and does not repeat it.
type Continuation struct {
	// ID is the id of the session that goes on. If the base has another, the session is a fork.
	ID string
	// Base is the other file, or "" if that cannot be found. Its first Size bytes count.
	Base string
	Size int64
	// ParentPath is a file of the session that a fork has left.
	ParentPath string
	// Rewound is the first value of [State.Rewound]. It differs between the files of one session,
	// so that their markers get different keys.
	Rewound int64
}

// inherit replays a continuation's base into s, which has read nothing. The keys of
// a file's own markers are the same whether or not its base could be read.
func (s *State) inherit(ctx context.Context, f Format, c Continuation, opts Options) error {
	base, err := readBase(ctx, f, c, opts)
	if ctx.Err() != nil {
		return ctx.Err() // a checkpoint must not keep half of the base
	}
	s.Orphaned = err != nil
	if base != nil {
		if reader, ok := base.Reader.(Finisher); ok {
			reader.Finish(base)
		}
		if base.ID != c.ID {
			base.Markers.Periods = nil // they are the parent's to report
		}
		base.Markers.Counts = nil // keys are made from the counts, and must not depend on the base
		s.Ancestor = cmp.Or(base.Ancestor, base.ID)
		s.List, s.Markers, s.Plan = base.List, base.Markers, base.Plan
		s.Turns, s.Run, s.Compactions = base.Turns, base.Run, base.Compactions
		s.Reader, s.Orphaned = base.Reader, base.Orphaned
	}
	s.ParentPath, s.Rewound = c.ParentPath, c.Rewound
	return nil
}

// readBase returns no state and no error for a continuation that keeps nothing.
func readBase(ctx context.Context, f Format, c Continuation, opts Options) (*State, error) {
	if c.Size <= 0 {
		return nil, nil
	}
	later := append(slices.Clip(opts.continuedBy), opts.path)
	if slices.Contains(later, c.Base) {
		return nil, ErrUnknown
	}
	file, _, err := disk.From(ctx).Open(c.Base)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	base, err := replay(&Lines{ctx: ctx, data: file, size: c.Size}, nil, Options{Formats: []Format{f}, path: c.Base, continuedBy: later})
	if err != nil {
		return nil, err
	}
	return base, nil
}
